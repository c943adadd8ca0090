"""Blogger, at blogspot.com and on own domains."""

import re

from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.marks import Marks
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.blogger_comments import BLOGGER_COMMENTS
from blogquality.platforms.patterns import Patterns

_FEED_URL = re.compile(r"/feeds/(?:\d+/)?posts/(?:default|summary|full)/?(?:\?|$)")
_START_INDEX = re.compile(r"([?&]start-index=)([0-9]{1,7})")
_MAX_RESULTS = 150


def _older_feed_url(feed: Feed) -> str | None:
    """On the blog's own host, though the feed names a next page on Blogger's."""
    start = int(match[2]) if (match := _START_INDEX.search(feed.url)) else 1
    following = start + len(feed.entries)
    if not feed.entries or (feed.total is not None and following > feed.total):
        return None
    url = _feed_from(feed, following)
    return url if not url or "max-results=" in url else f"{url}&max-results={_MAX_RESULTS}"


def _oldest_feed_url(feed: Feed) -> str | None:
    return _feed_from(feed, feed.total) if feed.total else None


def _feed_from(feed: Feed, index: int) -> str | None:
    """The page that starts with this entry, the newest being 1; None for another's feed."""
    if not _FEED_URL.search(feed.url):
        return None
    if _START_INDEX.search(feed.url):
        return _START_INDEX.sub(lambda match: f"{match[1]}{index}", feed.url, count=1)
    return f"{feed.url}{'&' if '?' in feed.url else '?'}start-index={index}"


def _next_page_url(page: Page) -> str | None:
    """On a post's page the same link leads to the post before, whose URL has no query."""
    href = page.attribute("a.blog-pager-older-link[href*='?']", "href")
    return page.resolve(href) if href else None


_MARKS = Marks(
    post_body=".post-body",
    post_date=".timestamp-link",
    comment_form="#comment-editor, a[href*='blogger.com/comment']",
    comment_body="dd.comment-body",
    possible_comment="div.comment[id^=c]:has(.comment-body)",
    comment_author=".comment-user",
)
_PATTERNS = Patterns(
    blog_host=r"blogspot\.com",
    country_host="blogspot",
    feed_url=r"/feeds/[\w/]{1,60}/default",
    feed_name="posts/default",
    post_comments_feed_url=r"/\d{6,}/comments",
    topic_feed_url="/-/[^/]",
    page_path=r"/p/.*\.html",
    copy_parameter="showComment|m=[01]",
    older_posts_query="updated-max=",
    period_query="updated-min=",
    period_url=r"/((?:19|20)\d\d)_(0?[1-9]|1[0-2])_\d\d_archive\.html",
    archive_link=r"_archive\.html$",
    topic_prefix="search/",
    comment_link=r"blogger\.com/comment",
    warning_name=r"interstitial/\w+|blogin\.g",
    warning_markup=r"<iframe[^<>]{1,300}blogger\.com/(?:blogin\.g|content-warning|interstitial)",
    stock_script=r"/google_top_exp\.js$",
)
BLOGGER = Platform(
    name="blogger",
    traces=("blogger.com/static/", "blogger.com/feeds/"),
    feed="feeds/posts/default",
    older_feed_url=_older_feed_url,
    oldest_feed_url=_oldest_feed_url,
    next_page_url=_next_page_url,
    comments=BLOGGER_COMMENTS,
    marks=_MARKS,
    patterns=_PATTERNS,
)
