"""A post's day, its authors and its title, from its page and joined with its feed's entry."""

from datetime import UTC, datetime

import pytest

from blogquality import extract_post
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.text.names import split_names
from blogquality.posts.joining import joined
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.reading import title_of_entry
from blogquality.posts.versions import Version

URL = "https://moss.example/wall/"
TEXT = "The moss on the north wall has doubled since spring, and nobody knows why. " * 4
EVENING = datetime(2024, 3, 2, 4, 30, tzinfo=UTC)
IN_UTC = '<meta property="article:published_time" content="2024-03-02T04:30:00.000Z">'
BOTH = ["Ada Marsh", "Ben Stone"]


def post(byline="", head="", after=""):
    article = (
        f'<article><h1>On moss</h1>{byline}<div class="entry-content"><p>{TEXT}</div></article>'
    )
    return extract_post(f"<head>{head}</head><body>{article}{after}", URL)


@pytest.mark.parametrize(
    ("byline", "day", "offset"),
    [
        ('<time datetime="2024-03-01">Friday</time>', 1, "+00:00"),
        ('<time datetime="2024-03-02T04:30:00Z">Mar 1</time>', 1, "+00:00"),
        (
            '<time datetime="2024-03-02T04:30:00Z"><b>2024</b> - <b>03</b> - <b>01</b></time>',
            1,
            "+00:00",
        ),
        ("<p>March 1, 2024 at 8:30 pm</p>", 1, "-08:00"),
        ('<time datetime="2024-03-02 13:30">Saturday</time>', 2, "+09:00"),
        ("<p>March 1, 2024 at 8:47 pm</p>", 1, "+00:00"),
        ("<p>Updated March 1, 2024</p>", 2, "+00:00"),
        ("<p>March 3, 2024</p>", 2, "+00:00"),
        ("", 2, "+00:00"),
    ],
)
def test_the_day_is_the_one_shown_and_the_moment_stays(byline, day, offset):
    card = '<article><h2>Ferns</h2><time datetime="2024-03-01">1 Mar 2024</time></article>'
    found = post(byline, IN_UTC, card)
    assert (found.published_on.day, found.published_at) == (day, EVENING)
    assert found.published_at.isoformat().endswith(offset)


@pytest.mark.parametrize(
    ("byline", "head", "day", "at"),
    [
        ("<p>March 1, 2024</p>", "", 1, "2024-03-02T04:30:00+00:00"),
        ("<p>March 1, 2024</p>", IN_UTC, 1, "2024-03-02T04:30:00+00:00"),
        ('<time datetime="2024-03-01T20:30"></time>', "", 1, "2024-03-01T20:30:00-08:00"),
        ("<p>May 5, 2024</p>", "", 2, "2024-03-02T04:30:00+00:00"),
    ],
)
def test_the_day_survives_a_feed_and_an_api_in_utc(byline, head, day, at):
    page, entry = Version.of(post(byline, head)), Version.of(Post(URL, published_at=EVENING))
    listed = ListedPost(URL, published_at=EVENING)
    for sources in ((entry, None), (None, listed), (entry, listed)):
        found = joined(page, *sources).post
        assert (found.published_on.day, found.published_at.isoformat()) == (day, at)


def test_a_meta_tag_that_an_edit_has_moved():
    assert post("<p>May 5, 2013</p>", IN_UTC).published_on.year == 2013


def test_a_unix_time():
    head = '<meta property="article:published_time" content="1709353800">'
    assert post(head=head).published_at == EVENING


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("Ada Marsh, Ben Stone, and Cy van Moor", [*BOTH, "Cy van Moor"]),
        ("Ada Marsh, PhD & Ben Stone", ["Ada Marsh, PhD", "Ben Stone"]),
        ("Marsh, Ada and Stone, Ben", ["Marsh, Ada", "Stone, Ben"]),
        ("张三、李四", ["张三", "李四"]),
        *((one, [one]) for one in ("Smith, John", "Barnes and Noble", "Ada Marsh, Senior Editor")),
        *((one, [one]) for one in ("José Ortega y Gasset", "Van Dyke, Mary Ann", "Ada E Marsh")),
    ],
)
def test_names_in_one_line(byline, names):
    assert split_names(byline) == names


FIRST = '<script type="application/ld+json">{"@type": "Article", "author": "Ada Marsh"}</script>'
ADA, BEN = (f'<a href="/author/{name[0]}/">{name}</a>' for name in BOTH)


