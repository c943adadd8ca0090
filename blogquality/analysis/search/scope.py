"""The documents that a search may find, by time and by links."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from blogquality.analysis.changes.timeline import Row, Timeline, key_for
from blogquality.storage.index.cells import naive
from blogquality.storage.index.store import Index
from blogquality.storage.index.versions import documents_sql
from blogquality.utils.periods import Period, now

_DOCUMENTS = "SELECT id " + documents_sql(
    "FROM archived WHERE id IN (FROM unnest($captures))",
    "captured_at BETWEEN $start AND $last AND ($all OR key IN (FROM unnest($keys)))",
)


@dataclass(frozen=True)
class SearchScope:
    """A restriction of a search to the archive of one time, or to pages near another by links."""

    at: Period | None = None
    mode: str = "recent"
    linked_from: str | None = None
    linking_to: str | None = None
    jump: tuple[int, int] = (1, 1)

    def documents(self, index: Index) -> list[int] | None:
        """The ids of the documents in scope, or None for all.

        A feed entry counts from its first capture on.
        """
        if not (self.at or self.linked_from or self.linking_to):
            return None
        timeline, when = Timeline(index, self.mode), self.at or now()
        found: list[Iterable[Row]] = [
            timeline.jump(key_for(url), when, *self.jump, inward=inward)
            for url, inward in ((self.linked_from, False), (self.linking_to, True))
            if url
        ]
        sets = [{(k["key"], k["id"]) for k in rows} for rows in found or [timeline.pages(when)]]
        pages = set.intersection(*sets)
        given = {
            "keys": [key for key, _ in pages] or [""],
            "captures": [-1, *(capture for _, capture in pages)],
            "start": naive(when.start) if self.mode == "exact" else datetime(1, 1, 1),  # noqa: DTZ001
            "last": naive(when.last),
            "all": not found,
        }
        return [row["id"] for row in index.rows(_DOCUMENTS, given)]
