"""Export blogs for spreadsheets, Weka, data frames and feed readers, and captures for replay."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from blogquality.api.outputs import writing
from blogquality.errors import UserError
from blogquality.storage.labels import label_key
from blogquality.tables.declared import thesis_columns
from blogquality.tables.exporting import export
from blogquality.tables.own_table import TableChunks
from blogquality.tables.reading import read_in_pieces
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
    thesis_features: bool = False,
    thesis_names: bool = False,
    keep_text: bool = False,
    labels: Sequence[str] = (),
    warn: Callable[[list[str]], None] = lambda _: None,
) -> int:
    """Join collections or tables and write them in a format. Returns the number of rows.

    `only` keeps the rows with those labels; `labels` and `keep_text` shape an ARFF file's header.
    `thesis_features` keeps only the columns that the thesis had, with `url` and `label`.
    """
    if kind == "cdxj":
        with writing(out, *tables) as path:
            return _export_index(tables, path, only)
    drop = () if kind == "opml" else drop  # it has no columns, and must know which blogs have ended
    with writing(out, *tables) as path, read_in_pieces(tables, drop) as table:
        warn(table.overview.attrs.get("warnings", []))
        kept = _labelled(table, only) if only else table
        if thesis_features:
            kept = TableChunks(kept.overview, map(_of_the_thesis, kept.frames))
        return export(
            kept, kind, path, thesis_names=thesis_names, keep_text=keep_text, labels=labels
        )


def export_wacz(folders: Sequence[Path], out: Path, *, only: Sequence[str] = ()) -> "WaczSummary":
    """Write a collection's archive as a WACZ file. `only` keeps the blogs with those labels."""
    from blogquality.api.posts import labelled_blogs
    from blogquality.api.selection import write_wacz_of
    from blogquality.storage.index.store import Index
    from blogquality.storage.index.wacz import write_wacz

    if len(folders) > 1:
        raise UserError("a WACZ file is of one collection; merge them first")
    with writing(out, *folders) as path, Index(folders[0]) as index:
        if not only:
            return write_wacz(index, path)
        with TemporaryDirectory(prefix="blogquality-") as scratch:
            return write_wacz_of(index, labelled_blogs(index, only), path, Path(scratch))


def export_rows(blogs: pd.DataFrame, out: Path, kind: str, *inputs: Path | None) -> None:
    """Write some rows of a table in a format, unless the file is one of `inputs`."""
    with writing(out, *inputs):
        export(TableChunks.of(blogs), kind, out)


def _of_the_thesis(frame: pd.DataFrame) -> pd.DataFrame:
    kept = {"url", "label", *thesis_columns(frame)}
    return frame[[name for name in frame if name in kept]]


def _labelled(table: TableChunks, wanted: Sequence[str]) -> TableChunks:
    if not (labels := sorted(table.labels - {""})):
        raise UserError("no row has a label yet; give some under Review in blogquality serve")
    keys = set(map(label_key, wanted))
    if not (spellings := [label for label in labels if label_key(label) in keys]):
        names = " or ".join(wanted)
        raise UserError(f"no row has the label {names}; the labels are {listed(labels)}")

    def kept(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[frame["label"].isin(spellings)]

    return TableChunks(kept(table.overview), map(kept, table.frames))


def _export_index(folders: Sequence[Path], path: Path, only: Sequence[str]) -> int:
    from blogquality.api.posts import labelled_blogs
    from blogquality.storage.index.cdxj import write_cdxj
    from blogquality.storage.index.store import Index

    if len(folders) > 1:
        raise UserError("a CDXJ index is of one collection; merge them first")
    with Index(folders[0]) as index:
        return write_cdxj(index, path, labelled_blogs(index, only) if only else None)
