import csv
import io
import shutil
from urllib.parse import parse_qs, quote, urlsplit
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.app.sanitizing import sanitize
from blogquality.extract.urls import identity
from blogquality.storage.labels import ReviewLabels
from blogquality.tables.reading import read_table, read_tables

from browsing import expect
from support import article, command, gated, imported, page, read_csv, serving, start, wait_for


def address(view, site):
    return f"{view}?url={quote(site.url + '/', safe='')}"


def test_from_the_overview_to_a_duplicate_beside_its_original(served, tab):
    tab.goto(served.app.url + "overview")
    expect(tab.locator(".tiles")).to_contain_text("12blogs")
    expect(tab.locator(".rows")).to_contain_text("died")
    expect(tab.locator(".empty")).to_contain_text(f"blogquality train {served.folder}")
    tab.click("text=duplicate")
    expect(tab.locator("tbody tr")).to_contain_text([served.sites[12].url])
    expect(tab.locator("tbody td").last).to_contain_text(served.hostile_title)
    tab.click("text=side by side")
    expect(tab.locator(".diff")).to_contain_text("Blog 12")
    hosts = (served.sites[n].url.removeprefix("http://") for n in (0, 12))
    expect(tab.locator(".diff thead th")).to_contain_text(
        [f"{role}: {host}" for role, host in zip(("Original", "Copy"), hosts, strict=True)]
    )


def test_the_table_sorts_filters_and_exports(served, tab):
    tab.goto(served.app.url + "blogs")
    tab.click("th >> text=Posts")
    expect(tab.locator("tbody td:nth-child(7)")).to_have_text(["9"] * 6 + ["4"] * 6)
    tab.click("th >> text=Posts")
    with tab.expect_navigation():
        tab.click("button >> text=Show")
    expect(tab.locator("tbody td:nth-child(7)")).to_have_text(["4"] * 6 + ["9"] * 6)
    tab.fill("[name=q]", "BLOG 10")
    tab.press("[name=q]", "Enter")
    expect(tab.locator("h1")).to_contain_text("of 12")
    tab.goto(served.app.url + "blogs?verdict=fail")
    tab.check(f'[value="{served.sites[2].url}/"]')
    with tab.expect_download() as download:
        tab.click("button >> text=OPML")
    assert [k.get("text") for k in ElementTree.parse(download.value.path()).iter("outline")] == [
        "花园"
    ]
    query = f"q={quote('باغ')}&format="
    (row,) = csv.DictReader(io.StringIO(served.app.get(f"export?{query}csv").text))
    assert (row["title"], row["feed_entry_count"]) == ("باغ من", "4")
    assert (
        openpyxl.load_workbook(
            io.BytesIO(served.app.get(f"export?{query}xlsx").body)
        ).active.max_row
        == 2
    )


def test_one_blog(served, tab):
    tab.goto(served.app.url + address("blog", served.sites[4]))
    expect(tab.locator("#links li")).to_have_count(12)
    expect(tab.locator("#coherence td[title]")).to_have_count(2)
    expect(tab.locator("#related li")).to_have_count(6)
    expect(tab.locator("#history li")).to_contain_text(["checked, unchanged", "measured"])
    assert sum(map(int, tab.locator("#rhythm .week b").all_inner_texts())) == 9
    expect(tab.locator("tr", has_text="feed_entry_count").first).to_contain_text("75%")
    tab.goto(served.app.url + address("blog", served.sites[0]))
    expect(tab.locator("#evidence")).to_contain_text("adsbygoogle")
    tab.goto(served.app.url + address("blog", served.sites[3]))
    expect(tab.locator(".notice")).to_contain_text("This blog had died")


