"""`post_author_count`: the people behind a blog's bylines."""

import pytest

from blogquality.blog.authors import authors_of
from blogquality.blog.blog import Blog
from blogquality.extract.feeds.reader import parse_feed

from support import HOME, NOW, assert_measures, blog, page, prose, rss_text

SITE = '<meta property="og:site_name" content="Moss Notes">'


def items(*names):
    return [
        {"title": "x", "link": f"{HOME}post-{n}/", "dc:creator": name}
        for n, name in enumerate(names)
    ]


def pages(*names, after=""):
    article = '<article><h1>On moss</h1><p class="byline">{}</p><p>{}</p></article>'
    return [
        page(article.format(name and f"By {name}", prose(n, 90)) + after, url=f"{HOME}post-{n}/")
        for n, name in enumerate(names)
    ]


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["Ada Marsh", "ada marsh", "Marsh, Ada", "A. Marsh", "Ada", "amarsh", "@adamarsh"], 1),
        (["Zoë Marsh", "Zoe B. Marsh", "zoe@moss.test", "Zoë Marsh, Moss Institute"], 1),
        (["Ada Marsh (she/her)", "Ada Marsh, [Moss Lab](https://lab.test/)"], 1),
        (["Ada Marsh", "admin", "Moss Notes", "The Moss Team", "Unknown"], 1),
        (["admin", "Administrator"], 1),
        (["Moss Notes"], 1),
        (["Unknown", "noreply@host.test"], None),
        (["Ada Marsh", "Ada Stone", "Ada"], 2),
        (["Ada Marsh", "Ben Marsh"], 2),
        (["Ada Marsh and Ben Stone", "Ada Marsh"], 2),
        (["Moss Notes", "Moss Notes and Ben Stone"], 2),
        (["张三", "李四"], 2),
    ],
)
def test_people_are_counted_and_not_spellings(names, count):
    assert_measures(blog(head=SITE, items=items(*names)), post_author_count=count)


def test_pages_tell_where_the_feed_does_not():
    assert authors_of(blog(items=items("ada"), posts=pages("Ada Marsh", "Ben Stone", ""))) == [
        "Ada Marsh signs 1 of 3 posts in the sample",
        "Ben Stone signs 1 of 3 posts in the sample",
    ]


def test_a_login_in_the_feed_and_a_name_on_the_page_are_one_person():
    assert_measures(blog(items=items("fern77"), posts=pages("Ada Marsh")), post_author_count=1)


def test_a_commenter_is_no_author():
    comment = '<ol class="comments"><li class="comment"><cite class="fn">Cy Moor</cite>Yes.</ol>'
    assert_measures(blog(posts=pages("Ada Marsh", "", after=comment)), post_author_count=1)
    assert_measures(blog(posts=pages("", after=comment)), post_author_count=None)


def test_unsigned_posts_are_by_the_author_of_the_whole():
    head = '<meta name="author" content="Ada Marsh">'
    assert authors_of(blog(head=head, posts=pages(""))) == ["the home page names Ada Marsh"]
    editor = "<managingEditor>ben@moss.test (Ben Stone)</managingEditor><item>"
    feed = parse_feed(HOME, rss_text({"title": "x"}).replace("<item>", editor).encode())
    assert authors_of(Blog(page(""), NOW, feed)) == ["the feed names Ben Stone"]
