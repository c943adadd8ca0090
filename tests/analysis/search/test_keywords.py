"""Markup stays out of entries' text and out of keywords."""

from html import escape

import pytest

from blogquality import open_collection
from blogquality.analysis.topics.markup import without_markup
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.text.words import words

from fakeweb import FakeWeb
from support import HOME, html, prose, rss, rss_text


def atom(summary, title="T"):
    entry = f'<title>{escape(title)}</title><link href="/a"/><summary>{escape(summary)}</summary>'
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'
    return parse_feed(HOME, feed.encode()).entries[0]


@pytest.mark.parametrize(
    ("summary", "text"),
    [
        ("<p>Moss<br>grows", "Moss grows"),
        ('<h2 id="a"><a href="#a" title="Mo', ""),
        ('On <a href="http://a.test/">moss</a>', "On moss"),
        ("It&rsquo;s moss", "It’s moss"),
        ("Use <br> or <p>, and &nbsp;", "Use <br> or <p>, and &nbsp;"),
        ("<div> is no button", "<div> is no button"),
    ],
)
def test_a_summary_that_is_declared_as_text_may_be_html(summary, text):
    assert " ".join(atom(summary).text.split()) == text


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ("&amp;lsquo;Moss&amp;#8217; grows", "‘Moss’ grows"),
        ("&lt;p&gt;Moss &amp;amp; fern&lt;/p&gt;", "Moss & fern"),
        ("<p>Write <code>&amp;rsquo;</code></p>", "Write &rsquo;"),
        ("Close a &lt;p&gt; with &lt;/p&gt;", "Close a <p> with </p>"),
    ],
)
def test_a_description_that_is_escaped_twice_is_mended(description, text):
    feed = rss_text({"link": "/a", "description": escape(description)})
    assert parse_feed(HOME, feed.encode()).entries[0].text == text


def test_a_title_loses_only_the_entities_of_punctuation():
    assert atom("", "Moss &#35;1 &amp; &lt;b&gt;").title == "Moss #1 & &lt;b&gt;"


@pytest.mark.parametrize(
    "text",
    [
        'moss <a href="/x" rel=me>and</a><br/> fern',
        "moss &amp;ldquo;and&rdquo;&nbsp;fern",
        r"moss $\frac{}{\partial}$ and \begin{align*} fern",
        "{% raw %}moss{{< figure >}} [and](/img/a.png) https://a.test/b?c fern",
        '[caption id="x"]moss[/caption] and fern <img src="/cut-off',
        "moss < and > fern",
    ],
)
def test_only_the_prose_is_left(text):
    assert words(without_markup(text)) == ["moss", "and", "fern"]


def test_keywords_hold_no_markup(tmp_path, monkeypatch):
    web = FakeWeb(monkeypatch)
    shown = escape(f"<p>Lichen <code>{escape('<a href=x>&rsquo;<br>')}</code></p>")
    texts = (shown, prose(1, 9))
    sites = [
        web.host({"/": html(), "/feed/": rss({"link": "/a", "description": k})}) for k in texts
    ]
    with open_collection(web.crawl(tmp_path / "out", sites).out) as collection:
        found = collection.query(f"SELECT keywords FROM blogs WHERE url = '{sites[0].url}/'")
    assert list(found.keywords[0]) == ["lichen"]
