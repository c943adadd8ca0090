"""One visit, on a fetcher that answers from a dict."""

import pytest

from blogquality.demo.server import Reply

from fakeweb import FakeFetcher
from support import HOME, html, redirect, robots, rss

FEED = rss(*({"link": f"/{n}/"} for n in range(9)))
BUSY = Reply(status=503, headers={"Retry-After": "1"})


def test_the_order_of_a_visit_and_its_roles():
    home = html('<a href="/tag/moss/">moss</a>')
    web = FakeFetcher({"/": home, "/feed/": FEED}, otherwise=html("fern"))
    visit = web.visit(max_posts=2)
    assert web.asked == ["/robots.txt", "/", "/feed/", "/0/", "/1/", "/sitemap.xml", "/tag/moss/"]
    roles = [fetch["role"] for fetch in visit.outcome.fetches]
    assert roles == ["robots", "seed", "feed", "post", "post", "lifetime", "topic"]
    assert [post.url for post in visit.blog().posts] == [HOME + "0/", HOME + "1/"]


@pytest.mark.parametrize(
    ("answers", "tries", "has_blog"),
    [
        ([None, html()], 2, True),
        ([None], 2, False),
        ([BUSY, BUSY, html()], 3, True),
        ([BUSY], 3, False),
        ([Reply(status=503), html()], 2, True),
        ([Reply(status=502)], 2, False),
        ([Reply(status=404), html()], 1, False),
        ([Reply(status=429), html()], 1, False),
        ([Reply(b"<title>Just a moment...</title>", status=503), html()], 1, False),
    ],
)
def test_what_is_tried_again(answers, tries, has_blog):
    web = FakeFetcher({"/": list(answers)})
    assert (web.visit().has_blog, web.asked.count("/")) == (has_blog, tries)


def test_a_busy_feed_makes_the_visit_partial_and_a_missing_one_does_not():
    outcomes = [
        FakeFetcher({"/": html(), "/feed/": k}).visit().outcome for k in (BUSY, Reply(status=404))
    ]
    assert [outcome.is_partial for outcome in outcomes] == [True, False]


def test_a_challenge_ends_the_sampling_and_the_blog_keeps_what_it_has():
    challenge = Reply(b"<title>Just a moment...</title>", status=403)
    web = FakeFetcher({"/": html(), "/feed/": FEED, "/0/": html("fern")}, otherwise=challenge)
    assert (len(web.visit().blog().posts), web.asked[-1]) == (1, "/1/")


def test_redirects_count_against_the_budget_and_robots_rules_hold_for_their_targets():
    pages = {"/robots.txt": robots("Disallow: /hidden"), "/": html(), "/feed/": FEED}
    web = FakeFetcher(pages | {"/0/": redirect("/hidden"), "/1/": redirect("/1b/")}, html())
    web.visit(MAX_VISIT_REQUESTS=6)
    assert web.asked == ["/robots.txt", "/", "/feed/", "/0/", "/1/", "/1b/"]
