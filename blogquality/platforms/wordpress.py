"""WordPress, self-hosted or at WordPress.com."""

import re

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.wordpress_api import COUNTING_API, POSTS_API, api_root

_FEED_URL = re.compile(r"/feed(?:/(?:rss2?|atom|rdf))?/?(?:\?|$)|[?&]feed=")
_PAGED = re.compile(r"([?&]paged=)([0-9]{1,6})")


def _sitemap_urls(home: Page) -> list[str]:
    """They lie in the installation's folder, which the API's URL shows."""
    folders, root = [urls.folder_of(home.url), "/"], api_root(home)
    if root and urls.site_of(root) == urls.site_of(home.url):
        folders = [re.sub(r"(?:index\.php/)?wp-json/$", "", urls.path_of(root))]
    names = ["wp-sitemap.xml", "sitemap_index.xml", "sitemap.xml"]
    if "rest_route=" in root if root else home.has('link[rel=alternate][href*="?feed="]'):
        names = ["?sitemap=index", "sitemap.xml"]  # with plain permalinks
    return [urls.origin_of(home.url) + folder + name for folder in folders for name in names]


def _older_feed_url(feed: Feed) -> str | None:
    if not (_FEED_URL.search(feed.url) or "wordpress" in feed.generator.lower()):
        return None
    if _PAGED.search(feed.url):
        return _PAGED.sub(lambda match: f"{match[1]}{int(match[2]) + 1}", feed.url, count=1)
    return _feed_with(feed, "paged=2")


def _feed_with(feed: Feed, parameter: str) -> str:
    return f"{feed.url}{'&' if '?' in feed.url else '?'}{parameter}"


WORDPRESS = Platform(
    name="wordpress",
    traces=("/wp-content/", "/wp-includes/"),
    feed="feed/",
    api=POSTS_API,
    counting_api=COUNTING_API,
    sitemap_urls=_sitemap_urls,
    older_feed_url=_older_feed_url,
    oldest_feed_url=lambda feed: _feed_with(feed, "order=ASC"),
    has_attachment_pages=True,
)
