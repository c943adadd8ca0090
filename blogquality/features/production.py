"""Columns on signs that posts are mass-produced, or that a blog was set up and then left."""

import re
from collections import Counter
from datetime import timedelta
from itertools import pairwise

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.blog.placeholder_posts import is_placeholder_post, placeholders_in
from blogquality.extract.text.words import words
from blogquality.features.column import Column, Group, mean, ratio, share
from blogquality.features.evidence import evidence_column

_BURST = timedelta(minutes=10)
_MAX_TITLES = 100
_MIN_TITLES = 4


def _busiest_day(blog: Blog) -> list[tuple[str, int]]:
    return Counter(f"{date:%Y-%m-%d}" for date in blog.post_dates).most_common(1)


def _patterns(title: str) -> set[str]:
    """The patterns that a title may follow: its first two words, and its last two."""
    terms = words(re.sub(r"\d+", "0", title))
    return {" ".join(terms[:2]) + " …", "… " + " ".join(terms[-2:])} if len(terms) > 1 else set()


@once_per_blog
def _title_patterns(blog: Blog) -> tuple[list[set[str]], Counter[str]]:
    patterns = [_patterns(entry.title) for entry in blog.entries[:_MAX_TITLES]]
    return patterns, Counter(pattern for each in patterns for pattern in each)


def _templated_title_share(blog: Blog) -> float | None:
    patterns, seen = _title_patterns(blog)
    if len(patterns) < _MIN_TITLES:
        return None
    return mean(any(seen[pattern] >= 3 for pattern in each) for each in patterns)


@once_per_blog
def _headings(blog: Blog) -> Counter[str]:
    """In how many posts each subheading stands: of the feed's if it has any, else of the pages.

    Those with the same words are counted under the first one's spelling.
    """
    entries = [entry.outline.blocks for entry in blog.recent_entries]
    spellings: dict[tuple[str, ...], str] = {}

    def first_spelling(text: str) -> str:
        return spellings.setdefault(tuple(words(text)), text)

    for posts in (entries, [post.main_blocks for post in blog.posts]):
        sets = [
            {first_spelling(b.text) for b in blocks if b.tag in ("h2", "h3")} for blocks in posts
        ]
        if sum(map(bool, sets)) > 1:
            return Counter(heading for each in sets for heading in sorted(each))
    return Counter()


def _repeats(seen: Counter[str], least: int) -> list[str]:
    ranked = sorted(seen.items(), key=lambda pair: (-pair[1], pair[0]))
    return [f'"{text}" in {n} posts' for text, n in ranked if n >= least]


def _placeholder_posts(blog: Blog) -> list[str] | None:
    placeholders = (
        entry
        for entry in blog.entries[:_MAX_TITLES]
        if is_placeholder_post(entry.title, entry.html)
    )
    return [entry.title or entry.link for entry in placeholders] if blog.feed else None


PRODUCTION = Group(
    "Mass production and neglect",
    "Signs that posts are mass-produced, or that a blog was set up and then left. Most "
    f"are measured on the main feed; the titles are those of its newest {_MAX_TITLES} "
    "entries.",
    (
        Column(
            "production_busiest_day_post_count",
            int,
            "count",
            "The most posts on one day.",
            lambda b: next((n for _, n in _busiest_day(b)), None),
            evidence=lambda b: [f"{n} posts on {day}" for day, n in _busiest_day(b) if n > 1],
        ),
        share(
            "production_burst_share",
            "Share of the gaps between consecutive posts that are ten minutes or less.",
            lambda b: mean(later - earlier <= _BURST for earlier, later in pairwise(b.post_dates)),
        ),
        Column(
            "production_templated_title_share",
            float,
            "0 to 1",
            "Share of the titles that follow a pattern: their first or last two words, whatever "
            "numbers they hold, stand in three or more titles.",
            _templated_title_share,
            evidence=lambda b: _repeats(_title_patterns(b)[1], 3),
        ),
        Column(
            "production_repeated_heading_share",
            float,
            "0 to 1",
            "Share of the posts' subheadings that stand in more than one post.",
            lambda b: ratio(sum(n for n in _headings(b).values() if n > 1), _headings(b).total()),
            evidence=lambda b: _repeats(_headings(b), 2),
        ),
        evidence_column(
            "production_stock_post_count",
            'An engine\'s sample posts, such as "Hello World", that are still in the feed.',
            _placeholder_posts,
        ),
        evidence_column(
            "production_placeholder_count",
            "A theme's sample texts and links that were never replaced.",
            lambda b: placeholders_in(b.home),
        ),
    ),
)
