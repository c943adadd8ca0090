"""Read a collection's own features.csv in pieces, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self, TextIO

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from blogquality.storage.tables import read_batches
from blogquality.tables.cells import typed_frame
from blogquality.tables.declared import BY_NAME

_IDENTIFYING = ("url", "seed", "label")


class TableChunks(NamedTuple):
    """A table as runs of rows, of which there is at least one."""

    overview: pd.DataFrame
    """All rows, with their labels if the table has any."""
    frames: Iterable[pd.DataFrame]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        return cls(frame, [frame])

    @property
    def labels(self) -> set[str]:
        return set(self.overview["label"].dropna()) if "label" in self.overview else set()


class OwnTable:
    """A table that its checksum vouches for, so that no cell of a declared number is damaged."""

    def __init__(self, file: TextIO, source: str) -> None:
        self._file, self._source = file, source
        kept = []
        for batch in read_batches(file):
            self.columns: list[str] = batch.column_names
            kept.append(
                batch.select([k for k in self.columns if k in _IDENTIFYING or k not in BY_NAME])
            )
        self.overview = self._typed(pa.concat_tables(kept), 0)
        """Of all rows: URLs, labels, and the columns whose cells decide their type."""

    def pieces(self) -> Iterator[pd.DataFrame]:
        """At least one, and no row that a running crawl has added since the overview."""
        self._file.seek(0)
        start = 0
        for batch in read_batches(self._file):
            known = self.overview[start : start + len(batch)]
            rest = batch.slice(0, len(known)).drop_columns(list(known))
            numbers = _declared_numbers(rest)
            others = self._typed(rest.drop_columns(list(numbers)), start)
            parts = (known, pd.DataFrame(numbers, known.index), others)
            yield pd.concat(parts, axis=1)[self.columns]
            start += len(known)

    def _typed(self, table: Any, start: int) -> pd.DataFrame:
        rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
        places = range(start, start + len(rows))
        lines = range(places.start + 2, places.stop + 2)
        return typed_frame(table.column_names, rows, lines, self._source).set_axis(places)


def _declared_numbers(table: Any) -> dict[str, Any]:
    """One in which a pipeline has put text is left to `typed_frame`, which names the cell."""
    numbers = {}
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if BY_NAME[name].type is not str:
            with suppress(pa.ArrowInvalid):
                known = compute.if_else(compute.equal(cells, ""), None, cells)
                numbers[name] = known.cast(pa.float64()).to_numpy()
    return numbers