def test_a_hostile_blog_stays_inert(served, tab):
    views = (
        "blogs",
        "rejected",
        "search?q=alert",
        *(address(k, served.sites[0]) for k in ("blog", "review", "diff", "capture")),
    )
    for view in views:
        tab.goto(served.app.url + view)
        assert tab.locator("main img, main script").count() == 0
    frame = tab.frame_locator("iframe")
    expect(frame.locator("#out")).to_have_css("color", "rgb(1, 2, 3)")
    frame.locator("#post").click()
    frame.locator("#js").click()
    assert "pwned" not in frame.locator("body").inner_text() + tab.title()
    alone = served.app.url + tab.get_attribute("iframe", "src")[1:]
    frame.locator("#out").click()
    expect(tab.locator("#lost")).to_contain_text("no capture")
    tab.goto(alone)
    assert tab.evaluate("window.origin") == "null"
    assert served.live.hits == []
    assert "Training" not in served.app.get("model").text


def test_an_archived_page_shows_its_saved_font_and_image(served, tab):
    tab.goto(served.app.url + "frame?url=http://a.test/")
    assert tab.evaluate("document.fonts.ready.then(f => [...f].map(k => k.status))") == ["loaded"]
    assert tab.evaluate("document.images[0].naturalWidth") == 20


PIECES = (
    "<mtext>|<mglyph>|<picture>|<source srcset=//live.test>|"
    "<script>|</script>|<svg>|</svg>|<math>|<style>|</style>|<noscript>|</noscript>|<template>|"
    "<!--|-->|<select>|<table>|<form>|</form>|<textarea>|<title>|<xmp>|<p title='|'>|"
    "<iframe src=//live.test>|<a href=//live.test onclick=x>|<img src=//live.test>|"
    "<link rel=preconnect href=//live.test>|<meta http-equiv=refresh>|<base href=//live.test>"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), min_size=4))
def test_no_markup_comes_through_alive(pieces):
    cleaned = page(
        sanitize(page("".join(pieces)), lambda _: "/capture?x", lambda _: "/asset/x"), ""
    )
    assert not cleaned.css("script, iframe, base, link, meta[http-equiv], [onclick]")
    assert not cleaned.css("a[href*=live], [srcset*=live], img[src*=live]")


def test_search_and_time_travel(served, tab):
    tab.goto(served.app.url + "search")
    tab.fill("[name=q]", "lighthouses")
    tab.press("[name=q]", "Enter")
    expect(tab.locator("mark")).to_have_text("lighthouse")
    tab.click(".hits a")
    tab.frame_locator("iframe").get_by_text("next door").click()
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text("Old B")
    tab.select_option("[name=mode]", "coherent")
    tab.press("[name=at]", "Enter")
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text("New B")
    expect(tab.locator("#later")).to_contain_text("a later version")
    tab.locator(".timeline a").last.click()
    expect(tab.locator("#later")).to_have_count(0)
    expect(tab.locator("#captured")).to_contain_text("2025-06-02")
    tab.click("text=Compare")
    expect(tab.locator(".diff .inserted")).to_contain_text(["after"])


def test_the_app_finds_what_the_command_finds(served, cli):
    printed = cli("search", served.folder, "the", "--since", 2025, "--limit", 20, "--json")
    links = page(served.app.get("search?q=the&since=2025").text).css(".hits a")
    shown = [parse_qs(urlsplit(link.attributes["href"]).query)["url"][0] for link in links]
    assert shown == [result["url"] for result in printed] != []


def test_other_sites_can_neither_read_nor_post(served):
    app, form = served.app, {"url": served.sites[1].url, "label": "bad"}
    forged = app.get("blogs", Host="evil.test:8737")
    assert (forged.status, str(served.folder.name) in forged.text) == (403, False)
    assert app.get("review", form).status == 403
    token = app.get("model").text.partition('name="token" value="')[2].partition('"')[0]
    for origin in ("http://evil.test", "null", "http://127.0.0.1:1"):
        assert app.get("review", form | {"token": token}, Origin=origin).status == 403
    assert app.get(f"asset/guess?url={served.sites[0].url}/own.css").status == 404
    assert not ReviewLabels(served.folder).labels


