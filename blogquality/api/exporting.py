"""Export blogs, their posts or their captures, in one of the formats of `exports/`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pandas as pd

from blogquality.api.outputs import writing
from blogquality.exports.formats import FORMATS, name_of
from blogquality.exports.names import safe_name
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.files import NO_ROOM
from blogquality.tables.overwriting import check_place, is_same_file
from blogquality.utils.progress import progress


def export(selection: Selection, out: Path, kind: str, *inputs: Path | None) -> ExportSummary:
    """Write a file or a folder, unless it is one of the selection's sources or of `inputs`."""
    format_, sources = FORMATS[kind], selection.sources
    if format_.is_folder and not is_same_file(out, sources[0]):  # which is refused as not empty
        check_place(out, sources)
    guard = nullcontext() if format_.is_folder else writing(out, *sources, *inputs)
    with guard, selection.opened, progress("Exporting"), _explaining_full_disk(out):
        return format_.write(selection, out)


def export_rows(blogs: pd.DataFrame, out: Path, kind: str, *inputs: Path | None) -> None:
    """Write some rows of a table, unless the file is one of `inputs`."""
    export(Selection.of(blogs), out, kind, *inputs)


def download_name(kind: str, title: str | None = None) -> str:
    """The name of a download. `title` is that of its blog, if it has only one."""
    format_ = FORMATS[kind]
    words = [safe_name(title, otherwise="blog")] if title else []
    if format_.is_folder:
        return f"{'-'.join([*(words or ['posts']), kind])}.zip"
    if kind != name_of(kind) or not title:
        words.append("posts" if format_.holds == "posts" else "blogs")
    return f"{'-'.join(words)}.{name_of(kind)}"


def export_for_download(selection: Selection, kind: str, file: Path) -> None:
    """Write one file, in a folder that is empty. A format that is a folder is zipped."""
    format_ = FORMATS[kind]
    path = file.with_suffix("") if format_.is_folder else file
    with selection.opened, _explaining_full_disk(file.name):
        format_.write(selection, path)
        if format_.is_folder:
            shutil.make_archive(str(path), "zip", path)


@contextmanager
def _explaining_full_disk(target: Path | str) -> Iterator[None]:
    """A failed write names no file, and each library words it in its own way."""
    try:
        yield
    except OSError as error:
        if error.errno not in NO_ROOM or type(error) is not OSError:  # the index explains its own
            raise
        raise OSError(
            error.errno,
            f"cannot write {target}: {os.strerror(error.errno).lower()}; make room, also for "
            "temporary files, and export again",
        ) from error
