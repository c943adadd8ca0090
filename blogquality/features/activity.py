"""Columns on how much a blog has been writing, in which older posts count for less."""

from datetime import UTC, datetime, timedelta

from blogquality.blog.blog import Blog, once_per_blog
from blogquality.extract.dates import parse_date
from blogquality.features.column import Column, Group, mean
from blogquality.posts.dates import day_in_url, is_usable
from blogquality.posts.entries import listed_posts
from blogquality.posts.reading import date_of_page

_HALF_LIFE = timedelta(days=365)
_MAX_TIMES = 100


@once_per_blog
def post_dates(blog: Blog) -> list[datetime]:
    """The dates of as many posts as are known of, oldest first."""
    return blog.lifetime.likely_dates(_newest(blog)) if blog.lifetime else _newest(blog)


def _newest(blog: Blog) -> list[datetime]:
    """The latest posts' dates: the feed's, or else those that the pages show."""
    in_feed = [k.date for k in blog.post_entries if k.date and is_usable(k.date, blog.captured_at)]
    if in_feed:
        return sorted(date.astimezone(UTC) for date in in_feed)
    written = [post.meta("article:published_time") for post in blog.posts]
    for page in (blog.home, *blog.posts):
        written += [node.attributes["datetime"] for node in page.css("time[datetime]")[:_MAX_TIMES]]
    dates = [parse_date(text) for text in written if text]
    if not any(dates):
        dates = [date_of_page(post, blog.language) for post in blog.posts]
        dates += [day_in_url(url) for url in listed_posts(blog.home)[:_MAX_TIMES]]
    return sorted({d.date(): d for d in dates if d and is_usable(d, blog.captured_at)}.values())


def _decayed_count(dates: list[datetime], blog: Blog) -> float | None:
    """Count the dates with exponential decay. Ages are whole days, so one day's crawls agree."""
    ages = (max(0.0, (blog.captured_at.date() - date.date()) / _HALF_LIFE) for date in dates)
    return sum(0.5**age for age in ages) if dates else None


def _months(blog: Blog) -> float | None:
    return _decayed_count(list({(d.year, d.month): d for d in post_dates(blog)}.values()), blog)


def _words(blog: Blog) -> float | None:
    posts, length = _decayed_count(post_dates(blog), blog), mean(map(len, blog.post_words))
    return None if posts is None or length is None else posts * length


ACTIVITY = Group(
    "Activity",
    "How much the blog has written lately. The dates are the feed's, or else those that "
    "the pages mark up. Older posts count too if the blog's lifetime is known; those without a "
    "known date are spread evenly from the first post to the feed's oldest. The `recent` "
    "columns are sums with a half-life of a year: a "
    "post counts 1 on its day, 0.5 a year later, 0.25 after two.",
    (
        Column(
            "activity_last_post_age_days",
            float,
            "days",
            "Age of the newest post at capture time, by the feed or else by the pages.",
            lambda b: b.age_in_days(post_dates(b)[-1]) if post_dates(b) else None,
        ),
        Column(
            "activity_recent_posts",
            float,
            "posts",
            "Number of posts, each counting half as much for every year of its age.",
            lambda b: _decayed_count(post_dates(b), b),
        ),
        Column(
            "activity_recent_months",
            float,
            "months",
            "Number of months with a post, each counting half as much for every year of its age.",
            _months,
        ),
        Column(
            "activity_recent_words",
            float,
            "words",
            "An estimate of the words written lately: `activity_recent_posts` times the sampled "
            "posts' mean length.",
            _words,
        ),
    ),
)
