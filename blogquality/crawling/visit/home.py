"""From a seed, which may be a home page, a post or a feed, to its blog's home page."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from blogquality.crawling.visit.feeds import Feeds, comments_url, find_feeds
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.blog.posts import is_post_of
from blogquality.extract.feeds.autodiscovery import (
    FeedLink,
    FeedRole,
    alternate_feeds,
    by_preference,
    role_by_url,
    site_of_feed,
)
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.extract.html.interstitials import refresh_target
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.storage.seed import Seed

_MAX_REFRESHES = 3
_PLACEHOLDER = re.compile(
    r"localhost|127\.0\.0\.1|(?:www\.)?(?:example\.(?:com|org)|yoursite\.com)"
)
_NO_MARKUP = re.compile(r"(?:image|audio|video|font)/|application/(?:pdf|zip)", re.I)


@dataclass
class Home:
    """A blog's home page, when it was fetched, and the feeds that it led to."""

    page: Page
    at: datetime
    feeds: Feeds


class AlreadyKnown(Exception):
    """An earlier seed has led to this home page."""

    def __init__(self, url: str) -> None:
        self.url = url


async def find_home(session: Session, seed: Seed, is_known: Callable[[str], bool]) -> Home:
    document = await _open(session, seed)
    if looks_like_feed(document.body()):
        assert seed.url
        home = await _home_of(session, await session.feed(document), FeedLink(seed.url, "seed"))
    else:
        page, at = await _page(session, document)
        if is_known(page.url):
            raise AlreadyKnown(page.url)
        home = await _home_from_page(session, seed, Home(page, at, await find_feeds(session, page)))
    if is_known(home.page.url):
        raise AlreadyKnown(home.page.url)
    return home


async def _open(session: Session, seed: Seed) -> Document:
    if seed.url is None:
        raise Refusal(Cause.INVALID_URL, f"line {seed.line}: not an http(s) URL or a host name")
    try:
        return await session.get(seed.url, "seed")
    except Refusal as refusal:
        # A bare host name did not choose plain HTTP, and some sites have closed that port.
        if "://" in seed.text or "refused" not in refusal.detail or len(session.fetches) > 1:
            raise
        try:
            return await session.get(seed.url.replace("http:", "https:", 1), "seed")
        except Refusal as second:
            raise (refusal if second.cause is Cause.UNREACHABLE else second) from None


async def _page(session: Session, document: Document) -> tuple[Page, datetime]:
    """The page, or the one that it promptly refreshes to."""
    for _ in range(_MAX_REFRESHES + 1):
        if _NO_MARKUP.match(document.content_type) or looks_like_feed(document.body()):
            raise Refusal(Cause.NOT_A_BLOG, f"{document.url} is not a web page")
        page = await session.page(document)
        target = refresh_target(page)
        if target is None or any(link.is_certain for link in alternate_feeds(page)):
            return page, document.at
        following = await session.get(target, "home")
        if following is document:
            return page, document.at
        document = following
    raise Refusal(Cause.TOO_MANY_REDIRECTS, f"over {_MAX_REFRESHES} meta refreshes")


async def _home_from_page(session: Session, seed: Seed, found: Home) -> Home:
    feeds = found.feeds
    if feeds.main is None and seed.feed_url:
        try:
            feeds.main = await session.feed(await session.get(seed.feed_url, "feed"))
            feeds.link, feeds.failure = FeedLink(seed.feed_url, "seed"), None
        except Refusal:
            pass
    if feeds.link is None:
        if signs := parking_signs(found.page, session.config.hosts):
            raise Refusal(Cause.NOT_A_BLOG, f"a parked domain: it {signs[0]}")
        tried = "" if session.config.strict else ", and none among its links or at the usual paths"
        raise Refusal(Cause.NOT_A_BLOG, f"no alternate link to a feed{tried}")
    # Nobody chose a discovered address as a home page, so its feed has the last word.
    is_in_doubt = seed.depth and urls.identity(found.page.url) != urls.site_of(found.page.url)
    if feeds.main and (is_in_doubt or is_post_of(found.page, feeds.main)):
        try:
            return await _home_of(session, feeds.main, feeds.link)
        except Refusal:
            pass  # the post is all that can be had of its blog
    return found


async def _home_of(session: Session, feed: Feed, link: FeedLink) -> Home:
    """The page that the feed names if it links back, or else the feed's own site."""
    role = role_by_url(feed.url)
    own_site = site_of_feed(feed.url)
    root = urls.origin_of(feed.url) + "/"
    named = feed.home_url if role is not FeedRole.TOPIC else None
    if (
        named
        and urls.site_of(named) != urls.site_of(feed.url)
        and _PLACEHOLDER.fullmatch(urls.host_of(named))
    ):
        named = None
    failure = Refusal(Cause.NOT_A_BLOG, "the feed names no home page that links back to it")
    for url in dict.fromkeys(filter(None, (named, own_site, own_site and root))):
        try:
            page, at = await _page(session, await session.get(url, "home"))
        except Refusal as refusal:
            failure = refusal.copy() if url == own_site else failure
            continue
        back = await _link_back(session, page, feed, link)
        if back is None and url != own_site:
            continue
        if feed.holds_comments or role is not FeedRole.MAIN:
            feeds = await find_feeds(session, page)
            if feeds.link:
                return Home(page, at, feeds)
            if feed.holds_comments:
                break
        return Home(page, at, Feeds(back or link, feed, comments_url=comments_url(page)))
    raise Refusal(
        failure.cause, f"the feed's home page: {failure.detail}", temporary=failure.temporary
    )


async def _link_back(session: Session, page: Page, feed: Feed, link: FeedLink) -> FeedLink | None:
    """The page's own link to the feed, which may lead there through a redirect."""
    keys = {urls.identity(url) for url in (link.url, feed.url)}
    alternates = by_preference(page, alternate_feeds(page))
    for alternate in alternates:
        if urls.identity(alternate.url) in keys:
            return alternate
    if any(urls.identity(anchor.url) in keys for anchor in page.links):
        return link
    if alternates and urls.site_of(page.url) != urls.site_of(feed.url):
        try:
            document = await session.get(alternates[0].url, "feed")
        except Refusal:
            return None
        return alternates[0] if urls.identity(document.url) in keys else None
    return None
