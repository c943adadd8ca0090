"""The WARC as other tools read it, and as a replay does."""

import asyncio
import base64
import gzip
import hashlib
import json

from fastwarc.warc import ArchiveIterator, WarcRecordType

from blogquality.demo.server import Reply

from support import FEED_LINK, crawl, html, redirect, robots


def chunked(body, sizes, headers=b""):
    async def script(writer):
        writer.write(
            b"HTTP/1.1 200 Fine\r\nx-ODD: caf\xe9\r\nTransfer-Encoding: chunked\r\n"
            + headers
            + b"\r\n"
        )
        rest = body
        for size in (*sizes, len(body) - sum(sizes), 0):
            writer.write(b"%x\r\n%s\r\n" % (size, rest[:size]))
            rest = rest[size:]
            await writer.drain()

    return script


def test_every_exchange_and_outcome_is_recorded_faithfully(web, tmp_path):
    text, sixty = b"1f\r\n" + FEED_LINK.encode(), b"x" * 60
    zipped = web.host({"/": chunked(gzip.compress(text), (10, 10), b"Content-Encoding: gzip\r\n")})
    plain = [web.host({"/": chunked(sixty, (size,))}) for size in (20, 50)]
    hops = web.host({"/a": redirect("/b"), "/b": redirect("/c", 302), "/c": html(), "/d": html()})
    sites = [zipped, *plain, hops]
    seeds = [zipped, *plain, hops.url + "/a", hops.url + "/d", web.dead_url(), "no url"]
    result = crawl(tmp_path / "out", seeds)
    result.assert_valid_warc()

    records = list(result.records())
    assert records[0][0].rec_type == "warcinfo"
    assert {record.rec_headers.protocol for record, _ in records} == {"WARC/1.1"}
    asked = sorted(site.url + hit.target for site in sites for hit in site.hits)
    for kind in ("request", "response"):
        assert (
            sorted(r.rec_headers["WARC-Target-URI"] for r, _ in records if r.rec_type == kind)
            == asked
        )
    responses = {
        r.rec_headers["WARC-Target-URI"]: (r, body)
        for r, body in records
        if r.rec_type == "response"
    }
    assert [
        responses[hops.url + p][0].http_headers.get_statuscode() for p in ("/a", "/b", "/c")
    ] == ["301", "302", "200"]

    record, body = responses[zipped.url + "/"]
    assert body == text
    assert record.http_headers.get_header("Transfer-Encoding") is None
    assert int(record.http_headers["Content-Length"]) == len(gzip.compress(text))
    (path,) = result.out.glob("warc/*")
    assert b"HTTP/1.1 200 Fine\r\nx-ODD: caf\xe9\r\n" in gzip.decompress(path.read_bytes())
    with path.open("rb") as file:
        second_opinion = ArchiveIterator(
            file, record_types=WarcRecordType.response, auto_decode="all"
        )
        assert text in [each.reader.read() for each in second_opinion]
    expected = "sha1:" + base64.b32encode(hashlib.sha1(sixty).digest()).decode()
    assert [responses[s.url + "/"][0].rec_headers["WARC-Payload-Digest"] for s in plain] == [
        expected
    ] * 2

    outcomes = result.outcomes()
    assert sorted(o["seed"]["position"] for o in outcomes) == list(range(len(seeds)))
    listed = {fetch.get("record_id") for o in outcomes for fetch in o["fetches"]}
    assert listed == {None} | {
        r.rec_headers["WARC-Record-ID"] for r, _ in records if r.rec_type == "response"
    }
    assert all(o["fetches"][0]["role"] == "robots" for o in outcomes if o["seed"]["url"])
    assert json.loads((result.out / "collection.json").read_text())["format"] == 1


def test_a_replay_gives_the_same_tables_without_a_request(web, tmp_path):
    blogs = [
        web.blog("wordpress", "de", text="a"),
        web.blog("hugo", "de", text="a"),
        web.blog("hexo", "zh"),
    ]
    blogs[2].pages["/old"] = redirect("/")
    answers = iter([Reply(status=503, headers={"Retry-After": "0"}), html()])

    async def busy_once(_):
        return next(answers)

    async def silent(_):
        await asyncio.sleep(30)

    odd = [
        web.host({"/": busy_once, "/feed/": silent}),
        web.host({"/robots.txt": robots("Disallow: /")}),
        web.host({"/": Reply(bytes(200_000))}),
    ]
    seeds = [blogs[0], blogs[1], blogs[2].url + "/old", blogs[2], *odd, web.dead_url(), "no url"]
    live = crawl(
        tmp_path / "live", seeds, label="x", max_posts=2, MAX_PAGE_BYTES=100_000, DOWNLOAD_TIMEOUT=5
    )
    assert sorted(live.reasons.values()) == [
        "alias",
        "duplicate",
        "invalid_url",
        "robots",
        "too_large",
        "unreachable",
    ]
    hits = sum(len(site.hits) for site in blogs + odd)
    archived = {path: path.read_bytes() for path in live.out.rglob("*.*")}

    again = crawl(tmp_path / "again", replay=live.out, DOWNLOAD_DELAY=600)
    for table in ("features.csv", "rejected.csv"):
        assert (again.out / table).read_bytes() == (live.out / table).read_bytes()
    again.assert_valid_warc()

    some = crawl(tmp_path / "some", [blogs[2], "http://unknown.test/"], replay=live.out / "warc")
    assert some.rows[blogs[2].url]["post_sampled_count"] == "2"
    assert some.reasons == {"http://unknown.test/": "not_archived"}
    assert sum(len(site.hits) for site in blogs + odd) == hits
    assert {path: path.read_bytes() for path in live.out.rglob("*.*")} == archived
