"""Export blogs for spreadsheets, Weka, data frames and feed readers, and captures for replay."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from blogquality.api.outputs import output_file
from blogquality.errors import UserError
from blogquality.tables.exporting import export
from blogquality.tables.reading import read_tables
from blogquality.utils.messages import listed

if TYPE_CHECKING:
    from blogquality.storage.index.wacz import WaczSummary


def export_tables(
    tables: Sequence[Path],
    out: Path,
    kind: str,
    *,
    only: Sequence[str] = (),
    drop: Sequence[str] = (),
    thesis_names: bool = False,
    keep_text: bool = False,
    labels: Sequence[str] = (),
    warn: Callable[[list[str]], None] = lambda _: None,
) -> int:
    """Join collections or tables and write them in a format. Returns the number of rows.

    `only` keeps the rows with those labels; `labels` and `keep_text` shape an ARFF file's header.
    """
    path = output_file(out, *tables)
    if kind == "cdxj":
        return _export_index(tables, path)
    frame = read_tables(tables, drop)
    warn(frame.attrs.get("warnings", []))
    frame = _labelled(frame, only) if only else frame
    export(frame, kind, path, thesis_names=thesis_names, keep_text=keep_text, labels=labels)
    return len(frame)


def export_wacz(folders: Sequence[Path], out: Path, *, only: Sequence[str] = ()) -> "WaczSummary":
    """Write a collection's archive as a WACZ file."""
    from blogquality.storage.index.store import Index
    from blogquality.storage.index.wacz import write_wacz

    if len(folders) > 1:
        raise UserError("a WACZ file is of one collection; merge them first")
    if only:
        raise UserError("a WACZ file holds a whole collection; leave out --only")
    with Index(folders[0]) as index:
        return write_wacz(index, output_file(out, *folders))


def export_rows(blogs: pd.DataFrame, out: Path, kind: str, *inputs: Path) -> None:
    """Write some rows of a table in a format, unless the file is one of `inputs`."""
    export(blogs, kind, output_file(out, *inputs))


def _labelled(frame: pd.DataFrame, wanted: Sequence[str]) -> pd.DataFrame:
    labels = sorted(set(frame["label"].dropna()) - {""}) if "label" in frame else []
    if not labels:
        raise UserError("no row has a label yet; give some under Review in blogquality serve")
    frame = frame[frame["label"].isin(wanted)]
    if frame.empty:
        names = " or ".join(wanted)
        raise UserError(f"no row has the label {names}; the labels are {listed(labels)}")
    return frame


def _export_index(folders: Sequence[Path], path: Path) -> int:
    from blogquality.storage.index.cdxj import write_cdxj
    from blogquality.storage.index.store import Index

    if len(folders) > 1:
        raise UserError("a CDXJ index is of one collection; merge them first")
    with Index(folders[0]) as index:
        return write_cdxj(index, path)
