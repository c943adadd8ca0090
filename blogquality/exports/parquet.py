"""The table of blogs, or their posts, as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.files import replacing_path

_POSTS_AT_ONCE = 1_000
_CHARS_AT_ONCE = 8_000_000


def write_blogs(selection: Selection, path: Path) -> ExportSummary:
    first = next(frames := selection.frames())
    schema = pa.Schema.from_pandas(first, preserve_index=False)
    for n, field in enumerate(schema):
        if field.type == pa.null():  # text, of which the first rows have none
            schema = schema.set(n, field.with_type(pa.string()))
    with replacing_path(path) as partial, parquet.ParquetWriter(partial, schema) as writer:
        for frame in chain([first], frames):
            writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))
    return selection.table_summary(path)


def write_posts(selection: Selection, path: Path) -> ExportSummary:
    from blogquality.exports.posts import SCHEMA, SelectedPosts, as_json  # which loads the index

    posts = SelectedPosts(selection)
    rows = (k.to_row() | {"extra": as_json(k.extra) if k.extra else None} for k in posts)
    with (
        replacing_path(path) as partial,
        parquet.ParquetWriter(partial, SCHEMA, compression="zstd") as writer,
    ):
        for batch in _batches(rows):
            writer.write_table(pa.Table.from_pylist(batch, SCHEMA))
    return posts.summary(path)


def _batches(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    """Fewer posts at once where they have long texts, or many comments."""
    batch, chars = [], 0
    for row in rows:
        batch.append(row)
        chars += sum(len(each["markdown"]) for each in (row, *(row["comments"] or ())))
        if len(batch) == _POSTS_AT_ONCE or chars > _CHARS_AT_ONCE:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
