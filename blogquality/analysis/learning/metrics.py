"""Measures of predictions, and their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from blogquality.analysis.learning.dataset import Dataset, Floats, Ints

_RESAMPLES = 500
_ROC_POINTS = 200


class RocCurve:
    """The ROC curve of some scores. They are sorted once, so the AUC is cheap under any weights."""

    def __init__(self, scores: Floats, is_positive: Any) -> None:
        self._level = np.unique(scores.round(12), return_inverse=True)[1]
        self._is_positive = is_positive

    def _by_level(self, weights: Floats) -> tuple[Floats, Floats]:
        hits = np.bincount(self._level, weights * self._is_positive).astype(float)
        return hits, np.bincount(self._level, weights) - hits

    def auc(self, weights: Floats) -> float:
        hits, others = self._by_level(weights)
        pairs = hits.sum() * others.sum()
        return float(hits @ (others.cumsum() - others / 2) / pairs) if pairs else np.nan

    def curve(self) -> list[list[float]]:
        """Up to 200 points of the curve, each a false and a true positive rate."""
        hits, others = (
            np.r_[0, n[::-1].cumsum() / n.sum()] for n in self._by_level(np.ones(len(self._level)))
        )
        kept = np.unique(np.linspace(0, len(hits) - 1, _ROC_POINTS).round().astype(int))
        points: list[list[float]] = np.c_[others, hits][kept].round(4).tolist()
        return points


def auc(probabilities: Floats, y: Ints) -> float:
    """The area under the ROC curve. With over two classes, the mean of each against the rest."""
    ones = np.ones(len(y))
    return float(np.mean([RocCurve(probabilities[:, n], y == n).auc(ones) for n in np.unique(y)]))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0))


def summarise(data: Dataset, probabilities: Floats, positive: int, seed: int) -> dict[str, Any]:
    """Measure predictions. Each measure has a 95% interval, from resampling whole sites."""
    present, size = np.flatnonzero(data.class_counts), len(data.classes)
    curves = [RocCurve(probabilities[:, n], data.y == n) for n in present]
    cells = data.y * size + probabilities.argmax(axis=1)

    def confusion(weights: Floats) -> Floats:
        return (
            np.bincount(cells, weights, size * size)
            .reshape(size, size)[np.ix_(present, present)]
            .astype(float)
        )

    def measures(weights: Floats) -> dict[str, Any]:
        matrix, aucs = confusion(weights), np.array([each.auc(weights) for each in curves])
        recall = _ratio(matrix.diagonal(), matrix.sum(axis=1))
        return {
            "accuracy": matrix.trace() / matrix.sum(),
            "balanced_accuracy": np.nanmean(recall),
            "auc": np.nan if np.isnan(aucs).all() else np.nanmean(aucs),
            "precision": _ratio(matrix.diagonal(), matrix.sum(axis=0)),
            "recall": recall,
            "class_auc": aucs,
        }

    random, sites = np.random.default_rng(seed), np.unique(data.sites, return_inverse=True)[1]
    count, ones = int(sites.max()) + 1, np.ones(len(data))
    draws = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES)
    )
    whole, resampled = measures(ones), [measures(draw[sites].astype(float)) for draw in draws]

    def estimate(key: str, *at: int) -> dict[str, float | None]:
        return _estimate(
            np.asarray(whole[key])[at], [np.asarray(each[key])[at] for each in resampled]
        )

    return {
        **{key: estimate(key) for key in ("accuracy", "balanced_accuracy", "auc")},
        "brier": round(float(np.mean((probabilities[:, positive] - (data.y == positive)) ** 2)), 4),
        "confusion": confusion(ones).astype(int).tolist(),
        "classes": {
            data.classes[c]: {
                "precision": estimate("precision", n),
                "recall": estimate("recall", n),
                "auc": estimate("class_auc", n),
            }
            for n, c in enumerate(present)
        },
        "roc": RocCurve(probabilities[:, positive], data.y == positive).curve(),
    }


def _estimate(value: Any, resampled: Sequence[Any]) -> dict[str, float | None]:
    known = [each for each in resampled if not np.isnan(each)]
    if np.isnan(value) or not known:
        return dict.fromkeys(("value", "low", "high"))
    numbers = (value, *np.percentile(known, (2.5, 97.5)))
    return {
        key: round(float(n), 4) for key, n in zip(("value", "low", "high"), numbers, strict=True)
    }
