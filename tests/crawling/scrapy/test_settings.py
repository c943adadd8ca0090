"""Each of Scrapy's settings works, or draws a warning."""

import asyncio
import base64
import gzip
import ssl
import subprocess
from fnmatch import fnmatchcase
from xml.etree import ElementTree

import pytest
from scrapy.settings import default_settings

from blogquality.demo.server import Reply
from blogquality.spiders.scrapy_settings import WITHOUT_EFFECT

from support import (
    FEED_LINK,
    NO_COLUMNS,
    ROOT,
    crawl,
    html,
    need,
    pauses,
    redirect,
    rss,
    targets,
    zipped,
)

# What components that stay as they are read, and what the tests here and beside them show to work.
WORKING = """
ADDONS ASYNCIO_EVENT_LOOP AUTOTHROTTLE_* AWS_* BOT_NAME CLOSESPIDER_* COMMANDS_MODULE
COMPRESSION_ENABLED CONCURRENT_ITEMS CONCURRENT_REQUESTS COOKIES_* DEFAULT_* DNS_TIMEOUT
DOWNLOADER DOWNLOADER_MIDDLEWARES* DOWNLOADER_CLIENT_TLS_CIPHERS DOWNLOADER_STATS
DOWNLOAD_BIND_ADDRESS DOWNLOAD_DELAY* DOWNLOAD_HANDLERS* DOWNLOAD_FAIL_ON_DATALOSS
DOWNLOAD_MAXSIZE DOWNLOAD_SLOTS DOWNLOAD_TIMEOUT DOWNLOAD_TLS_* EDITOR
DOWNLOAD_VERIFY_CERTIFICATES DOWNLOAD_WARNSIZE EXTENSIONS* FEED* FILES_* FORCE_CRAWLER_PROCESS
GCS_* HTTPAUTH_* HTTPCACHE_* HTTPPROXY_* IMAGES_* ITEM_* LOG* MAIL_* MEM* NEWSPIDER_MODULE
PERIODIC_LOG_* RANDOMIZE_DOWNLOAD_DELAY REACTOR_* REDIRECT_MAX_TIMES REMOTE_CONTROL_*
REQUEST_FINGERPRINTER_CLASS RETRY_* ROBOTSTXT_OBEY ROBOTSTXT_USER_AGENT SPIDER_* STATS*
TELNETCONSOLE_* TEMPLATES_DIR TWISTED_REACTOR* USER_AGENT WARN_ON_GENERATOR_RETURN_VALUE
""".split()
OF_OTHER_SPIDERS = ("CRAWLSPIDER_FOLLOW_LINKS", "FTP_*")


def small_blog(web, home=None, **place):
    return web.host({"/": home or html(), "/feed/": rss()}, **place)


def test_no_setting_of_scrapys_is_overlooked():
    patterns = [*WORKING, *OF_OTHER_SPIDERS, *WITHOUT_EFFECT]
    names = filter(str.isupper, vars(default_settings))
    assert [name for name in names if not any(fnmatchcase(name, k) for k in patterns)] == []
    page = (ROOT / "docs/scrapy.md").read_text()
    assert [pattern for pattern in WITHOUT_EFFECT if f"`{pattern}`" not in page] == []


