"""Downloader middlewares, signals and handlers, as a Scrapy developer would use them."""

import gzip
import json
from dataclasses import replace

import pytest
from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import HtmlResponse, Response, XmlResponse

from blogquality import open_collection
from blogquality.demo.server import Reply

from support import FEED_LINK, crawl, html, in_turn, pauses, redirect, rss, targets, zipped

PAGE = f"<title>Moss</title>{FEED_LINK}<p>moss and fern".encode()


def using(middleware, priority=543):
    return {"DOWNLOADER_MIDDLEWARES": {middleware: priority}}


def small_blog(web):
    return web.host({"/": zipped(PAGE), "/feed/": rss({"title": "One"})})


def assert_replays(result):
    result.assert_valid_warc()
    again = crawl(result.out.with_name("again"), replay=result.out)
    assert (again.rows, again.rejected) == (result.rows, result.rejected)
    return again


def stored(result, url):
    return [
        (record.rec_type, record.rec_headers["X-Crawler-Source"])
        for record, _ in result.records()
        if record.rec_headers["WARC-Target-URI"] == url and record.rec_type != "metadata"
    ]


class Retitle:
    def process_response(self, request, response):
        if not isinstance(response, HtmlResponse):
            return response
        return response.replace(body=response.text.replace("Moss", "Lichen"))


def test_what_a_middleware_returns_is_measured_and_the_wire_is_kept(web, out):
    site = small_blog(web)
    result = crawl(out, [site], **using(Retitle))
    assert result.rows[site.url]["title"] == "Lichen"
    assert [kind for kind, _ in stored(result, site.url + "/")] == [
        "request",
        "response",
        "conversion",
    ]
    (path,) = out.glob("warc/*")
    assert site.pages["/"].body in gzip.decompress(path.read_bytes())
    with open_collection(out) as collection:
        assert [capture.body for capture in collection.captures(site.url)] == [PAGE]
    assert result.outcomes()[0]["format"] == 3
    again = assert_replays(result)
    assert crawl(out.with_name("third"), replay=again.out).rows == result.rows


def test_a_middleware_sees_what_it_would_in_stock_scrapy_and_looking_changes_nothing(web, out):
    seen = {}

    def spy(name):
        class Spy:
            def process_response(self, request, response):
                if request.meta["blogquality_role"] == "seed":
                    seen[name] = (
                        type(response),
                        response.headers.get("Content-Encoding"),
                        response.body,
                    )
                return response

        return type(name, (Spy,), {})

    site = small_blog(web)
    result = crawl(out, [site], DOWNLOADER_MIDDLEWARES={spy("above"): 543, spy("below"): 800})
    assert seen == {
        "above": (HtmlResponse, None, PAGE),
        "below": (Response, b"gzip", site.pages["/"].body),
    }
    assert stored(result, site.url + "/") == [("request", None), ("response", None)]


def test_watch_gives_a_middleware_the_archived_page_for_a_304(web, out):
    site = small_blog(web)
    site.pages["/"].headers["ETag"] = '"1"'
    crawl(out, [site], **using(Retitle))
    site.pages |= {"/": Reply(status=304), "/feed/": rss({"title": "Two"}, {"title": "One"})}
    result = crawl(out, spider="watch", once=1, all=1, **using(Retitle))
    row = result.rows[site.url]
    assert (row["title"], row["feed_entry_count"]) == ("Lichen", "2")
    assert_replays(result)


def test_a_middleware_may_answer_for_a_host_that_does_not_exist(out):
    class Answer:
        def process_request(self, request):
            if request.url.endswith("/feed/"):
                return XmlResponse(request.url, body=rss({"title": "One"}).body)
            if request.url.endswith(".test/"):
                return HtmlResponse(
                    request.url, body=f"<title>Сад</title>{FEED_LINK}", encoding="koi8-r"
                )
            return Response(request.url, status=404)

    seed = "http://nowhere.test/"
    result = crawl(
        out, [seed], ADDRESS_RESOLVER="fakes.FakeResolver", DOWNLOAD_DELAY=600, **using(Answer)
    )
    assert (result.rows[seed]["title"], result.rows[seed]["feed_entry_count"]) == ("Сад", "1")
    assert stored(result, seed) == [("response", "middleware")]
    assert_replays(result)


def test_a_middlewares_new_request_is_polite_guarded_counted_and_archived(web, out):
    inner = web.host({"/": html()})
    mirrored = web.host({"/": Reply(status=500), "/copy": html(), "/feed/": rss()}, "127.200.0.1")
    lured, endless = (web.host({"/": Reply(status=s)}, f"127.200.0.{s % 9}") for s in (502, 503))

    class Elsewhere:
        def process_response(self, request, response):
            other = {500: mirrored.url + "/copy", 502: inner.url, 503: request.url}
            return Request(other[response.status]) if response.status in other else response

    options = {"ADDRESS_RESOLVER": "fakes.FakeResolver", "DOWNLOAD_DELAY": 0.02, **using(Elsewhere)}
    result = crawl(out, [mirrored, lured, endless], MAX_VISIT_REQUESTS=6, **options)
    assert result.rows[mirrored.url]["url"] == mirrored.url + "/copy"
    assert (result.reasons[lured.url], inner.hits) == ("private_address", [])
    assert (len(endless.hits), min(pauses(endless)) >= 0.02) == (6, True)
    assert stored(result, endless.url + "/").count(("response", None)) == 5
    assert_replays(result)


