"""What a released version has stored must keep opening, whole. The files are of generated blogs."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from blogquality import open_collection
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.exports.formats import FORMATS, name_of
from blogquality.storage.review import ReviewState

from harvesting import publish
from support import NOW, ROOT, crawl, read_csv, serving, targets

FORMAT_1 = ROOT / "tests/stored/1"


def test_a_collection_of_format_1(cli, tmp_path):
    folder = shutil.copytree(FORMAT_1 / "collection", tmp_path / "c")
    first, second = read_csv(folder / "features.csv")
    cli("merge", folder, "--out", "merged")
    rows = read_csv(tmp_path / "merged/features.csv")
    assert [{name: row[name] for name in first} for row in rows] == [
        first,
        second | {"label": "bad"},
    ]
    assert (first["outside_tranco_rank"], second["discovery_via"]) == ("7", first["url"])
    assert read_csv(tmp_path / "merged/rejected.csv") == read_csv(folder / "rejected.csv")
    with open_collection(folder) as collection:
        captures = collection.query("SELECT type, status FROM captures WHERE role = 'feed'")
        assert set(captures[captures["type"] == "revisit"]["status"]) == {200}
        assert all(capture.body for capture in collection.captures())
        assert collection.frame("alerts")["kind"].tolist() == ["died"]
        assert collection.frame("visits")["feed_entry_count"].max() == 3
    assert cli("search", folder, "lighthouse", "--json")[0]["url"] == "http://old.test/"
    again = crawl(tmp_path / "again", replay=folder).rows
    assert [again[row["seed"]]["feed_entry_count"] for row in (first, second)] == ["3", "2"]


def test_a_collection_of_format_1_is_resumed_and_watched(fake, out):
    shutil.copytree(FORMAT_1 / "collection", out)
    before = read_csv(out / "features.csv")
    old, new = fake.site("127.0.0.3", 45453), fake.blog()
    resumed = fake.crawl(out, [old, new])
    assert (old.hits, resumed.rows[new.url]["feed_status"]) == ([], "ok")
    for row in before:
        assert resumed.rows[row["seed"]]["html_bytes"] == row["html_bytes"]

    with open_collection(out) as collection:
        for capture in collection.captures():
            if capture.url.startswith(old.url) and capture.status == 200:
                old.pages[capture.url.removeprefix(old.url)] = Reply(capture.body, capture.mime)
    item = f"<item><title>New</title><link>{old.url}/new/</link></item></channel>"
    feed = old.pages["/rss/"]
    old.pages["/rss/"] = replace(feed, body=feed.body.replace(b"</channel>", item.encode()))
    watched = fake.crawl(out, None, "--json", spider="watch", once=1, all=1)
    assert json.loads(watched.stdout)["new_posts"] == 1
    assert watched.rows[old.url]["feed_entry_count"] == "4"
    assert watched.rows.keys() == resumed.rows.keys()


@pytest.mark.parametrize("kind", ["ensemble", "j48", "naive_bayes"])
def test_a_model_of_format_1(cli, kind):
    words = ("--model", FORMAT_1 / f"{kind}.json", "--out", "scores.csv", "--json")
    scores = [row["score"] for row in cli("score", FORMAT_1 / "table.csv", *words)]
    assert scores == pytest.approx(json.loads((FORMAT_1 / "scores.json").read_text())[kind])


def test_a_harvest_of_format_2_opens_merges_and_goes_on(cli, fake, out, tmp_path):
    shutil.copytree(ROOT / "tests/stored/2/collection", out)
    cli("merge", out, "--out", "merged")
    for folder in (out, tmp_path / "merged"):
        with open_collection(folder) as collection:
            posts = collection.query("FROM posts WHERE text_source = 'page' ORDER BY published_at")
        assert (len(posts), set(posts["text"])) == (12, {"Withheld"})
        assert json.loads(posts["extra"][0])["words"] > 0
    site = fake.site("127.0.0.3", 45961)
    written = write_posts("stored", "en", NOW, Habits(posts=14, paragraphs=1, topics=1))
    site.pages = Publication(site.url, "A blog", "en", ENGINES["hugo"], written).pages()
    assert len(fake.harvest(out, out).posts) == 14
    assert sorted(k for k in targets(site) if "/posts/" in k) == ["/posts/1/", "/posts/2/"]


def test_format_3_opens_merges_and_replays(cli, out, tmp_path):
    """It has a harvest of texts, a blog from a web archive, and one from a folder."""
    shutil.copytree(ROOT / "tests/stored/3/collection", out)
    cli("merge", out, "--out", "merged")
    for folder in (out, tmp_path / "merged"):
        with open_collection(folder) as collection:
            posts = list(collection.posts())
        assert Counter((k.blog, k.text_source, k.licence, *k.reservations) for k in posts) == {
            ("http://127.0.0.3:45001/", "api", "CC-BY-4.0", "noai"): 5,
            ("http://127.0.0.4:45002/", "page", None): 4,
            ("http://saved.test/", "page", None): 3,
        }
        assert sum(len(post.comments or ()) for post in posts) == 7
        assert [row["site_status"] for row in read_csv(folder / "features.csv")] == [
            "live",
            "parked",
        ]
    replayed = crawl(tmp_path / "again", replay=out).posts
    assert {post.url for post in posts if "saved" not in post.url} <= replayed.keys()


def test_a_harvest_of_format_3_is_watched_and_goes_on(fake, out):
    shutil.copytree(ROOT / "tests/stored/3/collection", out)
    site = fake.site("127.0.0.3", 45001)
    publish(site, "wordpress", write_posts("live", "en", NOW, Habits(6, paragraphs=1, topics=1)))
    assert fake.watch(out)[0]["new_posts"] == 1
    assert len(fake.harvest(out, [site]).posts) == 13


def test_a_collection_of_format_1_in_every_reader(cli, fake, out):
    shutil.copytree(FORMAT_1 / "collection", out)
    url = read_csv(out / "features.csv")[0]["url"]
    with serving(out) as app:
        for view in ("", "blogs", "review", "rejected", f"blog?url={url}"):
            assert app.get(view).status == 200, view
    assert len(cli("check", out, "--json")[0]["rules"]) == 9
    assert len(cli("check", shutil.copy(out / "features.csv", "t.csv"), "--json")[0]["rules"]) == 6
    assert cli("export", out, "--out", "posts.jsonl", "--json")["rows"] == 7
    fake.crawl(out.with_name("new"), [fake.blog()])
    assert cli("export", out, out.with_name("new"), "--out", "all.arff", "--json")["rows"] == 3


@pytest.mark.parametrize(("version", "posts"), [(1, 7), (2, 12), (3, 12)])
def test_a_stored_collection_in_every_format_of_posts(cli, out, version, posts):
    shutil.copytree(ROOT / f"tests/stored/{version}/collection", out)
    with open_collection(out) as collection:
        blogs = {f"--blog={post.blog or post.url}" for post in collection.posts()}
    for kind in (kind for kind, each in FORMATS.items() if each.holds == "posts"):
        words = ["--posts", "--format", name_of(kind), "--out", kind, "--json"]
        words += blogs if kind == "epub" else ()  # a book of several blogs has to name them
        summary = cli("export", out, *words)
        assert summary["rows"] + sum(summary.get("left_out", {}).values()) == posts, kind


def test_a_model_of_format_2(cli):
    stored = ROOT / "tests/stored/2"
    scores = cli("score", stored / "table.csv", "--model", stored / "ensemble.json", "--json")
    expected = json.loads((stored / "scores.json").read_text())
    assert [row["score"] for row in scores] == pytest.approx(expected)


def test_a_review_of_format_1(tmp_path):
    (tmp_path / "state").mkdir()
    shutil.copy(ROOT / "tests/stored/2/review.json", tmp_path / "state")
    steps = [("blog.example", None, "keep")]
    assert ReviewState.read(tmp_path) == ReviewState(tmp_path, ["keep", "", "drop"], "keep", steps)
