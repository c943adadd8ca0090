"""The shortlist, the review, a blog's page and exports."""

import csv
import io
import json
import zipfile
from datetime import date, datetime, timedelta, timezone
from threading import Event
from urllib.parse import quote

import pytest
from pyarrow import parquet
from warcio.archiveiterator import ArchiveIterator

from blogquality.analysis.curation.rhythm import Rhythm
from blogquality.analysis.curation.signs import signs_in
from blogquality.api.labelling import Labelling
from blogquality.api.shortlist import make_shortlist
from blogquality.app import context, workspace
from blogquality.app.prose import prose as rendered
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.errors import UserError
from blogquality.features import COLUMNS
from blogquality.features.coherence import topic_cosines
from blogquality.storage.index.store import Index
from blogquality.storage.labels import ReviewLabels
from blogquality.tables.declared import explanation_of
from blogquality.tables.reading import read_table

from browsing import expect, links, press, served_in_process, texts
from support import NOW, Web, blog, crawl, html, page, prose, rss, wait_for

EASTERN, DEAD_FEED, NO_BLOG = 10, 11, 12
TOKYO = timezone(timedelta(hours=9))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Twelve blogs without labels, and a site that is none. Gives the folder and their homes."""
    folder = tmp_path_factory.mktemp("desk") / "blogs"
    with Web() as web:
        sites = [web.host() for _ in range(13)]
        for n, site in enumerate(sites[:12]):
            posts = write_posts(f"desk {n}", "en", NOW, Habits(posts=4 + n % 2 * 3, topics=1))
            site.pages = Publication(site.url, f"Blog {n}", "en", ENGINES["hugo"], posts).pages()
        entry = {"title": "Dawn", "link": "/dawn/", "description": prose(1, 200)}
        monday = datetime(2025, 5, 5, 1, tzinfo=TOKYO).isoformat()
        in_utc = (
            {"title": "Named", "link": "/2025/04/28/named/", "pubDate": "2025-04-27T16:00:00Z"},
            {"title": "Unnamed", "link": "/unnamed/", "pubDate": "2025-04-20T16:00:00Z"},
        )
        sites[EASTERN].pages = {
            "/": html("x"),
            "/feed/": rss(entry | {"pubDate": "2025-05-04T16:00:00Z"}, *in_utc),
            "/dawn/": html(
                f"<article><h1>Dawn</h1><p>{entry['description']}</p></article>",
                f'<meta property="article:published_time" content="{monday}">',
            ),
        }
        del sites[DEAD_FEED].pages["/index.xml"]
        sites[NO_BLOG].pages = {"/": html("A shop", "")}
        crawl(folder, sites)
    with served_in_process(folder):
        return folder, [site.url + "/" for site in sites]


@pytest.fixture(scope="module")
def unlabelled(crawled):
    with served_in_process(crawled[0]) as app:
        yield app


def view(name, url):
    return f"{name}?url={quote(url, safe='')}"


def labels_in(folder):
    return {key: label for key, label in ReviewLabels(folder).labels.items() if label}


def test_an_unlabelled_collection_opens_on_its_shortlist(unlabelled, crawled):
    listed = [blog.url for blog in make_shortlist(crawled[0], 50).best]
    first = unlabelled.get("")
    shown = [text + "/" for text in texts(first, ".listed h2 small")]
    assert shown == [url.removeprefix("http://") for url in listed] != []
    assert texts(unlabelled.get("review"), "p.address")[0] + "/" == shown[0]
    table = read_table(crawled[0])
    for name in ("kind", "topic"):
        value, count = next(iter(table[f"judged_{name}"].value_counts().items()))
        assert value in texts(first, f"[name={name}] option")
        assert (
            sum(map(int, texts(unlabelled.get(f"shortlist?{name}={value}"), ".statuses b")))
            == count
        )
        assert "No blog passes" in unlabelled.get(f"shortlist?{name}=other").text


def test_review_and_the_blogs_page_lead_with_what_a_reader_wants(unlabelled, crawled, homes):
    row = read_table(crawled[0]).set_index("url").loc[homes[1]]
    posts = sorted(
        write_posts("desk 1", "en", NOW, Habits(posts=7, topics=1)), key=lambda k: k.date
    )
    titles = [post.title for post in reversed(posts)]
    for name in ("review", "blog"):
        answer = unlabelled.get(view(name, homes[1]))
        assert texts(answer, "#judgement p") == [row["judged_reasons"]]
        named = {text.removesuffix(" ↗") for text in texts(answer, "#judgement .best-posts a")}
        assert len(named) == 3 and named <= set(titles)
        assert texts(answer, "#latest h2")[:3] == titles[:3]
        assert all(len(text) > 100 for text in texts(answer, "#latest .prose"))
        assert "7 posts in all since" in texts(answer, "#rhythm p")[0]
        assert texts(answer, "#rules li")[0].startswith(
            "failsa post within a yearAge of the newest"
        )
    assert texts(answer, "#posts li a") == titles


def test_days_are_the_posts_own_as_in_the_exports(unlabelled, homes):
    """One page is in Tokyo's time, which says nothing of the posts that only the feed has."""
    exported = unlabelled.post("export", format="jsonl", ticked=homes[EASTERN]).text.splitlines()
    answer = unlabelled.get(view("blog", homes[EASTERN]))
    assert (
        texts(answer, "#latest time")
        == texts(answer, "#posts .end")
        == [json.loads(line)["published_on"] for line in reversed(exported)]
        == ["2025-05-05", "2025-04-28", "2025-04-20"]
    )
    assert texts(answer, ".week span")[0] == "Mon2"
    assert "published 2025-05-05" in texts(unlabelled.get("search?q=dawn"), ".hits small")[0]


