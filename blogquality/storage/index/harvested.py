"""The index's tables of what harvests have found out: which pages are posts, and which copies."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from blogquality.extract import urls
from blogquality.storage.harvests import SavedPost, StepResult
from blogquality.storage.index.cells import TEXT, TIME, key_of, naive
from blogquality.storage.outcome import Outcome

_SHARED = {"key": TEXT, "site": TEXT, "visited_at": TIME}
SCHEMAS = {
    # `listed`, `edits` and `extra` are JSON. `extra` is NULL if no pipeline for posts was running.
    "harvested": pa.schema(
        _SHARED
        | dict.fromkeys(("blog", "listed", "edits", "extra"), TEXT)
        | {"is_dropped": pa.bool_()}
    ),
    "forwarded": pa.schema(_SHARED | {"target": TEXT}),
}


def rows_of(outcome: Outcome) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows that a harvest's batch adds, each with the name of its table."""
    if not (batch := outcome.harvest) or not outcome.url:
        return
    shared = {
        "blog": outcome.url,
        "site": urls.site_of(outcome.url),
        "visited_at": naive(outcome.at),
    }
    for post in batch.posts:
        yield "harvested", shared | _post_cells(post, is_processed=batch.is_processed)
    for step in batch.steps:
        if step.result is StepResult.MOVED and step.leads:
            target = step.leads[0].url
        else:
            target = step.detail if step.result is StepResult.POST else ""
        if target:
            yield "forwarded", shared | {"key": key_of(step.url), "target": key_of(target)}


def _post_cells(post: SavedPost, *, is_processed: bool) -> dict[str, Any]:
    """A text that a pipeline has removed is stored as empty, so that it overrules the page."""
    extra = dict(post.extra)
    edits: dict[str, Any] = {k: str(extra.pop(k) or "") for k in ("text", "markdown") if k in extra}
    edits |= {"language": extra.pop("language") or None} if "language" in extra else {}
    return {
        "key": key_of(post.url),
        "listed": json.dumps(post.listed),
        "edits": json.dumps(edits) if edits else None,
        "extra": json.dumps(extra) if extra or is_processed else None,
        "is_dropped": post.is_dropped,
    }
