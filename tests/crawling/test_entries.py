"""Which entry is which: `watch` and the table `posts` neither invent nor hide a post."""

from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality import open_collection
from blogquality.crawling.recrawl.feed_changes import FeedChanges
from blogquality.demo.server import Reply
from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.marks import marks_of

from fakeweb import FakeFetcher
from support import HOME, NOW, article, html, prose, rss, rss_text, targets


def entry(n, **changed):
    own = {
        "title": f"Post {n}",
        "link": f"/{n}/",
        "guid": f"http://moss.test/?p={n}",
        "pubDate": format_datetime(NOW + timedelta(days=n)),
        "description": f"On day {n} we went to the wood, and counted the ferns there.",
    }
    return {k: v.format(n=n) for k, v in (own | changed).items() if v is not None}


def entries(numbers, **changed):
    return [entry(n, **changed) for n in sorted(numbers, reverse=True)]


def news(before, after):
    old, new = (parse_feed(HOME + "feed/", rss_text(*k).encode()) for k in (before, after))
    return FeedChanges.of(marks_of(old), new.entries, marks_of(new))


LINKS = ["/{n}/", "/{n}/?utm_source=a", "/{n}/?fbclid=b", "/2025/post-{n}.html", "/", None]
GUIDS = ["http://moss.test/?p={n}", "https://moss.test/?p={n}", "build-7-{n}", "one", None]
STYLES = st.fixed_dictionaries({"link": st.sampled_from(LINKS), "guid": st.sampled_from(GUIDS)})


@given(STYLES, STYLES, st.integers(0, 4), st.booleans())
def test_whatever_becomes_of_links_and_ids_only_new_posts_are_new(old, new, count, is_redated):
    dates = {"pubDate": format_datetime(NOW + timedelta(days=50))} if is_redated else {}
    found = news(entries(range(5), **old), entries(range(count, count + 5), **new, **dates))
    assert sorted(k.title for k in found.new) == [f"Post {n}" for n in range(5, 5 + count)]
    assert (found.edited, found.has_gap) == ([], False)


def test_an_edit_is_told_from_a_change_of_the_feeds_template():
    before = entries(range(5))
    assert [k.title for k in news(before, [entry(4, title="Mended"), *before[1:]]).edited] == [
        "Mended"
    ]
    signed = [k | {"description": k["description"] + " Read on."} for k in before]
    assert news(before, signed).edited == []


def test_a_post_that_a_deletion_lets_back_into_the_feed_is_not_new():
    found = news(entries(range(1, 6)), entries([0, 1, 2, 4, 5]))
    assert (found.new, [k.title for k in found.resurfaced]) == ([], ["Post 0"])


def site_with(fake, items):
    pages = {f"/{n}/": article(f"Post {n}", prose(n, 60)) for n in range(30)}
    return fake.host(pages | {"/": html(), "/feed/": rss(*items)})


def posts_of(out):
    with open_collection(out) as collection:
        return collection.query("SELECT title, url FROM posts ORDER BY title").values.tolist()


@pytest.mark.parametrize("is_indexed_between", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [("/{n}/", "/2025/{n}.html"), ("/log/#{n}", "/log/#{n}"), ("/log/", "/log/"), ("/", "/")],
)
def test_the_table_has_each_post_once_at_its_latest_link(fake, out, old, new, is_indexed_between):
    site = site_with(fake, entries(range(3), link=old))
    fake.crawl(out, [site])
    assert not is_indexed_between or len(posts_of(out)) == 3
    later = entries(range(4), link=new)
    later[1]["description"] = "Mended"
    site.pages["/feed/"] = rss(*later)
    summary, _ = fake.watch(out)
    assert (summary["new_posts"], summary["edited_posts"]) == (1, 1)
    path = new.partition("#")[0]
    assert posts_of(out) == [[f"Post {n}", site.url + path.format(n=n)] for n in range(4)]


def test_a_gap_is_closed_by_paging_back(fake, out):
    site = site_with(fake, entries(range(5)))
    fake.crawl(out, [site])
    for path, start in (("/feed/", 14), ("/feed/?paged=2", 9), ("/feed/?paged=3", 4)):
        site.pages[path] = rss(*entries(range(start, start + 5)))
    summary, _ = fake.watch(out)
    assert (summary["new_posts"], summary["alerts"], len(posts_of(out))) == (14, [], 19)
    assert {f"/{n}/" for n in range(5, 19)} <= set(targets(site))


def test_a_gap_that_cannot_be_closed_is_told_once(fake, out):
    site = site_with(fake, entries(range(5)))
    fake.crawl(out, [site])
    site.pages["/feed/"] = rss(*entries(range(14, 19)))
    summary, _ = fake.watch(out)
    assert (summary["new_posts"], [k["kind"] for k in summary["alerts"]]) == (5, ["missed"])
    assert fake.watch(out)[0]["alerts"] == []


@pytest.mark.parametrize(
    "item",
    [
        {"link": "http://feeds.test/~r/moss/~3/x", "fb:origLink": HOME + "own/"},
        {"link": "http://elsewhere.test/story", "guid": HOME + "own/"},
    ],
)
def test_the_post_itself_is_sampled_though_its_entry_links_elsewhere(item):
    space = '<rss xmlns:fb="http://rssnamespace.org/feedburner/ext/1.0"'
    feed = Reply(rss_text(item).replace("<rss", space).encode(), "text/xml")
    visit = FakeFetcher({"/": html(), "/feed/": feed, "/own/": html("Moss")}).visit()
    assert [post.url for post in visit.blog().posts] == [HOME + "own/"]


@pytest.mark.parametrize("flaw", ["", "&"])
def test_entries_inherit_an_atom_feeds_author(flaw):
    text = (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>A {flaw} B</title>'
        "<entry><title>1</title></entry><entry><author><name>Bo</name></author></entry>"
        "<author><name>Ann</name></author></feed>"
    )
    assert [k.author for k in parse_feed(HOME, text.encode()).entries] == ["Ann", "Bo"]


def test_dates_that_are_all_the_moment_of_the_request_are_unknown():
    body = rss_text(*entries(range(3), pubDate=format_datetime(NOW))).encode()
    at_once, later = (parse_feed(HOME, body, "", NOW + timedelta(hours=n)) for n in (0, 30))
    assert [k.date for k in later.entries] == [NOW] * 3
    assert at_once.entries == [replace(k, date=None, updated=None) for k in later.entries]