def test_a_setting_without_effect_gets_one_line_and_one_that_agrees_gets_none(web, out):
    class OnResponses:
        def process_spider_input(self, response):
            pass

    idle = {
        "DEPTH_LIMIT": 3,
        "JOBDIR": out.with_name("job"),
        "REDIRECT_ENABLED": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
    }
    result = crawl(
        out,
        [small_blog(web)],
        DEPTH_PRIORITY=0,
        METAREFRESH_ENABLED=True,
        SPIDER_MIDDLEWARES={OnResponses: 1},
        DOWNLOADER_MIDDLEWARES={"scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None},
        **idle,
    )
    lines = result.stderr.splitlines()
    assert [line.split()[1] for line in lines] == [*sorted(idle), "None", "OnResponses"]
    assert "JOBDIR has no effect on the spider blogs: run the same command" in lines[2]
    assert (len(result.rows), idle["JOBDIR"].exists()) == (1, False)


@pytest.mark.parametrize(
    ("settings", "least"),
    [
        ({"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 0.4}, 0.1),
        ({"DOWNLOAD_SLOTS": {"127.0.9.1": {"delay": 0.1}}, "DOWNLOAD_DELAY": 600}, 0.1),
    ],
)
def test_a_hosts_own_delay(web, out, settings, least):
    site = small_blog(web, address="127.0.9.1")
    assert crawl(out, [site], **settings).rows
    assert min(pauses(site)) >= least


@pytest.mark.parametrize(
    ("settings", "tries"),
    [
        ({}, 3),
        ({"RETRY_TIMES": 0}, 1),
        ({"RETRY_ENABLED": False}, 1),
        ({"RETRY_TIMES": 5}, 6),
        ({"RETRY_TIMES": 50, "MAX_VISIT_REQUESTS": 5}, 4),
        ({"RETRY_HTTP_CODES": "418"}, 1),
        (
            {
                "DOWNLOADER_MIDDLEWARES": {
                    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None
                }
            },
            1,
        ),
    ],
)
def test_how_often_a_busy_page_is_asked_for(web, out, settings, tries):
    site = web.host({"/": Reply(status=503, headers={"Retry-After": "0"})})
    assert crawl(out, [site], **settings).reasons == {site.url: "unreachable"}
    assert targets(site).count("/") == tries


def test_cookies_last_one_visit_unless_they_are_turned_off(web, out):
    site = web.host({"/feed/": rss()})

    async def bounce(_):
        if site.hits[-1].headers.get("Cookie") == "seen=1":
            return html()
        return Reply(
            status=302, headers={"Location": site.hits[-1].target, "Set-Cookie": "seen=1; Path=/"}
        )

    site.pages |= {"/a/": bounce, "/b/": bounce}
    seeds = [site.url + "/a/", site.url + "/b/"]
    assert set(crawl(out.with_name("off"), seeds, COOKIES_ENABLED=False).reasons.values()) == {
        "too_many_redirects"
    }
    site.hits.clear()
    result = crawl(out, seeds)
    assert (list(result.rows), targets(site).count("/b/")) == (seeds, 2)
    assert crawl(out.with_name("again"), replay=out).rows == result.rows


def test_the_size_settings(web, out):
    page = FEED_LINK.encode() + b"moss " * 2_000
    large, packed, small = (small_blog(web, home) for home in (Reply(page), zipped(page), None))
    result = crawl(out, [large, packed, small], DOWNLOAD_MAXSIZE=5_000, DOWNLOAD_WARNSIZE=200)
    assert result.reasons == {large.url: "too_large", packed.url: "too_large"}
    assert all("DOWNLOAD_MAXSIZE" in row["detail"] for row in result.rejected.values())
    assert f"{large.url}/ is larger than 200 bytes (DOWNLOAD_WARNSIZE)" in result.stderr
    assert crawl(out.with_name("again"), replay=out).rejected == result.rejected


def test_a_broken_response_may_be_allowed(web, out):
    async def breaks_off(writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + FEED_LINK.encode())
        await writer.drain()
        await asyncio.sleep(0.1)

    site = small_blog(web, breaks_off)
    assert list(crawl(out, [site], DOWNLOAD_FAIL_ON_DATALOSS=False).rows) == [site.url]


def test_the_bind_address_headers_and_a_password_that_stays_out_of_the_warc(web, out):
    peers = []

    async def home(writer):
        peers.append(writer.get_extra_info("peername")[0])
        return html()

    site = small_blog(web, home, address="127.0.9.1")
    login = {"HTTPAUTH_USER": "ann", "HTTPAUTH_PASS": "fern", "HTTPAUTH_DOMAIN": site.url[7:]}
    crawl(
        out,
        [site],
        DOWNLOAD_BIND_ADDRESS="127.0.7.7",
        COMPRESSION_ENABLED=False,
        USER_AGENT="Mine",
        **login,
    )
    sent, secret = site.hits[1].headers, base64.b64encode(b"ann:fern")
    assert (peers, sent["User-Agent"], "Accept-Encoding" in sent) == (["127.0.7.7"], "Mine", False)
    assert sent["Authorization"] == f"Basic {secret.decode()}"
    assert secret not in gzip.decompress(next(out.glob("warc/*")).read_bytes())


def listening(web, answer, **options):
    """The port of a further server on the sites' loop."""
    started = asyncio.start_server(answer, "127.0.0.1", 0, **options)
    server = asyncio.run_coroutine_threadsafe(started, web._loop).result()
    web._listeners.append(server)
    return server.sockets[0].getsockname()[1]


@pytest.fixture
def secure(web, tmp_path):
    """A blog behind TLS, and the version and cipher of each request for its home page."""
    need("openssl")
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x"
    words += " -keyout key -out cert"
    subprocess.run(words.split(), cwd=tmp_path, capture_output=True, check=True)
    context, seen = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    async def home(writer):
        seen.append(writer.get_extra_info("cipher")[:2])
        return html()

    return f"https://127.0.0.1:{listening(web, small_blog(web, home).answer, ssl=context)}/", seen


def test_the_tls_settings(secure, tmp_path):
    (url, seen), cipher = secure, "ECDHE-ECDSA-CHACHA20-POLY1305"
    assert "bad certificate" in crawl(tmp_path / "a", [url], status=1).rejected[url]["detail"]
    chosen = {"DOWNLOADER_CLIENT_TLS_CIPHERS": cipher, "DOWNLOAD_TLS_MAX_VERSION": "TLSv1.2"}
    assert crawl(tmp_path / "b", [url], DOWNLOAD_VERIFY_CERTIFICATES=0, **chosen).rows
    assert seen == [(cipher, "TLSv1.2")]
    assert (
        "names no cipher"
        in crawl(tmp_path / "c", [url], DOWNLOADER_CLIENT_TLS_CIPHERS="x", status=2).stderr
    )


@pytest.fixture
def proxy(web):
    """A forward proxy that reaches only 127.0.0.1, whatever the host; and what it was asked."""
    asked = []

    async def pipe(reader, writer):
        while data := await reader.read(65_536):
            writer.write(data)
        writer.close()

    async def answer(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        method, target = head.decode().split()[:2]
        asked.append((method, target, b"Proxy-Authorization: Basic YW5uOmZlcm4=" in head))
        place = target.removeprefix("http://").partition("/")[0]
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", int(place.rpartition(":")[2])
        )
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(
                pipe(reader, far_writer), pipe(far_reader, writer), return_exceptions=True
            )
        else:
            far_writer.write(head.replace(f"http://{place}".encode(), b"", 1))
            far_writer.write_eof()
            writer.write(
                (await far_reader.read()).replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
            )
            far_writer.close()
            writer.close()

    return f"http://ann:fern@127.0.0.1:{listening(web, answer)}", asked


def test_a_crawl_through_a_proxy_that_a_middleware_names(web, out, proxy, secure):
    class Proxied:
        def process_request(self, request):
            request.meta["proxy"] = proxy[0]

    local, hidden = (web.blog(address="127.0.0.1") for _ in range(2))
    only_there = f"http://intranet.test:{hidden.url.rpartition(':')[2]}/"
    seeds = [local.url, only_there, secure[0]]
    options = {"DOWNLOAD_VERIFY_CERTIFICATES": 0, "ADDRESS_RESOLVER": "fakes.FakeResolver"}
    result = crawl(out, seeds, DOWNLOADER_MIDDLEWARES={Proxied: 350}, **options)
    assert [result.rows[seed]["feed_status"] for seed in (local.url, secure[0])] == ["ok", "ok"]
    assert only_there in result.rows
    through = [target for method, target, _ in proxy[1] if target.startswith(local.url)]
    assert through == [local.url + target for target in targets(local)]
    assert {(method, has_password) for method, _, has_password in proxy[1]} == {
        ("GET", True),
        ("CONNECT", True),
    }
    assert b"YW5uOmZlcm4" not in gzip.decompress(next(out.glob("warc/*")).read_bytes())


def test_the_environments_proxy_is_for_public_hosts_that_resolve(web, out, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy[0])
    local, far = small_blog(web), small_blog(web, address="127.0.0.1")
    port = far.url.rpartition(":")[2]
    far.pages["/lure"] = redirect(f"http://intranet.test:{port}/")
    public = f"http://a.127-200-0-1.test:{port}/"
    result = crawl(out, [local, public, public + "lure"], ADDRESS_RESOLVER="fakes.FakeResolver")
    assert (list(result.rows), result.reasons) == (
        [local.url, public],
        {public + "lure": "unreachable"},
    )
    assert {target[: len(public)] for _, target, _ in proxy[1]} == {public}


def test_an_unknown_value_is_empty_in_xml(web, out):
    result = crawl(out, [small_blog(web)], "-O", out.with_suffix(".xml"))
    (row,), (item,) = result.rows.values(), ElementTree.parse(out.with_suffix(".xml")).getroot()
    assert (
        [cell.tag for cell in item if not cell.text] == [k for k, v in row.items() if not v] != []
    )
    assert item.find("feed_entry_count").text == "0"


def test_an_add_ons_settings_count(web, out):
    class Thrifty:
        def update_settings(self, settings):
            settings.set("MAX_VISIT_REQUESTS", 3, "addon")

    site = web.blog()
    crawl(out, [site], ADDONS={Thrifty: 1}, **NO_COLUMNS)
    assert len(site.hits) == 3


def test_closing_does_not_sit_out_a_polite_wait(web, out):
    site = small_blog(web)
    result = crawl(out, [site], DOWNLOAD_DELAY=3_000, CLOSESPIDER_TIMEOUT=0.3)
    assert "1  to go" in result.stdout
    assert "/" not in targets(site)
