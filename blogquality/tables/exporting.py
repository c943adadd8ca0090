"""Write a table for other tools."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

import pandas as pd

from blogquality.errors import UserError
from blogquality.extract.text.words import squeeze
from blogquality.storage.files import replacing, replacing_path
from blogquality.storage.tables import replace_table
from blogquality.tables.arff import write_arff
from blogquality.tables.declared import BY_NAME, OF_A_MODEL, OF_THE_CRAWL, THESIS_NAMES
from blogquality.utils.messages import listed

_OTHER = "other"


def export(
    frame: pd.DataFrame,
    kind: str,
    path: Path,
    *,
    thesis_names: bool = False,
    keep_text: bool = False,
    labels: Sequence[str] = (),
) -> None:
    """Write a table in the format `kind`: csv, xlsx, parquet, arff or opml."""
    if kind == "opml":
        write_opml(frame, path)
        return
    frame = _for_weka(frame, keep_text, labels) if kind == "arff" else _with_declared_types(frame)
    _WRITERS[kind](frame.rename(columns=THESIS_NAMES) if thesis_names else frame, path)


def _with_declared_types(frame: pd.DataFrame) -> pd.DataFrame:
    dtypes = {int: "Int64", bool: "boolean", str: "string", float: "float64"}
    known = {name: BY_NAME[name].type for name in frame if name in BY_NAME}
    is_number = pd.api.types.is_numeric_dtype
    fitting = {n: dtypes[t] for n, t in known.items() if is_number(frame[n]) != (t is str)}
    return frame.astype(fitting)


def _for_weka(frame: pd.DataFrame, keep_text: bool, labels: Sequence[str]) -> pd.DataFrame:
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
        present = set(frame["label"].dropna())
        if labels and (unlisted := sorted(present - set(labels))):
            raise UserError(f"--labels lacks {listed(unlisted)}, which the table has; add them")
        columns["label"] = pd.Categorical(
            frame["label"], sorted(set(labels) or present) or ["unlabelled"]
        )
    return pd.DataFrame(columns)


def _colour_number(colour: str) -> int:
    return int(colour[1:], 16) if colour.startswith("#") else -1


def _plain_rows(frame: pd.DataFrame) -> list[list[Any]]:
    rows: list[list[Any]] = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return rows


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    names = list(frame)
    replace_table(path, names, (dict(zip(names, row, strict=True)) for row in _plain_rows(frame)))


def _write_arff(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        write_arff(frame, file)


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    with replacing_path(path) as partial:
        frame.to_parquet(partial, index=False)


def _write_xlsx(frame: pd.DataFrame, path: Path) -> None:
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

    for row in (list(frame), *_plain_rows(frame)):
        sheet.append([typed(value) for value in row])
    with replacing_path(path) as partial:
        workbook.save(partial)


def write_opml(frame: pd.DataFrame, path: Path) -> None:
    """Write the table's feeds as a subscription list for a feed reader."""
    if not {"url", "feed_url"} <= set(frame):
        raise UserError("OPML needs the columns url and feed_url; export a collection")
    with replacing(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n')
        file.write(f"<head><title>{len(frame)} blogs</title></head>\n<body>\n")
        for url, feed, title in _plain_rows(frame.reindex(columns=["url", "feed_url", "title"])):
            text, xml, html = (
                quoteattr(squeeze(value or "")) for value in (title or url, feed, url)
            )
            file.write(f'<outline type="rss" text={text} xmlUrl={xml} htmlUrl={html}/>\n')
        file.write("</body>\n</opml>\n")


_WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    "csv": write_csv,
    "arff": _write_arff,
    "parquet": _write_parquet,
    "xlsx": _write_xlsx,
}