@pytest.mark.parametrize(
    ("view", "status"),
    [
        ("blog?url=nowhere", 404),
        ("blogs?page=-4&sort=nothing&least=x&_anchor=1", 200),
        ("review?skip=99999999999999999999", 200),
        ("search?q=%22%00&since=soon", 400),
        ("search?q=moss&block=nothing", 400),
        ("capture?url=%ff&at=0001", 404),
        ("diff?url=a.test", 200),
        ("diff?url=a.test&from=then", 400),
        ("capture?url=a.test&at=9999-12-31&mode=x&source=x&version=x", 400),
        ("capture?url=a.test&at=9998&mode=x&source=x&version=x", 200),
        ("frame?url=b.test&view=text&of=0001", 200),
        ("shortlist?kind=x&status=x&page=x", 200),
        ("review?did=given&of=%00&topic=x", 200),
        ("search?q=the&page=99999", 200),
        ("export?format=csv&blog=nowhere", 409),
        ("export?format=exe", 400),
    ],
)
def test_odd_addresses_get_an_answer(served, view, status):
    assert served.app.get(view).status == status


def test_labels_survive_a_kill_and_reach_training_exports_and_merges(
    served, serve, tab, cli, tmp_path, quick_training
):
    folder = shutil.copytree(served.folder, tmp_path / "c")
    labels = ["good", "bad"] * 5 + ["good"]

    def press(key, done):
        tab.keyboard.press(key)
        expect(tab.locator("h1")).to_contain_text(f"{done} of 12 done")
        tab.wait_for_load_state()

    with serving(folder) as app:
        tab.goto(app.url + "review")
        for site, label in zip(served.sites[:11], labels, strict=True):
            assert app.post("review", url=site.url, label=label).status == 303
        tab.reload()
        press("1", 12)
        press("u", 11)
        expect(tab.locator("#candidate .title")).to_have_text("Blog 11")
    with serve(folder) as app:
        tab.goto(app.url + "review")
        expect(tab.locator("h1")).to_contain_text("11 of 12 done")
        tab.goto(app.url + "model")
        tab.click("button >> text=Train")
        expect(tab.frame_locator("iframe").locator("h1")).to_have_text(
            "Predicting label", timeout=120_000
        )
        tab.goto(app.url + address("blog", served.sites[11]))
        expect(tab.locator("#score .down").first).to_contain_text("lowered ")
        cli("merge", folder, "--out", "merged")
        assert [row["label"] for row in read_csv(tmp_path / "merged/features.csv")] == [*labels, ""]
        assert app.post("review/undo").status == 303
    cli("export", folder, "--only", "good", "--out", "good.csv")
    assert len(read_csv(tmp_path / "good.csv")) == 5
    said = cli("export", folder, "--only", "god", "--out", "good.csv", status=2)
    assert said.endswith("no row has the label god; the labels are bad, good")
    cli("merge", folder, "--out", "merged")
    assert cli("query", "merged", "SELECT count(label) AS n FROM blogs", "--json") == [{"n": 10}]
    ReviewLabels(tmp_path / "merged").set(identity(served.sites[0].url + "/"), None)
    assert read_table(tmp_path / "merged")["label"].count() == 9
    assert read_tables([folder, tmp_path / "merged"])["label"].value_counts()["c"] == 2


def test_empty_states_and_a_running_crawl(web, serve, tab, tmp_path):
    folder, sites, go = (
        imported(tmp_path / "c", {"http://a.test/": article("A", "")}),
        [web.blog(), web.blog()],
        [],
    )
    sites[1].pages["/"] = gated(sites[1].pages["/"], lambda: go)
    with serve(folder) as app:
        for view in ("", "shortlist", "blogs", "rejected", "review", "model"):
            assert "<code>blogquality " in app.get(view).text
        app.post("model")
        wait_for(lambda: "No model was trained" in app.get("model").text)
        crawling = start(command(folder, sites))
        wait_for(lambda: "Crawling" in app.get("").text)
        tab.goto(app.url)
        expect(tab.locator("#progress")).to_contain_text("1 of 2", timeout=30_000)
        go.append(True)
        crawling.communicate()
        seen = []
        wait_for(lambda: seen.append(app.get("overview").text) or "still counting" not in seen[-1])
        captures = app.workspace.index.update_captures().count("records")
        assert "<b>2</b>blogs" in seen[-1]
        assert f"<b>{captures}</b>captures" in seen[-1]
        assert "Crawling" not in seen[-1]
