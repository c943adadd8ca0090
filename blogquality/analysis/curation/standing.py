"""What is known of one line of a list. `crawling/recrawl/standings.py` reads it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from blogquality.errors import Refusal
from blogquality.features.column import Value
from blogquality.features.status import LIVE
from blogquality.storage.seed import Seed


class Move(NamedTuple):
    """The URL that should take a listed one's place."""

    url: str
    is_feed: bool
    reason: str


@dataclass
class Standing:
    """What is known of one line's blog, as of the last visit."""

    seed: Seed
    blog: str
    """The same for all lines of one blog, which its home page or its feed shows, never its text."""
    status: str = LIVE
    """Its `site_status`. A seed that never gave a row has one too."""
    streak: tuple[datetime, ...] = ()
    """The visits in a row that found it so, oldest first; for a dead one, all that failed."""
    detail: str = ""
    """Why it is not live."""
    wall: str | None = None
    """What kept the last visit out, such as robots.txt or a bot challenge."""
    wall_streak: tuple[datetime, ...] = ()
    checked_at: datetime | None = None
    rejection: Refusal | None = None
    """That of the last visit, unless it only says that the blog is a copy."""
    home_url: str | None = None
    feed_url: str | None = None
    """None if the blog has no working feed."""
    duplicate_of: str = ""
    """The blog of which it is a near-duplicate."""
    row: dict[str, Value] | None = None
    evidence: dict[str, list[str]] = field(default_factory=dict)
    measured_at: datetime | None = None
    """When the row was measured. A blog that has not changed since then keeps it."""
    judged_alike_at: str | None = None
    """The site on which it was first measured, if it had the same `judged_kind` there."""
    moves: dict[str, Move] = field(default_factory=dict)
    """For those of a live blog's URLs that have moved for good."""
    broken: set[str] = field(default_factory=set)
    """The URLs of a live blog's feeds that are gone, and have no successor."""
    working: set[str] = field(default_factory=set)
    """The identities of a live blog's URLs that are known to answer now."""

    @property
    def since(self) -> datetime | None:
        return next(iter(self.streak), None)

    @property
    def walled_since(self) -> datetime | None:
        return next(iter(self.wall_streak), None)

    def move_of(self, url: str) -> Move | None:
        """Where one of the line's URLs has moved for good, if it has and the blog is live."""
        return self.moves.get(url)

    def is_broken(self, url: str) -> bool:
        return url in self.broken
