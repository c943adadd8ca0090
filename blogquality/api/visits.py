"""The visits that a collection has recorded, and their alerts."""

from typing import Any

from blogquality.storage.index.store import Index

_VISITS = """
SELECT seed, url, kind, visited_at, reason, detail, importance, new_posts, alerts, file, "offset"
FROM outcomes WHERE kind <> 'harvest' ORDER BY visited_at DESC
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
