import gzip
import json
import lzma
from datetime import UTC, datetime, timedelta
from pathlib import Path

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from blogquality import UserError, open_collection, read_archive
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.importing import records
from blogquality.storage.importing.intake import captures_in

from support import HOME, NOW, crawl, html, imported, prose, read_csv, warc_record

BODIES = [prose(n, 100).encode() for n in range(5)]
RECORDS = [warc_record(f"{HOME}{n}", Reply(body)) for n, body in enumerate(BODIES)]
PACKINGS = {
    "plain": b"".join,
    "members": lambda parts: b"".join(gzip.compress(part, mtime=0) for part in parts),
    "whole": lambda parts: gzip.compress(b"".join(parts), mtime=0),
    "xz": lambda parts: lzma.compress(b"".join(parts), preset=0),
}


def read(path, data):
    path.write_bytes(data)
    damage = []
    return list(captures_in(path, damage.append)), damage


@given(
    st.lists(st.binary(max_size=80) | st.sampled_from([RECORDS[0], b"\r\n\r\n"]), min_size=1),
    st.sampled_from(list(PACKINGS)),
    st.booleans(),
)
def test_any_body_comes_back(tmp_path, bodies, packing, is_arc):
    blocks = [Reply(body, "image/png").to_bytes() for body in bodies]
    parts = [warc_record(HOME, block) for block in blocks]
    if is_arc:
        parts = [b"filedesc://a.arc 0.0.0.0 20080430204825 text/plain 4\n1 0\n\n"]
        parts += [
            b"http://a.test/a b 1.2.3.4 20080430204826 x/y %d\n%s\n" % (len(k), k) for k in blocks
        ]
    captures, damage = read(tmp_path / "a", PACKINGS[packing](parts))
    assert ([capture.body for capture in captures], damage) == (bodies, [])


@given(
    st.sampled_from(["plain", "members"]), st.integers(1, 3), st.integers(12, 420), st.booleans()
)
def test_damage_costs_only_its_record_and_is_reported(tmp_path, packing, n, at, is_cut):
    parts = [PACKINGS[packing]([record]) for record in RECORDS]
    at = min(at, len(parts[n]) - 30)
    parts[n] = parts[n][:at] if is_cut else parts[n][:at] + b"\xff" * 40 + parts[n][at:]
    captures, damage = read(tmp_path / "a", b"".join(parts))
    assert [c.body for c in captures if c.body != BODIES[n]] == BODIES[:n] + BODIES[n + 1 :]
    if len(captures) < 5:
        assert [(d.offset, d.unpacked) for d in damage] == [(len(b"".join(parts[:n])), False)]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_cut_file_keeps_what_it_has(tmp_path, packing):
    captures, damage = read(tmp_path / "a", PACKINGS[packing](RECORDS)[:-150])
    assert [capture.body for capture in captures[:4]] == BODIES[:4]
    assert BODIES[4].startswith(captures[4].body)
    assert "the file ends after" in str(damage[0])


def test_clueweb_and_codings(tmp_path):
    def reply(head, body):
        return b"HTTP/1.1 200 OK\nContent-Type: text/html\n" + head + b"\n\n" + body

    zipped = gzip.compress(b"1f\r\nmoss")
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(k), k) for k in (zipped[:9], zipped[9:], b""))
    blocks = [
        reply(b"Content-Encoding: gzip", b"1f\r\nmoss"),
        reply(b"Transfer-Encoding: chunked", b"1f\r\nmoss"[4:]),
        reply(b"Content-Encoding: gzip\nTransfer-Encoding: chunked", chunks),
        reply(b"Content-Encoding: br", brotli.compress(b"moss")),
    ]
    head = b"WARC/0.18\nWARC-Type: response\nWARC-Target-URI: http://a.test/\xe9\n"
    head += b"WARC-Date: 2009-03-65T08:43:19-0800\nContent-Length: %d\n\n"
    captures, damage = read(tmp_path / "a", b"".join(head % len(k) + k + b"\n\n" for k in blocks))
    assert [c.body for c in captures] == [b"1f\r\nmoss", b"moss", b"1f\r\nmoss", b"moss"]
    assert (captures[0].url, damage) == ("http://a.test/%E9", [])
    assert captures[0].captured_at == datetime(2009, 3, 6, 16, 43, 19, tzinfo=UTC)


