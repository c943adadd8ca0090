"""Archived pages that lack a part, and times at which the archive has nothing."""

import io
import wave
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from blogquality.app.stand_ins import with_stand_ins
from blogquality.demo.server import Reply
from blogquality.utils.periods import period

from browsing import expect, links, press, served_in_process, texts
from support import article, html, imported, page, prose

HOME = "http://old.test/"
UNTYPED = "application/octet-stream"
FORMATS = ("png", "jpeg", "gif", "webp", "avif", "bmp", "ico")
SVG = b"""<?xml version="1.0"?>\n<!-- <a> -->\n<!DOCTYPE svg>
<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"/>"""
CARD = """<article><header><h2>{0} <em>post</em></h2></header><p>{1}</p>
<a class="entry-link" aria-label="post link to {0} post" href="/{0}/"></a></article>"""
CARDS = "<main>" + "".join(CARD.format(k, prose(1, 40)) for k in ("about", "gone")) + "</main>"
SHEET = '<link rel="stylesheet" href="/{}.css">'
PLAYERS = """<style>.wide { position: relative; height: 0; padding-top: 56%; overflow: hidden }
.wide iframe { position: absolute; inset: 0 }</style>
<div class="wide"><iframe title="A <b>walk" src="//www.youtube.com/embed/abc?rel=0"></iframe></div>
<audio><source src="/lost.ogg"><source src="/sound"></audio>"""


def on(month):
    return datetime(2020, month, 1, tzinfo=UTC)


def picture(kind):
    Image.new("RGB", (32, 32), "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


def sound():
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8_000, 0, "NONE", ""))
        writer.writeframes(bytes(16_000))
    return file.getvalue()


IMAGES = {kind: Reply(picture(kind), UNTYPED) for kind in FORMATS} | {
    "svg": Reply(SVG, UNTYPED),
    "svg-as-png": Reply(SVG, "image/png"),
    "png-as-text": Reply(picture("png"), "text/plain"),
    "png-as-html": Reply(picture("png"), "text/html"),
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    missing = Reply(b"<h1>Nothing</h1>", status=404)
    pages = {
        "": html(CARDS, SHEET.format("lost")),
        "half/": html(CARDS, SHEET.format("lost") + SHEET.format("saved")),
        "whole/": html(CARDS, SHEET.format("saved")),
        "saved.css": Reply(b"h2 { color: rgb(1, 2, 3) }", UNTYPED),
        "about/": article("About", "February"),
        "gone/": article("Gone", "walrus"),
        "never-there/": missing,
        "images/": html("".join(f'<img src="/{name}">' for name in IMAGES), ""),
        "players/": html(PLAYERS, ""),
        "sound": Reply(sound(), UNTYPED),
        "private.zip": Reply(b"PK\3\4", UNTYPED),
        **IMAGES,
    }
    captures = {(HOME + path, on(2)): reply for path, reply in pages.items()} | {
        (HOME + "about/", on(6)): article("About", "June"),
        (HOME + "gone/", on(6)): missing,
    }
    with served_in_process(imported(tmp_path_factory.mktemp("replay") / "c", captures)) as app:
        yield app


def mended(markup, saved=()):
    flags = {"lacks_style": True, "is_bare": True, "is_text": False}
    found = with_stand_ins(page(markup, url=HOME), saved, **flags)
    return [
        (k.text().strip(), k.attributes.get("href"))
        for k in found.css("a:not(svg a)")
        if k.text().strip()
    ]


@pytest.mark.parametrize("view", ["old.test", "old.test&view=text", "old.test/half"])
def test_a_post_can_be_clicked_without_the_sheet_that_stretched_its_link(app, tab, view):
    tab.goto(f"{app.url}capture?url={view}&at=2020-03")
    with tab.expect_navigation():
        tab.frame_locator("iframe").get_by_role("heading").get_by_text("about").click()
    assert "about" in tab.url
    expect(tab.locator("#captured")).to_contain_text("2020-02-01")


def test_a_page_that_has_its_style_keeps_its_links(app, tab):
    tab.goto(app.url + "frame?url=old.test/whole")
    expect(tab.locator("h2").first).to_have_css("color", "rgb(1, 2, 3)")
    assert tab.locator("a").all_inner_texts() == ["", ""]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<li><a href="/p"></a><div><h3>Title</h3></div></li>', [("Title", "/p")]),
        ('<li><div><a href="/p"><span></span></a></div><h3>Title</h3></li>', [("Title", "/p")]),
        ('<li><a href="/p"><img src="lost.png"></a><h3>Title</h3></li>', [("Title", "/p")]),
        ('<li><b>Title</b><a href="/p" aria-label="Read on"></a></li>', [("Read on", "/p")]),
        ('<li><b>Title</b><a href="/p"></a></li>', [("old.test/p", "/p")]),
        ('<div><h1>Site</h1><a href="/rss" title="Feed"><i></i></a></div>', [("Feed", "/rss")]),
        ('<div><h1>Site</h1><a href="//x.test/"></a></div>', [("x.test", "//x.test/")]),
        ('<h2><a href="#part"></a>Part</h2><a name="end"></a><a href="/"></a>', []),
        ('<li><a href="/p"></a><h3><a href="/p">Title</a></h3></li>', [("Title", "/p")]),
        ('<div><h3>Title</h3><a href="/a.png"></a></div>', [("old.test/a.png", "/a.png")]),
        ('<li><a href="/p"><svg></svg></a><h3>Title</h3></li>', []),
    ],
)
def test_an_empty_link_gets_its_heading_or_a_name(markup, shown):
    assert mended(markup) == shown


