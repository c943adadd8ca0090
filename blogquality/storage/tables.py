"""Write and read features.csv and rejected.csv, the two tables of a collection."""

import csv
import io
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from blogquality.errors import harmless
from blogquality.extract.text.words import squeeze
from blogquality.features.column import Value
from blogquality.features.status import SITE_STATUS
from blogquality.storage.checksums import TableJournal, checksum_of
from blogquality.storage.files import replacing, replacing_path
from blogquality.storage.fold import Verdict
from blogquality.utils.credentials import without_credentials
from blogquality.utils.process import trim_heap

logger = logging.getLogger(__name__)
FEATURES = "features.csv"
REJECTED = "rejected.csv"
TABLES = FEATURES, REJECTED
REJECTED_COLUMNS = ("seed", "url", "label", "reason", "detail", "duplicate_of")
_FROM_SEEDS = ("seed", "label", "detail")
"""The columns in which a stored table may have a seed's password."""
_CHARS_AT_ONCE = 2**22
Row = Mapping[str, Value]


def cell(value: Value) -> str:
    """A value as a CSV cell. What a spreadsheet would run as a formula gets an apostrophe."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return str(int(value) if isinstance(value, bool) else value)
    text = value if value.isprintable() else squeeze(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plain_text(cell: str) -> str:
    """A cell's text without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def feature_row(verdict: Verdict, features: Row) -> dict[str, Value]:
    """A blog's row of features.csv: its measurements, and what its seed adds."""
    seed = verdict.commit.seed
    return {
        **features,
        "seed": seed.text,
        "label": verdict.label or None,
        "discovery_depth": seed.depth,
        "discovery_via": seed.via,
        "discovery_link_kind": seed.link_kind,
    }


def rejected_row(verdict: Verdict) -> dict[str, Value]:
    commit = verdict.commit
    cells = (commit.seed.text, commit.url or commit.seed.url, verdict.label, verdict.reason)
    return dict(zip(REJECTED_COLUMNS, (*cells, verdict.detail, verdict.duplicate_of), strict=True))


def parse_table(text: str) -> Any:
    """The one reader of our own CSV: an Arrow table of text cells, under the first line's names.

    A row with too few or too many cells is left out: a crawl may be in the middle of writing it.
    """
    import pyarrow as pa  # a crawl only writes these tables
    from pyarrow import csv as arrow_csv

    names = next(csv.reader([text.partition("\n")[0]])) or ["url"]
    data = f"{text}\n".encode()
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        arrow_csv.ReadOptions(
            use_threads=False, block_size=len(data) + 1, skip_rows=1, column_names=names
        ),
        arrow_csv.ParseOptions(newlines_in_values=True, invalid_row_handler=lambda row: "skip"),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    for n, name in enumerate(names):
        if name in _FROM_SEEDS and "@" in text:
            cells = map(without_credentials, table.column(n).to_pylist())
            table = table.set_column(n, name, pa.array(cells, pa.string()))
    return table


def open_table(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def read_batches(file: TextIO) -> Iterator[Any]:
    """One of the two tables in pieces, each from `parse_table`. There is at least one."""
    header = file.readline()
    yield parse_table(header + "".join(file.readlines(_CHARS_AT_ONCE)))
    while lines := file.readlines(_CHARS_AT_ONCE):
        trim_heap()  # Arrow's reader leaves gaps of several times the size of its text
        yield parse_table(header + "".join(lines))


def read_rows(path: Path, *names: str) -> Iterator[list[str]]:
    """The named cells of each row. A missing column is empty, and a missing file has no rows."""
    with open_table(path) if path.exists() else io.StringIO() as file:
        for batch in read_batches(file):
            given = set(batch.column_names)
            columns = (batch[n].to_pylist() if n in given else [""] * len(batch) for n in names)
            yield from ([plain_text(text) for text in row] for row in zip(*columns, strict=True))


def _write(file: TextIO, columns: Sequence[str], rows: Iterable[Row], *, header: bool) -> None:
    writer = csv.writer(file, lineterminator="\n")
    if header:
        writer.writerow(columns)
    writer.writerows([cell(row.get(name)) for name in columns] for row in rows)


def replace_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with replacing(path) as file:
        _write(file, columns, rows, header=True)


def replace_own_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Replace a collection's table and its checksum. One that was edited is kept beside it."""
    journal = TableJournal(path)
    with replacing_path(path) as partial:
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            _write(file, columns, rows, header=True)
        new, old = checksum_of(partial), [checksum_of(path)] if path.exists() else []
        if old and old != [new] and not journal.is_intact():
            _keep_edited(path)
            old = []
        journal.reset(*old, new)
    journal.reset(new)


def _keep_edited(path: Path) -> None:
    names = (f"{path.stem}.edited{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
    copies, checksum = map(path.with_name, names), checksum_of(path)
    copy = next(each for each in copies if not each.exists() or checksum_of(each) == checksum)
    with replacing_path(copy) as partial:
        shutil.copyfile(path, partial)
    logger.warning(
        "%s was changed, and is written anew from the WARC files; the changed one is kept as %s",
        harmless(str(path)),
        copy.name,
    )


def append_row(path: Path, columns: Sequence[str], row: Row) -> None:
    """Add a row to a collection's table, and carry its checksum on."""
    line = io.StringIO()
    _write(line, columns, [row], header=False)
    TableJournal(path).append(line.getvalue().encode(errors="replace"))


def holds_rows(path: Path, rows: Iterable[Row], relabel: Callable[[dict[str, str]], str]) -> bool:
    """Whether a file has just these rows.

    It may lack `site_status`, and columns in which they have no value.
    `relabel` gives the label that holds for a row of the file.
    """
    try:
        with path.open(encoding="utf-8", newline="") as file:
            names = next(reader := csv.reader(file), [])
            for cells, row in zip(reader, rows, strict=True):
                found = dict(zip(names, cells, strict=True))
                found |= {k: without_credentials(found[k]) for k in _FROM_SEEDS if k in found}
                found["label"] = relabel(found)
                given = {k: cell(v).encode(errors="replace").decode() for k, v in row.items()}
                if SITE_STATUS.name not in found:
                    given.pop(SITE_STATUS.name, None)
                if found.keys() - row.keys() or any(
                    found.get(k, "") != v for k, v in given.items()
                ):
                    return False
    except (ValueError, KeyError, csv.Error):
        return False
    return {"url", "seed"} <= set(names)
