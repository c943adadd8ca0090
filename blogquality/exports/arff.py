"""The table of blogs in Weka's ARFF format."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from blogquality.errors import UserError
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.files import replacing
from blogquality.storage.labels import label_key, spellings_of
from blogquality.tables.declared import BY_NAME, OF_A_MODEL, OF_THE_CRAWL
from blogquality.tables.own_table import TableChunks
from blogquality.utils.messages import listed

_PLAIN = re.compile(r"[A-Za-z0-9_.+-]+")
_OTHER = "other"


def write(selection: Selection, path: Path) -> ExportSummary:
    labels = _weka_labels(selection.table, selection.labels)
    frames = selection.frames(lambda frame: _for_weka(frame, selection.keep_text, labels))
    with replacing(path) as file:
        write_arff(next(frames), file, frames)
    return selection.table_summary(path)


def _weka_labels(table: TableChunks, given: Sequence[str]) -> dict[str, str]:
    """The labels to declare, each in one spelling, by their keys."""
    spellings = spellings_of(given or sorted(table.labels))
    if unlisted := sorted(k for k in table.labels if k and label_key(k) not in spellings):
        raise UserError(f"--labels lacks {listed(unlisted)}, which the table has; add them")
    return spellings or {"unlabelled": "unlabelled"}


def _for_weka(frame: pd.DataFrame, keep_text: bool, labels: dict[str, str]) -> pd.DataFrame:
    """Nothing in the header may depend on the rows, or Weka refuses to test one file on another."""
    columns: dict[str, Any] = {}
    for name, values in frame.items():
        declared = BY_NAME.get(name)
        if name == "label" or (name in (*OF_THE_CRAWL, *OF_A_MODEL) and not keep_text):
            continue
        if declared and declared.values:
            known = values.astype(object).where(
                values.isna() | values.isin(declared.values), _OTHER
            )
            columns[name] = pd.Categorical(known, [*declared.values, _OTHER])
        elif pd.api.types.is_numeric_dtype(values) or isinstance(values.dtype, pd.CategoricalDtype):
            columns[name] = values
        elif declared and declared.unit == "colour":
            columns[name] = values.map(_colour_number, na_action="ignore").astype(float)
        elif keep_text:
            columns[name] = values
    if "label" in frame:
        spelt = [labels.get(label_key(k)) if isinstance(k, str) else None for k in frame["label"]]
        columns["label"] = pd.Categorical(spelt, sorted(labels.values()))
    return pd.DataFrame(columns)


def _colour_number(colour: str) -> int:
    return int(colour[1:], 16) if colour.startswith("#") else -1


def _quote(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    for plain, escaped in {"\\": "\\", "'": "'", "%": "%", "\n": "n", "\r": "r", "\t": "t"}.items():
        text = text.replace(plain, "\\" + escaped)
    return f"'{text}'"


def write_arff(frame: pd.DataFrame, file: TextIO, more: Iterable[pd.DataFrame] = ()) -> None:
    """Write a table and `more` of its rows. Categoricals are nominal, and other text a string."""
    file.write("@relation blogs\n\n")
    for name, column in frame.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            kind = "{" + ",".join(map(_quote, column.cat.categories)) + "}"
        else:
            kind = "numeric" if pd.api.types.is_numeric_dtype(column) else "string"
        file.write(f"@attribute {_quote(name)} {kind}\n")
    file.write("\n@data\n")
    for row in (row for k in chain([frame], more) for row in k.itertuples(index=False, name=None)):
        cells = (
            "?" if pd.isna(v) else _quote(v) if isinstance(v, str) else f"{v:.15g}" for v in row
        )
        file.write(",".join(cells) + "\n")