def test_a_rhythm_tells_quiet_months_from_unknown_ones():
    row = {"captured_at": "2025-06-01T00:00:00Z", "lifetime_first_post_age_days": 400.0}
    days = [date(2025, 5, 5), date(2025, 3, 3)]
    whole = Rhythm.of(row | {"lifetime_post_count": 2}, days, {})
    assert [count for _, count in whole.bars] == [0] * 8 + [1, 0, 1, 0]
    part = Rhythm.of(row | {"lifetime_post_count": 30}, days, {})
    assert (part.bars[0], part.bars[-4], part.undated) == (("2024-04", None), ("2025-03", 1), 28)
    listed = Rhythm.of(row | {"lifetime_post_count": 30}, days, {2023: 28, 2025: 2})
    assert listed.bars == [("2023", 28), ("2024", 0), ("2025", 2)]


def test_only_what_stands_out_is_a_sign():
    evidence = {"spam_top_word_share": ['"june" 23 times']}
    assert signs_in({"spam_top_word_share": 0.04}, evidence) == {}
    assert list(signs_in({"spam_top_word_share": 0.3}, evidence)) == ["Signs of spam"]


def test_a_tag_and_a_category_of_one_name_are_one_topic():
    paths = ("tags/Moss/", "categories/moss/", "?tag=fern", "?tag=ivy")
    pages = [page(prose(k, 30), url=f"http://moss.test/{k}") for k in paths]
    names, cosines = topic_cosines(blog(topic_pages=pages))
    assert (sorted(names), len(cosines)) == (["fern", "ivy", "moss"], 3)


def test_each_meaning_stands_alone():
    assert explanation_of("html_h1_count") == "On the home page: <h1> elements."
    assert explanation_of("feed_mean_gap_days").endswith("consecutive posts. In days.")
    for text in (explanation_of(column.name) for column in COLUMNS):
        assert not any(mark in text for mark in ("](", "`", "that kind", "The same"))


def test_a_posts_text_stays_text(unlabelled):
    source = "<script>x</script> ![<b>a</b>](http://a.test/i) [b](javascript:x) [c](http://a.test/)"
    with unlabelled.flask.test_request_context():
        shown = page(rendered(source), "")
        cut = page(str(rendered("- one two three\n" * 99, most=50)) + "<hr>", "")
    assert not shown.css("script, img, b")
    assert [a.attributes["href"] for a in shown.css("a")] == ["/capture?url=http://a.test/"]
    assert (len(cut.css("li")), len(cut.css("body > hr"))) == (4, 1)


