"""Write a table for other tools."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from blogquality.errors import UserError
from blogquality.extract.text.words import squeeze
from blogquality.features.status import STATUS_CELLS, has_ended
from blogquality.storage.files import replacing, replacing_path
from blogquality.storage.labels import label_key, spellings_of
from blogquality.storage.tables import replace_table
from blogquality.tables.arff import write_arff
from blogquality.tables.declared import BY_NAME, OF_A_MODEL, OF_THE_CRAWL, THESIS_NAMES
from blogquality.tables.own_table import TableChunks
from blogquality.utils.messages import counted, listed

logger = logging.getLogger(__name__)
_OTHER = "other"
Frames = Iterable[pd.DataFrame]


def export(
    table: TableChunks,
    kind: str,
    path: Path,
    *,
    thesis_names: bool = False,
    keep_text: bool = False,
    labels: Sequence[str] = (),
) -> int:
    """Write a table as `kind`: csv, xlsx, parquet, arff or opml. Returns the number of rows."""
    if kind == "opml":
        return _write_opml(table, path)
    if kind == "arff":
        declared = _weka_labels(table, labels)
        frames = (_for_weka(frame, keep_text, declared) for frame in table.frames)
    else:
        frames = (_with_declared_types(frame) for frame in table.frames)
    named = (frame.rename(columns=THESIS_NAMES) if thesis_names else frame for frame in frames)
    _WRITERS[kind](next(named), named, path)
    return len(table.overview)


def _with_declared_types(frame: pd.DataFrame) -> pd.DataFrame:
    dtypes = {int: "Int64", bool: "boolean", str: "string", float: "float64"}
    known = {name: BY_NAME[name].type for name in frame if name in BY_NAME}
    is_number = pd.api.types.is_numeric_dtype
    fitting = {n: dtypes[t] for n, t in known.items() if is_number(frame[n]) != (t is str)}
    return frame.astype(fitting)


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


def _plain_rows(frames: Frames) -> Iterator[list[Any]]:
    for frame in frames:
        yield from frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def _write_csv(first: pd.DataFrame, rest: Frames, path: Path) -> None:
    names, rows = list(first), _plain_rows(chain([first], rest))
    replace_table(path, names, (dict(zip(names, row, strict=True)) for row in rows))


def _write_arff(first: pd.DataFrame, rest: Frames, path: Path) -> None:
    with replacing(path) as file:
        write_arff(first, file, rest)


def _write_parquet(first: pd.DataFrame, rest: Frames, path: Path) -> None:
    schema = pa.Schema.from_pandas(first, preserve_index=False)
    for n, field in enumerate(schema):
        if field.type == pa.null():  # text, of which the first rows have none
            schema = schema.set(n, field.with_type(pa.string()))
    with replacing_path(path) as partial, parquet.ParquetWriter(partial, schema) as writer:
        for frame in chain([first], rest):
            writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False))


def _write_xlsx(first: pd.DataFrame, rest: Frames, path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("blogs")
    sheet.freeze_panes = "B2"

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, squeeze(value))
        cell.data_type = "s"  # or a title that starts with "=" would be a formula
        return cell

    for row in chain([list(first)], _plain_rows(chain([first], rest))):
        sheet.append([typed(value) for value in row])
    with replacing_path(path) as partial:
        workbook.save(partial)


def _write_opml(table: TableChunks, path: Path) -> int:
    """Write the feeds of the blogs that have not ended as a subscription list for a feed reader."""

    def subscriptions(frame: pd.DataFrame) -> pd.DataFrame:
        if not {"url", "feed_url"} <= set(frame):
            raise UserError("OPML needs the columns url and feed_url; export a collection")
        cells = frame.reindex(columns=list(STATUS_CELLS)).to_dict("records")
        going = frame.loc[[not has_ended(row) for row in cells]]
        return going.reindex(columns=["url", "feed_url", "title"])

    rows = list(_plain_rows(map(subscriptions, table.frames)))
    if ended := len(table.overview) - len(rows):
        logger.warning("Left out %s: dead, parked or hijacked", counted(ended, "blog"))
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n')
        file.write(f"<head><title>{len(rows)} blogs</title></head>\n<body>\n")
        for url, feed, title in rows:
            text, xml, html = (
                quoteattr(squeeze(value or "")) for value in (title or url, feed, url)
            )
            file.write(f'<outline type="rss" text={text} xmlUrl={xml} htmlUrl={html}/>\n')
        file.write("</body>\n</opml>\n")
    return len(rows)


_WRITERS: dict[str, Callable[[pd.DataFrame, Frames, Path], None]] = {
    "csv": _write_csv,
    "arff": _write_arff,
    "parquet": _write_parquet,
    "xlsx": _write_xlsx,
}
