"""How a column is declared, and the arithmetic that keeps unknown apart from zero."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from blogquality.blog.blog import Blog

Value = int | float | bool | str | None
Measure = Callable[[Blog], Any]


@dataclass(frozen=True)
class Column:
    """One column of features.csv: its name and meaning, and the function that measures a blog.

    The table's header, the exports and docs/features.md all derive from these declarations.
    """

    name: str
    type: type
    unit: str
    meaning: str
    measure: Measure
    """Gives the value for a blog, or None if it is unknown."""
    alias: str | None = None
    """The feature's name in the thesis."""
    evidence: Callable[[Blog], list[str] | None] | None = None
    """Lists the findings behind the value, such as elements and links, for `check` to show."""
    values: tuple[str, ...] = ()
    """For a text column with a fixed set of values: those that an ARFF header declares."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ValueError(f"column {self.name!r}: write the name in snake_case")
        if self.type not in (int, float, bool, str):
            raise ValueError(f"column {self.name!r}: the type must be int, float, bool or str")

    def value(self, blog: Blog) -> Value:
        """Measure a blog, and give the result as it is stored."""
        return self.cast(self.measure(blog))

    def cast(self, value: Any) -> Value:
        """The value as it is stored. Floats keep seven digits, on which all machines agree."""
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            return None
        if self.type is float:
            return float(f"{value:.7g}")
        cast: Value = self.type(value)
        return None if cast == "" else cast


@dataclass(frozen=True)
class Group:
    """The columns on one subject: a section of docs/features.md and of the app's blog view."""

    title: str
    about: str
    columns: tuple[Column, ...]


def count(name: str, meaning: str, measure: Measure, alias: str | None = None) -> Column:
    """A column that holds a whole number of things."""
    return Column(name, int, "count", meaning, measure, alias)


def share(name: str, meaning: str, measure: Measure, alias: str | None = None) -> Column:
    """A column that holds a number from 0 to 1."""
    return Column(name, float, "0 to 1", meaning, measure, alias)


def flag(name: str, meaning: str, measure: Measure) -> Column:
    """A column that holds true or false."""
    return Column(name, bool, "", meaning, measure)


def unmeasured(name: str, kind: type, unit: str = "", meaning: str = "") -> Column:
    """A column that is not measured on the blog, but filled from elsewhere, as from its seed."""
    return Column(name, kind, unit, meaning, lambda _: None)


def summary_statistics(
    template: str,
    unit: str,
    what: str,
    values: Callable[[Blog], Sequence[float]],
    aliases: tuple[str | None, str | None, str | None] = (None, None, None),
) -> tuple[Column, ...]:
    """Three columns: the mean, median and deviation of `values`.

    Their names are `template` with `mean`, `median` or `sd` in place of its `{}`.
    """

    def column(word: str, meaning: str, statistic: Callable[..., Any], alias: str | None) -> Column:
        return Column(
            template.format(word), float, unit, meaning, lambda b: statistic(values(b)), alias
        )

    return (
        column("mean", f"Mean {what}.", mean, aliases[0]),
        column("median", f"Median {what}.", median, aliases[1]),
        column("sd", f"Standard deviation of the {what}.", deviation, aliases[2]),
    )


def count_matching(selector: str) -> Callable[[Blog], int]:
    """A measure that counts the home page's elements that match a CSS selector."""
    return lambda blog: len(blog.home.css(selector))


def count_tags(*names: str) -> Callable[[Blog], int]:
    """A measure that counts the home page's elements that have one of these names."""
    return lambda blog: sum(blog.home.tag_counts[name] for name in names)


def ratio(part: float | None, whole: float | None) -> float | None:
    """The quotient; unknown if either number is, or if `whole` is 0."""
    return part / whole if part is not None and whole else None


def top_share(counts: Counter[str]) -> float | None:
    """The share that the commonest item has of all; unknown for no items."""
    return ratio(max(counts.values(), default=0), counts.total())


def mean(values: Iterable[float]) -> float | None:
    """The arithmetic mean; unknown for no values."""
    numbers = list(values)
    return math.fsum(numbers) / len(numbers) if numbers else None


def median(values: Iterable[float]) -> float | None:
    """The median; unknown for no values."""
    numbers = list(values)
    return statistics.median(numbers) if numbers else None


def deviation(values: Sequence[float]) -> float | None:
    """The population's standard deviation; unknown for fewer than two values."""
    if len(values) < 2:
        return None
    centre = math.fsum(values) / len(values)
    return math.sqrt(math.fsum((value - centre) ** 2 for value in values) / len(values))