def test_an_image_shows_whatever_type_it_was_saved_with(app, tab):
    tab.goto(app.url + "frame?url=old.test/images")
    assert tab.evaluate("[...document.images].map(k => k.naturalWidth)") == [32] * len(IMAGES)
    tab.goto(app.url + "capture?url=old.test/png")
    expect(tab.frame_locator("iframe").locator("img")).to_have_js_property("naturalWidth", 32)
    source = tab.frame_locator("iframe").locator("img").get_attribute("src")[1:]
    assert app.get(source.replace("%2Fpng", "%2Fprivate.zip")).status == 404


def test_an_embedded_video_leaves_a_link_and_a_saved_sound_plays(app, tab):
    tab.goto(app.url + "capture?url=old.test/players")
    frame = tab.frame_locator("iframe")
    expect(frame.locator("audio[controls]")).to_have_js_property("duration", 2)
    link = frame.get_by_text("Embedded video from youtube.com: A <b>walk")
    assert frame.locator(".wide").bounding_box()["height"] < 2 * link.bounding_box()["height"]
    link.click()
    live = tab.get_by_text("The live address")
    expect(live).to_have_attribute("href", "https://www.youtube.com/watch?v=abc")


@pytest.mark.parametrize(
    ("markup", "targets"),
    [
        ('<video><source src="/a.mp4"><p><embed src="/b"></p></video>', [HOME + "a.mp4"]),
        ('<object><param name="movie" value="/a.swf"></object>', [HOME + "a.swf"]),
        ('<object data="/a.pdf"></object><embed src="/b">', [HOME + "a.pdf", HOME + "b"]),
        ('<iframe src="//player.vimeo.com/video/12"></iframe>', ["https://vimeo.com/12"]),
        ('<lite-youtube videoid="a"></lite-youtube>', ["https://www.youtube.com/watch?v=a"]),
        (
            '<iframe src="about:blank" data-src="/v"></iframe><noscript><iframe src="/v"></iframe>',
            [HOME + "v"],
        ),
        ('<iframe src="/count" width="0" height="0"></iframe>', []),
        ('<iframe src="/count" style="display: none"></iframe>', []),
        ('<iframe src="javascript:x"></iframe><iframe></iframe><video></video>', []),
    ],
)
def test_each_kind_of_player_gets_one_link(markup, targets):
    assert [href for _, href in mended(markup)] == targets


