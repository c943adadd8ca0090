"""When a page tends to change, after Ben Saad and Gançarski's patterns. The formulas are ours.

Times are days since 1970, in UTC.
"""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float, float]
"""Between two captures: its start, its end, and how much changed."""
_HOURS = 7 * 24
_EDGES = np.arange(_HOURS + 1) / 24
# 1 January 1970 was a Thursday. Weekdays share one pattern of hours, and weekends another.
_PERIOD = np.array([hour % 24 + 24 * (hour // 24 in (2, 3)) for hour in range(_HOURS)])
_LENGTHS = np.bincount(_PERIOD)
_IN_PERIOD = np.eye(48)[_PERIOD]
_BEFORE, _AFTER = (np.roll(np.arange(48).reshape(2, 24), n, axis=1).ravel() for n in (1, -1))
_PRIOR = 12
"""A flat pattern counts as this many changes."""
_ROUNDS = 8
_MEMORY_DAYS = np.array([30.0, 365.0])
_PRIOR_CHANGES, _PRIOR_DAYS = 0.5, 30
_MAX_POSTS_AT_ONCE, _EARLIER_POSTS, _RECENT = 3, 20, 200


def days(moment: datetime) -> float:
    """A moment as days since 1970. One without a time zone is in UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400


class WeeklyPattern:
    """The share of a page's changes that falls in each hour of the week."""

    def __init__(self, posts: Sequence[float], intervals: Sequence[Interval]) -> None:
        """Fit the pattern to the times of posts, and to the intervals in which changes were seen.

        The time of a change within its interval is unknown, so it is spread over the interval in
        proportion to the pattern so far, and the fit is repeated (expectation maximisation).
        """
        # A post dated midnight, to the minute, has only a day.
        timed = np.array([time for time in posts if round(time % 1 * 1440) % 1440])
        counts = np.bincount(_PERIOD[(timed % 7 * 24).astype(int) % _HOURS], minlength=48)
        short = [(a, b, min(1, size)) for a, b, size in intervals if size > 0 and 0 < b - a < 7]
        rates = _fitted_rates(counts, short) if short else _rates(counts)
        self._sums = np.concatenate([[0], np.cumsum(rates[_PERIOD])])
        self._sums *= 7 / self._sums[-1]

    def span(self, start: float, end: float) -> float:
        """The days from `start` to `end`, with each hour weighted by its share of changes."""
        first, last = (
            time // 7 * 7 + np.interp(time % 7, _EDGES, self._sums) for time in (start, end)
        )
        return float(last - first)


def _fitted_rates(counts: NDArray[Any], intervals: Sequence[Interval]) -> Floats:
    starts, ends, sizes = np.array(intervals).T
    covered, rates = _covered(ends) - _covered(starts), np.ones(48)
    for _ in range(_ROUNDS):
        spread = covered * rates
        rates = _rates(counts + (sizes / spread.sum(axis=1)) @ spread)
    return rates


def _covered(times: Floats) -> Floats:
    """For each time, the hours of each period that have passed since 1970."""
    passed = (times // 7)[:, None] + np.clip((times % 7 * 24)[:, None] - np.arange(_HOURS), 0, 1)
    return np.asarray(passed @ _IN_PERIOD)


def _rates(counts: NDArray[Any]) -> Floats:
    """For each period, from the changes in it and in the hours beside it."""
    smoothed = counts / 2 + (counts[_BEFORE] + counts[_AFTER]) / 4
    return np.asarray((smoothed + _PRIOR * _LENGTHS / _HOURS) / _LENGTHS)


class ChangeRate:
    """An estimate of how often a blog changes, as of its last visit.

    It is the mean of two exponentially decaying rates, over a month and over a year. The prior
    never fades, so a dormant blog gets a low rate but never zero.
    """

    def __init__(
        self, posts: Sequence[float], intervals: Sequence[Interval], first: float, last: float
    ) -> None:
        """`first` and `last` are the times of the first and last visit; `intervals` lie between."""
        posts, changes = sorted(posts), [each for each in intervals if each[2] > 0][-_RECENT:]
        self._evidence, self._last = (posts[-_RECENT:], changes), last
        earlier = posts[: bisect_right(posts, first)][-_EARLIER_POSTS:]
        events = [(post, 1.0) for post in earlier]
        for start, end, size in changes:
            # A diff shows one change, however many there were; the feed's dates show them all.
            dated = bisect_right(posts, end) - bisect_right(posts, start)
            events.append((end, max(min(1, 2 * size), min(dated, _MAX_POSTS_AT_ONCE))))
        times, sizes = np.array(events).reshape(-1, 2).T
        seen = sizes @ np.exp((times[:, None] - last) / _MEMORY_DAYS)
        watched = _MEMORY_DAYS * -np.expm1((min([first, *earlier]) - last) / _MEMORY_DAYS)
        self.rate = float(np.mean((seen + _PRIOR_CHANGES) / (watched + _PRIOR_DAYS)))
        """Changes a day."""

    @cached_property
    def pattern(self) -> WeeklyPattern:
        return WeeklyPattern(*self._evidence)

    def expected(self, now: float) -> float:
        """The number of changes to expect between the last visit and `now`."""
        return self.rate * max(0, self.pattern.span(self._last, now))
