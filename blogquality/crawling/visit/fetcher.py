"""A visit's way to the web, live or replayed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from blogquality.errors import Cause, Refusal
from blogquality.extract.compression import decompress
from blogquality.extract.robots import MAX_ROBOTS_BYTES, RobotsRules
from blogquality.storage.fetch import Fetch

T = TypeVar("T")
DROPPED = "the connection was dropped"
"""Starts the detail of a failure that is worth an immediate second try."""


@dataclass(frozen=True)
class SizeLimit:
    """The most bytes to take. A seed may be a page or a feed, so its type picks the limit."""

    html: int
    other: int

    def of(self, content_type: str) -> int:
        return self.html if "html" in content_type.lower() else self.other


ROBOTS_LIMIT = SizeLimit(MAX_ROBOTS_BYTES, MAX_ROBOTS_BYTES)


def too_large(limit: int) -> Refusal:
    size = f"{limit / 2**20:.3g} MB" if limit >= 2**20 else f"{limit:,} bytes"
    return Refusal(Cause.TOO_LARGE, f"larger than {size} (MAX_PAGE_BYTES, MAX_FEED_BYTES)")


@dataclass(frozen=True)
class RobotsFetch:
    """One request for a robots.txt. It outlives its body, so the rules are read at once."""

    fetch: Fetch
    rules: RobotsRules | None
    """None unless the response was a success that could be read."""

    @classmethod
    def read(cls, fetch: Fetch, agent: str) -> Self:
        response = fetch.response
        if not response or response.status >= 300 or response.truncated not in (None, "length"):
            return cls(fetch, None)
        try:
            body = decompress(response.body, response.header("Content-Encoding"), MAX_ROBOTS_BYTES)
        except Refusal:
            return cls(fetch, None)
        return cls(fetch, RobotsRules(body, agent))


class Fetcher(Protocol):
    """Failures come back inside a Fetch, so that they are recorded and can be replayed."""

    @property
    def has_been_public(self) -> bool:
        """Whether a public site has had a say in the visit."""

    async def fetch(self, url: str, limit: SizeLimit, *, via: str | None) -> Fetch:
        """`via` is the URL that redirected here."""

    async def robots(self, url: str, *, via: str | None, again: bool) -> RobotsFetch:
        """Like `fetch`, but other visits' answers are reused unless `again` is set."""

    def slow_down(self, url: str, seconds: float) -> None:
        """Keep at least this Crawl-delay for the URL's host."""

    async def parse(self, work: Callable[[], T], size: int) -> T:
        """Run a parser on `size` bytes whose result the visit will hold."""