PIECES = (
    "<div>|</div>|<h2>word|</h2>|<a href=/p>|</a>|<a href=/q></a>|<object data=/o>|</object>|"
    "<embed src=/e>|<video src=/v>|</video>|<iframe src=/i></iframe>|<svg>|</svg>|"
    "<a xlink:href=/p>|<table>|<img>"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), min_size=3))
def test_stand_ins_lead_only_where_the_page_did(pieces):
    targets = {k.removeprefix(HOME[:-1]) for _, k in mended("".join(pieces), {HOME + "v"}) if k}
    assert targets <= {"/p", "/q", "/o", "/e", "/i", "/v"}


def test_a_link_that_was_captured_as_an_error_leads_on(app, tab):
    frame = tab.frame_locator("iframe")
    tab.goto(app.url + "capture?url=old.test")
    frame.get_by_text("gone").click()
    expect(tab.locator("#lost")).to_contain_text("HTTP 404")
    tab.wait_for_load_state()
    press(tab, "o")
    expect(frame.locator("p").first).to_have_text("walrus")
    expect(tab.locator("#lost")).to_have_count(0)
    answer = app.get("capture?url=old.test/never-there&at=2020-05")
    assert "no capture of it that worked" in texts(answer, "#lost p")[0]
    home, search, live = (parse_qs(urlsplit(k).query) for k in links(answer, "#lost a"))
    assert (home, search["q"], live) == ({"url": [HOME], "at": ["2020-05"]}, ["never there"], {})


def test_now_is_a_time_wherever_one_is_typed(app, cli):
    assert texts(app.get("capture?url=old.test/about&at=Now+"), "#captured") == [
        "Captured 2020-06-01 00:00:00 UTC"
    ]
    assert "June" in app.get("diff?url=old.test/about&from=2020-03&to=now").text
    assert len(links(app.get("search?q=February&until=now"), ".hits a")) == 1
    folder, url = app.workspace.folder, HOME + "about/"
    assert cli("diff", folder, url, "--to", "now", "--json")["new"].startswith("2020-06")
    assert len(cli("search", folder, "June", "--at", "now", "--until", "today", "--json")) == 1
    assert cli("query", folder, f"SELECT url FROM page_at('{url}', 'now')", "--json") == [
        {"url": url}
    ]
    yesterday, today = period("yesterday"), period("Today")
    assert today.start - yesterday.start >= yesterday.end - yesterday.start == timedelta(days=1)
    assert period("2020-06-01 00:00:00 UTC").start == on(6)


@pytest.mark.parametrize(
    ("times", "said"),
    [
        ("from=2001&to=2002", "from 2002 or before; its first is from 2020-02-01"),
        ("from=2002&to=2001", "from 2002 or before; its first is from 2020-02-01"),
        ("to=2002", "from 2002 or before"),
        ("from=2020-03&to=2020-04", "same capture, from 2020-02-01"),
        ("from=2021&to=now", "same capture, from 2020-06-01"),
        ("from=2001&to=2020-03", "same capture, from 2020-02-01"),
    ],
)
def test_a_diff_without_two_captures_says_so(app, times, said):
    answer = app.get(f"diff?url=old.test/about&{times}")
    assert said in texts(answer, "[role=alert]")[0]
    assert "do not differ" not in answer.text
    assert [k[:7] for k in texts(answer, "option[selected]")] == ["2020-02", "2020-06"]


def test_a_diff_from_before_the_first_capture(app, cli):
    answer = app.get("diff?url=old.test/about&from=2001&to=2021")
    assert "from 2001 or before, so the left one is its first" in texts(answer, "#later")[0]
    assert texts(app.get("diff?url=old.test/about&from=2020-02-01&to=2021"), "#later") == []
    times = ("--from", 2001, "--to", 2002)
    said = cli("diff", app.workspace.folder, HOME + "about/", *times, status=2)
    assert said.endswith("or before; its first is from 2020-02-01T00:00:00")
