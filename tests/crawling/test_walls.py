"""Meta refreshes, cookies, and pages that stand in for the one that was asked for."""

import pytest

from blogquality.demo.server import Reply
from blogquality.errors import Cause

from fakeweb import FakeFetcher
from support import FEED_LINK, HOME, article, crawl, html, prose, redirect, rss, targets

FEED = rss({"link": "/1/"})
ACCEPT = '<form action="/accept"><button>{}</button></form><a href="/?ok=1">{}</a>'


def refresh(content, body="", head=""):
    return html(body, f'<meta http-equiv="Refresh" content="{content}">{head}')


def wall(title, words, button):
    return html(f"<p>{words}</p>{ACCEPT.format(button, button)}", f"<title>{title}</title>")


@pytest.mark.parametrize("content", ["0; url=/blog/", "3;URL='/blog/'", "0,/blog/"])
def test_a_meta_refresh_is_followed(content):
    web = FakeFetcher({"/": refresh(content), "/blog/": html(), "/feed/": FEED})
    assert web.visit().outcome.url == HOME + "blog/"


@pytest.mark.parametrize(
    "home", [refresh("600; url=/x/", head=FEED_LINK), refresh("5", head=FEED_LINK)]
)
def test_a_blog_that_reloads_itself_stays_where_it_is(home):
    visit = FakeFetcher({"/": home, "/feed/": FEED}).visit()
    assert (visit.has_blog, visit.outcome.url) == (True, HOME)


def test_a_posts_stub_leads_to_the_post_and_a_loop_of_refreshes_ends():
    pages = {"/": html(), "/feed/": FEED, "/1/": refresh("0; url=/one/"), "/one/": html("Moss")}
    assert [post.url for post in FakeFetcher(pages).visit().blog().posts] == [HOME + "one/"]
    loop = FakeFetcher({"/": refresh("0; url=/a"), "/a": refresh("0; url=/")}).visit()
    assert loop.outcome.rejection.cause is Cause.TOO_MANY_REDIRECTS


@pytest.mark.parametrize(
    ("page", "detail"),
    [
        (wall("Before you continue", "We use cookies.", "Accept all"), "a consent wall"),
        (wall("Moos", "Wir verwenden Cookies.", "Zustimmen"), "a consent wall"),
        (wall("Content Warning", "For adults.", "I understand"), "a content warning"),
        (wall("Age verification", "Are you 18?", "Yes"), "a content warning"),
        (html('<input type="password">', "<title>Intranet</title>"), "a sign-in page"),
    ],
)
@pytest.mark.parametrize("is_redirected", [False, True])
def test_a_wall_is_blocked_and_never_passed(page, detail, is_redirected):
    home = redirect("/w?to=/", 302) if is_redirected else page
    web = FakeFetcher({"/": home, "/w?to=/": page, "/feed/": FEED})
    rejection = web.visit().outcome.rejection
    assert (rejection.cause, rejection.detail) == (Cause.BLOCKED, detail)
    assert set(web.asked) <= {"/robots.txt", "/", "/w?to=/"}


def test_a_wall_that_its_address_names_is_not_asked_for():
    web = FakeFetcher({"/": redirect("http://consent.example.test/?continue=1", 302)})
    assert (web.visit().outcome.rejection.cause, len(web.asked)) == (Cause.BLOCKED, 2)


def test_a_banner_or_a_post_about_walls_is_no_wall():
    banner = f"<p>{prose(1, 200)}<p>We use cookies. <button>Accept</button>"
    post = article("Content warning", "Should blogs have one? <a href='/'>Continue</a>")
    pages = {"/": html(banner), "/feed/": FEED, "/1/": post}
    assert len(FakeFetcher(pages).visit().blog().posts) == 1


def test_a_walled_post_is_not_measured():
    pages = {"/": html(), "/feed/": FEED, "/1/": wall("Content Warning", "Adults.", "Continue")}
    assert FakeFetcher(pages).visit().blog().posts == []


def test_cookies_end_a_bounce_and_feeds_are_asked_for_as_feeds(web, out):
    def fussy_site():
        site = web.host(
            {"/gate": Reply(status=302, headers={"Location": "/", "Set-Cookie": "a=1"})}
        )

        async def home(_):
            return html() if "Cookie" in site.hits[-1].headers else redirect("/gate", 302)

        async def feed(_):
            return FEED if site.hits[-1].headers["Accept"].startswith("application/rss") else html()

        site.pages |= {"/": home, "/feed/": feed}
        return site

    one, other = fussy_site(), fussy_site()
    rows = crawl(out, [one, other.url + "/feed/"]).rows
    assert [row["feed_status"] for row in rows.values()] == ["ok", "ok"]
    assert targets(other)[:2] == ["/robots.txt", "/feed/"]
    assert targets(other).count("/feed/") == 1
