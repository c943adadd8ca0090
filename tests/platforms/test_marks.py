"""What the core reads by a platform's marks, and by rules that need no platform."""

from datetime import date

import pytest

from blogquality import Marks
from blogquality.extract.feeds.fields import distinct_names
from blogquality.extract.html.landmarks import classify
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.posts.reading import post_of_page
from blogquality.posts.thread.reading import CommentThread
from blogquality.sites.autodiscovery import FeedRole, role_by_url

from support import HOME, html, prose


@pytest.mark.parametrize("field", ["comment", "comment_body", "possible_comment"])
def test_own_marks_find_comments_and_their_authors(field):
    body = html("".join(f"<p class=note><i>{k}</i> Nice</p>" for k in ("Ann", "Bob"))).body
    marks = Marks(comment_author=".note i", **{field: ".note"})
    assert CommentThread(Page(HOME, body)).commenters == []
    assert CommentThread(Page(HOME, body, extra_marks=marks)).commenters == ["Ann", "Bob"]


def test_an_own_mark_finds_the_date():
    stamp = '<abbr class=when title="2024-03-09T10:00:00Z">Saturday</abbr>'
    body = html(f"<article><h1>Moss</h1>{stamp}<p>{prose('moss', 80)}</p></article>").body
    assert post_of_page(Page(HOME + "moss/", body)).published_on is None
    marked = Page(HOME + "moss/", body, extra_marks=Marks(post_date=".when"))
    assert post_of_page(marked).published_on == date(2024, 3, 9)


@pytest.mark.parametrize("field", ["post_date", "comment", "comment_author"])
def test_a_mark_that_is_no_selector_is_refused(field):
    with pytest.raises(ValueError, match="no CSS selector"):
        Marks(**{field: "[["}).check()


@pytest.mark.parametrize(
    ("names", "zone"),
    [("widget Blog", None), ("blog widget", None), ("widget BlogArchive", Zone.CHROME)],
)
def test_a_widget_that_is_the_blog_is_no_furniture(names, zone):
    assert classify("div", {"class": names}).zone is zone


def test_a_category_that_is_a_url_is_no_tag():
    given = ["http://schemas.test/kind#post", "https://terms.test/7", "http", "Moss"]
    assert distinct_names(given) == ("http", "Moss")


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("feeds/1234567/comments/default", FeedRole.POST_COMMENTS),
        ("feed/?withcomments=1", FeedRole.COMMENTS),
        ("feeds/posts/default/-/moss", FeedRole.TOPIC),
        ("feeds/posts/default", FeedRole.MAIN),
    ],
)
def test_platforms_say_what_their_feeds_hold(path, role):
    assert role_by_url(HOME + path) is role
