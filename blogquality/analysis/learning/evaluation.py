"""Cross-validation. All that looks at the labels happens inside the folds."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from blogquality.analysis.learning import gain, metrics
from blogquality.analysis.learning.cleansing import CleansedTable
from blogquality.analysis.learning.dataset import Dataset, Floats, Ints
from blogquality.analysis.learning.model import KINDS

FORMAT = 1
FOLDS = 10
KEPT = (1, 2, 3, 5, 10, 20, 50)
Fold = tuple[Ints, Ints]
Tracker = Callable[[Sequence[Any]], Iterable[Any]]
"""Passes the steps of long work through, and may show how far it is."""


def folds(data: Dataset, seed: int) -> list[Fold]:
    """Split into stratified training and test rows, with each site on one side.

    There are ten folds, or fewer for a tiny table.
    """
    from sklearn.model_selection import StratifiedGroupKFold

    count = min(FOLDS, len(np.unique(data.sites)), int(data.class_counts.max()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        splits = splitter.split(data.x, data.y, data.sites)
        return [(train, test) for train, test in splits if len(test)]


def cross_validate(
    data: Dataset,
    kind: str,
    seed: int,
    kept: Sequence[int] = (),
    splits: Iterable[Fold] | None = None,
) -> dict[int, Floats]:
    """Each row's probabilities from the fold that did not see it, by the number of attributes."""
    everything = len(data.attributes)
    probabilities = {k: np.zeros((len(data), len(data.classes))) for k in (*kept, everything)}
    for train, test in folds(data, seed) if splits is None else splits:
        training = data.rows(train)
        model = KINDS[kind].fit(training, seed)
        probabilities[everything][test] = model.predict_proba(data.x[test])
        ranked = [n for n, _ in gain.rank(training)] if kept else []
        for k in kept:
            best = sorted(ranked[:k])
            model = KINDS[kind].fit(training.columns(best), seed, quick=True)
            probabilities[k][test] = model.predict_proba(data.x[test][:, best])
    return probabilities


def evaluate(
    cleansed: CleansedTable, kind: str, seed: int, track: Tracker = iter, kept: Sequence[int] = KEPT
) -> dict[str, Any]:
    """The content of evaluation.json. Each number of features in `kept` costs ten more models."""
    data = cleansed.data
    everything, splits = len(data.attributes), folds(data, seed)
    fewer = [k for k in kept if k < everything]
    probabilities = cross_validate(data, kind, seed, fewer, track(splits))
    majority = np.tile(data.class_counts / len(data), (len(data), 1))
    counts = zip(data.classes, data.class_counts.tolist(), strict=True)
    figures = metrics.summarise(data, probabilities[everything], cleansed.positive, seed)
    return {
        "format": FORMAT,
        "model": kind,
        "target": cleansed.target,
        "positive": data.classes[cleansed.positive],
        "rows": len(data),
        "sites": len(np.unique(data.sites)),
        "features": everything,
        "folds": len(splits),
        "seed": seed,
        "class_counts": {name: n for name, n in counts if n},
        "dropped": cleansed.dropped,
        "notes": cleansed.notes,
        "warnings": cleansed.warnings + _doubts(figures["auc"]),
        **figures,
        "baseline": metrics.summarise(data, majority, cleansed.positive, seed),
        "information_gain": [
            {"feature": data.attributes[n].name, "bits": round(bits, 4)}
            for n, bits in gain.rank(data)
        ],
        "by_features_kept": [
            {"features": k, "auc": round(metrics.auc(each, data.y), 4)}
            for k, each in probabilities.items()
        ],
    }


def _doubts(auc: dict[str, Any]) -> list[str]:
    if auc["value"] is not None and min(auc["value"], auc["low"] or 0) > 0.5:
        return []
    return [
        "On these labels the model is no better than chance, as far as one can tell. Label more "
        "blogs before you rely on its scores."
    ]