def test_a_rejected_seed_is_found_however_it_is_spelt(unlabelled, homes):
    host = homes[NO_BLOG].split("/")[2]
    for typed in (host, f"HTTPS://{host}/index.html", f" {host}/?utm_source=x"):
        (link,) = links(unlabelled.get(f"rejected?q={quote(typed)}"), "tbody a")
        for answer in (unlabelled.get(link), unlabelled.get(view("blog", typed))):
            assert texts(answer, "#rejection h2") == ["It is no blog not a blog"]


def test_not_yet_known_failed_and_none_are_three_messages(folder, homes, monkeypatch):
    go, real = Event(), Index.update_documents

    def held(index):
        go.wait(60)
        raise UserError("the disk is gone")

    monkeypatch.setattr(workspace, "_STARTUP_WAIT_SECONDS", 0)
    monkeypatch.setattr(Index, "update_documents", held)
    with served_in_process(folder, waits=False) as app:
        wait_for(lambda: app.workspace.archive().listed)
        answer = app.get(view("blog", homes[0]))
        assert len(texts(answer, "#latest .prose")) == 3  # read ahead of the index
        for part in ("posts", "links", "related"):
            assert "not known yet" in texts(answer, f"#{part} .empty")[0]
        go.set()
        wait_for(lambda: app.workspace.problems)
        answer = app.get(view("blog", homes[0]))
        assert "could not be read" in texts(answer, "#links .empty")[0]
        assert texts(answer, ".notice") == ["Cannot read the archive: the disk is gone"]
        monkeypatch.setattr(Index, "update_documents", real)
        (folder / "features.csv").touch()
        wait_for(lambda: not app.workspace.is_behind)
        assert "No other site" in texts(app.get(view("blog", homes[0])), "#links .empty")[0]
        assert "Its feed is dead" in texts(app.get(view("review", homes[DEAD_FEED])), ".feed")[0]


def test_keys_stay_fixed_and_undo_outlives_a_restart(folder, homes):
    one, two = (url.split("/")[2] for url in homes[:2])
    Labelling(folder).give(one, "zebra", [])
    Labelling(folder).give(one, " Good ", ["zebra"])
    review = Labelling(folder)
    assert review.give(one, "GOOD", ["good"]).kind == "repeated"
    review.give(two, "aardvark", ["good", "zebra"])
    assert review.keys(["aardvark", "good", "zebra"]) == ["zebra", "bad", "Good", "aardvark"]
    for left in ({one: "Good"}, {one: "zebra"}, {}):
        assert Labelling(folder).undo().kind == "undone"
        assert labels_in(folder) == left
    assert Labelling(folder).undo() is None
    for key, label in ((one, "Keep"), (two, "keep")):  # as an earlier release stored them
        ReviewLabels(folder).set(key, label)
    assert read_table(folder)["label"].value_counts().to_dict() == {"Keep": 2}


def test_reviewing_from_the_keyboard(folder, tab):
    said = tab.locator("#said")
    with served_in_process(folder) as app:
        tab.set_viewport_size({"width": 1000, "height": 400})
        tab.goto(app.url)
        press(tab, "r")
        first = tab.inner_text(".title")
        tab.keyboard.press("j")
        assert tab.evaluate("scrollY") > 0
        tab.keyboard.press("a")
        expect(tab.frame_locator("#archived").locator("body")).to_contain_text(first)
        tab.keyboard.press("j")
        wait_for(lambda: tab.frames[1].evaluate("scrollY") > 0)
        for key in ("n", "1", "Escape"):
            tab.keyboard.press(key)
        assert tab.evaluate("document.activeElement.tagName") == "BODY"

        # Chromium's driver holds keys back during a navigation, so the page sends them itself.
        keys = """keys => [...keys].forEach(key =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))"""
        tab.evaluate(keys, "112")
        expect(said).to_have_text(f"Labelled “{first}” good.")
        expect(tab.locator("#early")).to_contain_text("Key 2 came before")
        assert list(labels_in(folder).values()) == ["good"]
        tab.keyboard.press("n")
        tab.keyboard.type("Aside")
        press(tab, "Enter")
        expect(tab.locator(".bar .primary")).to_have_text(["1 good", "2 bad", "3 Aside"])
        tab.evaluate(keys, "uu")
        expect(said).to_have_text(f"Undone: “{first}” has no label.")
        assert labels_in(folder) == {}
        tab.wait_for_load_state()

    with served_in_process(folder, app.port):
        press(tab, "2")
        expect(said).to_have_text(f"Labelled “{first}” bad.")
    (folder / "index/app-token").unlink()
    with served_in_process(folder, app.port):
        press(tab, "1")
        expect(tab.locator("h1")).to_have_text("Nothing was done")
        tab.reload()
        expect(tab.locator("h1")).to_contain_text("1 of 12 done")
    tab.set_viewport_size({"width": 1280, "height": 720})


