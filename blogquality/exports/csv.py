"""The table of blogs as CSV, with its cells written as in features.csv."""

from pathlib import Path

from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.tables import replace_table


def write(selection: Selection, path: Path) -> ExportSummary:
    rows = selection.rows()
    names = next(rows)
    replace_table(path, names, (dict(zip(names, row, strict=True)) for row in rows))
    return selection.table_summary(path)
