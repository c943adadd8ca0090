"""Read a table of features from a collection, or from a CSV, ARFF, xlsx or Parquet file."""

import fnmatch
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path

import pandas as pd

from blogquality.errors import UserError
from blogquality.storage.commits import warc_files
from blogquality.storage.folder import read_manifest
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, TABLES, open_table, parse_table
from blogquality.tables.arff import looks_like_arff, read_arff
from blogquality.tables.cells import typed_frame
from blogquality.tables.declared import BY_NAME, EMPTY_IF_ABSENT, OWN_NAMES, SINCE_FORMAT_1
from blogquality.tables.delimited import Row, find_separator, lines_of, split_rows, without_summary
from blogquality.tables.joining import with_one_graph
from blogquality.tables.own_table import OwnTable, TableChunks
from blogquality.tables.user_files import ZIP_START, read_bytes, text_of, workbook_of
from blogquality.utils.credentials import without_credentials
from blogquality.utils.messages import listed

_MAX_TITLE_ROWS = 20


def read_table(path: Path) -> pd.DataFrame:
    """The table of a collection or a file. Columns with the thesis's names get ours."""
    source = path = _table_file(path)
    with _own_table(path) as own:
        if own:
            return _with_reviews(pd.concat(own.pieces(), ignore_index=True), path.parent)
    if path.name in TABLES and _is_in_collection(path):
        source = trusted_table(path.parent, path.name)
    data = read_bytes(source, "table")
    if data.startswith(b"PAR1"):
        frame = _from_parquet(path, data)
    elif data.startswith(ZIP_START):
        frame = _from_rows(_sheet_cells(path, data), str(path))
    elif looks_like_arff(text := text_of(data)):
        frame = read_arff(text, str(path))
        frame.attrs["last_is_class"] = True
    elif path.name == FEATURES and (own := _as_crawled(text, str(path))) is not None:
        frame = own
    else:
        frame = _from_rows(_split(text, str(path)), str(path))
    frame = frame.rename(columns=OWN_NAMES)
    for name in {"url", "seed", "detail"} & set(frame.select_dtypes(exclude="number")):
        cells = [without_credentials(k) if isinstance(k, str) else k for k in frame[name]]
        frame[name] = pd.Series(cells, frame.index, frame[name].dtype)
    return _with_reviews(frame, path.parent) if path.name == FEATURES else frame


def _table_file(path: Path) -> Path:
    """A folder stands for its features.csv."""
    if not path.is_dir():
        return path
    if not ((path / FEATURES).exists() or _is_in_collection(path / FEATURES)):
        raise UserError(f"{path} is no collection: it has no {FEATURES}; crawl into it first")
    return path / FEATURES


@contextmanager
def _own_table(path: Path) -> Iterator[OwnTable | None]:
    """If the path names a collection's features, and no column is to be renamed."""
    if not (path.name == FEATURES and _is_in_collection(path)):
        yield None
        return
    with open_table(trusted_table(path.parent, FEATURES)) as file:
        own = OwnTable(file, str(path))
        yield own if all(_column_name(name) == name for name in own.columns) else None


def _is_in_collection(path: Path) -> bool:
    return bool(warc_files(path.parent / "warc") and read_manifest(path.parent))


def _as_crawled(text: str, source: str) -> pd.DataFrame | None:
    """features.csv as a crawl writes it. None if it was edited or saved again by a spreadsheet."""
    if not text.startswith("url,seed,"):
        return None
    table = parse_table(text)
    if len(table) < text.count("\n") - 1:  # only a last line without its end may be unfinished
        return None
    rows = chain([table.column_names], zip(*(k.to_pylist() for k in table.columns), strict=True))
    return _from_rows(list(enumerate(map(list, rows), 1)), source)


def _with_reviews(frame: pd.DataFrame, folder: Path) -> pd.DataFrame:
    reviewed = ReviewLabels(folder)
    if reviewed.labels and {"url", "seed", "label"} <= set(frame):
        cells = frame[["url", "seed", "label"]].fillna("").to_numpy()
        frame["label"] = pd.Series([reviewed.label(*row) or None for row in cells], dtype=object)
        frame.attrs["is_reviewed"] = [reviewed.has(url) for url, _, _ in cells]
    return frame


def read_cells(path: Path, what: str) -> list[Row]:
    """The rows of a CSV or xlsx file, each with its number."""
    data = read_bytes(path, what)
    if data.startswith(ZIP_START):
        return _sheet_cells(path, data)
    return _split(text_of(data), str(path))


def _sheet_cells(path: Path, data: bytes) -> list[Row]:
    """Those of the first sheet that has a table. A cover or a note may come before it."""
    sheets = []
    for sheet in workbook_of(path, data).worksheets:
        rows = [["" if v is None else str(v) for v in k] for k in sheet.iter_rows(values_only=True)]
        sheets.append(list(enumerate(rows, 1)))
        if sum(sum(map(bool, cells)) > 1 for cells in rows) > 1:
            return sheets[-1]
    return max(sheets, key=len, default=[])


