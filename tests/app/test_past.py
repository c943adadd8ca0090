"""The archive as it was at a time, and search."""

from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from blogquality.analysis.search import full_text
from blogquality.app import searching
from blogquality.demo.server import Reply

from browsing import expect, links, press, served_in_process, texts
from support import article, html, imported, prose, rss

HOME = "http://old.test/"
SVG = Reply(b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>', "image/svg+xml")
RICH = f"""<style>main article {{ opacity: 0 }} .veiled {{ display: none }}</style>
<main><article><h1>Rich</h1><p class="veiled">{prose(1, 80)}</p><a href="/long/#end">to the end</a>
<math><mfrac><mi>x</mi><mn>2</mn></mfrac></math>
<picture><source srcset="/saved.svg"><img src="/lost.png" alt="a"></picture></article></main>"""
GERMAN = "Das Vertrauen in die Regierung ist nicht mehr so groß, wie es einmal gewesen ist. "


def on(month, day=1):
    return datetime(2020, month, day, tzinfo=UTC)


def feed(text):
    entry = {"title": "Trust", "pubDate": "2020-01-01T00:30:00+02:00", "description": GERMAN + text}
    gone = {"title": "Gone", "link": HOME + "gone/", "description": "A walrus was here."}
    return rss(entry | {"link": HOME + "trust/"}, gone, link=HOME)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("past") / "old"
    onward = '<a href="/about/">about</a> <a href="/2020/never-saved.html">lost</a>'
    refresh = '<meta http-equiv="refresh" content="0; url=/about/">'
    # The later feed comes first, as when an old crawl is imported into a new one.
    imported(folder, {(HOME + "feed/", on(9)): feed("Erstens.")})
    pages = {
        (HOME + "feed/", on(1, 2)): feed("Erstens."),
        (HOME + "feed/", on(2)): feed("Erstens."),
        (HOME + "feed/", on(5)): feed("Zweitens."),
        (HOME + "gone/", on(2)): Reply(b"<h1>Nothing</h1>", status=404),
        (HOME, on(1)): article("Home", "winter", onward),
        (HOME, on(7)): article("Home", "summer", onward),
        (HOME + "about/", on(2)): article("About", "February", '<a href="/">home</a>'),
        (HOME + "about/", on(6, 2)): article("About", "June", '<a href="/">home</a>'),
        (HOME + "moved/", on(1)): html("", refresh),
        (HOME + "rich/", on(1)): html(RICH, ""),
        (HOME + "long/", on(1)): html('<p style="height: 5000px">top</p><p id="end">end</p>', ""),
        (HOME + "saved.svg", on(1)): SVG,
        **{(f"{HOME}n{n}/", on(3)): article(f"N{n}", f"heron {prose(n, 9)}") for n in range(25)},
    }
    with served_in_process(imported(folder, pages)) as app:
        yield app


def test_the_chosen_time_is_kept_from_link_to_link(app, tab):
    frame = tab.frame_locator("iframe")
    tab.goto(app.url + "capture")
    tab.fill("[name=url]", "old.test")
    tab.fill("[name=at]", "2020-06-01")
    press(tab, "Enter")
    for link, text in (("about", "February"), ("home", "winter"), ("about", "February")):
        frame.get_by_text(link, exact=True).first.click()
        expect(frame.locator("p").first).to_have_text(text)
        expect(tab.locator("[name=at]")).to_have_value("2020-06-01")
        expect(tab.locator("#later")).to_have_count(0)
    expect(tab.locator(".timeline a")).to_have_text(["Feb 1", "Jun 2"])
    assert tab.locator(".timeline a").first.bounding_box()["width"] > 24
    tab.wait_for_load_state()
    press(tab, "]")
    expect(frame.locator("p").first).to_have_text("June")
    frame.get_by_text("home").click()
    frame.get_by_text("lost").click()
    expect(tab.locator("#lost code")).to_contain_text(
        f"harvest {HOME} --out {app.workspace.folder}"
    )
    expect(tab.get_by_text("The live address")).to_have_attribute(
        "href", HOME + "2020/never-saved.html"
    )
    assert "q=never+saved" in tab.get_by_text("Search for it").get_attribute("href")
    assert "at=2020-06-02" in tab.get_by_text("home page").get_attribute("href")
    tab.click("[data-back]")
    expect(frame.locator("p").first).to_have_text("winter")


def test_a_later_version_says_so(app):
    answer = app.get("capture?url=old.test/about&at=2020-01")
    assert "none from 2020-01 or before" in texts(answer, "#later")[0]
    assert texts(answer, "#captured") == ["Captured 2020-02-01 00:00:00 UTC"]


@pytest.mark.parametrize(
    ("at", "word", "since"),
    [
        ("2020-04", "Erstens.", "01-02"),
        ("2020-08", "Zweitens.", "05-01"),
        ("", "Erstens.", "09-01"),
    ],
)
def test_a_post_from_feeds_has_versions(app, at, word, since):
    answer = app.get(f"capture?url=old.test/trust&at={at}")
    assert texts(answer, ".prose") == [GERMAN + word]
    assert f"from 2020-{since}" in texts(answer, "#captured")[0]
    assert texts(answer, ".byline") == ["Published 2020-01-01 summary"]
    assert texts(answer, ".timeline a") == ["Jan 2", "May 1", "Sep 1"]
    changed = texts(app.get(links(answer, "[data-key=c]")[0]), "td.updated")
    assert {text.split()[-1] for text in changed} == {"Erstens.", "Zweitens."}


@pytest.mark.parametrize("word", ["Zweitens", "Erstens", "walrus"])
def test_a_result_opens_the_version_that_matched(app, word):
    (link,) = links(app.get(f"search?q={word}"), ".hits a")
    assert word in texts(app.get(link), ".prose")[0]


def test_the_feeds_text_stands_in_for_a_404(app):
    answer = app.get("capture?url=old.test/gone")
    assert "answered HTTP 404" in texts(answer, ".entry p")[0]
    assert texts(app.get(links(answer, "[data-key=a]")[0]), ".tag") == ["HTTP 404"]


def test_from_after_to_changes_places(app, cli):
    answer = app.get("diff?url=old.test&from=2020-08&to=2020-03")
    assert "changed places" in texts(answer, ".notice")[0]
    assert [text[:18] for text in texts(answer, "thead th")] == [
        "Before: 2020-01-01",
        "After: 2020-07-01 ",
    ]
    printed = cli(
        "diff", app.workspace.folder, HOME, "--from", "2020-08", "--to", "2020-03", "--json"
    )
    assert printed["old"] < printed["new"]


def test_what_a_page_needs_besides_scripts_is_kept(app, tab):
    frame = tab.frame_locator("iframe")
    tab.goto(app.url + "capture?url=old.test/rich")
    expect(frame.locator("article")).to_have_css("opacity", "1")
    expect(frame.locator("math mfrac")).to_be_visible()
    expect(frame.locator("img")).to_have_js_property("naturalWidth", 40)
    frame.get_by_text("to the end").click()
    expect(frame.locator("#end:target")).to_be_attached()
    tab.goto(app.url + "capture?url=old.test/rich")
    expect(frame.locator(".veiled")).to_be_hidden()
    press(tab, "t")
    expect(tab.locator(".prose")).to_contain_text(prose(1, 80))
    tab.goto(app.url + "capture?url=old.test/moved&at=2020-03")
    expect(frame.locator("p").first).to_have_text("February")
    expect(tab.locator(".notice")).to_contain_text("sent its readers on")


def test_search_counts_and_pages(app, monkeypatch):
    first = app.get("search?q=heron")
    second = app.get(links(first, "[rel=next]")[0])
    assert texts(second, "#count") == ["25 pages match; these are 21 to 25."]
    found = [
        parse_qs(urlsplit(k).query)["url"][0]
        for one in (first, second)
        for k in links(one, ".hits a")
    ]
    assert sorted(found) == sorted(f"{HOME}n{n}/" for n in range(25))
    assert texts(first, ".hits small")[0].endswith(" · captured 2020-03-01")
    assert "published" not in first.text
    monkeypatch.setattr(searching, "_LAST_PAGE", 1)
    monkeypatch.setattr(full_text, "_COUNTED", 22)
    about, pages, *rest = texts(app.get("search?q=heron"), "#count")[0].split()
    assert (about, 20 < int(pages) < 35) == ("About", True)
    assert "The best 20 can be listed" in " ".join(rest)


def test_search_names_the_filter_that_is_to_blame(app):
    answer = app.get("search?q=Vertrauen&since=2021&language=de")
    assert "de" in texts(app.get("search"), "[name=language] option")
    assert texts(answer, "#filtered li") == ["1 without “Since: 2021”"]
    assert texts(app.get("search?q=heron&since=2021&site=x.test"), "#filtered li") == [
        "25 without any filter"
    ]
    assert "No page has all" in app.get("search?q=nothingness&since=2021").text


@pytest.mark.parametrize(
    "view",
    ["search?q=heron&since=soon", "capture?url=heron.test&at=soon", "diff?url=heron.test&to=soon"],
)
def test_a_mistake_keeps_the_form(app, view):
    answer = app.get(view)
    assert texts(answer, "[role=alert]")[0].startswith("soon is no time")
    assert ('value="soon"' in answer.text, 'value="heron' in answer.text) == (True, True)
