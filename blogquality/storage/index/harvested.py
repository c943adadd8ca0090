"""The index's tables of what harvests have found out: which pages are posts, and which copies."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from blogquality.extract.dates import parse_local_date
from blogquality.storage.harvests import SavedPost, StepResult
from blogquality.storage.index.cells import NUMBER, TEXT, TIME, date_cells, key_of, naive
from blogquality.storage.outcome import Outcome

_BODY = ("text", "markdown", "language")
SCHEMAS = {
    "harvested": pa.schema(
        {
            "key": TEXT,
            "blog": TEXT,
            "visited_at": TIME,
            "title": TEXT,
            "published_at": TIME,
            "utc_offset": NUMBER,
            "published_on": pa.date32(),
            "author": TEXT,
            "tags": pa.list_(TEXT),
            **dict.fromkeys(_BODY, TEXT),
            "extra": TEXT,
            "is_dropped": pa.bool_(),
        }
    ),
    "forwarded": pa.schema({"key": TEXT, "target": TEXT, "visited_at": TIME}),
}


def rows_of(outcome: Outcome) -> Iterator[tuple[str, dict[str, Any]]]:
    """The rows that a harvest's batch adds, each with the name of its table."""
    if not (batch := outcome.harvest):
        return
    shared = {"blog": outcome.url, "visited_at": naive(outcome.at)}
    for post in batch.posts:
        yield "harvested", shared | _post_cells(post)
    for step in batch.steps:
        if step.result is StepResult.MOVED and step.leads:
            yield (
                "forwarded",
                shared | {"key": key_of(step.url), "target": key_of(step.leads[0].url)},
            )
        elif step.result is StepResult.POST and step.detail:
            yield "forwarded", shared | {"key": key_of(step.url), "target": key_of(step.detail)}


def _post_cells(post: SavedPost) -> dict[str, Any]:
    """A text that a pipeline has removed is stored as empty, so that it overrules the page."""
    said = post.listed | post.extra
    extra = {name: value for name, value in post.extra.items() if name not in _BODY}
    return {
        "key": key_of(post.url),
        **{k: str(post.listed[k] or "") for k in ("title", "author") if k in post.listed},
        **{k: str(said[k] or "") for k in _BODY if k in said},
        **date_cells(parse_local_date(str(post.listed.get("published_at") or "")), post.url),
        "tags": [str(tag) for tag in post.listed["tags"] or ()] if "tags" in post.listed else None,
        "extra": json.dumps(extra, ensure_ascii=False) if extra else None,
        "is_dropped": post.is_dropped,
    }
