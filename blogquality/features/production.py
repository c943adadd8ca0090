"""Signs that posts are mass-produced, or that a blog was set up and then left."""

import re
from collections import Counter
from datetime import timedelta
from itertools import pairwise

from blogquality.extract.blog.blog import Blog, once_per_blog
from blogquality.extract.blog.placeholder_posts import is_stock_post, placeholders_in
from blogquality.extract.text.words import words
from blogquality.features.column import Column, Group, mean, ratio, share
from blogquality.features.evidence import findings

_BURST = timedelta(minutes=10)
_MAX_TITLES = 100
_MIN_TITLES = 4


def _busiest_day(blog: Blog) -> list[tuple[str, int]]:
    return Counter(f"{date:%Y-%m-%d}" for date in blog.post_dates).most_common(1)


def _frames(title: str) -> set[str]:
    """What is left of a title when its subject is swapped: its first words, or its last."""
    terms = words(re.sub(r"\d+", "0", title))
    return {" ".join(terms[:2]) + " …", "… " + " ".join(terms[-2:])} if len(terms) > 1 else set()


@once_per_blog
def _title_frames(blog: Blog) -> tuple[list[set[str]], Counter[str]]:
    frames = [_frames(entry.title) for entry in blog.entries[:_MAX_TITLES]]
    return frames, Counter(frame for each in frames for frame in each)


def _templated_title_share(blog: Blog) -> float | None:
    frames, seen = _title_frames(blog)
    if len(frames) < _MIN_TITLES:
        return None
    return mean(any(seen[frame] >= 3 for frame in each) for each in frames)


@once_per_blog
def _headings(blog: Blog) -> Counter[str]:
    """In how many posts each subheading stands: of the feed's if it has any, else of the pages."""
    entries = [entry.outline.blocks for entry in blog.recent_entries]
    for posts in (entries, [post.main_blocks for post in blog.posts]):
        sets = [
            {" ".join(words(b.text)) for b in blocks if b.tag in ("h2", "h3")} for blocks in posts
        ]
        if sum(map(bool, sets)) > 1:
            return Counter(heading for each in sets for heading in sorted(each))
    return Counter()


def _repeats(seen: Counter[str], least: int) -> list[str]:
    ranked = sorted(seen.items(), key=lambda pair: (-pair[1], pair[0]))
    return [f'"{text}" in {n} posts' for text, n in ranked if n >= least]


def _stock_posts(blog: Blog) -> list[str] | None:
    stock = (
        entry for entry in blog.entries[:_MAX_TITLES] if is_stock_post(entry.title, entry.html)
    )
    return [entry.title or entry.link for entry in stock] if blog.feed else None


PRODUCTION = Group(
    "Mass production and neglect",
    f"Mostly from the main feed; titles are those of the newest {_MAX_TITLES} entries.",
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
            "Posts that follow another within ten minutes.",
            lambda b: mean(later - earlier <= _BURST for earlier, later in pairwise(b.post_dates)),
        ),
        Column(
            "production_templated_title_share",
            float,
            "0 to 1",
            "Titles whose first or last two words, numbers aside, stand in three or more.",
            _templated_title_share,
            evidence=lambda b: _repeats(_title_frames(b)[1], 3),
        ),
        Column(
            "production_repeated_heading_share",
            float,
            "0 to 1",
            "Subheadings that stand in more than one post.",
            lambda b: ratio(sum(n for n in _headings(b).values() if n > 1), _headings(b).total()),
            evidence=lambda b: _repeats(_headings(b), 2),
        ),
        findings(
            "production_stock_post_count",
            'Sample posts such as "Hello World" that were left.',
            _stock_posts,
        ),
        findings(
            "production_placeholder_count",
            "A theme's sample texts and links that were never replaced.",
            lambda b: placeholders_in(b.home),
        ),
    ),
)