def _from_parquet(path: Path, data: bytes) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(io.BytesIO(data))
    except (ValueError, OSError) as error:
        raise UserError(f"{path} is no readable Parquet file; export it again") from error
    is_number = pd.api.types.is_numeric_dtype
    return frame.astype({name: float if is_number(c) else object for name, c in frame.items()})


def _split(text: str, source: str) -> list[Row]:
    lines = list(lines_of(text))
    if text.startswith("```"):  # as it was copied from a chat or a README
        lines = ["\n" if line.startswith("```") else line for line in lines]
    return list(split_rows(lines, find_separator(lines) or ",", source))


def _from_rows(rows: list[Row], source: str) -> pd.DataFrame:
    rows = [(line, cells) for line, cells in rows if any(cell.strip() for cell in cells)]
    if not rows:
        raise UserError(f"{source} is empty; give a collection or a table with a header")
    # A title above the header fills few of its row's cells.
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in rows[:_MAX_TITLE_ROWS]]
    start = next(n for n, count in enumerate(filled) if 2 * count > max(filled))
    (_, given), body = rows[start], rows[start + 1 :]
    names = {n: _column_name(name) for n, name in enumerate(given) if name.strip()}
    if repeated := [name for name, times in Counter(names.values()).items() if times > 1]:
        raise UserError(f"{source} has two columns named {repeated[0]}; rename one")
    body = without_summary([(line, cells) for line, cells in body if cells != given])
    for line, cells in body:
        if len(cells) <= max(names) or any(cell.strip() for cell in cells[len(given) :]):
            raise UserError(
                f"{source}, line {line}: {len(cells)} cells under {len(given)} columns; mend it"
            )
    table = [[cells[n] for n in names] for _, cells in body]
    return typed_frame(list(names.values()), table, [line for line, _ in body], source)


def _column_name(cell: str) -> str:
    name = cell.strip().lstrip("\ufeff")
    folded = re.sub(r"[\s-]+", "_", name.lower())
    return OWN_NAMES.get(name) or (folded if folded in BY_NAME else name)


def read_tables(paths: Sequence[Path], drop: Sequence[str] = ()) -> pd.DataFrame:
    """One table from several. Those that have no labels at all are labelled with their names."""
    frames = [read_table(path) for path in paths]
    if dropped := _dropped([name for frame in frames for name in frame], drop):
        frames = [frame.drop(columns=dropped, errors="ignore") for frame in frames]
    if len(frames) == 1:
        frames[0].attrs.pop("is_reviewed", None)
        return frames[0]
    frames, warnings = with_one_graph(paths, frames)
    for name in EMPTY_IF_ABSENT:
        if any(name in frame for frame in frames):
            for frame in frames:
                frame[name] = frame.get(name)
    if newer := [k for k in SINCE_FORMAT_1 if len({k in frame for frame in frames}) > 1]:
        frames = [frame.drop(columns=newer, errors="ignore") for frame in frames]
        warnings.append(
            f"Left out {listed(newer, 3)}, which an earlier release did not measure. Replay the "
            "older crawl before you compare the two: other columns are measured differently too."
        )
    for path, frame in zip(paths, frames, strict=True):
        if differing := sorted(set(frame) ^ set(frames[0])):
            raise UserError(
                f"{paths[0]} and {path} differ in the columns {listed(differing)}; "
                "leave those out with --drop, or replay the older crawl"
            )
        is_reviewed = pd.Series(frame.attrs.pop("is_reviewed", False), frame.index, bool)
        if "label" in frame and (frame["label"].isna() | is_reviewed).all():
            name = path.resolve().parent.name if path.name == FEATURES else path.resolve().stem
            frame["label"] = frame["label"].astype(object).fillna(name)
    for name in frames[0]:
        filled = (frame[name] for frame in frames if frame[name].notna().any())
        if len(set(map(pd.api.types.is_numeric_dtype, filled))) > 1:
            raise UserError(
                f"the column {name} has numbers in one table and text in another; --drop it"
            )
    joined = pd.concat(frames, ignore_index=True)
    joined.attrs = frames[0].attrs | {"warnings": warnings}
    return joined


@contextmanager
def read_in_pieces(paths: Sequence[Path], drop: Sequence[str] = ()) -> Iterator[TableChunks]:
    """What `read_tables` gives. That of one collection is never in memory whole."""
    path = _table_file(paths[0])
    with _own_table(path) if len(paths) == 1 else nullcontext() as own:
        if not own:
            yield TableChunks.of(read_tables(paths, drop))
            return
        dropped = _dropped(own.columns, drop)
        _with_reviews(own.overview, path.parent).attrs = {}
        frames = (piece.drop(columns=dropped) for piece in own.pieces())
        yield TableChunks(own.overview.drop(columns=dropped, errors="ignore"), frames)


def _dropped(names: Sequence[str], globs: Sequence[str]) -> list[str]:
    left = list(names)
    for glob in globs:
        if not any(_matches(name, glob) for name in left):
            raise UserError(f"--drop {glob} matches no column; check its spelling")
        left = [name for name in left if not _matches(name, glob)]
    return list(set(names) - set(left))


def _matches(name: str, glob: str) -> bool:
    alias = BY_NAME[name].alias if name in BY_NAME else None
    return any(fnmatch.fnmatchcase(each.lower(), glob.lower()) for each in (name, alias or name))
