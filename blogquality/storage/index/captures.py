"""The first stage: a row for each capture and each visit, from the records' heads alone."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from blogquality.extract import urls
from blogquality.extract.rights.reservations import directives_in
from blogquality.features import COLUMNS
from blogquality.storage import warc
from blogquality.storage.capture import BLOG, ROLE, SavedAs, is_capture, mime_of, response_of
from blogquality.storage.commits import IMPORTED_FILES, Commit, warc_files
from blogquality.storage.fetch import Response
from blogquality.storage.index import comment_rows, harvested
from blogquality.storage.index.cells import NUMBER, TEXT, TIME, key_of, naive
from blogquality.storage.index.stage import Rows, Stage
from blogquality.storage.outcome import Outcome
from blogquality.utils.progress import Advance

_VISIT = {
    "id": TEXT,
    "kind": TEXT,
    "visited_at": TIME,
    "seed": TEXT,
    "url": TEXT,
    "reason": TEXT,
    "detail": TEXT,
    "requests": NUMBER,
    "importance": pa.float64(),
    "new_posts": NUMBER,
    "edited_posts": NUMBER,
    "is_partial": pa.bool_(),
    "has_entries": pa.bool_(),
    "alerts": pa.list_(pa.struct({"kind": TEXT, "detail": TEXT})),
    "post_times": pa.list_(NUMBER),
    "pending": pa.list_(TEXT),
    "is_stale": pa.bool_(),
    "site_owner": TEXT,
    "disowns": pa.list_(TEXT),
    "web_archive": TEXT,
    "file": TEXT,
    "offset": NUMBER,
}
SCHEMAS = {
    "records": pa.schema(
        {
            "id": NUMBER,
            "record_id": TEXT,
            "url": TEXT,
            "captured_at": TIME,
            "status": pa.int32(),
            "mime": TEXT,
            "bytes": NUMBER,
            "digest": TEXT,
            "type": TEXT,
            "location": TEXT,
            "location_key": TEXT,
            "site": TEXT,
            "key": TEXT,
            "blog": TEXT,
            "role": TEXT,
            "visit": TEXT,
            "file": TEXT,
            "offset": NUMBER,
            "stored_bytes": NUMBER,
            "etag": TEXT,
            "last_modified": TEXT,
            "directives": TEXT,
            "refers_to_key": TEXT,
            "refers_to_at": TIME,
        }
    ),
    "outcomes": pa.schema(_VISIT),
    **harvested.SCHEMAS,
    "comment_notes": comment_rows.COMMENT_NOTES,
}
_ARROW_TYPES = {int: NUMBER, float: pa.float64(), bool: pa.bool_(), str: TEXT}
_DECLARED = {column.name: _ARROW_TYPES[column.type] for column in COLUMNS}
_BATCH = 20_000


def extend_captures(stage: Stage, folder: Path, advance: Advance) -> None:
    sizes = warc_files(folder)
    if any(sizes.get(name, -1) < offset for name, offset in stage.cursor.items()):
        stage.clear()  # a file was taken away
    cursor, rows = stage.cursor, {table: Rows() for table in SCHEMAS}
    total = sum(size - cursor.get(name, 0) for name, size in sizes.items())

    def flush() -> None:
        for n, row in enumerate(rows["records"], stage.count("records")):
            row["id"] = n
        stage.add({table: _arrow_table(table, rows[table]) for table in rows}, cursor)
        rows.update({table: [] for table in rows})

    for name, size in sizes.items():
        if size > cursor.get(name, 0):
            for captures, outcome, record in _settled(folder / name, cursor.get(name, 0)):
                rows["records"] += captures
                if outcome:
                    rows["outcomes"].append(_visit_row(outcome, name, record.offset))
                    for table, row in harvested.rows_of(outcome):
                        rows[table].append(row)
                    rows["comment_notes"] += comment_rows.notes_of(outcome)
                advance(record.end - cursor.get(name, 0), total)
                cursor[name] = record.end
                if len(rows["records"]) + 10 * len(rows["outcomes"]) >= _BATCH:
                    flush()
    if cursor != stage.cursor:
        flush()


def _settled(path: Path, start: int) -> Iterator[tuple[Rows, Outcome | None, warc.Record]]:
    """Captures, their visit and their last record. What is not committed may yet be cut."""
    pending: dict[str, dict[str, Any]] = {}
    is_imported = path.match(IMPORTED_FILES)
    with path.open("rb") as file:
        for record in warc.scan(file, start):
            if is_capture(record.fields):
                row = _capture_row(record) | {"file": path.name}
                if is_imported and (role := record.fields.get(ROLE)) in tuple(SavedAs):
                    row |= {"blog": urls.resolve(record.fields.get(BLOG, ""), ""), "role": role}
                pending[record.fields.get("WARC-Record-ID", "")] = row
            if is_imported:
                yield list(pending.values()), None, record
                pending.clear()
            elif outcome := Outcome.parse(record):
                is_blog = outcome.kind != "full" or Commit.of(outcome, path, 0).identity
                for fetch in outcome.exchanges:
                    owner = outcome.url if is_blog and fetch["role"] != "robots" else None
                    pending.get(fetch.get("record_id", ""), {}).update(
                        blog=owner, role=fetch["role"], visit=outcome.id
                    )
                yield list(pending.values()), outcome, record
                pending.clear()


def _capture_row(record: warc.Record) -> dict[str, Any]:
    fields, response = record.fields, response_of(record)
    target = fields.get("WARC-Target-URI", "")
    url, kind = urls.resolve(target, ""), fields["WARC-Type"]
    content_type = response.header("Content-Type") if response else fields.get("Content-Type", "")
    moved = response.header("Location") if response and 300 <= response.status < 400 else ""
    location = url and moved and urls.resolve(url, moved.encode(errors="replace").decode())
    head = len(record.block) - len(response.body) if response else 0
    original = fields.get("WARC-Refers-To-Target-URI") or target
    refers_to = warc.parse_time(fields.get("WARC-Refers-To-Date", ""))
    return {
        "record_id": fields.get("WARC-Record-ID"),
        "url": target,
        "captured_at": naive(datetime.fromisoformat(fields["WARC-Date"])),
        "status": response.status if response else 200 if kind == "resource" and url else None,
        "mime": mime_of(content_type.encode(errors="replace").decode()),
        "bytes": int(fields["Content-Length"]) - head,
        "digest": fields.get("WARC-Payload-Digest"),
        "type": kind,
        "location": location or None,
        "location_key": urls.identity(location) if location else None,
        "site": url and urls.site_of(url),
        "key": urls.identity(url) if url else target,
        "etag": _validator(response, "ETag"),
        "last_modified": _validator(response, "Last-Modified"),
        "directives": _directives(response),
        "offset": record.offset,
        "stored_bytes": record.end - record.offset,
        "refers_to_key": key_of(original) if kind == "revisit" else None,
        "refers_to_at": refers_to and naive(refers_to),
    }


def _directives(response: Response | None) -> str | None:
    """The reservations in its headers. A 304 without any leaves the earlier ones standing."""
    found = " ".join(sorted(directives_in(response.headers))) if response else ""
    return None if not found and response and response.status == 304 else found


def _validator(response: Response | None, name: str) -> str | None:
    value = response.header(name) if response else ""
    return value if value and value.isascii() and value.isprintable() else None


def _visit_row(outcome: Outcome, file: str, offset: int) -> dict[str, Any]:
    rejection = outcome.rejection
    own = (
        *(outcome.id, outcome.kind, naive(outcome.at), outcome.seed.text, outcome.url),
        *((rejection.cause.value, rejection.detail) if rejection else (None, None)),
        *(outcome.requests, outcome.importance, outcome.new_posts, outcome.edited_posts),
        *(outcome.is_partial, outcome.entries is not None),
        [alert._asdict() for alert in outcome.alerts],
        *(
            outcome.post_times,
            outcome.pending,
            outcome.is_stale,
            outcome.owner,
            outcome.disowns,
            outcome.archive,
            file,
            offset,
        ),
    )
    return (outcome.features or {}) | dict(zip(_VISIT, own, strict=True))


def _arrow_table(table: str, rows: Rows) -> Any:
    """Besides its schema's columns, `outcomes` has those of the visits' features."""
    if table != "outcomes":
        return pa.Table.from_pylist(rows, SCHEMAS[table])
    names = dict.fromkeys([*_VISIT, *(name for row in rows for name in row)])
    types = _DECLARED | _VISIT
    return pa.table({n: _array([row.get(n) for row in rows], types.get(n)) for n in names})


def _array(values: list[Any], kind: Any) -> Any:
    try:
        return pa.array(values, kind)
    except pa.ArrowException:  # a user's column that holds both text and numbers
        return pa.array([None if value is None else str(value) for value in values], TEXT)
