"""Columns on the blog's comments, as its pages, its feed and its comments feed show them."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from blogquality.extract.blog.blog import RECENT_ENTRIES, Blog, once_per_blog
from blogquality.extract.blog.comments import (
    SERVICES,
    comment_system,
    commenters,
    listed_comment_counts,
)
from blogquality.extract.blog.posts import is_usable
from blogquality.extract.feeds.feed import Feed
from blogquality.features.column import Column, Group, Measure, count, flag, mean, ratio, share


@once_per_blog
def _system(blog: Blog) -> str | None:
    found = comment_system([*blog.posts, blog.home])
    if found or blog.comments_feed_url:
        return found or "native"
    return "none" if blog.posts else None


@once_per_blog
def _threads(blog: Blog) -> list[list[str]]:
    """Each sampled post's commenters. Empty if a service loads the comments: they are unknown."""
    threads = [commenters(post) for post in blog.posts]
    return threads if any(threads) or _system(blog) in ("native", "none") else []


@once_per_blog
def _listed(blog: Blog) -> list[int]:
    return listed_comment_counts(blog.home)


def _stated_counts(blog: Blog) -> list[int]:
    return [entry.comment_count for entry in blog.entries if entry.comment_count is not None]


def _of_feed(measure: Callable[[Feed], Any]) -> Measure:
    return lambda blog: measure(blog.comments_feed) if blog.comments_feed else None


def _feed_commenters(feed: Feed) -> Counter[str]:
    return Counter(entry.author.casefold() for entry in feed.entries if entry.author)


def _dates(blog: Blog) -> list[datetime]:
    entries = blog.comments_feed.entries if blog.comments_feed else []
    return sorted(e.date for e in entries if e.date and is_usable(e.date, blog.captured_at))


def _mean_gap(blog: Blog) -> float | None:
    dates = _dates(blog)
    return (dates[-1] - dates[0]) / timedelta(days=len(dates) - 1) if len(dates) > 1 else None


def _last_age(blog: Blog) -> float | None:
    dates = _dates(blog)
    return max(0.0, (blog.captured_at - dates[-1]) / timedelta(days=1)) if dates else None


COMMENTS = Group(
    "Comments",
    "Comments are counted in four places: the home page's links (`comment_listed_*`), "
    "the main feed (`comment_entry_*`), the sampled posts (`comment_post_*`) and the "
    "comments feed (`comment_feed_*`). Those that a service such as Disqus loads by "
    "script cannot be counted, and are unknown.",
    (
        Column(
            "comment_system",
            str,
            "",
            "What handles the comments: a service such as `disqus`, the blog's own engine "
            "(`native`), or `none`.",
            _system,
            values=(*SERVICES, "native", "none"),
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
            "Comments shown per sampled post.",
            lambda b: mean(map(len, _threads(b))),
        ),
        count(
            "comment_post_commenter_count",
            "Distinct commenters on the sampled posts.",
            lambda b: (
                len({n.casefold() for t in _threads(b) for n in t if n}) if _threads(b) else None
            ),
        ),
        flag(
            "comment_has_feed",
            "The blog names a comments feed.",
            lambda b: bool(b.comments_feed_url),
        ),
        count(
            "comment_feed_entry_count",
            "Comments in the comments feed.",
            _of_feed(lambda f: len(f.entries)),
        ),
        count(
            "comment_feed_commenter_count",
            "Distinct commenters in the comments feed.",
            _of_feed(
                lambda f: len(_feed_commenters(f)) if _feed_commenters(f) or not f.entries else None
            ),
        ),
        share(
            "comment_feed_top_commenter_share",
            "Share of the comments feed's signed comments that are by its most frequent commenter.",
            _of_feed(
                lambda f: ratio(
                    max(_feed_commenters(f).values(), default=0), _feed_commenters(f).total()
                )
            ),
        ),
        Column(
            "comment_feed_mean_words",
            float,
            "words",
            f"Mean length of the first {RECENT_ENTRIES} comments in the comments feed.",
            _of_feed(lambda f: mean(len(entry.words) for entry in f.entries[:RECENT_ENTRIES])),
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
            _last_age,
        ),
    ),
)
