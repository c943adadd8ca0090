"""Find the page of a feed that has its older entries."""

import re

from blogquality.extract.feeds.feed import Feed

_WORDPRESS_FEED = re.compile(r"/feed(?:/(?:rss2?|atom|rdf))?/?(?:\?|$)|[?&]feed=")
_PAGED = re.compile(r"([?&]paged=)([0-9]{1,6})")


def older_page_url(feed: Feed) -> str | None:
    """The page that the feed names, or the one that WordPress would have. That may not exist."""
    if feed.next_url:
        return feed.next_url
    if not (_WORDPRESS_FEED.search(feed.url) or "wordpress" in feed.generator.lower()):
        return None
    if _PAGED.search(feed.url):
        return _PAGED.sub(lambda match: f"{match[1]}{int(match[2]) + 1}", feed.url, count=1)
    return f"{feed.url}{'&' if '?' in feed.url else '?'}paged=2"
