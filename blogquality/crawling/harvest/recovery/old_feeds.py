"""Choose the few captures of a feed that together have all its entries."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from operator import itemgetter

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.posts.listings.feeds import FeedPage

_ENTRY_BYTES = 100
"""The least that an entry adds to a compressed feed."""
_ENTRIES_A_REQUEST = 10


def capture_name(url: str, at: datetime) -> str:
    """How a harvest's leads refer to one capture of a feed."""
    return f"{url}#{at:%Y%m%d%H%M%S}"


def next_earlier(
    captures: Sequence[IndexedCapture], at: datetime, page: FeedPage
) -> list[IndexedCapture]:
    """The capture that reaches furthest back and leaves no gap to a page's oldest entry, if any.

    That is the first since the entry was published, or else the last before that.
    """
    earlier = [each for each in captures if each.at < at]
    dates = [post.published_at for post in page.posts if post.published_at]
    overlapping = [each for each in earlier if dates and each.at >= min(dates)]
    if page.posts and not dates:
        overlapping = earlier[len(earlier) // 2 :]
    return overlapping[:1] or earlier[-1:]


def before_deletions(captures: Sequence[IndexedCapture], last: FeedPage) -> list[IndexedCapture]:
    """A feed that keeps all its entries shrinks only when posts are deleted. The largest drops."""
    dates = [post.published_at for post in last.posts if post.published_at]
    if not (captures and dates) or min(dates) > captures[0].at:
        return []
    pairs = [(a.length - b.length, a) for a, b in pairwise(captures) if a.length and b.length]
    drops = sorted((k for k in pairs if k[0] >= _ENTRY_BYTES), key=itemgetter(0), reverse=True)
    return [capture for _, capture in drops[: 1 + len(last.posts) // _ENTRIES_A_REQUEST]]