@pytest.mark.parametrize(
    ("byline", "head", "names"),
    [
        ("<p>By Ada Marsh and Ben Stone</p>", "", BOTH),
        (f"<h4 class=author-name>{ADA}, {BEN}</h4>", FIRST, BOTH),
        (f"<ul><li>{ADA}<li>{BEN}</ul>", "", BOTH),
        ("<p>By <a rel=author>Ada</a> and <a rel=author>Ben</a></p>", "", ["Ada", "Ben"]),
        ("", FIRST.replace('"Ada Marsh"', '[{"name": "Ada Marsh"}, {"name": "Ben Stone"}]'), BOTH),
        ("", '<meta name=author content="Ada Marsh"><meta name=author content="Ben Stone">', BOTH),
        (f"<p>By {ADA}, edited by {BEN}</p>", FIRST, BOTH[:1]),
    ],
)
def test_co_authors_on_a_page(byline, head, names):
    found = post(byline, head)
    assert (found.author, found.authors) == (names[0], names)


def test_a_listing_that_names_the_first_author_hides_no_other():
    page = Version.of(post("<p>By Ada Marsh and Ben Stone</p>"))
    entry = Version.of(Post(URL, author=BOTH[0], authors=BOTH[:1]))
    assert joined(page, entry, ListedPost(URL, author=BOTH[0])).post.authors == BOTH
    assert joined(page, entry, ListedPost(URL, author="Cy")).post.authors == ["Cy"]


@pytest.mark.parametrize(
    "feed",
    [
        '<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><item>'
        "<dc:creator>Ada Marsh</dc:creator><dc:creator>Ben Stone</dc:creator>"
        "</item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><author><name>Ada Marsh</name></author>'
        "<author><name>Ben Stone</name></author></entry></feed>",
        '{"version": "https://jsonfeed.org/version/1.1", '
        '"items": [{"authors": [{"name": "Ada Marsh"}, {"name": "Ben Stone"}]}]}',
    ],
)
def test_co_authors_in_a_feed(feed):
    assert parse_feed(URL, feed.encode()).entries[0].authors == BOTH


@pytest.mark.parametrize(
    ("title", "heading", "expected"),
    [
        ("Stone Notes", "", None),
        ("Stone Notes", "<h2>March 1, 2024</h2>", None),
        ("The Moss On - Stone Notes", "", None),
        ("Stone Notes — The moss on the north wa...", "", None),
        ("191328", "", None),
        ("March 1, 2024", "", None),
        ("(no subject)", "<h1>(no subject)</h1>", None),
        ("The moss", "<h1>The moss</h1>", "The moss"),
        ("The moss", "<div>The moss</div>", "The moss"),
        ("On walls", "", "On walls"),
    ],
)
def test_an_untitled_page_has_no_title(title, heading, expected):
    head = f'<title>{title}</title><meta property="og:site_name" content="Stone Notes">'
    html = f'{head}<body>{heading}<div class="e-content"><p>{TEXT}</div>'
    assert extract_post(html, "https://moss.example/2024/03/01/191328.html").title == expected


@pytest.mark.parametrize(
    ("title", "is_own"),
    [
        ("The moss on the north wa…", False),
        ("Photo", False),
        ("March 1, 2024", False),
        ("Untitled", False),
        ("The moss on the north wall", True),
        ("And so it goes...", True),
        ("May 8, 1945", True),
    ],
)
def test_an_untitled_entry_has_no_title(title, is_own):
    entry = Entry(title=title, date=EVENING, html=TEXT)
    assert title_of_entry(entry, "https://moss.example/post/12345678") == (
        title if is_own else None
    )


def test_an_entry_without_a_link_keeps_its_title():
    assert title_of_entry(Entry(title="On moss"), "") == "On moss"


@pytest.mark.parametrize(
    ("markup", "authors"),
    [
        ("<p>Paste these lines, by example:</p>", []),
        ("<p>Posted in Moss, by ada</p>", ["ada"]),
        ('<p><a href="/next/">"On ferns", by Cy Moor</a></p>', []),
        ("<p>By ada, Thu 15 October 2020</p>", ["ada"]),
        ("<p>By Ada @ 12:30</p>", ["Ada"]),
        ('<div itemprop="author"><div class="site-description">Scan to follow</div></div>', []),
        ('<div class="links-of-author"><a href="https://code.example/a">GitHub</a></div>', []),
        ('<p class="copyright-author"><strong>本文作者：</strong>ada</p>', ["ada"]),
        ('<ol class="bibliography"><li><span class="author">Cy Moor</span></ol>', []),
        ('<p itemprop="citation"><span itemprop="author">Cy Moor</span></p>', []),
    ],
)
def test_only_a_byline_names_the_author(markup, authors):
    assert post(markup).authors == authors


@pytest.mark.parametrize("declared", ["/author/ada.html", "./author/ada/#author", "作者", "Blog"])
def test_a_path_or_a_placeholder_is_no_name(declared):
    assert post(head=f'<meta name="author" content="{declared}">').authors == []
