"""A harvest and the index judge a page by one rule, given what its listings say for it."""

import pytest

from blogquality.extract.html.page import Page
from blogquality.posts.versions import Vouching, judge_page

from harvesting import counts, publish
from support import HOME, html, prose

DATED = '<meta property="article:published_time" content="2024-03-01">'
TEXT = f"<h1>Moss</h1><p>{prose(1, 80)}"
FRAME = "<div id=root></div><script src=/app.js></script>"


def headings(*paths, tag="h2"):
    return "".join(f'<{tag}><a href="/{k}/">{k}</a></{tag}><p>{prose(2, 20)}' for k in paths)


def verdict_on(body, vouching, head="", path="moss/", title="Moss"):
    markup = html(body, head).body
    title = title if vouching is Vouching.NAMED else None
    return judge_page(Page(HOME + path, markup), markup, HOME, vouching, title)


@pytest.mark.parametrize(
    ("body", "head", "path", "least"),
    [
        (f"<article>{TEXT}</article>", DATED, "moss/", Vouching.UNKNOWN),
        (TEXT, "", "moss/", Vouching.LIKELY),
        ("<article><h1>Moss</h1><p>Green.</article>", "", "moss/", Vouching.LISTED),
        ("<h1>Moss</h1><p>Green.", "", "moss/", Vouching.NAMED),
        (f"<article>{TEXT}</article>", DATED, "about/", Vouching.NAMED),
        ("<h1>Moss</h1>" + headings("a", "b", "c"), "", "moss/", Vouching.NAMED),
    ],
    ids=["dated", "text", "short article", "title", "about", "round-up"],
)
def test_the_less_is_said_for_a_page_the_more_it_must_show(body, head, path, least):
    accepted = [k for k in Vouching if verdict_on(body, k, head, path).is_accepted]
    assert accepted == [k for k in Vouching if k >= least]


@pytest.mark.parametrize("vouching", [Vouching.LISTED, Vouching.NAMED])
@pytest.mark.parametrize(
    "body",
    [
        FRAME,
        "<h1>Sivua ei löytynyt</h1><p>Etsimääsi sivua ei ole olemassa.",
        "<h1>Page not found</h1>",
        "<h1>Down for maintenance</h1><p>Back soon.",
        headings("a", "b", "c"),
        headings("a", "moss", "b", "c", tag="h1"),
    ],
    ids=["a frame", "a notice", "404", "maintenance", "other posts", "the post among others"],
)
def test_what_stands_in_for_a_post_is_never_accepted(body, vouching):
    verdict = verdict_on(body, vouching)
    assert (verdict.is_accepted, verdict.version.is_stand_in) == (False, True)


@pytest.mark.parametrize(("body", "is_accepted"), [("<p>A heron, at last.", True), (FRAME, False)])
def test_a_named_post_without_a_title_needs_only_some_text(body, is_accepted):
    assert verdict_on(body, Vouching.NAMED, title=None).is_accepted == is_accepted


def test_a_short_dated_page_is_a_post_unless_listings_were_asked_and_do_not_show_it():
    note = "<article><p>A heron, at last.</article>"
    accepted = [k for k in Vouching if verdict_on(note, k, DATED).is_accepted]
    assert accepted == [Vouching.UNKNOWN, Vouching.LISTED, Vouching.NAMED]


def test_a_listing_that_nothing_vouches_for_stands_in_for_nothing():
    verdict = verdict_on(headings("a", "moss", "b", "c"), Vouching.NONE)
    assert (verdict.is_listing, verdict.fault, verdict.version.is_stand_in) == (True, None, False)


def test_a_harvest_reports_a_feeds_post_as_missing_if_its_page_is_an_empty_frame(fake, out):
    publish(site := fake.host(), posts=12)
    site.pages["/posts/12/"] = html(FRAME)
    result = fake.harvest(out, [site])
    assert counts(result, site)[:3] == ("12", "11", "1")
    assert result.posts[f"{site.url}/posts/12/"].text_source == "feed"
