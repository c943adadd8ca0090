"""The table `posts`, and its exports."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

from blogquality import UserError, open_collection
from blogquality.analysis.search import full_text
from blogquality.storage.index import documents, store

from support import HOME, NOW, html, imported, prose, redirect, rss


def post_page(title, text, date="2024-03-01T00:30:00+09:00"):
    head = (
        f'<meta property="article:published_time" content="{date}"><meta name=author content=Ada>'
    )
    return html(f"<article><h1>{title}</h1><div class=post-content><p>{text}</div></article>", head)


def entry(path, title, text="Short…", **more):
    return {"link": HOME + path, "title": title, "description": text, **more}


@pytest.fixture
def folder(out):
    items = [
        entry("a/?utm_source=feed", "First", pubDate="Thu, 29 Feb 2024 15:30:00 +0000"),
        entry("old-b/", "Moved", category="walls"),
        entry("c/", "Unfetched", "&lt;p&gt;With &lt;b&gt;weight&lt;/b&gt;&lt;/p&gt;"),
        entry("d/", "Mostly a script", prose("d", 80)),
        entry("about/", "About"),
    ]
    pages = {
        "feed/": rss(*items, link=HOME),
        "a/": post_page("First", prose("a", 80)),
        "old-b/": redirect("/b/"),
        "b/": post_page("Moved", prose("b", 80), "2024-04-01"),
        "d/": post_page("Mostly a script", "Please turn on JavaScript.", "2024-05-01"),
        "about/": post_page("About", prose("about", 80)),
        "copy/": post_page("../../CON", prose("a", 80) + " again", "2024-06-01"),
        "twin/": post_page("../../con", "---\u2028=cmd()", "2024-06-01"),
    }
    return imported(out, {HOME + path: reply for path, reply in pages.items()})


def test_a_post_is_joined_from_its_entry_and_its_page(folder):
    with open_collection(folder) as collection:
        posts = {post.url.removeprefix(HOME).split("/")[0]: post for post in collection.posts()}
        days = collection.query("SELECT published_on::TEXT AS day FROM posts WHERE title = 'First'")
        assert len(list(collection.posts("moss.test"))) == len(posts)
        with pytest.raises(UserError, match="no blog"):
            collection.posts("fern.test")
    assert {name: post.text_source for name, post in posts.items()} == {
        **dict.fromkeys(("a", "b", "copy", "twin"), "page"),
        **dict.fromkeys("cd", "feed"),
    }
    assert (posts["a"].text, posts["a"].author) == (prose("a", 80), "Ada")
    assert posts["a"].published_at.isoformat() == "2024-03-01T00:30:00+09:00"
    assert days["day"].tolist() == ["2024-03-01"]
    assert (posts["b"].tags, posts["c"].markdown) == (["walls"], "With **weight**")
    assert (posts["c"].published_at, posts["c"].author) == (None, None)


def test_search_knows_the_date_of_a_post_that_no_feed_has(cli, folder):
    (found,) = cli("search", folder, "again", "--since", "2024-06", "--until", "2024-06", "--json")
    assert found["url"] == HOME + "copy/"


def test_lines_and_parquet_mark_the_later_of_two_alike(cli, folder):
    assert cli("export", folder, "--out", "p.jsonl", "--json")["duplicates"] == 1
    rows = [json.loads(line) for line in Path("p.jsonl").read_text("utf-8").splitlines()]
    marked = {row["url"]: row["duplicate_of"] for row in rows if row["duplicate_of"]}
    assert marked == {HOME + "copy/": HOME + "a/?utm_source=feed"}
    cli("export", folder, "--posts", "--out", "p.parquet")
    frame = pd.read_parquet("p.parquet")
    assert (list(frame), list(frame["text"])) == (list(rows[0]), [row["text"] for row in rows])
    assert "jsonl|markdown|parquet" in cli("export", folder, "--posts", "--out", "p.csv", status=2)


def test_markdown_files_have_safe_names_and_front_matter(cli, folder):
    for _ in range(2):
        cli("export", folder, "--format", "markdown", "--out", "md")
    names = sorted(path.name for path in Path("md/moss.test").iterdir())
    assert len(names) == 6
    assert {"2024-03-01-first.md", "2024-06-01-con.md", "unfetched.md"} < set(names)
    _, head, body = Path("md/moss.test/2024-03-01-first.md").read_text().split("---\n")
    fields = {k: json.loads(v) for k, v in (line.split(": ", 1) for line in head.splitlines())}
    assert (fields["title"], fields["date"]) == ("First", "2024-03-01T00:30:00+09:00")
    assert body.strip() == prose("a", 80)
    assert "other files" in cli("export", folder, "--format", "markdown", "--out", folder, status=2)


def test_several_processes_index_as_one_does(out, tmp_path, monkeypatch):
    def tables(folder):
        with open_collection(folder) as collection:
            found = [result["url"] for result in collection.search("heron", limit=99)]
            index = collection._index
            return found, [list(index.rows(f"FROM {k} ORDER BY ALL")) for k in documents.SCHEMAS]

    pages = {}
    for n in range(40):
        items = [entry(f"{k}/", f"Post {k}", f"heron {prose(k, 9)}") for k in range(n, n + 3)]
        pages[HOME + "feed/", NOW + timedelta(n)] = rss(*items, link=HOME)
        pages[f"{HOME}{n}/", NOW + timedelta(n)] = post_page(f"Post {n}", prose(n, 40))
    copy = shutil.copytree(imported(out, pages), tmp_path / "copy")
    alone = tables(out)
    for module in (store, full_text):
        monkeypatch.setattr(module, "processes_for", lambda *_: 2)
    assert tables(copy) == alone
    assert len(alone[0]) == 42


@pytest.mark.parametrize("is_same_feed", [True, False])
def test_an_edit_that_is_undone_is_undone_in_every_reader(out, is_same_feed):
    def feed(word, *others):
        return rss(entry("a/", word.title(), f"Of {word}. {prose('a', 20)}"), *others, link=HOME)

    def said(collection, **at):
        titles = collection.query("SELECT title FROM posts WHERE url LIKE '%/a/'", **at)
        found = {k: len(collection.search(k, **at)) for k in ("herons", "casinos")}
        return list(titles["title"]), found

    others = [] if is_same_feed else [entry("b/", "Another")]
    days = [NOW + timedelta(n) for n in range(5)]
    feeds = [feed("herons"), feed("casinos"), feed("herons", *others), feed("herons", *others)]
    imported(out, {(HOME + "feed/", day): k for day, k in zip(days[:2], feeds[:2], strict=True)})
    with open_collection(out) as collection:
        assert said(collection)[0] == ["Casinos"]
        later = zip(days[2:4], feeds[2:], strict=True)
        imported(out, {(HOME + "feed/", day): k for day, k in later})
        assert said(collection)[0] == ["Herons"]
        herons, casinos = (["Herons"], [1, 0]), (["Casinos"], [0, 1])
        for day, wanted in zip(days, (herons, casinos, herons, herons, herons), strict=True):
            titles, found = said(collection, at=f"{day:%F}")
            assert (titles, list(found.values())) == wanted
