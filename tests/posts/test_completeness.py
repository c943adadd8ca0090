"""Whether a page or a feed's entry has the whole of its post."""

import json
from html import escape
from random import Random

import pytest

from blogquality import extract_post
from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.joining import joined
from blogquality.posts.post import Post
from blogquality.posts.reading import post_of_entry
from blogquality.posts.versions import Version

from support import HOME, NOW, html, prose

OPEN, REST = prose("open", 60), prose("rest", 300)
JOIN = "<a href=/join/>Subscribe</a>"
GHOST = "<aside class=gh-post-upgrade-cta><h2>Nur für Gäste</h2><a>Los</a></aside>"


def declared(is_free, part=None):
    data = {"@type": "Article", "isAccessibleForFree": is_free, "hasPart": {"cssSelector": part}}
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def read(inside="", after="", head="", text=OPEN, beside=""):
    content = f"<div class=entry-content><p>{text}</p>{inside}</div>"
    body = f"<main><article><h1>On lichen</h1>{content}{after}</article>{beside}</main>"
    return extract_post(html(body, head).body, HOME + "moss/")


WALLS = [
    GHOST,
    "<div class=paywall><h2 class=paywall-title>Try it for a week</h2></div>",
    "<div class=pmpro_content_message>You need a level.</div>",
    "<div class=mepr-unauthorized-message>No.</div>",
    f"<div class=members-only><p>Become one of us.</p>{JOIN}</div>",
    "<div id=paywall><p>Tilaajille</p><button>Tilaa</button></div>",
    f"<section><h3>This post is for paying subscribers only</h3>{JOIN}</section>",
    "<p>The rest of this article is available to members. <a href=/login>Log in</a></p>",
    f"<h2>Subscribe to keep reading</h2><p>It is cheap.</p><p>{JOIN}</p>",
    "<p>You must be <a href=/wp-login.php>logged in</a> to view the rest of this post.</p>",
    "<div><p>Dieser Beitrag ist nur für Mitglieder.</p><a href=/konto>Anmelden</a></div>",
    "<div><p>La suite est réservée aux abonnés.</p><a href=/x>Se connecter</a></div>",
    "<div><p>Este contenido es solo para suscriptores.</p><a href=/x>Suscríbete</a></div>",
    "<div><p>この続きをみるには</p><a href=/x>購入する</a></div>",
]


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("place", ["inside", "after"])
def test_a_wall_makes_a_teaser_and_is_no_part_of_it(wall, place):
    post = read(**{place: wall})
    assert (post.completeness, post.text, post.title) == ("teaser", OPEN, "On lichen")


@pytest.mark.parametrize("wall", WALLS)
def test_a_teaser_may_have_no_text(wall):
    cards = f"<section><h2>Read more</h2><article><p>{REST}</p></article></section>"
    post = read(wall, text="", beside=cards)
    assert (post.completeness, post.text) == ("teaser", "")


@pytest.mark.parametrize(
    ("inside", "head"),
    [
        (f"{GHOST}{REST}", ""),
        (f"<div hidden><p>{REST}</p></div>{WALLS[4]}", ""),
        (f"{WALLS[6]}<div style='display: none'><p>{REST}</p></div>", ""),
        (f"{WALLS[4]}<div class=blurred><p>{REST}</p></div>", ""),
        (f"<div class=more><p>{REST}</p></div>{WALLS[6]}", declared(False, ".more")),
        (f"<div class=paid hidden><p>{REST}</p></div>", declared("False", ".paid")),
        ("<div class=gate><p>Vain tilaajille</p><a href=/x>Tilaa</a></div>", declared(False)),
        (f"<div class=paywall><p>{REST}</p></div>{WALLS[6]}", ""),
    ],
)
def test_text_behind_a_wall_stays_out(inside, head):
    post = read(inside, head=head)
    assert (post.completeness, post.text, post.markdown) == ("teaser", OPEN, OPEN)


@pytest.mark.parametrize(
    "parts",
    [
        {"head": declared("False", ".entry-content")},
        {"head": declared(False), "after": f"<div class=newsletter>Get more. {JOIN}</div>"},
        {"head": declared(True), "after": f"<div class=paywall>Support us. {JOIN}</div>"},
        {"after": f"<div class='paywall modal-paywall'><h2 class=paywall-title>{JOIN}</h2></div>"},
        {"after": f"<div class=members-only>Comments are for members only. {JOIN}</div>"},
        {"after": f"<div>Subscribe to get the latest posts. {JOIN}</div>"},
        {"after": f"<div>Subscribe to read more posts like this. {JOIN}</div>"},
        {"after": f"<div>Next week's post is for subscribers only. {JOIN}</div>"},
        {"after": f"<div class='login hidden'>Sign in to keep reading. {JOIN}</div>"},
        {"after": "<div class=paywall-close><button>X</button></div>"},
        {"after": f"<div hidden>{GHOST}</div>"},
        {"beside": f"<article><h2>Fern</h2>{GHOST}</article>"},
        {"beside": "<aside><div class=pmpro_content_message>Log in.</div></aside>"},
        {"inside": f"<p>This post is for subscribers only. {JOIN}</p><p>{REST}</p>"},
        {"inside": f"<blockquote><p>This post is for subscribers only. {JOIN}</p></blockquote>"},
        {"inside": f"<pre>{escape(GHOST)}</pre>"},
        {"inside": f"<div class=paywall><p>{REST} {JOIN}</p></div>"},
        {"inside": f"<section id=paywall><h2>Paywall</h2><p>I have none. {JOIN}</p></section>"},
    ],
)
def test_a_whole_post_is_no_teaser(parts):
    post = read(**parts)
    assert post.completeness == "whole"
    assert post.text.startswith(OPEN)