def test_a_middleware_that_ignores_or_raises_costs_only_that_blog(web, out):
    ignored, refused, broken, fine = (small_blog(web) for _ in range(4))

    class Picky:
        def process_request(self, request):
            if request.url == ignored.url + "/":
                raise IgnoreRequest("not this one")

        def process_response(self, request, response):
            if request.url == refused.url + "/":
                raise IgnoreRequest
            return 1 / 0 if request.url == broken.url + "/feed/" else response

    result = crawl(out, [ignored, refused, broken, fine], tracebacks=True, **using(Picky))
    assert [(row["reason"], row["detail"]) for row in result.rejected.values()] == [
        ("filtered", "not this one"),
        ("filtered", "a middleware ignored the request"),
        ("error", "ZeroDivisionError: division by zero"),
    ]
    assert list(result.rows) == [fine.url]
    assert ("response", None) in stored(result, refused.url + "/")
    assert_replays(result)


def test_a_middleware_gets_scrapys_exceptions_and_may_recover(web, out):
    seen, dead = set(), web.dead_url()

    class Recover:
        def process_exception(self, request, exception):
            seen.add(type(exception).__name__)
            return HtmlResponse(request.url, status=200 if request.url == dead else 404, body=PAGE)

    result = crawl(out, [dead], **using(Recover))
    assert (seen, result.rows[dead]["title"]) == ({"DownloadConnectionRefusedError"}, "Moss")
    assert_replays(result)


def test_the_http_cache_answers_without_a_request_or_a_wait(web, tmp_path):
    site, cache = web.blog(), {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": tmp_path / "cache"}
    site.pages["/"] = zipped(site.pages["/"].body, "text/html; charset=utf-8")
    first = crawl(tmp_path / "first", [site], **cache)
    site.hits.clear()
    second = crawl(tmp_path / "second", [site], "--json", DOWNLOAD_DELAY=600, **cache)
    assert (second.timeless(), site.hits) == (first.timeless(), [])
    assert json.loads(second.stdout)["requests"] == 0
    assert stored(second, site.url + "/") == [("response", "cache")]
    assert_replays(second)
    for _ in range(2):
        watched = crawl(first.out, spider="watch", once=1, all=1, **cache)
    assert "HTTPCACHE_ENABLED has no effect on the spider watch" in watched.stderr
    assert targets(site).count("/index.xml") == 2


def test_another_download_handler(web, out):
    site = web.blog()
    site.pages |= {
        "/old": redirect("/"),
        "/": zipped(site.pages["/"].body, "text/html; charset=utf-8"),
    }
    seeds = [site.url + "/old", web.host({"/": Reply(bytes(200_000))}), web.dead_url()]
    limits = {"MAX_PAGE_BYTES": 100_000, "MAX_FEED_BYTES": 100_000}
    ours = crawl(out.with_name("ours"), seeds, **limits)
    handler = "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"
    theirs = crawl(out, seeds, DOWNLOAD_HANDLERS={"http": handler}, **limits)
    assert theirs.timeless()[0] == ours.timeless()[0] != []
    assert (
        list(theirs.reasons.values()) == list(ours.reasons.values()) == ["too_large", "unreachable"]
    )
    assert stored(theirs, site.url + "/") == [("response", "handler")]
    assert_replays(theirs)


def test_headers_and_bytes_are_signalled(web, out):
    site, lengths, chunks = small_blog(web), {}, {}

    def on_headers(headers, body_length, request, spider):
        lengths[request.url] = headers.get("Content-Encoding"), body_length, spider.name

    def on_bytes(data, request):
        chunks[request.url] = chunks.get(request.url, b"") + data

    crawl(
        out,
        [site],
        signals={signals.headers_received: on_headers, signals.bytes_received: on_bytes},
    )
    wire = site.pages["/"].body
    assert (lengths[site.url + "/"], chunks[site.url + "/"]) == (
        (b"gzip", len(wire), "blogs"),
        wire,
    )


@pytest.mark.parametrize(("fail", "reasons"), [(True, ["filtered"]), (False, [])])
def test_a_signal_handler_may_stop_a_download(web, out, fail, reasons):
    site = web.host({"/": replace(html(), body=PAGE + b" fern" * 400_000)})

    def on_bytes(data, request):
        if request.url == site.url + "/":
            raise StopDownload(fail=fail)

    result = crawl(out, [site], signals={signals.bytes_received: on_bytes})
    assert list(result.reasons.values()) == reasons
    assert fail or int(result.rows[site.url]["html_bytes"]) < 2_000_000
    assert "length" in [record.rec_headers["WARC-Truncated"] for record, _ in result.records()]
    assert_replays(result)


def test_an_item_that_a_spider_middleware_discards_is_rejected(web, out):
    class Discard:
        async def process_start(self, start):
            async for item in start:
                if item.blog.url.startswith(kept.url):
                    yield item

    lost, kept = small_blog(web), small_blog(web)
    result = crawl(out, [lost, kept], SPIDER_MIDDLEWARES={Discard: 500})
    assert (result.reasons, list(result.rows)) == ({lost.url: "filtered"}, [kept.url])


def test_scrapys_retries_are_polite_and_replay(web, out):
    site = web.host({"/": in_turn(Reply(status=500), None, html()), "/feed/": rss()})
    dead = web.host({"/": Reply(status=502)})
    result = crawl(out, [site, dead], RETRY_TIMES=3, DOWNLOAD_DELAY=0.02)
    assert (list(result.rows), result.reasons) == ([site.url], {dead.url: "unreachable"})
    assert (targets(site).count("/"), targets(dead).count("/")) == (3, 4)
    assert min(pauses(dead)) >= 0.02
    assert_replays(result)
