"""The numbers of posts that a blog states, against which a harvest is checked."""

from typing import NamedTuple

from blogquality.storage.harvests import HarvestBatch, LeadKind, StepResult
from blogquality.utils.messages import counted

_PAGES = (LeadKind.HOME, LeadKind.PAGINATION)
_NAMES = {LeadKind.API: "its API", LeadKind.FEED: "its feed", LeadKind.OLDER_FEED: "its feed"}


class _Statement(NamedTuple):
    posts: int = 0
    where: str = ""
    last_page: int = 0


class StatedTotals:
    """The highest total that one sweep has met, and the highest number of a last page."""

    def __init__(self) -> None:
        self._total, self._pager = _Statement(), _Statement()
        self._pages_read = 0

    def add(self, batch: HarvestBatch) -> None:
        for step in batch.steps:
            self._pages_read += step.kind in _PAGES and step.result is StepResult.SAVED
            where = _NAMES.get(step.kind, step.url)
            self._total = max(self._total, _Statement(step.total or 0, where))
            if step.last_page and step.kind is LeadKind.HOME:
                number, size = step.last_page
                # The first page may have a pinned post more than the others, and the last only one.
                self._pager = _Statement((number - 1) * max(1, size - 1) + 1, where, number)

    def gap(self, found: int) -> str | None:
        """Which statement shows that the blog has more posts than these, if one does."""
        total, pager = self._total, self._pager
        if found < total.posts:
            return f"{total.where} counts {counted(total.posts, 'post')}, but lists fewer"
        if found < pager.posts and self._pages_read < pager.last_page:
            return f"its posts fill {pager.last_page:,} pages, and not all could be read"
        return None
