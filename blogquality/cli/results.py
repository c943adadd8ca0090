"""Write a query's result as it streams."""

import csv
import io
import json
import math
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from pyarrow import parquet

from blogquality.cli.terminal import table_lines
from blogquality.storage.files import replacing, replacing_path
from blogquality.storage.tables import cell
from blogquality.utils.messages import clipped, counted

_TABLE_ROWS = 1_000
_CELL_CHARS = 80


def _plain(value: Any) -> Any:
    """Turn a value from Arrow into one that JSON can hold."""
    if isinstance(value, datetime):
        return value.isoformat() + ("" if value.tzinfo else "Z")
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral() else float(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    return value if value is None or isinstance(value, int | str) else str(value)


def _rows(reader: Any) -> Iterator[list[Any]]:
    """Stream the rows. The first are read now, so a bad query fails before anything is written."""
    batches = chain(list(islice(reader, 1)), reader)
    columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
    return (list(map(_plain, row)) for each in columns for row in zip(*each, strict=True))


def _flat(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _write_csv(reader: Any, file: TextIO) -> None:
    rows, writer = _rows(reader), csv.writer(file, lineterminator="\n")
    writer.writerow(map(cell, reader.schema.names))
    writer.writerows([cell(_flat(value)) for value in row] for row in rows)


def _write_json(reader: Any, file: TextIO) -> None:
    rows = _rows(reader)
    file.write("[")
    for n, row in enumerate(rows):
        file.write(",\n" * bool(n) + json.dumps(dict(zip(reader.schema.names, row, strict=True))))
    file.write("]\n")


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else clipped(str(_flat(value)), _CELL_CHARS)


def _write_table(reader: Any, file: TextIO) -> None:
    rows = [list(map(_shown, row)) for row in islice(_rows(reader), _TABLE_ROWS + 1)]
    lines = table_lines([reader.schema.names, *rows[:_TABLE_ROWS]])
    is_cut = len(rows) > _TABLE_ROWS
    last = (
        f"The first {_TABLE_ROWS:,} rows; --format csv gives all"
        if is_cut
        else counted(len(rows), "row")
    )
    file.write("\n".join([*lines, f"{last}.\n"]))


def _write_parquet(reader: Any, path: Path) -> None:
    with parquet.ParquetWriter(path, reader.schema) as writer:
        for batch in reader:
            writer.write_batch(batch)


_WRITERS: dict[str, Callable[[Any, Any], None]] = {
    "table": _write_table,
    "csv": _write_csv,
    "json": _write_json,
    "parquet": _write_parquet,
}


def write_result(reader: Any, kind: str, path: Path) -> None:
    """Write an Arrow reader's rows to a file, which appears only once it is whole."""
    with (replacing_path if kind == "parquet" else replacing)(path) as target:
        _WRITERS[kind](reader, target)


def print_result(reader: Any, kind: str) -> None:
    """Print an Arrow reader's rows. CSV is in UTF-8 whatever the terminal's charset is."""
    if kind == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    _WRITERS[kind](reader, sys.stdout)
