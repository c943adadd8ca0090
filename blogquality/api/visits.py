"""The visits that a collection has recorded, and their alerts."""

from collections.abc import Mapping
from typing import Any

from blogquality.storage.index.store import Index

_VISITS = """
SELECT id, seed, url, kind, visited_at, reason, detail, importance, new_posts, alerts, file,
    "offset", captured_at
FROM (FROM outcomes UNION ALL BY NAME SELECT NULL::TEXT AS captured_at)
WHERE kind <> 'harvest' ORDER BY visited_at DESC
"""


class VisitLog:
    """A collection's visits by seed, and all their alerts, both newest first."""

    def __init__(self, index: Index) -> None:
        index.update_captures()
        self.by_seed: dict[str, list[dict[str, Any]]] = {}
        self.alerts: list[dict[str, Any]] = []
        for visit in index.rows(_VISITS):
            self.by_seed.setdefault(visit["seed"], []).append(visit)
            self.alerts += (visit | alert for alert in visit["alerts"])
        self.captures: int = index.value("SELECT count(*) FROM records")

    def measuring(self, row: Mapping[str, Any]) -> dict[str, Any] | None:
        """The visit that gave a blog its row, if that has been listed."""
        visits = self.by_seed.get(row["seed"], ())
        return next((k for k in visits if k["captured_at"] == row["captured_at"]), None)
