"""What a URL tells of a post: its identity, whether it is one, and its date."""

import pytest

from blogquality.extract import urls
from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.dates import date_in_url
from blogquality.posts.entries import listed_posts
from blogquality.posts.identity import post_key
from blogquality.posts.marks import marks_of
from blogquality.posts.periods import archive_date
from blogquality.posts.url_kinds import UrlClassifier, may_be_post

from support import HOME, page, rss_text


def link_mark(url):
    feed = parse_feed(HOME + "feed", rss_text({"link": url.replace("&", "&amp;")}).encode())
    return marks_of(feed)[0].link


@pytest.mark.parametrize(
    "query",
    [
        "mc_cid=1&mc_eid=2",
        "utm_source=a",
        "pk_campaign=b",
        "ref=fern.test",
        "source=rss----1",
        "WT.mc_id=c",
        "from=feed",
    ],
)
def test_a_tracking_parameter_is_the_same_post_to_the_index_the_feed_and_the_harvest(query):
    for key in (urls.identity, post_key, link_mark):
        assert key(f"{HOME}moss/?{query}") == key(HOME + "moss/")


@pytest.mark.parametrize("query", ["from=20", "src=ferns", "p=7", "source=feedback", "reference=1"])
def test_a_parameter_that_may_choose_a_page_is_kept(query):
    for key in (urls.identity, post_key, link_mark):
        assert key(f"{HOME}index.php?{query}") != key(HOME + "index.php")


@pytest.mark.parametrize(
    "path",
    [
        "about/",
        "ueber-mich/",
        "slides.docx",
        "blog/archives",
        "tag/moss/",
        "page/2/",
        "moss/comment-page-1/",
        "2024/03/",
    ],
)
def test_what_is_no_post_to_a_harvest_is_none_to_a_visit(path):
    assert not UrlClassifier(HOME, [HOME + "moss/"]).may_be_post(HOME + path)
    assert not may_be_post(HOME + path, HOME)
    links = "".join(f'<h2><a href="/{k}">Title</a></h2>' for k in (path, "moss/"))
    assert listed_posts(page(links)) == [HOME + "moss/"]


def test_a_day_is_a_post_under_a_heading_but_not_in_a_calendar():
    body = '<h2><a href="/2024/03/09/">Rain</a></h2><td><a href="/2024/03/10/">10</a>'
    assert listed_posts(page(body)) == [HOME + "2024/03/09/"]


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("2024/03/10/tips", (2024, 3, 10)),
        ("2024/03/10-tips", (2024, 3, 0)),
        ("2024/3/tips.html", (2024, 3, 0)),
        ("2024/10-tips", (2024, 0, 0)),
        ("posts/2024-03-10-tips", (2024, 3, 10)),
        ("tips_2024_03_10.html", (2024, 3, 10)),
        ("20240310.html", (2024, 3, 10)),
        ("2024/13/tips", (2024, 0, 0)),
        ("the-2024-tips", None),
        ("?p=20240310", None),
    ],
)
def test_the_date_in_a_posts_url(path, named):
    assert date_in_url(HOME + path) == named


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("2024/", (2024, 0, 0)),
        ("2024/3/15/", (2024, 3, 15)),
        ("2024_03_01_archive.html", (2024, 3, 0)),
        ("?m=202403", (2024, 3, 0)),
        ("?year=2024&monthnum=3", (2024, 3, 0)),
        ("2024/03/10-tips", None),
    ],
)
def test_the_date_of_an_archive_page(path, named):
    assert archive_date(HOME + path) == named


def test_a_topics_page_lists_no_other_topic_as_a_post():
    body = '<h2><a href="/tags/fern/">Fern</a></h2><h2><a href="/2024/03/rain/">Rain</a></h2>'
    assert listed_posts(page(body, url=HOME + "tags/moss/"), HOME) == [HOME + "2024/03/rain/"]
    assert listed_posts(page(body, url=HOME + "tags/moss.html"), HOME) == [HOME + "2024/03/rain/"]
