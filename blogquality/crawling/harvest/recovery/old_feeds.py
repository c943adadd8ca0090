"""Choose the captures of a feed that together have the last version of each entry."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.posts.listings.feeds import FeedPage

_ENTRY_BYTES = 100
"""The least that an entry adds to a compressed feed."""
_ENTRIES_A_REQUEST = 10
_SHRUNK = 1.1


def capture_name(url: str, at: datetime) -> str:
    """How a harvest's leads refer to one capture of a feed."""
    return f"{url}#{at:%Y%m%d%H%M%S}"


def next_earlier(
    captures: Sequence[IndexedCapture], at: datetime, page: FeedPage, *, pageless: int, read: int
) -> list[IndexedCapture]:
    """The capture to read after the one made `at` a time, if any. They go from last to first.

    Any capture may be the last to have an entry that was then deleted, or edited and pushed out.
    So each of the `pageless` posts, which only feeds have, allows one more to be `read`. Those
    after which the feed shrank most are chosen first.
    """
    earlier = [each for each in captures if each.at < at]
    shrinkage = _shrinkage(captures)
    ranked = sorted(earlier, key=lambda each: -shrinkage.get(each, 0))
    dates = [post.published_at for post in page.posts if post.published_at]
    chosen = _without_gap(earlier, page, dates) + ranked[: max(0, pageless - read)]
    if earlier and dates and min(dates) <= earlier[0].at:  # it shrinks only when posts are deleted
        most = max(0, 1 + len(page.posts) // _ENTRIES_A_REQUEST - read)
        chosen += [each for each in ranked[:most] if shrinkage.get(each, 0) >= _ENTRY_BYTES]
    return sorted(chosen, key=lambda each: each.at)[-1:]


def may_have_fuller_texts(captures: Sequence[IndexedCapture], capture: IndexedCapture) -> bool:
    """Whether it is a feed's first capture, or its last before it may have gone to summaries."""
    after = next((each for each in captures if each.at > capture.at), None)
    if capture == captures[0] or not (after and after.length and capture.length):
        return True
    return capture.length > _SHRUNK * after.length


def _without_gap(
    earlier: list[IndexedCapture], page: FeedPage, dates: Sequence[datetime]
) -> list[IndexedCapture]:
    """The capture that reaches furthest back and leaves no gap to a page's oldest entry, if any.

    That is the first since the entry was published, or else the last before that.
    """
    oldest = min(dates, default=None)
    overlapping = [each for each in earlier if oldest and each.at >= oldest]
    if page.posts and not dates:
        overlapping = earlier[len(earlier) // 2 :]
    return overlapping[:1] or earlier[-1:]


def _shrinkage(captures: Sequence[IndexedCapture]) -> dict[IndexedCapture, int]:
    """By how many bytes the next capture is smaller than each."""
    return {a: a.length - b.length for a, b in pairwise(captures) if a.length and b.length}
