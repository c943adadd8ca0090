"""What a recrawl must know of a blog's earlier visits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class BlogState:
    """A blog's past, as JSON data. Times are in days."""

    url: str
    request_url: str
    """What to ask for: `url`, or a URL that redirects there for the time being."""
    first_visit: float
    measured_at: float
    is_partial: bool
    """Whether its row is that of a partial visit."""
    worked: list[str]
    """The sampled pages that the row rests on."""
    failed: list[str]
    """Those that the row had to do without."""
    platform: str
    feed_url: str | None
    has_feed: bool
    comments_url: str | None
    """Its feed of comments, if that has recent ones."""
    has_ads: bool | None
    health: str
    """Its `site_status`, by the name of its alert, such as `back` or `died`."""
    failures: list[float]
    """The times of the visits in a row, up to now, that found it down."""
    troubles: list[float]
    """The times of the visits in a row, up to now, that failed in any way or were partial."""
    partials: list[float]
    """The times of the visits in a row, up to now, that were partial though the blog answered."""
    is_settled: bool
    """Whether the archive's last feed and home page are good, and have been taken note of."""
    last_answer: float
    posts: list[float]
    """The times of the newest."""
    entries: Sequence[Sequence[Any]] | None
    """The marks of the entries that have been seen; None if no outcome has any."""
    pending: list[str]
    """New or edited posts that are yet to be archived."""
    is_stale: bool
    """Whether the row is to be replaced: it is partial, or a change was seen since."""
    kind: str | None
    """The row's `judged_kind`; empty if that is unclear, and None if it was not judged."""
    is_frugal: bool = False
    """If so, only a change is a reason to measure it, and new posts are left for `watch`."""
