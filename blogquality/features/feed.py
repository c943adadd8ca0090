"""Columns on the main feed: how much the blog posts, how steadily, and what it puts in its feed."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from blogquality.blog.blog import RECENT_ENTRIES, Blog, once_per_blog
from blogquality.blog.excerpts import is_cut_off
from blogquality.extract import urls
from blogquality.features.column import (
    Column,
    Group,
    Measure,
    count,
    deviation,
    flag,
    mean,
    median,
    ratio,
    share,
    summary_statistics,
    top_share,
)


@once_per_blog
def _gaps(blog: Blog) -> list[float]:
    return [(later - earlier) / timedelta(days=1) for earlier, later in pairwise(blog.post_dates)]


@once_per_blog
def _ages(blog: Blog) -> list[float]:
    return [blog.age_in_days(date) for date in blog.post_dates]


def _regularity(blog: Blog) -> float | None:
    centre, sd = mean(_gaps(blog)), deviation(_gaps(blog))
    return None if centre is None or sd is None else ratio(centre, centre + sd)


def _months(blog: Blog) -> set[int]:
    return {12 * date.year + date.month for date in blog.post_dates}


def _active_month_share(blog: Blog) -> float | None:
    months = _months(blog)
    return len(months) / (max(months) - min(months) + 1) if _gaps(blog) else None


def _posts_within(days: int) -> Measure:
    return lambda b: sum(age <= days for age in _ages(b)) if _ages(b) or not b.entries else None


def _is_full_text(blog: Blog) -> bool | None:
    """Whether entries are whole posts: judged against their pages, or else by signs of a cut."""
    pages = zip(blog.posts, blog.post_words, strict=True)
    lengths = {urls.identity(page.url): len(words) for page, words in pages if words}
    coverage = [
        len(entry.words) / lengths[key]
        for entry in blog.recent_entries
        if (key := blog.key_of(entry)) in lengths
    ]
    if coverage:
        return (median(coverage) or 0) >= 0.7
    if not blog.entries:
        return None
    return (_cut_off_share(blog) or 0) < 0.3 and max(_entry_words(blog)) > 150


@once_per_blog
def _cut_off_share(blog: Blog) -> float | None:
    return mean(map(is_cut_off, blog.recent_entries))


def _entry_words(blog: Blog) -> list[int]:
    return [len(entry.words) for entry in blog.recent_entries]


def _authors(blog: Blog) -> Counter[str]:
    return Counter(entry.author.casefold() for entry in blog.entries if entry.author)


def _categories(blog: Blog) -> set[str]:
    return {name.casefold() for entry in blog.entries for name in entry.categories}


def _days(name: str, meaning: str, measure: Measure) -> Column:
    return Column(name, float, "days", meaning, measure)


def _if_fetched(column: Column) -> Column:
    """The same column, but unknown for a blog whose feed could not be read."""
    return replace(column, measure=lambda blog: column.measure(blog) if blog.feed else None)


_COLUMNS = (
    Column(
        "feed_format",
        str,
        "",
        "The feed's format: `rss09`, `rss10`, `rss20`, `atom` or `json`.",
        lambda b: b.feed and b.feed.format,
        values=("rss09", "rss10", "rss20", "atom", "json"),
    ),
    Column(
        "feed_bytes",
        int,
        "bytes",
        "Size of the feed, uncompressed.",
        lambda b: b.feed and b.feed.size,
    ),
    flag(
        "feed_is_malformed",
        "The feed has syntax errors that had to be repaired before it could be read.",
        lambda b: b.feed and b.feed.is_malformed,
    ),
    flag(
        "feed_names_own_site",
        "The feed's home link is on the blog's host, not on `localhost` or a former one.",
        lambda b: (
            b.feed and b.feed.home_url and urls.site_of(b.feed.home_url) == urls.site_of(b.url)
        ),
    ),
    Column(
        "feed_description_chars",
        int,
        "characters",
        "Length of the feed's description.",
        lambda b: b.feed and len(b.feed.description),
    ),
    count("feed_entry_count", "Entries in the feed.", lambda b: len(b.entries)),
    count("feed_dated_entry_count", "Entries with a usable date.", lambda b: len(b.post_dates)),
    count(
        "feed_unusable_date_count",
        "Entries whose date is missing, unreadable, before 1994 or over a day in the future.",
        lambda b: len(b.entries) - len(b.post_dates),
    ),
    *summary_statistics(
        "feed_{}_gap_days",
        "days",
        "time between consecutive posts",
        _gaps,
        ("MeanFeedUpdateIntervall", None, None),
    ),
    _days(
        "feed_min_gap_days", "Shortest time between posts.", lambda b: min(_gaps(b), default=None)
    ),
    _days(
        "feed_max_gap_days", "Longest time between posts.", lambda b: max(_gaps(b), default=None)
    ),
    share(
        "feed_regularity",
        "How evenly the posts are spaced: the mean gap divided by the sum of that mean and "
        "the gaps' standard deviation. 1 for equal gaps, 0.5 for random times, less for "
        "bursts.",
        _regularity,
    ),
    _days(
        "feed_span_days",
        "Time from the feed's oldest post to its newest.",
        lambda b: sum(_gaps(b)) if _gaps(b) else None,
    ),
    count(
        "feed_active_year_count",
        "Calendar years with a post.",
        lambda b: len({d.year for d in b.post_dates}) or None,
    ),
    count(
        "feed_active_month_count", "Calendar months with a post.", lambda b: len(_months(b)) or None
    ),
    share(
        "feed_active_month_share",
        "Share of the calendar months from the oldest post to the newest that have a post.",
        _active_month_share,
    ),
    share(
        "feed_weekend_share",
        "Share of the posts that are dated on a Saturday or Sunday, in UTC.",
        lambda b: mean(date.weekday() >= 5 for date in b.post_dates),
    ),
    _days(
        "feed_last_post_age_days",
        "Age of the newest post at capture time.",
        lambda b: min(_ages(b), default=None),
    ),
    _days(
        "feed_first_post_age_days",
        "Age of the feed's oldest post at capture time.",
        lambda b: max(_ages(b), default=None),
    ),
    _days(
        "feed_median_post_age_days",
        "Median age of the posts at capture time.",
        lambda b: median(_ages(b)),
    ),
    count(
        "feed_last_three_years_post_count",
        "Posts in the 1,096 days before capture.",
        _posts_within(1096),
    ),
    count("feed_last_month_post_count", "Posts in the 30 days before capture.", _posts_within(30)),
    count("feed_last_year_post_count", "Posts in the 365 days before capture.", _posts_within(365)),
    *summary_statistics(
        "feed_title_{}_chars",
        "characters",
        "length of the entries' titles",
        lambda b: [len(entry.title) for entry in b.entries],
    ),
    *summary_statistics(
        "feed_post_{}_words", "words", "length of the recent entries", _entry_words
    ),
    Column(
        "feed_post_max_words",
        int,
        "words",
        "Length of the longest recent entry.",
        lambda b: max(_entry_words(b), default=None),
    ),
    Column(
        "feed_post_mean_links",
        float,
        "links",
        "Links per recent entry.",
        lambda b: mean(len(entry.outline.anchors) for entry in b.recent_entries),
    ),
    share(
        "feed_illustrated_share",
        "Share of the recent entries that have an image.",
        lambda b: mean("<img" in entry.html for entry in b.recent_entries),
    ),
    flag(
        "feed_is_full_text",
        "The feed has whole posts, not summaries: its entries have at least 70% of their "
        "pages' words. If no page was sampled: entries are long, and not cut off.",
        _is_full_text,
    ),
    share(
        "feed_cut_off_share",
        'Share of the recent entries that end in "…", or in words or a link such as '
        '"Continue reading".',
        _cut_off_share,
    ),
    count(
        "feed_author_count",
        "Distinct authors; unknown if none is named.",
        lambda b: len(_authors(b)) or None,
    ),
    share(
        "feed_top_author_share",
        "Share of the entries with an author that are by the most frequent one.",
        lambda b: top_share(_authors(b)),
    ),
    count("feed_category_count", "Distinct categories and tags.", lambda b: len(_categories(b))),
    Column(
        "feed_post_mean_categories",
        float,
        "categories",
        "Categories and tags per entry.",
        lambda b: mean(len(entry.categories) for entry in b.entries),
    ),
    share(
        "feed_enclosure_share",
        "Share of the entries that have an attached file, as in a podcast.",
        lambda b: mean(entry.has_enclosure for entry in b.entries),
    ),
)

FEED = Group(
    "Feed",
    "Measured on the main feed; all are unknown unless `feed_status` is `ok`. A feed "
    "often holds only the newest posts, so its counts and spans need not cover the "
    "blog's whole life. An entry's date is when it was published, or else updated; one "
    f"without a zone is read as UTC. The recent entries are the newest {RECENT_ENTRIES}.",
    tuple(map(_if_fetched, _COLUMNS)),
)
