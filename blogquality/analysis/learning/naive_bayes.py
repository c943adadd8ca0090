"""Naive Bayes over numbers and nominal values. scikit-learn's takes neither a mix nor gaps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from blogquality.analysis.learning.dataset import Dataset, Floats


@dataclass
class NaiveBayes:
    """A naive Bayes classifier.

    It has a normal curve for each numeric attribute and class, and Laplace's estimate for each
    nominal value.
    """

    priors: list[float]
    tables: list[dict[str, Any]]

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        counts = data.class_counts + 1
        tables = []
        for column, attribute in zip(data.x.T, data.attributes, strict=True):
            known = ~np.isnan(column)
            by_class = [column[known & (data.y == n)] for n in range(len(data.classes))]
            if attribute.values is None:
                tables.append(_curves(column[known], by_class))
            else:
                size = len(attribute.values)
                seen = np.array([np.bincount(v.astype(int), minlength=size) + 1 for v in by_class])
                tables.append({"chances": (seen / seen.sum(axis=1, keepdims=True)).T.tolist()})
        return cls((counts / counts.sum()).tolist(), tables)

    def _log_likelihoods(self, x: Floats) -> Floats:
        """The log likelihood by row, attribute and class. A missing value says nothing."""
        log_likelihoods = np.zeros((*x.shape, len(self.priors)))
        for n, table in enumerate(self.tables):
            known = ~np.isnan(x[:, n])
            if "chances" in table:
                log_likelihoods[known, n] = np.log(table["chances"])[x[known, n].astype(int)]
            else:
                distance = (x[known, n, None] - table["means"]) / table["deviations"]
                log_likelihoods[known, n] = -0.5 * distance**2 - np.log(table["deviations"])
        return log_likelihoods

    def predict_proba(self, x: Floats) -> Floats:
        totals = np.log(self.priors) + self._log_likelihoods(x).sum(axis=1)
        return np.asarray(softmax(totals, axis=1))

    def contributions(self, x: Floats, positive: int) -> Floats:
        log_likelihoods = self._log_likelihoods(x)
        totals = np.log(self.priors) + log_likelihoods.sum(axis=1)
        totals[:, positive] = -np.inf
        rival = log_likelihoods[np.arange(len(x)), :, totals.argmax(axis=1)]
        return np.asarray(log_likelihoods[..., positive] - rival)

    def to_json(self) -> dict[str, Any]:
        return {"priors": self.priors, "tables": self.tables}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["priors"], data["tables"])


def _curves(known: Floats, by_class: list[Floats]) -> dict[str, Any]:
    """A normal curve for each class. As in Weka, none is narrower than a sixth of the mean step."""
    distinct = np.unique(known)
    step = np.ptp(distinct) / (len(distinct) - 1) if len(distinct) > 1 else 1.0
    samples = [v if len(v) else known if len(known) else np.zeros(1) for v in by_class]
    return {
        "means": [float(sample.mean()) for sample in samples],
        "deviations": [float(max(sample.std(), step / 6)) for sample in samples],
    }