def test_a_password_prompt_is_no_teaser():
    form = "<form class=post-password-form><input type=password></form>"
    assert read(form, text="").completeness == "protected"


def test_any_mixture_of_walls_and_wrappers_can_be_read():
    pieces = [*WALLS, "<div hidden>", "</div>", "<table><td>", "<p>Moss", "<div class=blur>", "x"]
    pieces += ["<template>", "<svg>", "</article>", declared(False, "div"), declared(False, "[[")]
    for random in map(Random, range(60)):
        post = read("".join(random.choices(pieces, k=6)))
        assert post.completeness in ("whole", "teaser", None)
        assert "Nur für Gäste" not in post.text or post.completeness == "whole"


def in_feed(*texts, element="description", title="Moss", generator=""):
    items = "".join(
        f"<item><title>{title}</title><link>{HOME}{n}/</link>"
        f"<{element}>{escape(text)}</{element}></item>"
        for n, text in enumerate(texts)
    )
    root = '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
    body = f"{root}<channel><generator>{generator}</generator>{items}</channel></rss>"
    known = FeedTexts(feed := parse_feed(HOME + "feed", body.encode()))
    return [post_of_entry(k, k.tree(), k.link, NOW, known).completeness for k in feed.entries]


CONTENT = "content:encoded"


@pytest.mark.parametrize(
    "end",
    [" [&#8230;]", " [...]", "… Read more", '</p><a href="/0/#more">Weiterlesen →</a>',
     ' <a href="/0/?source=rss">Continue reading on Moss »</a>'],
)  # fmt: skip
def test_content_that_points_to_its_rest_is_a_summary(end):
    assert in_feed(f"<p>{REST}{end}", element=CONTENT) == ["summary"]


@pytest.mark.parametrize(
    "text",
    ["Moss!", "<p>And so on…</p>", '<img src="a.png">', '<a href="//fern.test/">Read more</a>'],
)
def test_short_content_is_whole(text):
    assert in_feed(text, "Fern.", element=CONTENT) == ["whole", "whole"]


def test_short_descriptions_are_summaries():
    assert in_feed(f"<p>{OPEN}.</p>", "Of ferns.", "") == ["summary"] * 3


def test_descriptions_are_whole_in_a_feed_of_whole_posts():
    assert in_feed(f"<p>{REST}.</p>", "<p>A short one.</p>") == ["whole", "whole"]
    assert in_feed("A note.", title="") == in_feed("A note.", generator="Tumblr") == ["whole"]


def test_texts_that_are_all_cut_alike_are_summaries():
    cut = [prose(n, 60)[:200] for n in range(4)]
    assert in_feed(*cut, "Short.", element=CONTENT) == ["summary"] * 4 + ["whole"]
    assert in_feed(*(f"{prose(n, 20 + n)}…" for n in range(3)), element=CONTENT) == ["summary"] * 3


def test_ghosts_feed_cannot_tell():
    assert in_feed(f"<p>{REST}</p>", element=CONTENT, generator="Ghost 6.1") == [None]


@pytest.mark.parametrize(
    ("on_page", "page_chars", "said", "feed_chars", "wanted"),
    [
        ("teaser", 400, "whole", 420, ("teaser", "page")),
        ("teaser", 0, "whole", 300, ("teaser", "feed")),
        ("teaser", 0, "summary", 0, ("teaser", None)),
        ("teaser", 100, "summary", 2_000, ("teaser", "feed")),
        ("teaser", 400, None, 5_000, ("whole", "feed")),
        ("whole", 400, "summary", 420, ("whole", "page")),
        ("whole", 400, None, 5_000, ("whole", "feed")),
        (None, 0, "summary", 300, ("summary", "feed")),
    ],
)
def test_the_join_takes_the_more_complete_text(on_page, page_chars, said, feed_chars, wanted):
    page, entry = (
        Version.of(Post(HOME, text="x" * n, text_source=source if n else None, completeness=kind))
        for source, kind, n in (("page", on_page, page_chars), ("feed", said, feed_chars))
    )
    post = joined(page, entry).post
    assert (post.completeness, post.text_source) == wanted
