"""How far a harvest has read the listings of a whole blog's comments."""

from dataclasses import dataclass, field

from blogquality.storage.comment_steps import CommentSource, CommentStep

BRIEF_TRIES = 3
"""What has failed in this many rounds in a row is tried only in full rounds, not brief ones."""
_FEED_ENTRIES = 10
"""The usual length of a feed of comments."""
_EMPTY_PAGES = 20


@dataclass
class CommentListing:
    """One listing of a blog's comments, and its walk in the current round."""

    source: CommentSource
    first_url: str
    next_url: str | None = None
    is_through: bool = False
    """Whether this round has met all the comments that are new since the last."""
    _failures: int = 0
    """How many walks in a row have failed."""
    _has_ended: bool = False
    _total: int | None = None
    """What it counted when it was last read through."""
    _news: int = 0
    _empty_pages: int = 0
    _pages: set[int] = field(default_factory=set)

    @property
    def pages(self) -> int:
        """How many this round has read."""
        return len(self._pages)

    @property
    def is_given_up(self) -> bool:
        return self._failures >= BRIEF_TRIES

    def begin(self, *, is_brief: bool) -> None:
        if self._pages and not self.is_through:  # what it has left out lies behind known comments
            self._has_ended = False
        self.next_url = None if is_brief and self.is_given_up else self.first_url
        self.is_through, self._news, self._empty_pages = False, 0, 0
        self._pages.clear()

    def add(self, step: CommentStep, news: int, has_known: bool) -> None:
        """Take note of one page of the listing.

        `news` counts its comments that were never listed before. `has_known` says whether any was
        found in an earlier round.
        """
        ids = tuple(each for found in step.ids.values() for each in found)
        is_repeated = bool(ids) and hash(ids) in self._pages
        self._empty_pages = 0 if ids else self._empty_pages + 1
        self.next_url = None
        if step.failure or is_repeated or self._empty_pages > _EMPTY_PAGES:
            self._failures += 1
            return
        self._pages.add(hash(ids))
        self._news += news
        if self.source is CommentSource.RECENT:
            self.is_through = has_known or len(ids) < _FEED_ENTRIES
        elif not step.leads or self._is_caught_up(step, news < len(ids)):
            self.is_through, self._has_ended, self._total = True, True, step.total
        else:
            self.next_url = step.leads[-1][1]
        if not self.next_url:
            self._failures = 0

    def _is_caught_up(self, step: CommentStep, has_listed: bool) -> bool:
        """A comment that was approved late stands among old ones, and shows only in the total."""
        if not (self.source is CommentSource.ALL and self._has_ended and has_listed):
            return False
        return step.total is None or self._total is None or step.total <= self._total + self._news
