"""The table of blogs as a spreadsheet."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from lxml.etree import LxmlError, SerialisationError
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from blogquality.exports.selection import ExportSummary, Selection
from blogquality.extract.text.words import squeeze
from blogquality.storage.files import replacing_path

_SHEET_END = b"</worksheet>"


def write(selection: Selection, path: Path) -> ExportSummary:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("blogs")
    sheet.freeze_panes = "B2"

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, squeeze(value))
        cell.data_type = "s"  # or a title that starts with "=" would be a formula
        return cell

    with _filling(sheet):
        for row in selection.rows():
            sheet.append([typed(value) for value in row])
    with replacing_path(path) as partial:
        with ZipFile(partial, "w", ZIP_DEFLATED) as package:
            ExcelWriter(workbook, package).write_data()
        _require_whole(partial, sheet.path.removeprefix("/"))
    return selection.table_summary(path)


@contextmanager
def _filling(sheet: Any) -> Iterator[None]:
    """The rows go to a temporary file, and lxml has an error of its own if it cannot write that."""
    try:
        yield
        sheet.close()
    except SerialisationError as error:
        with suppress(LxmlError, StopIteration):  # or it would complain again when it is collected
            sheet.close()
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code)) from error


def _require_whole(file: Path, sheet: str) -> None:
    """lxml says nothing if only the last of its writes fails."""
    with ZipFile(file) as package, package.open(sheet) as xml:
        xml.seek(-len(_SHEET_END), os.SEEK_END)
        if xml.read() != _SHEET_END:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
