"""What the reasons for a judgement may draw on."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from blogquality.features.writing.forms import WholePost
from blogquality.features.writing.reading import WritingSample
from blogquality.utils.messages import clipped

_FINDING_CHARS = 70


@dataclass(frozen=True)
class BlogFacts:
    """One blog's columns, the findings behind them, and the posts that were read."""

    value: Callable[[str], Any]
    """Gives a column's value, or None if it is unknown."""
    findings: Callable[[str], list[str]]
    """Gives what the crawl found behind a column."""
    reading: WritingSample
    last_post_at: datetime | None = None

    @property
    def posts(self) -> list[WholePost]:
        return self.reading.whole_posts

    @property
    def post_count(self) -> int | None:
        """Of all its posts. A count that is lower than that of the posts read is not believed."""
        count: int | None = self.value("lifetime_post_count")
        return count if count and count >= len(self.posts) else None


def with_example(statement: str, finding: str) -> str:
    return f"{statement} ({clipped(finding, _FINDING_CHARS)})" if finding else statement


def rounded(number: float) -> str:
    """With two digits, which is plenty for a figure from a sample."""
    return f"{float(f'{number:.2g}'):,.0f}"
