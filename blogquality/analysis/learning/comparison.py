"""A model for each language or other group, each tried on the others."""

from typing import Any

import numpy as np

from blogquality.analysis.learning import gain, metrics
from blogquality.analysis.learning.cleansing import MIN_CLASS_SITES, MIN_ROWS, CleansedTable
from blogquality.analysis.learning.dataset import Dataset, as_text
from blogquality.analysis.learning.evaluation import Tracker, cross_validate
from blogquality.analysis.learning.model import KINDS
from blogquality.errors import UserError
from blogquality.utils.messages import listed

_TOP_FEATURES = 5


def compare(
    cleansed: CleansedTable, by: str, kind: str, seed: int, track: Tracker = iter
) -> dict[str, Any]:
    """Train a model for each value of the column `by`, and test each on every group.

    In the result, `auc[a][b]` is for a's model on b's rows. A group's own figure is
    cross-validated.
    """
    if by not in cleansed.frame or by == cleansed.target:
        raise UserError(
            f"cannot group by {by}; name a column other than the label, such as language"
        )
    data = cleansed.data
    data = data.columns([n for n, attribute in enumerate(data.attributes) if attribute.name != by])
    column = as_text(cleansed.frame[by])
    every = {name: data.rows((column == name).to_numpy()) for name in column.value_counts().index}
    groups = {name: rows for name, rows in every.items() if _is_enough(rows)}
    if len(groups) < 2 or not data.attributes:
        sizes = listed([f"{name} has {len(rows)}" for name, rows in every.items()])
        raise UserError(
            f"comparing needs two values of {by} with {MIN_ROWS} rows and "
            f"{MIN_CLASS_SITES} sites in each of two classes; {sizes}"
        )
    aucs = {name: _row(groups[name], groups, kind, seed) for name in track(list(groups))}
    rankings = {name: gain.rank(rows) for name, rows in groups.items()}
    gains = {name: dict(ranking) for name, ranking in rankings.items()}
    leaders = dict.fromkeys(n for r in rankings.values() for n, bits in r[:_TOP_FEATURES] if bits)
    return {
        "by": by,
        "model": kind,
        "groups": {name: len(rows) for name, rows in groups.items()},
        "too_small": {name: len(rows) for name, rows in every.items() if name not in groups},
        "auc": aucs,
        "information_gain": {
            data.attributes[n].name: {name: round(gains[name][n], 4) for name in groups}
            for n in leaders
        },
        "notes": cleansed.notes,
        "warnings": cleansed.warnings,
    }


def _is_enough(rows: Dataset) -> bool:
    sites = [len(np.unique(rows.sites[rows.y == n])) for n in np.unique(rows.y)]
    return len(rows) >= MIN_ROWS and sum(count >= MIN_CLASS_SITES for count in sites) >= 2


def _row(own: Dataset, groups: dict[str, Dataset], kind: str, seed: int) -> dict[str, float | None]:
    model, row = KINDS[kind].fit(own, seed), {}
    for name, other in groups.items():
        if other is own:
            tested, probabilities = own, cross_validate(own, kind, seed)[len(own.attributes)]
        else:
            tested = other.rows(~np.isin(other.sites, own.sites))
            probabilities = model.predict_proba(tested.x)
        has_classes = len(np.unique(tested.y)) > 1
        row[name] = round(metrics.auc(probabilities, tested.y), 4) if has_classes else None
    return row
