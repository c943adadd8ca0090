"""Find the page of a feed that has its older entries."""

import re

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.placeholder_hosts import is_placeholder

_WORDPRESS_FEED = re.compile(r"/feed(?:/(?:rss2?|atom|rdf))?/?(?:\?|$)|[?&]feed=")
_PAGED = re.compile(r"([?&]paged=)([0-9]{1,6})")
_BLOGGER_FEED = re.compile(r"/feeds/(?:\d+/)?posts/(?:default|summary|full)/?(?:\?|$)")
_START_INDEX = re.compile(r"([?&]start-index=)([0-9]{1,7})")


def older_page_url(feed: Feed) -> str | None:
    """The page that the feed names, or that WordPress or Blogger would have. It may not exist."""
    if feed.next_url:
        is_local = is_placeholder(feed.next_url, feed.url)
        return urls.moved_to(feed.next_url, feed.url) if is_local else feed.next_url
    if _BLOGGER_FEED.search(feed.url):
        start = _START_INDEX.search(feed.url)
        index = (int(start[2]) if start else 1) + len(feed.entries)
        return blogger_page_url(feed.url, index) if feed.entries else None
    if not (_WORDPRESS_FEED.search(feed.url) or "wordpress" in feed.generator.lower()):
        return None
    if _PAGED.search(feed.url):
        return _PAGED.sub(lambda match: f"{match[1]}{int(match[2]) + 1}", feed.url, count=1)
    return f"{feed.url}{'&' if '?' in feed.url else '?'}paged=2"


def blogger_page_url(url: str, index: int) -> str:
    """The page of a Blogger feed that starts with this entry; the newest is 1."""
    if _START_INDEX.search(url):
        return _START_INDEX.sub(lambda match: f"{match[1]}{index}", url, count=1)
    return f"{url}{'&' if '?' in url else '?'}start-index={index}"


def oldest_page_url(feed: Feed, engine: str | None) -> str | None:
    """The page of a WordPress or Blogger feed that has the blog's first post."""
    if _BLOGGER_FEED.search(feed.url):
        return blogger_page_url(feed.url, feed.total) if feed.total else None
    if engine == "wordpress":
        return f"{feed.url}{'&' if '?' in feed.url else '?'}order=ASC"
    return None
