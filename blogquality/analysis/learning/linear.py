"""A logistic regression on the ranks of the few best columns, kept as plain data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from blogquality.analysis.learning.dataset import Floats, Ints

_COLUMNS = 20
_LEVELS = np.linspace(0, 1, 51)
_ABSENT_CLASS = -20.0


@dataclass
class LogisticModel:
    """A logistic regression on standardised ranks. A missing value adds nothing, either way."""

    terms: list[dict[str, Any]]
    """Each has a `column`, a curve from its `values` to `ranks`, and `weights` for the classes."""
    intercepts: list[float]

    @classmethod
    def fit(cls, x: Floats, y: Ints, classes: int) -> Self:
        from sklearn.linear_model import LogisticRegression

        present = np.unique(y)
        terms = [_curve(n, column) for n, column in enumerate(x.T)]
        ranks = _ranks(x, terms)
        # The variance between the classes' mean ranks; each column's total variance is about 1.
        spread = sum((y == c).sum() * ranks[y == c].mean(axis=0) ** 2 for c in present)
        best = np.sort(np.argsort(-spread, kind="stable")[:_COLUMNS])
        weights, intercepts = np.zeros((len(best), classes)), np.full(classes, _ABSENT_CLASS)
        intercepts[present] = 0
        if len(present) > 1:
            fitted = LogisticRegression(C=0.1, max_iter=500).fit(ranks[:, best], y)
            rows = present[-len(fitted.coef_) :]  # of two classes, only the second has weights
            weights[:, rows], intercepts[rows] = fitted.coef_.T, fitted.intercept_
        kept = [terms[n] | {"weights": w} for n, w in zip(best, weights.tolist(), strict=True)]
        return cls(kept, intercepts.tolist())

    def logits(self, x: Floats) -> Floats:
        weights = np.array([term["weights"] for term in self.terms])
        return np.asarray(_ranks(x, self.terms) @ weights + self.intercepts)

    def contributions(self, x: Floats, positive: int) -> Floats:
        """What each column adds to the log odds of the class against the mean of the others."""
        weights = np.array([term["weights"] for term in self.terms])
        against = weights[:, positive] - np.delete(weights, positive, axis=1).mean(axis=1)
        contributions = np.zeros(x.shape)
        contributions[:, [term["column"] for term in self.terms]] = _ranks(x, self.terms) * against
        return contributions


def _curve(n: int, column: Floats) -> dict[str, Any]:
    """The curve from a column's values to their ranks, with a mean of 0 and a deviation of 1."""
    known = np.sort(column[~np.isnan(column)])
    if not len(known):
        return {"column": n, "values": [0.0], "ranks": [0.0]}
    values = np.unique(known[(_LEVELS * (len(known) - 1)).astype(int)])
    ranks = np.searchsorted(known, values) + np.searchsorted(known, values, "right")
    seen = np.interp(known, values, ranks)
    standard = (ranks - seen.mean()) / (seen.std() or 1)
    return {"column": n, "values": values.tolist(), "ranks": standard.round(6).tolist()}


def _ranks(x: Floats, terms: list[dict[str, Any]]) -> Floats:
    ranks = [np.interp(x[:, term["column"]], term["values"], term["ranks"]) for term in terms]
    return np.asarray(np.nan_to_num(np.column_stack(ranks)))