def test_importing_twice_adds_nothing_and_the_index_gives_random_access(cli, monkeypatch):
    monkeypatch.setattr(records, "_IN_MEMORY", 300)
    for name, pack in PACKINGS.items():
        Path(name).write_bytes(pack(RECORDS[:4] if name == "plain" else RECORDS))
    added = [cli("import", name, "--out", "c", "--json")["captures"] for name in PACKINGS]
    for path in Path("c/index/records").iterdir():
        path.unlink()
    assert [*added, cli("import", "xz", "--out", "c", "--json")["captures"]] == [4, 1, 0, 0, 0]
    lines = Path("c/index/captures.cdxj").read_text().splitlines()
    for n, (line, body) in enumerate(zip(lines, BODIES, strict=True)):
        key, at, about = line.split(" ", 2)
        with Path("c/warc", json.loads(about)["filename"]).open("rb") as file:
            file.seek(int(json.loads(about)["offset"]))
            record = next(ArchiveIterator(file, check_digests="raise"))
            assert (key, at, record.content_stream().read()) == (
                f"test,moss)/{n}",
                "20250601000000",
                body,
            )


def test_what_is_no_archive_is_refused_before_anything_is_written(cli):
    Path("good").write_bytes(RECORDS[0])
    for data in (b"", b"<html>", b"\x1f\x8b\x08 no gzip"):
        Path("bad").write_bytes(data)
        assert "bad holds no WARC" in cli("import", "good", "bad", "--out", "c", status=2)
    assert not Path("c").exists()
    with pytest.raises(UserError, match="no archive"):
        list(read_archive("missing"))


def test_a_revisit_has_the_content_of_its_original_whichever_comes_first(cli):
    later = NOW + timedelta(days=1)
    Path("old").write_bytes(warc_record(HOME, html("moss"), Payload_Digest="sha1:A"))
    Path("new").write_bytes(
        warc_record(HOME + "copy", b"", later, "revisit", Payload_Digest="sha1:A")
        + warc_record(HOME, Reply(status=304), later, "revisit")
    )
    sql = "SELECT status, text FROM captures WHERE type = 'revisit' ORDER BY url"
    cli("import", "new", "--out", "c")
    assert [row["text"] for row in cli("query", "c", sql, "--json")] == [None, None]
    cli("import", "old", "--out", "c")
    assert cli("query", "c", sql, "--json") == [{"status": 200, "text": "moss"}] * 2


def test_a_replay_measures_the_imported_blogs_and_leaves_empty_what_is_missing(tmp_path):
    pages = {"http://shop.test/": html(head="")}
    for name in ("whole", "feedless"):
        origin, posts = f"https://{name}.test", write_posts(name, "en", NOW, Habits())
        served = Publication(origin, name, "en", ENGINES["hugo"], posts).pages()
        pages |= {origin + path: reply for path, reply in served.items()}
    del pages["https://feedless.test/index.xml"], pages["https://whole.test/posts/8/"]
    source = imported(tmp_path / "c", pages)
    apart, in_place = crawl(tmp_path / "out", replay=source), crawl(source, replay=source)
    whole, feedless = (apart.rows[f"https://{name}.test/"] for name in ("whole", "feedless"))
    assert (whole["feed_entry_count"], whole["post_sampled_count"]) == ("8", "3")
    assert whole["captured_at"].startswith("2025-06-01")
    assert (feedless["feed_status"], feedless["feed_entry_count"]) == ("not_archived", "")
    assert (len(apart.rows), apart.rejected, in_place.rows) == (2, {}, apart.rows)
    with open_collection(source) as collection:
        assert len(collection.frame("captures")) == len(pages)
    with open_collection(apart.out) as collection:
        assert collection.frame("visits")["requests"].sum() == len(collection.frame("captures"))
    apart.assert_valid_warc()
    assert crawl(tmp_path / "again", replay=apart.out).rows == apart.rows
    assert read_csv(source / "features.csv") == list(apart.rows.values())
