from itertools import permutations

import pytest

from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.entries import entry_url
from blogquality.sites.autodiscovery import alternate_feeds, by_preference, site_of_feed
from blogquality.sites.topics import topic_indexes, topic_links

from support import HOME, page, rss_text


def link(href, title=""):
    return f'<link rel="alternate" type="application/atom+xml" href="{href}" title="{title}">'


def test_a_feed_link_is_resolved_against_the_base_element():
    parsed = page(head='<base href="/journal/">' + link("all.atom"), url=HOME + "2024/ferns/")
    assert [feed.url for feed in alternate_feeds(parsed)] == [HOME + "journal/all.atom"]


@pytest.mark.parametrize(
    ("main", "others"),
    [
        ("/feed/", ["/comments/feed/", "/category/moss/feed/", "/ferns/feed/"]),
        ("/?feed=rss2", ["/?feed=comments-rss2", "/?feed=rss2&cat=3"]),
        ("/feeds/posts/default", ["/feeds/1234567/comments/default", "/feeds/posts/default/-/x"]),
        ("/feeds/all.atom.xml", ["/feeds/misc.atom.xml", "/feeds/tag/x.atom.xml"]),
    ],
)
def test_the_main_feed_comes_first_in_any_order(main, others):
    for order in permutations([main, *others]):
        parsed = page(head="".join(map(link, order)))
        assert by_preference(parsed, alternate_feeds(parsed))[0].url == HOME[:-1] + main


def test_a_blog_in_a_folder_prefers_its_own_feed():
    parsed = page(head=link("/index.xml") + link("/ann/index.xml"), url=HOME + "ann/")
    assert by_preference(parsed, alternate_feeds(parsed))[0].url == HOME + "ann/index.xml"


@pytest.mark.parametrize(
    ("feed", "site"),
    [
        ("atom.xml", ""),
        ("ann/feed/", "ann/"),
        ("feeds/posts/default", ""),
        ("tag/x/rss/", ""),
        ("ann/index.xml", "ann/"),
    ],
)
def test_a_feeds_own_site(feed, site):
    assert site_of_feed(HOME + feed) == HOME + site


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/category/food/bread/", ("category", "food/bread")),
        ("/?cat=7", ("category", "7")),
        ("/search/label/Moss", ("tag", "moss")),
        ("/tags/moss/", ("tag", "moss")),
        ("/tag/moss.html", ("tag", "moss")),
        ("/tags.html#moss", ("tag", "moss")),
        ("/schlagwort/moos/", ("tag", "moos")),
        ("/рубрика/сад/", ("category", "сад")),
        ("/%D8%A8%D8%B1%DA%86%D8%B3%D8%A8/x", ("tag", "x")),
        ("/分类/园艺", ("category", "园艺")),
        ("/tags/", None),
        ("/tags/moss/page/2/", None),
        ("/category/food/feed/", None),
        ("/vintage/cars/", None),
        ("http://other.test/tag/moss/", None),
    ],
)
def test_topic_links(href, expected):
    found = topic_links(page(f'<a href="{href}">x</a>'), HOME)
    assert [(topic.kind, topic.name) for topic in found] == ([expected] if expected else [])


def test_a_neighbours_topics_are_not_the_blogs():
    hrefs = ["/bob/tags/x/", "/ann/tags/y/", "/bob/tags/", "/ann/categories/", "/ann/tags/"]
    home = page("".join(f'<a href="{href}">x</a>' for href in hrefs), url=HOME + "ann/")
    assert [topic.name for topic in topic_links(home, home.url)] == ["y"]
    assert topic_indexes(home) == [HOME + "ann/tags/", HOME + "ann/categories/"]


def test_entries_of_a_feed_built_on_localhost_are_found_on_the_blog():
    items = [{"link": "http://localhost:4000/a/"}, {"link": "http://other.test/b/"}]
    feed = parse_feed(
        HOME + "ann/atom.xml", rss_text(*items, link="http://localhost:4000/").encode()
    )
    assert [entry_url(e, feed, HOME + "ann/") for e in feed.entries] == [HOME + "ann/a/", None]
