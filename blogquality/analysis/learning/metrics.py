"""Measures of predictions, and their intervals."""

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
    return np.asarray(np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0))


def summarise(data: Dataset, probabilities: Floats, positive: int, seed: int) -> dict[str, Any]:
    """Measure predictions. Each measure has a 95% interval, from resampling whole sites."""
    present, size = np.flatnonzero(data.class_counts), len(data.classes)
    curves = [RocCurve(probabilities[:, n], data.y == n) for n in present]
    cells = data.y * size + probabilities.argmax(axis=1)
    random, sites = np.random.default_rng(seed), np.unique(data.sites, return_inverse=True)[1]
    count, weights = int(sites.max()) + 1, np.ones(len(data))
    # In each array, the first entry is for the rows as they are, and the others for the resamples.
    matrices = np.empty((1 + _RESAMPLES, len(present), len(present)))
    aucs = np.empty((1 + _RESAMPLES, len(present)))
    for n in range(1 + _RESAMPLES):
        confusion = np.bincount(cells, weights, size * size).reshape(size, size)
        matrices[n] = confusion[np.ix_(present, present)]
        aucs[n] = [curve.auc(weights) for curve in curves]
        draws = np.bincount(random.integers(count, size=count), minlength=count)
        weights = draws[sites].astype(float)
    right = matrices.diagonal(axis1=1, axis2=2)
    precision, recall = (_ratio(right, matrices.sum(axis=axis)) for axis in (1, 2))
    return {
        "accuracy": _estimate(right.sum(axis=1) / matrices.sum(axis=(1, 2))),
        "balanced_accuracy": _estimate(_mean_of_known(recall)),
        "auc": _estimate(_mean_of_known(aucs)),
        "brier": round(float(np.mean((probabilities[:, positive] - (data.y == positive)) ** 2)), 4),
        "confusion": matrices[0].astype(int).tolist(),
        "classes": {
            data.classes[c]: {
                "precision": _estimate(precision[:, n]),
                "recall": _estimate(recall[:, n]),
                "auc": _estimate(aucs[:, n]),
            }
            for n, c in enumerate(present)
        },
        "roc": RocCurve(probabilities[:, positive], data.y == positive).curve(),
    }


def _mean_of_known(values: Floats) -> Floats:
    """Each row's mean without its NaNs; NaN if it has nothing else."""
    return _ratio(np.nansum(values, axis=1), np.sum(~np.isnan(values), axis=1))


def _estimate(values: Floats) -> dict[str, float | None]:
    """The first value, with the 95% interval of the resampled ones after it."""
    value, known = values[0], values[1:][~np.isnan(values[1:])]
    if np.isnan(value) or not len(known):
        return dict.fromkeys(("value", "low", "high"))
    numbers = (round(float(n), 4) for n in (value, *np.percentile(known, (2.5, 97.5))))
    return dict(zip(("value", "low", "high"), numbers, strict=True))
