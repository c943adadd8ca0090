"""The table of blogs, or their posts, as Parquet."""

from itertools import chain
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from pyarrow import parquet

from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.files import replacing_path

_ROWS_AT_ONCE = 1_000
_CHARS_AT_ONCE = 2_000_000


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
    with replacing_path(path) as partial, RowWriter(partial, SCHEMA) as writer:
        for post in posts:
            writer.add(post.to_row() | {"extra": as_json(post.extra) if post.extra else None})
    return posts.summary(path)


class RowWriter:
    """Writes a Parquet file row by row. It holds fewer rows in memory where they are long."""

    def __init__(self, path: Path, schema: Any) -> None:
        self.chars = 0
        """The length of the texts in all rows so far."""
        self._writer = parquet.ParquetWriter(path, schema, compression="zstd")
        self._rows: list[dict[str, Any]] = []
        self._written_chars = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._writer:
            if not error:
                self._flush()

    def add(self, row: dict[str, Any]) -> None:
        self._rows.append(row)
        for each in (row, *(row.get("comments") or ())):
            self.chars += sum(len(cell) for cell in each.values() if isinstance(cell, str))
        if len(self._rows) == _ROWS_AT_ONCE or self.chars - self._written_chars > _CHARS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        if self._rows:
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._writer.schema))
        self._rows, self._written_chars = [], self.chars
