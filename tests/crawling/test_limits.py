import asyncio
import resource
import sys

import pytest

from blogquality.demo.server import Reply

from support import (
    FEED_LINK,
    NO_COLUMNS,
    command,
    crawl,
    gated,
    html,
    redirect,
    rss,
    rss_text,
    run,
    zipped,
)

MB = 2**20
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def stream(start, piece, pause):
    async def script(writer):
        writer.write(start)
        for _ in range(2_000):
            writer.write(piece)
            await writer.drain()
            await asyncio.sleep(pause)

    return script


def raw(data):
    async def script(writer):
        writer.write(data)

    return script


async def silent(_):
    await asyncio.sleep(100)


def one_gigabyte():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_each_misbehaving_site_gets_its_reason_under_a_memory_cap(web, tmp_path):
    endless = stream(HEAD + b"\r\n", b"x" * 65_536, 0)
    bomb = zipped(bytes(300 * MB))
    homes = [
        ("too_large", Reply(b"x" * (10 * MB + 1))),
        ("too_large", bomb),
        *[("too_large", endless)] * 20,
        ("too_large", html("<br>" * 600_000)),
        ("too_deep", html("<div>" * 100_000)),
        ("timeout", stream(HEAD + b"\r\n", b"x", 0.2)),
        ("timeout", stream(HEAD + b"X-Slow: ", b"x", 0.2)),
        ("timeout", silent),
        ("too_many_redirects", redirect("/")),
        ("unreachable", raw(b"SSH-2.0-OpenSSH\r\n\r\n")),
        ("unreachable", raw(HEAD + b"Content-Length: 999\r\n\r\nshort")),
        ("unreachable", stream(HEAD, b"X-More: headers\r\n" * 100, 0)),
        ("unreachable", Reply(b"\x1f\x8b" + bytes(30), headers={"Content-Encoding": "gzip"})),
    ]
    bad = [(reason, web.host({"/": home})) for reason, home in homes]
    chain = {f"/{n or ''}": redirect(f"/{n + 1}") for n in range(30)}
    bad.append(("too_many_redirects", web.host(chain)))

    long_feed = rss_text(*({"description": "rock or sand " * 10_000} for _ in range(100)))
    feeds = [
        ("too_large", bomb),
        ("timeout", silent),
        ("not_a_feed", html()),
        ("too_many_redirects", redirect("/feed/")),
        ("ok", zipped(long_feed.encode(), "text/xml")),
    ]
    limping = [(status, web.host({"/": html(), "/feed/": feed})) for status, feed in feeds]
    good = [web.blog(language=language) for language in ("en", "zh", "fa", "ru")]
    good[0].pages |= {"/posts/8/": bomb, "/posts/7/": html("<div>" * 100_000)}
    large = web.host({"/": zipped((FEED_LINK + f"<p>{'moss and fern ' * 20}" * 33_000).encode())})

    out = tmp_path / "out"
    seeds = [site for _, site in bad + limping] + good + [large]
    result = run(command(out, seeds, DOWNLOAD_TIMEOUT=20), out, preexec_fn=one_gigabyte)
    assert result.reasons == {site.url: reason for reason, site in bad}
    assert [result.rows[site.url]["feed_status"] for _, site in limping] == [s for s, _ in feeds]
    assert [result.rows[site.url]["post_sampled_count"] for site in good] == ["2", "3", "3", "3"]
    assert result.rows[large.url]["text_word_count"] == str(60 * 33_000)
    assert "ERROR" not in result.stderr
    result.assert_valid_warc()


def test_a_visit_ends_when_its_time_is_up_and_keeps_what_it_has(fake, tmp_path):
    tags = "".join(f'<a href="/tag/{n}">x</a>' for n in range(8))
    slow_tags = fake.host(
        {"/": html(tags), "/feed/": rss()} | {f"/tag/{n}": silent for n in range(8)}
    )
    slow_home = fake.host({"/": silent})
    result = fake.crawl(tmp_path / "out", [slow_tags, slow_home], VISIT_TIMEOUT=3)
    assert (result.rows[slow_tags.url]["topic_page_count"], len(slow_tags.hits)) == ("0", 5)
    assert "VISIT_TIMEOUT" in result.rejected[slow_home.url]["detail"]


def test_a_real_request_gets_only_what_is_left_of_the_visits_time(web, out):
    result = crawl(out, [web.host({"/": silent})], VISIT_TIMEOUT=0.5)
    ((reason, detail),) = ((row["reason"], row["detail"]) for row in result.rejected.values())
    assert (reason, "VISIT_TIMEOUT" in detail) == ("timeout", True)


def test_visits_that_stand_aside_do_not_use_up_the_open_files(web, tmp_path):
    sites = []
    shared = web.host({"/": gated(rss(), lambda: all(len(site.hits) >= 2 for site in sites))})
    link = f'<link rel=alternate type="application/rss+xml" href="{shared.url}/">'
    sites += [web.host({"/": html(head=link)}) for _ in range(200)]
    out = tmp_path / "out"
    words = command(out, sites, CONCURRENT_REQUESTS=16, **NO_COLUMNS)
    assert len(run(words, out, limits={resource.RLIMIT_NOFILE: 150}).rows) == 200


def test_a_crawl_that_is_short_of_memory_still_finishes(fake, tmp_path):
    sites = [fake.blog() for _ in range(12)]
    assert (
        len(fake.crawl(tmp_path / "out", sites, MAX_HELD_BYTES=1, CONCURRENT_REQUESTS=6).rows) == 12
    )
