"""One reading of an HTML listing serves both the count of posts and a harvest."""

import pytest

from blogquality.platforms.recognition import Platforms
from blogquality.posts.listings.html import HtmlListingReader
from blogquality.posts.url_kinds import UrlClassifier

from support import HOME, NOW, page

A, B, C = (f"{HOME}2020/01/0{n}/moss/" for n in (1, 2, 3))
LISTING = f"""<nav><a href="/archive/">Archive</a></nav><main>
<h2><a href="{A}">A</a></h2><h2><a href="{B}">B</a></h2><p>See <a href="{C}">this</a>.
<a href="/page/2/">2</a><a href="/page/7/">7</a><a href="//other.test/">Away</a></main>"""


@pytest.mark.parametrize(("is_archive", "posts"), [(False, [A, B]), (True, [A, B, C])])
def test_a_page_gives_its_posts_its_other_links_its_archives_and_its_pager(is_archive, posts):
    reader = HtmlListingReader(UrlClassifier(HOME, [A]), Platforms())
    listing = reader.read(page(LISTING), NOW, is_archive=is_archive)
    assert [post.url for post in listing.posts] == posts
    assert [date.day for date in listing.dates] == [1, 2, 3][: len(posts)]
    assert listing.links == {HOME + "archive/": False, A: True, B: True, C: is_archive}
    assert listing.archives == [HOME + "archive/"]
    assert (listing.next_url, listing.last_number) == (HOME + "page/2/", 7)
