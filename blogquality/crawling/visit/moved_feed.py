"""From a feed's URL that gives no feed any more to the page that may name the new one."""

import re
from collections.abc import AsyncIterator

from blogquality.crawling.visit.candidates import Home, about, fetch_candidate
from blogquality.crawling.visit.feeds import find_feeds
from blogquality.crawling.visit.responses import may_pass
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.platforms.recognition import PATTERNS
from blogquality.posts.page_kinds import says_not_found
from blogquality.sites.autodiscovery import has_main_feed, page_of_feed
from blogquality.sites.owners import is_personal, leaves_owner, names_in

_FEED_PARTS = re.compile(r"/(?:feeds?|rss2?|atom)(?=/|$)|\.(?:rss|atom|rdf|xml)$", re.I)
_FEED_FILE = re.compile(r"/[^/]*(?:feed|rss|atom)[^/]*\.\w+$", re.I)
_SITES_BLOG = re.compile(rf"/(?:(?:we)?blog|posts?|{PATTERNS.install_folder})/?", re.I)
"""Folders from which a site's blog may have moved to its root. `/news/` may have been another."""
_WITHHELD = (Cause.BLOCKED, Cause.ROBOTS, Cause.CRAWL_DELAY)


def is_gone(refusal: Refusal) -> bool:
    """Whether a URL has nothing to give, as opposed to failing for now or refusing us."""
    causes = (Cause.NOT_A_FEED, Cause.UNREACHABLE, Cause.TOO_MANY_REDIRECTS)
    return refusal.cause is Cause.NOT_FOUND or (refusal.cause in causes and not refusal.temporary)


async def homes_of_dead_feed(
    session: Session, feed_url: str, landing: str | None = None
) -> AsyncIterator[Home]:
    """The pages that the feed may have belonged to, the likeliest first, with their feeds.

    `landing` is the page that its URL now redirects to. A feed whose URL has somebody's name in it,
    such as `/rss/ada.xml`, only belongs to a page that has that name too. Raises a Refusal if a
    page fails for now, since the next one would then be chosen on bad days only.
    """
    names = _owner_names(feed_url)
    for url in _candidates(feed_url, names, landing):
        try:
            home = await fetch_candidate(session, url)
        except Refusal as refusal:
            if may_pass(refusal):
                raise about("the feed is gone, and its home page", refusal) from None
            if refusal.cause in _WITHHELD:
                return
            continue
        page = home.page
        if says_not_found(page) or leaves_owner(url, page.url):
            continue
        is_linked = has_main_feed(page, feed_url)
        if is_linked or not names or _has_name(page.url, names, feed_url):
            home.feeds = await find_feeds(session, page)
            if is_linked or not names or _has_own_feed(home, names):
                yield home


def _owner_names(feed_url: str) -> set[str]:
    """The words of a feed's URL that may tell it from other blogs' feeds on the same site."""
    if is_personal(feed_url):
        return names_in(feed_url)
    base, mark, query = feed_url.partition("?")
    path = _FEED_FILE.sub("/", urls.path_of(base))
    names = names_in(urls.origin_of(feed_url) + path + mark + query)
    return names - {urls.site_of(feed_url).partition(".")[0]}


def _candidates(feed_url: str, names: set[str], landing: str | None) -> list[str]:
    own = page_of_feed(feed_url)
    if own is None:
        return [landing] if landing else []
    origin, named = urls.origin_of(feed_url), None
    if names and not names <= names_in(own):  # `/feed/@ada` belongs to `/@ada`
        named = origin + (_FEED_PARTS.sub("", urls.path_of(feed_url)) or "/")
        named = named if names <= names_in(named) and named != feed_url else None
    # A redirect to the front page is how many sites answer any URL that they do not know.
    is_front = landing is not None and urls.path_of(landing) == "/"
    is_sites_blog = not names and _SITES_BLOG.fullmatch(urls.path_of(own))
    root = origin + "/" if is_sites_blog else None
    found = (None if is_front else landing, named, own, root)
    return list(dict.fromkeys(filter(None, found)))


def _has_name(url: str, names: set[str], beside: str) -> bool:
    """Whether a URL has one of the names, or needs none since it lies on another site."""
    return urls.site_of(url) != urls.site_of(beside) or not names.isdisjoint(names_in(url))


def _has_own_feed(home: Home, names: set[str]) -> bool:
    """False for a page with only its platform's feed, as where any URL gives the front page."""
    link, feed = home.feeds.link, home.feeds.main
    if link is None:
        return False
    if _has_name(link.url, names, home.page.url):
        return True
    if feed is None:
        return False
    posts = [entry.link for entry in feed.entries if entry.link]
    has_all_posts = bool(posts) and all(not names.isdisjoint(names_in(url)) for url in posts)
    return has_all_posts or bool(feed.home_url and not names.isdisjoint(names_in(feed.home_url)))
