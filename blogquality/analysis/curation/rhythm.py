"""When a blog has posted, over as much of its life as is known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Self

_BARS = 36
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Rhythm:
    """A blog's posts by period and by weekday, all by its own calendar."""

    bars: list[tuple[str, int | None]]
    """Each period's name and its posts; None where posts came whose dates are not known."""
    months: int
    """The length of a period."""
    weekdays: list[int]
    """Of the posts whose days are known."""
    undated: int | None
    """How many of the blog's posts the bars lack; None if its lifetime is not known."""

    @classmethod
    def of(
        cls, row: Mapping[str, Any], days: Sequence[date], by_year: Mapping[int, int]
    ) -> Self | None:
        """`days` are those of the known posts, and `by_year` counts all, if a listing told."""
        total, seen = row.get("lifetime_post_count"), captured_on(row)
        counted = Counter(day.weekday() for day in days)
        weekdays = [counted[n] for n in range(7)]
        is_whole = total is not None and len(days) >= _NEARLY_ALL * total
        if by_year and not is_whole:
            years = range(min(by_year), max(*by_year, seen.year) + 1)
            return cls([(str(year), by_year.get(year, 0)) for year in years], 12, weekdays, 0)
        if not days:
            return None
        oldest, last = _month(min(days)), _month(max(*days, seen))
        began = oldest if is_whole else min(oldest, _month(first_post_on(row) or min(days)))
        first = min(began, last - 11)
        step = next(n for n in (1, 3, 6, 12, 24) if (last - first) // n < _BARS or n == 24)
        counts = Counter(_month(day) // step for day in days)
        known_from = first if is_whole else oldest
        unknown = range((began if total else first) // step, known_from // step)
        bars = [
            (_name(n * step, step), None if n in unknown else counts[n])
            for n in range(first // step, last // step + 1)
        ]
        return cls(bars, step, weekdays, None if total is None else max(0, int(total) - len(days)))


def captured_on(row: Mapping[str, Any]) -> date:
    return datetime.fromisoformat(row["captured_at"]).date()


def first_post_on(row: Mapping[str, Any]) -> date | None:
    age = row.get("lifetime_first_post_age_days")
    if age is None:
        return None
    return (datetime.fromisoformat(row["captured_at"]) - timedelta(age)).date()


def _month(day: date) -> int:
    return 12 * day.year + day.month - 1


def _name(month: int, step: int) -> str:
    return f"{month // 12}" if step >= 12 else f"{month // 12}-{month % 12 + 1:02}"
