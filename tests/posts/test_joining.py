"""How a post's versions are chosen and joined."""

import json
import zipfile
from datetime import UTC, datetime, timedelta, timezone

import pytest

from blogquality import Post, open_collection
from blogquality.demo.server import Reply
from blogquality.posts.joining import joined
from blogquality.posts.post import ListedPost
from blogquality.posts.post_sources import Harvested, PostSources
from blogquality.posts.versions import Version

from support import HOME, NOW, html, imported, prose, rss

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)


def version(source, key="moss", text="Words.", *, is_post=True, is_stand_in=False, **fields):
    post = Post(HOME + key, text=text, text_source=source if text else None, **fields)
    return Version(post, len(text), key, 1, is_post, is_stand_in)


def test_the_api_outranks_the_feed_and_the_feed_the_page():
    page = version("page", title="Page", author="Ada", tags=["a"], published_at=NOON)
    entry = version("feed", title="Feed", tags=["b"])
    post = joined(page, entry, ListedPost(HOME, tags=["c"])).post
    assert (post.title, post.author, post.tags, post.published_at) == ("Feed", "Ada", ["c"], NOON)


@pytest.mark.parametrize(("in_feed", "source"), [(20, "page"), (21, "feed")])
def test_the_text_is_the_pages_unless_the_feed_has_over_twice_as_much(in_feed, source):
    page, entry = version("page", text="a" * 10), version("feed", text="b" * in_feed)
    assert joined(page, entry).post.text_source == source


def test_the_page_gives_the_offset_of_a_moment_that_the_feed_gives_in_utc():
    local = NOON.astimezone(timezone(timedelta(hours=13)))
    post = joined(version("page", published_at=local), version("feed", published_at=NOON)).post
    assert post.published_on.isoformat() == "2024-03-02"


def test_a_protected_post_has_neither_the_feeds_text_nor_the_prefix():
    page, entry = version("page", text="", is_protected=True), version("feed", title="Protected: A")
    post = joined(page, entry).post
    assert (post.title, post.text, post.is_protected) == ("A", "", True)


def test_a_field_that_a_pipeline_has_removed_stays_removed():
    listed = ListedPost.from_json(HOME, {"author": None, "tags": []})
    place = PostSources("moss", [version("page", author="Ada", tags=["a"], title="Moss")])
    place.harvested["moss"] = Harvested(listed, {"text": ""}, is_dropped=False)
    (post,) = (k.post for k in place.posts())
    assert (post.title, post.author, post.tags, post.text) == ("Moss", None, [], "")


def test_an_entry_follows_its_page_to_a_new_url():
    place = PostSources("new", [version("page", "new")], [version("feed", "old", title="Moss")])
    assert [(k.post.url, k.post.title) for k in place.posts()] == [(HOME + "new", "Moss")]


def test_entries_that_share_a_page_stand_alone():
    place = PostSources("moss", [version("page")], [version("feed", title=k) for k in "AB"])
    assert [(k.post.title, k.post.text_source) for k in place.posts()] == [
        ("A", "feed"),
        ("B", "feed"),
    ]


def post_page(text):
    head = '<meta property="article:published_time" content="2024-03-01">'
    return html(f"<article><h1>Moss</h1><div class=post-content><p>{text}</div></article>", head)


@pytest.mark.parametrize("later", [Reply(status=404), html("", "<title>Page not found</title>")])
def test_every_reader_gives_the_version_that_counts(cli, out, later):
    url, text = HOME + "moss/", "heron " + prose(1, 80)
    imported(out, {(url, NOW): post_page(text), (url, NOW + timedelta(1)): later})
    with open_collection(out) as collection:
        for at in (None, NOW + timedelta(2)):
            assert list(collection.query("SELECT text FROM posts", at=at)["text"]) == [text]
            assert [found["url"] for found in collection.search("heron", at=at)] == [url]
    cli("export", out, "--out", "a.wacz")
    with zipfile.ZipFile("a.wacz") as package:
        _, listed = package.read("pages/pages.jsonl").splitlines()
    assert json.loads(listed)["ts"].startswith(f"{NOW:%F}")


@pytest.mark.parametrize("query", ["?mc_cid=1", "?m=1", "amp/"])
def test_an_entry_finds_its_page_through_a_copys_url(out, query):
    feed = rss({"link": f"{HOME}moss/{query}", "title": "Moss"}, link=HOME)
    imported(out, {HOME + "feed/": feed, HOME + "moss/": post_page(prose(1, 80))})
    with open_collection(out) as collection:
        assert [(k.title, k.text_source) for k in collection.posts()] == [("Moss", "page")]
