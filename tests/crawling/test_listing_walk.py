"""The walk over listings keeps to its budget, and each kind of listing names its next page."""

import asyncio
from functools import partial

import pytest

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.sources.harvest import HarvestSource
from blogquality.crawling.visit.listing_walk import ListingWalk, WalkBudget
from blogquality.crawling.visit.session import Session
from blogquality.demo.server import Endpoint, Reply
from blogquality.errors import Cause, Refusal
from blogquality.platforms.recognition import Platforms
from blogquality.posts.listings.pagination import later_pages

from fakeweb import FakeFetcher, settings_of
from harvesting import publish
from support import HOME, page, redirect, rss

ENDLESS_FEED = Endpoint.of(lambda query: rss({"link": f"{HOME}post-{query.get('paged', 1)}/"}))


def walk_of(pages, budget, **settings):
    fetcher = FakeFetcher(pages)
    session = Session(fetcher, CrawlConfig.read(settings_of(settings), {}, {}).visit)
    return ListingWalk(session, HOME, budget), fetcher


async def posts_in_feed(walk):
    pages = walk.follow(HOME + "feed/", partial(walk.feed, role="older feed"))
    return [post.url async for each in pages for post in each.posts]


def cause_of(work):
    with pytest.raises(Refusal) as refused:
        asyncio.run(work)
    return refused.value.cause


def test_an_endless_listing_ends_with_the_budget():
    walk, _ = walk_of({"/feed/": ENDLESS_FEED}, WalkBudget(3))
    assert asyncio.run(posts_in_feed(walk)) == [f"{HOME}post-{n}/" for n in (1, 2, 3)]
    assert cause_of(walk.sitemap(HOME + "sitemap.xml", "sitemap")) is Cause.REQUEST_LIMIT


def test_only_extra_requests_go_beyond_the_visits_limit():
    walk, _ = walk_of({"/feed/": ENDLESS_FEED}, WalkBudget(30))
    assert cause_of(posts_in_feed(walk)) is Cause.REQUEST_LIMIT
    walk, _ = walk_of({"/feed/": ENDLESS_FEED}, WalkBudget(30, extra_requests=1))
    assert len(asyncio.run(posts_in_feed(walk))) == 30


@pytest.mark.parametrize(("status", "is_closed"), [(429, True), (403, False)])
def test_a_site_that_says_stop_is_not_asked_again(status, is_closed):
    walk, fetcher = walk_of({"/feed/": Reply(b"No", status=status)}, WalkBudget(5))
    assert cause_of(posts_in_feed(walk)) is Cause.BLOCKED
    cause_of(walk.sitemap(HOME + "sitemap.xml", "sitemap"))
    assert (walk.is_closed(HOME), "/sitemap.xml" not in fetcher.asked) == (is_closed, is_closed)


def test_a_walk_may_be_kept_on_the_site():
    away = {"/feed/": redirect("http://other.test/feed/")}
    walk, fetcher = walk_of(away, WalkBudget(5, stays_on_site=True))
    assert cause_of(posts_in_feed(walk)) is Cause.NOT_FOUND
    assert fetcher.asked == ["/robots.txt", "/feed/"]


@pytest.mark.parametrize(
    ("path", "links", "following"),
    [
        ("page/2/", '<a href="/page/9/">9</a><a href="/page/3/">3</a>', "page/3/"),
        ("page/2/", '<a href="/">Newer</a><a href="/tag/a/page/3/">3</a>', None),
        ("", '<a href="/page-1.html">Next</a>', "page-1.html"),
        ("", '<a class="blog-pager-older-link" href="/search?a=1">x</a>', "search?a=1"),
        ("", '<a class="blog-pager-older-link" href="//other.test/search?a=1">x</a>', None),
        ("b.html", '<a class="blog-pager-older-link" href="/a.html">x</a>', None),
        (
            "index-5.html",
            '<a href="/index-6.html">Newer</a><a href="/index-4.html">Older posts</a>',
            "index-4.html",
        ),
    ],
)
def test_the_next_page_of_an_html_listing(path, links, following):
    later = later_pages(page(links, url=HOME + path), Platforms())
    assert later[:1] == ([HOME + following] if following else [])


@pytest.mark.parametrize(("engine", "most"), [("wordpress", None), ("hugo", None), ("hugo", 30)])
def test_a_harvests_progress_is_in_posts(fake, out, monkeypatch, engine, most):
    shown, done = [], HarvestSource.done
    monkeypatch.setattr(
        HarvestSource, "done", lambda k, visit: (shown.append(k.post_progress()), done(k, visit))
    )
    publish(site := fake.host(), engine, 70)
    fake.harvest(out, [site], **{"max_posts": most} if most else {})
    assert shown == sorted(shown)
    assert shown[-1].total == (most or 70)
    assert any(0 < each.done < each.total == shown[-1].total for each in shown)
