"""Score blogs with a trained model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from blogquality.analysis.learning.model import Model
from blogquality.analysis.learning.reasons import SEPARATOR
from blogquality.errors import UserError
from blogquality.storage.folder import model_file, own_model
from blogquality.tables.reading import read_table

COLUMNS = ("url", "score", "reasons")


def find_model(table: Path, given: Path | None) -> Path | None:
    """The model.json to score with: the given one, or else the collection's own if it has one."""
    return model_file(given) if given else own_model(table)


def listed_reasons(reasons: str | None) -> list[str]:
    """Split the reasons for a score, as a table's cell has them, into single ones."""
    return reasons.split(SEPARATOR) if reasons else []


@dataclass(frozen=True)
class ScoredTable:
    """A model's scores for a table, in rows that have the keys `COLUMNS`."""

    model_file: Path
    positive: str
    """The class whose probability the scores are."""
    rows: list[dict[str, Any]]


def score_table(table: Path, given_model: Path | None) -> ScoredTable:
    """Score each row of a collection or a table, with the reasons."""
    frame, path = read_table(table), find_model(table, given_model)
    if path is None:
        raise UserError(f"{table} has no model of its own; train one, or add --model FILE")
    model = Model.load(path)
    urls = frame["url"].fillna("") if "url" in frame else [""] * len(frame)
    rows = [
        {"url": url, "score": score, "reasons": reasons}
        for url, (score, reasons) in zip(urls, model.score(frame), strict=True)
    ]
    return ScoredTable(path, model.positive_class, rows)