def test_the_good_label_is_the_one_that_is_scored(folder, homes, cli, quick_training):
    def exported(app):
        return list(csv.DictReader(io.StringIO(app.get("export?format=csv").text)))

    with served_in_process(folder) as app:
        refused = app.post("review", url=homes[0], label="x" * 61)
        assert (refused.status, texts(refused, "#said")) == (
            400,
            ["A label has from 1 to 60 characters."],
        )
        assert f'value="{"x" * 61}"' in refused.text
        app.post("model")
        assert "label some more under Review" in texts(app.get("model"), ".notice")[0]
        for n, url in enumerate(homes[:10]):
            app.post("review", url=url, label="wheat" if n % 2 else "chaff")
        for good in ("chaff", "wheat"):
            app.post("model/labels", good=good.upper())
            if good == "chaff":
                app.post("model")
                wait_for(lambda: not app.workspace.training)
            rows = exported(app)
            assert (rows[0]["label"], rows[0]["score_label"]) == (good, good)
            assert rows[0]["score_reasons"].startswith("raised")
            for name in ("blogs", "overview", view("blog", homes[0]), view("review", homes[0])):
                assert f"Probability of “{good}”" in app.get(name).text
        assert app.post("model/labels", key="wheat").status == 303
        assert texts(app.get("review"), ".bar .primary") == ["1 wheat", "2 chaff"]
    cli("train", folder)
    assert json.loads((folder / "model/model.json").read_text())["positive"] == "wheat"


def test_ticks_outlast_pages_and_filters(unlabelled, homes, tab, monkeypatch):
    monkeypatch.setattr(context.paged, "__defaults__", (5,))
    tab.goto(unlabelled.url + "blogs?sort=title")
    for turn in ("]", "]"):
        for key in "jx":
            tab.keyboard.press(key)
        press(tab, turn)
    tab.goto(unlabelled.url + "blogs?sort=title&q=" + homes[9])
    expect(tab.locator("#chosen")).to_have_text("the 2 ticked, 2 of them on other pages")
    with tab.expect_download() as download:
        tab.click("button >> text=CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["title"] for row in csv.DictReader(file)] == ["Blog 0", "Blog 4"]
    tab.click("#untick")
    expect(tab.locator("#chosen")).to_have_text("all 1")


def test_chosen_blogs_export_in_every_format(unlabelled, homes):
    def body(kind):
        answer = unlabelled.post("export", format=kind, ticked=" ".join(homes[:2]))
        assert answer.status == 200
        return io.BytesIO(answer.body)

    hosts = {url.split("/")[2] for url in homes[:2]}
    assert set(parquet.read_table(body("parquet"))["url"].to_pylist()) == set(homes[:2])
    assert body("arff").read().partition(b"@data\n")[2].count(b"\n") == 2
    assert {json.loads(line)["blog"] for line in body("jsonl")} == set(homes[:2])
    assert len(parquet.read_table(body("posts-parquet"))) == 11
    assert sum(k.endswith(".md") for k in zipfile.ZipFile(body("markdown")).namelist()) == 11
    listed = [json.loads(line.split(b" ", 2)[2])["url"] for line in body("cdxj")]
    package = zipfile.ZipFile(body("wacz"))
    (name,) = (name for name in package.namelist() if name.startswith("archive/"))
    records = ArchiveIterator(io.BytesIO(package.read(name)))
    packed = [k.rec_headers["WARC-Target-URI"] for k in records if k.rec_type == "response"]
    assert sorted(packed) == sorted(listed)
    assert {url.split("/")[2] for url in packed} == hosts
