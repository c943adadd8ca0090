"""A post's date: which dates are believable, what a URL says, and the blog's own calendar day."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from blogquality.extract import urls
from blogquality.extract.article.published import Published
from blogquality.extract.time_zones import in_zone_of_clock, possible_days

# Generators write the year 1 or 1970 for "no date", and authors pin pages with dates before any
# blog. Zones and slow clocks explain a day in the future.
_FIRST_BLOG = datetime(1994, 1, 1, tzinfo=UTC)
_CLOCK_SLACK = timedelta(days=1)
YEAR, MONTH, DAY = r"((?:19|20)\d\d)", r"(0?[1-9]|1[0-2])", r"(0?[1-9]|[12]\d|3[01])"
_FORMS = (
    rf"{YEAR}[/_-]{MONTH}[_-]{DAY}(?=[/_.-]|$)",
    rf"{YEAR}[/_-]{MONTH}/{DAY}(?=/|$)",
    rf"(?<=/){YEAR}(0[1-9]|1[0-2])([0-3]\d)(?=[/_.-]|$)",
    rf"(?<=/){YEAR}[/_-]{MONTH}(?=/)",
    rf"(?<=/){YEAR}(?=/)",
)
"""The ways to write a date in a path, the most exact first."""
_DATES = [re.compile(rf"(?<=[/_-]){form}") for form in _FORMS]
_DATE_BEFORE_NAME = re.compile(rf"/(?:{'|'.join(_FORMS)})[/_-](?=[^/])")


class UrlDate(NamedTuple):
    """The year, month or day that a URL names. A part that it does not name is 0."""

    year: int
    month: int = 0
    day: int = 0

    @property
    def midnight(self) -> datetime | None:
        """The start of its day in UTC. None if it names no day, or one that does not exist."""
        with suppress(ValueError):
            return datetime(*self, tzinfo=UTC)
        return None

    @property
    def estimate(self) -> datetime | None:
        """Its day, or else the middle of its month."""
        return self.midnight or self._replace(day=15).midnight


def date_in_url(url: str) -> UrlDate | None:
    """The date in a post's URL. `/2024/03/10-tips` names a month, and `/2024/10-tips` a year."""
    path = urls.path_of(url)
    return next(filter(None, (matched_date(form.search(path)) for form in _DATES)), None)


def day_in_url(url: str) -> datetime | None:
    """The day in `/2024/03/09/moss` or `/2024-03-09-moss`, as midnight in UTC."""
    return found.midnight if (found := date_in_url(url)) else None


def date_before_name(path: str) -> re.Match[str] | None:
    """Where a path has a date that a post's name follows."""
    return _DATE_BEFORE_NAME.search(path)


def matched_date(match: re.Match[str] | None) -> UrlDate | None:
    """The date whose year, month and day are the groups that have matched."""
    return UrlDate(*map(int, filter(None, match.groups()))) if match else None


def is_usable(moment: datetime | None, captured_at: datetime) -> bool:
    """Whether a post can really have this date: not before 1994, and not in the future."""
    return moment is not None and _FIRST_BLOG <= moment <= captured_at + _CLOCK_SLACK


def own_day(published_at: datetime, url: str, shown_on: date | None = None) -> date:
    """The day by the blog's calendar: the one that the post's page shows for this moment.

    Failing that, where an engine gives all times in UTC, the URL tells.
    """
    if shown_on and shown_on in possible_days(published_at):
        return shown_on
    named = day_in_url(url) if _is_timed_in_utc(published_at) and url.count("/") > 2 else None
    is_named = named and named.date() in possible_days(published_at)
    return named.date() if named and is_named else published_at.date()


def joined_date(listed: datetime | None, on_page: Published) -> Published:
    """The moment that a feed or an API gives, with the page's zone and day for it."""
    if listed is None or on_page.at is None:
        return on_page if listed is None else Published(listed)
    is_same = abs(listed - on_page.at) < timedelta(minutes=1)
    if is_same and not listed.utcoffset():
        return on_page
    if _is_timed_in_utc(listed) and on_page.at.time() != time():
        listed = in_zone_of_clock(listed, on_page.at)  # a page may give its time without a zone
    day = on_page.shown_on or (None if _is_timed_in_utc(on_page.at) else on_page.at.date())
    return Published(listed, day if day in possible_days(listed) - {listed.date()} else None)


def _is_timed_in_utc(moment: datetime) -> bool:
    return not moment.utcoffset() and moment.time() != time()
