"""Blogs that scripts build, through scrapy-playwright."""

import re

from blogquality.demo.server import Reply

from support import FEED_LINK, ROOT, command, crawl, html, redirect, robots, rss, run, targets

SCRIPT = """<script>fetch('/text').then(answer => answer.text()).then(text => {{
    document.head.innerHTML += '{link}';
    document.body.innerHTML = `<p>${{text}}</p><img src="/photo.png">`;
    fetch('{inner}/secret');
}})</script>"""


def test_a_blog_that_a_script_builds(chromium, web, out):
    inner = web.host({"/": html()})
    pages = {
        "/robots.txt": robots("Disallow: /private"),
        "/": html(SCRIPT.format(link=FEED_LINK, inner=inner.url), head=""),
        "/text": Reply(b"moss and fern grow here", "text/plain"),
        "/feed/": rss({"title": "One"}),
    }
    built = web.host(pages, "127.200.0.1")
    by_feed = web.host({"/": html(), "/feed/": rss({"title": "One"})}, "127.200.0.2")
    lure = web.host({"/": redirect(inner.url)}, "127.200.0.3")
    guard = {"ADDRESS_RESOLVER": "fakes.FakeResolver"}
    assert crawl(out.with_name("plain"), [built], strict=1, **guard).reasons == {
        built.url: "not_a_blog"
    }

    documented = {}
    exec(
        re.search(
            r"```python\n(DOWNLOAD_HANDLERS.*?)```", (ROOT / "docs/scrapy.md").read_text(), re.S
        )[1],
        {},
        documented,
    )
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*", "--no-proxy-server"]
    launch = {"PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": chromium, "args": flags}}
    seeds = [built, by_feed.url + "/feed/", lure]
    result = run(command(out, seeds, strict=1, **documented, **launch, **guard), out)
    row = result.rows[built.url]
    assert (row["text_word_count"], row["feed_entry_count"], row["image_count"]) == ("5", "1", "1")
    assert result.rows[seeds[1]]["feed_entry_count"] == "1"
    assert "/photo.png" not in targets(built)
    assert "/secret" not in targets(inner)
    assert result.reasons == {lure.url: "private_address"}
    assert inner.url + "/" not in {
        record.rec_headers["WARC-Target-URI"] for record, _ in result.records()
    }
    assert crawl(out.with_name("again"), replay=out).rows == result.rows
