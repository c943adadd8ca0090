"""The table of blogs as a spreadsheet."""

from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from blogquality.exports.selection import ExportSummary, Selection
from blogquality.extract.text.words import squeeze
from blogquality.storage.files import replacing_path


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

    for row in selection.rows():
        sheet.append([typed(value) for value in row])
    with replacing_path(path) as partial:
        workbook.save(partial)
    return selection.table_summary(path)
