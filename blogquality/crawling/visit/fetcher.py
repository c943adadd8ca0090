"""The interface through which a visit reaches the web, or an archive of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self, TypeVar

from blogquality.errors import Cause, Refusal
from blogquality.extract.compression import decompress
from blogquality.extract.robots import MAX_ROBOTS_BYTES, RobotsRules
from blogquality.storage.capture import Capture
from blogquality.storage.fetch import Fetch

T = TypeVar("T")
DROPPED = "the connection was dropped"
BROKE_OFF = "the response broke off"
"""These two start the detail of a failure that is worth an immediate second try."""
PROXY_FAILED = "the proxy"
"""Starts the detail of a failure that is the proxy's own, and no site's."""
SIZE_SETTINGS = "MAX_PAGE_BYTES, MAX_FEED_BYTES"


@dataclass(frozen=True)
class SizeLimit:
    """The most bytes to take. A seed may be a page or a feed, so its type picks the limit."""

    html: int
    other: int
    settings: str = SIZE_SETTINGS
    """The names that a refusal gives for the limit."""

    def of(self, content_type: str) -> int:
        return self.html if "html" in content_type.lower() else self.other


ROBOTS_LIMIT = SizeLimit(MAX_ROBOTS_BYTES, MAX_ROBOTS_BYTES)


def too_large(limit: int, settings: str) -> Refusal:
    size = f"{limit / 2**20:.3g} MB" if limit >= 2**20 else f"{limit:,} bytes"
    return Refusal(Cause.TOO_LARGE, f"larger than {size} ({settings})")


@dataclass(frozen=True)
class FetchRequest:
    """One URL that a visit wants. The visit follows redirects itself."""

    url: str
    role: str
    """What the visit takes it for: `robots`, `seed`, `feed`, `post`, `asset` and so on."""
    limit: SizeLimit
    via: str | None = None
    """The URL that redirected here."""
    attempts: int = 1
    """The requests that the visit has left, should a middleware try again."""
    archived: Capture | None = None
    """The archive's last response for the URL. An unchanged one is stored as a revisit."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The headers that ask for a 304 if that response is still current."""
    wants_feed: bool = False
    """Some servers give a web page in place of a feed to a client that prefers HTML."""
    seconds: float | None = None
    """A longer timeout than DOWNLOAD_TIMEOUT, for what is known to be slow."""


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
            coding, is_cut = response.header("Content-Encoding"), bool(response.truncated)
            body = decompress(response.body, coding, MAX_ROBOTS_BYTES, partial=is_cut)
        except Refusal:
            return cls(fetch, None)
        return cls(fetch, RobotsRules(body, agent))


class Fetcher(Protocol):
    """One visit's access to the web. A failure comes back inside a Fetch, to be recorded."""

    @property
    def has_been_public(self) -> bool:
        """True if any URL came from a public site; such a visit may not reach local addresses."""

    async def fetch(self, request: FetchRequest) -> Fetch: ...

    async def robots(self, request: FetchRequest, *, again: bool) -> RobotsFetch:
        """Like `fetch`, but another visit's answer is reused unless `again` is set."""

    def may_repeat(self, url: str) -> bool:
        """Whether asking again can bring another answer. In a replay it can if it did then."""

    def slow_down(self, url: str, seconds: float) -> None:
        """Keep at least this Crawl-delay for the URL's host."""

    def share_delay(self, url: str, group: str, seconds: float) -> None:
        """Treat the URL's host and the others of its group as one, with at least this delay."""

    async def parse(self, work: Callable[[], T], size: int) -> T:
        """Run a parser on `size` bytes whose result the visit will hold."""

    async def finish(self) -> list[Fetch]:
        """The visit has made its last request. Raises Stopped if our own network has failed it.

        Gives the requests that it took to tell.
        """
