import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import Cause, Refusal
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.text.words import squeeze

from support import HOME, rss_text

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom">
<entry><title type="html">A &lt;b>b&lt;/b></title>
<link href="/a"/><updated>2024-02-01T00:00:00Z</updated><published>2024-01-01T00:00:00Z</published>
<author><name>Ann</name></author><category term="x"/><content>one two</content></entry></feed>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/><item>
<title>A b</title><link>/a</link><dc:date>2024-01-01</dc:date><dc:creator>Ann</dc:creator>
<dc:subject>x</dc:subject><description>one two</description></item></rdf:RDF>"""
ITEM = {
    "title": "A b",
    "link": "/a",
    "pubDate": "1 Jan 2024",
    "author": "a@b.test (Ann)",
    "category": "x",
    "description": "one two",
}
JSON_ITEM = {
    "title": "A b",
    "url": "/a",
    "date_published": "2024-01-01T00:00:00Z",
    "authors": [{"name": "Ann"}],
    "tags": ["x"],
    "content_text": "one two",
}


def json_feed(*items):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})


FEEDS = {
    "atom": ATOM,
    "rss10": RDF,
    "rss20": rss_text(ITEM),
    "rss09": rss_text(ITEM).replace('"2.0"', '"0.92"'),
    "json": json_feed(JSON_ITEM),
}


def test_an_author_whose_address_is_a_link():
    text = rss_text({"title": "A", "link": HOME, "author": "mailto:ann@moss.test (Ann Wall)"})
    assert parse_feed(HOME, text.encode(), "").entries[0].author == "Ann Wall"


@pytest.mark.parametrize("kind", FEEDS)
def test_every_format_reads_alike_under_a_wrong_type(kind):
    feed = parse_feed(HOME, FEEDS[kind].encode(), "text/html")
    (entry,) = feed.entries
    assert (feed.format, feed.is_malformed) == (kind, False)
    assert (entry.title, entry.link, entry.author) == ("A b", HOME + "a", "Ann")
    assert (f"{entry.date:%F}", entry.categories, entry.words) == (
        "2024-01-01",
        ("x",),
        ["one", "two"],
    )


@pytest.mark.parametrize(
    ("before", "title", "expected"),
    [
        ("\n\n", "Salt & rye", "Salt & rye"),
        ("\n\n", "Salt", "Salt"),
        ("", "AT&T &copy; R&D;", "AT&T © R&D;"),
        ("<br /><b>Warning</b>: in feed.php", "Salt", "Salt"),
    ],
)
def test_a_malformed_feed_keeps_its_entries_and_is_flagged(before, title, expected):
    text = before + rss_text({"title": "One"}, {"title": title}, {"title": "Three"})
    feed = parse_feed(HOME, text.encode())
    assert [entry.title for entry in feed.entries] == ["One", expected, "Three"]
    assert feed.is_malformed


def test_a_cut_off_json_feed_keeps_its_whole_items():
    feed = parse_feed(HOME, json_feed(JSON_ITEM, JSON_ITEM, JSON_ITEM)[:-20].encode())
    assert (len(feed.entries), feed.is_malformed) == (2, True)


@pytest.mark.parametrize(
    "body",
    [b"", b"<html><rss>", b'{"id": 8}', b'[{"title": "jsonfeed.org"}]', b"<urlset></urlset>"],
)
def test_what_is_no_feed(body):
    with pytest.raises(Refusal) as caught:
        parse_feed(HOME, body)
    assert caught.value.cause is Cause.NOT_A_FEED


def test_entities_neither_read_files_nor_multiply(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text(rss_text({"title": "private"}))
    laughs = "".join(f'<!ENTITY l{n + 1} "{f"&l{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}"><!ENTITY l0 "ha">{laughs}]>'
    text = doctype + rss_text({"title": "&x; &l9; &l0;"}).partition("?>")[2]
    assert parse_feed(HOME, text.encode()).entries[0].title == "&x; &l9; ha"
    with pytest.raises(Refusal):
        parse_feed(HOME, bytes(secret))


@given(st.lists(st.text(st.characters(categories=["L", "N", "Zs"]), min_size=1), max_size=5))
def test_titles_round_trip(titles):
    xml = rss_text(*({"title": f"{escape(title)} &amp; so"} for title in titles))
    for text in (xml, json_feed(*({"title": f"{title} & so"} for title in titles))):
        entries = parse_feed(HOME, text.encode()).entries
        assert [entry.title for entry in entries] == [squeeze(f"{t} & so") for t in titles]


@given(
    st.sampled_from(sorted(FEEDS.values())),
    st.integers(0, 400),
    st.integers(0, 40),
    st.text('<>&#;"{[]x0\0', max_size=6),
)
def test_a_damaged_feed_is_read_or_refused(text, at, cut, junk):
    try:
        feed = parse_feed(HOME, (text[:at] + junk + text[at + cut :]).encode())
    except Refusal as refusal:
        assert refusal.cause is Cause.NOT_A_FEED
    else:
        assert all(isinstance(entry.words, list) for entry in feed.entries)
