"""Export blogs, their posts or their captures, in one of the formats of `exports/`."""

import shutil
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from blogquality.api.outputs import writing
from blogquality.exports.formats import FORMATS, name_of
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.tables.overwriting import check_place, is_same_file
from blogquality.utils.progress import progress


def export(selection: Selection, out: Path, kind: str, *inputs: Path | None) -> ExportSummary:
    """Write a file or a folder, unless it is one of the selection's sources or of `inputs`."""
    format_, sources = FORMATS[kind], selection.sources
    if format_.is_folder and not is_same_file(out, sources[0]):  # which is refused as not empty
        check_place(out, sources)
    guard = nullcontext() if format_.is_folder else writing(out, *sources, *inputs)
    with guard, selection.opened, progress("Exporting"):
        return format_.write(selection, out)


def export_rows(blogs: pd.DataFrame, out: Path, kind: str, *inputs: Path | None) -> None:
    """Write some rows of a table, unless the file is one of `inputs`."""
    export(Selection.of(blogs), out, kind, *inputs)


def export_for_download(selection: Selection, kind: str, scratch: Path) -> Path:
    """Write one file into an empty folder, and return it. A format that is a folder is zipped."""
    format_ = FORMATS[kind]
    stem = scratch / ("posts" if format_.holds == "posts" else "blogs")
    format_.write(selection, path := stem.with_suffix(f".{name_of(kind)}"))
    return Path(shutil.make_archive(str(stem), "zip", path)) if format_.is_folder else path
