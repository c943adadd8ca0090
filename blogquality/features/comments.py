"""Columns on the blog's comments, as its pages, its feed and its comments feed show them."""

import html
from collections import Counter
from datetime import datetime, timedelta

from blogquality.blog.blog import RECENT_ENTRIES, Blog, once_per_blog
from blogquality.blog.comments import (
    invites_comments,
    listed_comment_counts,
)
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.page import Page
from blogquality.features.column import Column, Group, count, flag, mean, share, top_share
from blogquality.platforms.comment_feeds import is_pingback
from blogquality.platforms.comment_services import COMMENT_SERVICES
from blogquality.posts.dates import is_usable
from blogquality.posts.thread.announcements import comment_service, has_comment_loader
from blogquality.posts.thread.reading import CommentThread

_MAX_UNREAD_SHARE = 0.1
"""A deleted comment has no name, and should not cost a long thread its count."""


@once_per_blog
def _system(blog: Blog) -> str | None:
    pages = [*blog.posts, blog.home]
    if service := comment_service(pages):
        return service
    if blog.comments_feed_url or any(map(invites_comments, pages)) or _is_loaded_by_script(blog):
        return "native"
    if any(thread.commenters for thread in (*_threads(blog), CommentThread(blog.home))):
        return "native"
    return "none" if blog.posts else None


@once_per_blog
def _is_loaded_by_script(blog: Blog) -> bool:
    return any(map(has_comment_loader, blog.posts or [blog.home]))


@once_per_blog
def _threads(blog: Blog) -> list[CommentThread]:
    return [CommentThread(post) for post in blog.posts]


@once_per_blog
def _post_commenters(blog: Blog) -> list[list[str]]:
    """Each sampled post's commenters. Empty if there are comments that the pages do not show."""
    threads = _threads(blog)
    names = [thread.commenters for thread in threads]
    if not any(names) and _system(blog) not in ("native", "none"):
        return []
    if _is_loaded_by_script(blog):
        # Such a page shows no comments or only the first few.
        is_whole = all(thread.announced == len(thread.shown) for thread in threads)
        return names if is_whole else []
    pairs = zip(blog.posts, threads, strict=True)
    is_unread = any(not t.shown and (t.announced or _has_count(post, blog)) for post, t in pairs)
    return [] if is_unread else names


def _has_count(post: Page, blog: Blog) -> bool:
    """Whether the feed says that the post has comments."""
    commented = (blog.key_of(entry) for entry in blog.recent_entries if entry.comment_count)
    return urls.identity(post.url) in commented


def _post_commenter_count(blog: Blog) -> int | None:
    threads = _post_commenters(blog)
    names = [name.casefold() for thread in threads for name in thread]
    is_known = threads and names.count("") <= _MAX_UNREAD_SHARE * len(names)
    return len(set(names) - {""}) if is_known else None


@once_per_blog
def _listed(blog: Blog) -> list[int]:
    return listed_comment_counts(blog.home)


def _stated_counts(blog: Blog) -> list[int]:
    return [entry.comment_count for entry in blog.entries if entry.comment_count is not None]


@once_per_blog
def _feed_comments(blog: Blog) -> list[Entry]:
    """The comments feed less its pingbacks, which it does not mark as the pages do."""
    if not blog.comments_feed:
        return []
    pinging = {name.casefold() for thread in _threads(blog) for name in thread.pingbacks if name}
    return [
        entry
        for entry in blog.comments_feed.entries
        if html.unescape(entry.author).casefold() not in pinging and not is_pingback(entry)
    ]


def _feed_commenters(blog: Blog) -> Counter[str]:
    return Counter(entry.author.casefold() for entry in _feed_comments(blog) if entry.author)


def _feed_commenter_count(blog: Blog) -> int | None:
    is_known = blog.comments_feed and (_feed_commenters(blog) or not _feed_comments(blog))
    return len(_feed_commenters(blog)) if is_known else None


def _dates(blog: Blog) -> list[datetime]:
    dates = (entry.date for entry in _feed_comments(blog))
    return sorted(date for date in dates if date and is_usable(date, blog.captured_at))


def _mean_gap(blog: Blog) -> float | None:
    dates = _dates(blog)
    return (dates[-1] - dates[0]) / timedelta(days=len(dates) - 1) if len(dates) > 1 else None


COMMENTS = Group(
    "Comments",
    "Comments are counted in four places: the home page's links (`comment_listed_*`), "
    "the main feed (`comment_entry_*`), the sampled posts (`comment_post_*`) and the "
    "comments feed (`comment_feed_*`). Those that a script loads, as for Disqus, "
    "cannot be counted, and are unknown. Pingbacks and trackbacks are no comments, "
    "but the numbers that a blog states itself may include them.",
    (
        Column(
            "comment_system",
            str,
            "",
            "What handles the comments: a service such as `disqus`, the blog's own engine "
            "(`native`), or `none`.",
            _system,
            values=(*COMMENT_SERVICES, "native", "none"),
        ),
        flag(
            "comment_is_possible",
            "There is a comment system.",
            lambda b: _system(b) and _system(b) != "none",
        ),
        count(
            "comment_listed_count",
            'Sum of the numbers in the home page\'s links such as "3 comments"; unknown without '
            "any.",
            lambda b: sum(_listed(b)) if _listed(b) else None,
        ),
        Column(
            "comment_listed_mean_comments",
            float,
            "comments",
            'Mean of the numbers in the home page\'s links such as "3 comments".',
            lambda b: mean(_listed(b)),
        ),
        Column(
            "comment_entry_mean_comments",
            float,
            "comments",
            "Comments per entry, as the main feed states them.",
            lambda b: mean(_stated_counts(b)),
        ),
        share(
            "comment_entry_share",
            "Share of the entries with at least one comment, among those for which the main "
            "feed states a number.",
            lambda b: mean(n > 0 for n in _stated_counts(b)),
        ),
        Column(
            "comment_post_mean_comments",
            float,
            "comments",
            "Comments shown per sampled post; unknown if a post is said to have some, and none "
            "can be read.",
            lambda b: mean(map(len, _post_commenters(b))),
        ),
        count(
            "comment_post_commenter_count",
            "Distinct commenters on the sampled posts; unknown if over a tenth of the names "
            "cannot be read.",
            _post_commenter_count,
        ),
        flag(
            "comment_has_feed",
            "The blog names a comments feed.",
            lambda b: bool(b.comments_feed_url),
        ),
        count(
            "comment_feed_entry_count",
            "Entries in the comments feed, pingbacks included.",
            lambda b: len(b.comments_feed.entries) if b.comments_feed else None,
        ),
        count(
            "comment_feed_commenter_count",
            "Distinct commenters in the comments feed; unknown if no comment is signed.",
            _feed_commenter_count,
        ),
        share(
            "comment_feed_top_commenter_share",
            "Share of the comments feed's signed comments that are by its most frequent commenter.",
            lambda b: top_share(_feed_commenters(b)),
        ),
        Column(
            "comment_feed_mean_words",
            float,
            "words",
            f"Mean length of the first {RECENT_ENTRIES} comments in the comments feed.",
            lambda b: mean(len(entry.words) for entry in _feed_comments(b)[:RECENT_ENTRIES]),
        ),
        Column(
            "comment_feed_mean_gap_days",
            float,
            "days",
            "Mean time between the comments in the comments feed.",
            _mean_gap,
        ),
        Column(
            "comment_feed_last_age_days",
            float,
            "days",
            "Age of the newest comment in the comments feed, at capture time.",
            lambda b: min(map(b.age_in_days, _dates(b)), default=None),
        ),
    ),
)
