"""Columns on a blog's whole life, and not only on the posts that its feed still has."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta

from blogquality.blog.blog import Blog
from blogquality.features.activity import post_dates
from blogquality.features.column import Column, Group, Measure, count
from blogquality.posts.listings.lifetime import SOURCES, Lifetime

_MONTH = timedelta(days=365.25 / 12)


def _known(read: Callable[[Lifetime], object]) -> Measure:
    return lambda blog: read(blog.lifetime) if blog.lifetime else None


def _age(blog: Blog) -> float | None:
    first = blog.lifetime and blog.lifetime.first_post_at
    return blog.age_in_days(first) if first else None


def _rate(blog: Blog) -> float | None:
    lifetime, dates = blog.lifetime, post_dates(blog)
    if not (lifetime and lifetime.first_post_at and dates):
        return None
    return lifetime.posts / max(1, (dates[-1] - lifetime.first_post_at) / _MONTH)


def _posts_by_year(blog: Blog) -> list[str]:
    years = Counter(date.year for date in blog.lifetime.dates) if blog.lifetime else {}
    return [", ".join(f"{year}: {n}" for year, n in sorted(years.items()))] if years else []


def posts_by_year(evidence: Mapping[str, list[str]]) -> dict[int, int]:
    """Read those counts back from an outcome's evidence."""
    pairs = re.findall(r"(\d{4}): (\d+)", "".join(evidence.get("lifetime_active_year_count", ())))
    return {int(year): int(posts) for year, posts in pairs}


LIFETIME = Group(
    "Lifetime",
    "The whole blog, by [a look at its listings](measuring.md#lifetime). All are empty where "
    "nothing better than a feed's window is known, and each is empty if its source does not tell.",
    (
        Column(
            "lifetime_source",
            str,
            "",
            "What gave the number of posts: the engine's `api`, a `feed` that has them all, the "
            "`sitemap`, an `archive` page or list of months, or the home page's `pagination`.",
            _known(lambda lifetime: lifetime.source),
            values=SOURCES,
        ),
        count("lifetime_post_count", "Posts that the blog has.", _known(lambda k: k.posts)),
        Column(
            "lifetime_first_post_age_days",
            float,
            "days",
            "Age of the first post at capture time. If only its month is known, from the 15th.",
            _age,
        ),
        Column(
            "lifetime_active_year_count",
            int,
            "count",
            "Calendar years with a post.",
            _known(lambda lifetime: len(lifetime.years) or None),
            evidence=_posts_by_year,
        ),
        Column(
            "lifetime_posts_per_month",
            float,
            "posts",
            "Posts a month from the first post to the newest, which counts as a month at least.",
            _rate,
        ),
        count("lifetime_author_count", "Authors of all posts.", _known(lambda k: k.authors)),
        count(
            "lifetime_topic_count", "Tags and categories of all posts.", _known(lambda k: k.topics)
        ),
        count("lifetime_comment_count", "Comments on all posts.", _known(lambda k: k.comments)),
    ),
)
