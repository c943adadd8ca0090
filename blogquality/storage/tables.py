"""features.csv and rejected.csv."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from blogquality.extract.text.words import squeeze
from blogquality.features.column import Value
from blogquality.storage.files import replacing
from blogquality.storage.fold import Verdict

FEATURES = "features.csv"
REJECTED = "rejected.csv"
REJECTED_COLUMNS = ("seed", "url", "label", "reason", "detail", "duplicate_of")
Row = Mapping[str, Value]


def cell(value: Value) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return str(int(value) if isinstance(value, bool) else value)
    text = value if value.isprintable() else squeeze(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plain_text(cell: str) -> str:
    """Takes that apostrophe off."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def feature_row(verdict: Verdict, features: Row) -> dict[str, Value]:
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


def read_rows(path: Path, *names: str) -> Iterator[list[str]]:
    """Some columns of one of the two tables, which a crawl may be appending to."""
    if not path.exists():
        return
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        reader = csv.reader(file)
        header = next(reader, [])
        places = [header.index(name) if name in header else None for name in names]
        for row in reader:
            if len(row) == len(header):
                yield ["" if place is None else plain_text(row[place]) for place in places]


def replace_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    with replacing(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([cell(row.get(name)) for name in columns] for row in rows)


def append_row(path: Path, columns: Sequence[str], row: Row) -> None:
    with path.open("a", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(cell(row.get(name)) for name in columns)
