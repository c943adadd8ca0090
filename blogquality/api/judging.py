"""A collection's table with the judgement, which is made up for rows that were crawled without."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from blogquality.errors import harmless
from blogquality.features import JUDGEMENT
from blogquality.features.writing.columns import WRITING
from blogquality.storage import memos
from blogquality.storage.folder import read_manifest
from blogquality.tables.reading import read_table
from blogquality.utils.progress import progress

logger = logging.getLogger(__name__)
_COLUMNS = (*WRITING.columns, *JUDGEMENT.columns)
_KEPT = "index/judged.json"
_STAMP = " ".join(column.name for column in _COLUMNS)
LateCells = dict[str, dict[str, Any]]
"""The cells of the judgement by seed."""


def judged_table(table: Path) -> pd.DataFrame:
    """The collection itself is not changed. What is judged here is kept in its index."""
    frame = read_table(table)
    is_collection = table.is_dir() and read_manifest(table)
    return with_judgement(frame, late_judgement(table, frame) if is_collection else {})


def late_judgement(folder: Path, frame: pd.DataFrame) -> LateCells:
    """Judge, from the archive, those of a collection's rows that have no judgement."""
    lacking = frame[frame["judged_reasons"].isna()] if "judged_reasons" in frame else frame
    times = map(str, lacking["captured_at"])
    return _judged(folder, dict(zip(lacking["seed"], times, strict=True))) if len(lacking) else {}


def with_judgement(frame: pd.DataFrame, cells: LateCells) -> pd.DataFrame:
    """A table with all of the judgement's columns, and those cells filled in."""
    frame = frame.reindex(columns=list(dict.fromkeys([*frame, *(k.name for k in _COLUMNS)])))
    for column in _COLUMNS if cells else ():
        late = frame["seed"].map({seed: row[column.name] for seed, row in cells.items()})
        kind = object if column.type is str else float
        frame[column.name] = frame[column.name].astype(kind).fillna(late.astype(kind))
    return frame


def _judged(folder: Path, captured: dict[str, str]) -> LateCells:
    from blogquality.crawling.rereading import reread_blogs

    known = memos.recall(folder / _KEPT, _STAMP) or {}
    rows = {seed: k for seed, k in known.items() if k["captured_at"] == captured.get(seed)}
    if wanted := captured.keys() - rows.keys():
        with progress("Judging") as advance:
            for seed, blog in reread_blogs(folder, wanted):
                try:
                    rows[seed] = {k.name: k.value(blog) for k in _COLUMNS}
                    rows[seed]["captured_at"] = captured[seed]
                except Exception as error:
                    logger.warning("Could not judge %s: %r", harmless(blog.url), error)
                advance(1, len(wanted))
        memos.keep(folder / _KEPT, _STAMP, rows)
    return rows
