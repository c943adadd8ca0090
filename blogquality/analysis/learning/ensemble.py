"""The default model: a forest and a logistic regression, joined and calibrated.

The regression is the better on a few hundred rows and the forest on thousands: see
benchmarks/models.py.
"""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from blogquality.analysis.learning import gain
from blogquality.analysis.learning.dataset import Dataset, Floats, Ints
from blogquality.analysis.learning.forest import Forest
from blogquality.analysis.learning.linear import LogisticModel
from blogquality.analysis.learning.prior import JudgementPrior

_TREES, _QUICK_TREES = 100, 15
_SUBSET_SIZES = (10, 40, None)
"""A third of the trees each sees the 10 and the 40 attributes of highest gain, and all of them."""
_MAX_VALUES = 12
_INNER_FOLDS = 4
_FLOOR = 0.01
_ROWS_FOR_HALF_TRUST = 12
_PRIOR_STRENGTH = 20
"""Holds the calibration near an even mix until there are rows enough to say otherwise."""

Input = tuple[int, int | None]
"""An attribute, and for a nominal one the value whose presence is the input."""


@dataclass
class Ensemble:
    """A classifier that mixes the log probabilities of a forest and a logistic regression."""

    inputs: list[Input]
    forest: Forest
    linear: LogisticModel
    calibration: list[float]
    """The weights of the forest and of the regression, then an offset for each class."""
    prior: JudgementPrior | None = None

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        inputs, classes = _inputs(data), len(data.classes)
        x, owners = _one_hot(data.x, inputs), [attribute for attribute, _ in inputs]
        ranked = [n for n, _ in gain.rank(data)]
        subsets = [np.flatnonzero(np.isin(owners, ranked[:size])) for size in _SUBSET_SIZES]
        forest, votes = Forest.fit(x, data, subsets, _QUICK_TREES if quick else _TREES, seed)

        logits = np.zeros((len(data), classes))
        inner = np.unique(data.sites, return_inverse=True)[1] % _INNER_FOLDS
        for held in (inner == n for n in range(_INNER_FOLDS)):
            if held.any() and not held.all():
                logits[held] = LogisticModel.fit(x[~held], data.y[~held], classes).logits(x[held])
        prior = JudgementPrior.fit(data)
        base = prior.logits(data.x) if prior else np.zeros((len(data), classes))
        trust = len(data) / (len(data) + _ROWS_FOR_HALF_TRUST) if prior else 1
        calibration = _calibrate(_log_probabilities(votes, logits), data.y, base, trust)
        return cls(inputs, forest, LogisticModel.fit(x, data.y, classes), calibration, prior)

    def predict_proba(self, x: Floats) -> Floats:
        encoded = _one_hot(x, self.inputs)
        votes, _ = self.forest.traverse(encoded)
        log_probabilities = _log_probabilities(votes, self.linear.logits(encoded))
        logits = log_probabilities @ self.calibration[:2] + self.calibration[2:]
        return np.asarray(softmax(logits + (self.prior.logits(x) if self.prior else 0), axis=1))

    def contributions(self, x: Floats, positive: int) -> Floats:
        encoded = _one_hot(x, self.inputs)
        # Around even odds, a change in the probability is a quarter of that in the log odds.
        by_input = 4 * self.calibration[0] * self.forest.traverse(encoded, positive)[1]
        by_input += self.calibration[1] * self.linear.contributions(encoded, positive)
        contributions = np.zeros(x.shape)
        np.add.at(contributions.T, [attribute for attribute, _ in self.inputs], by_input.T)
        if self.prior:
            logits = self.prior.logits(x)
            contributions[:, self.prior.attribute] += 2 * logits[:, positive] - logits.sum(axis=1)
        return contributions

    def to_json(self) -> dict[str, Any]:
        return {
            "inputs": self.inputs,
            "forest": self.forest.to_json(),
            "linear": asdict(self.linear),
            "calibration": self.calibration,
            **({"start": asdict(self.prior)} if self.prior else {}),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        inputs = [(attribute, value) for attribute, value in data["inputs"]]
        return cls(
            inputs,
            Forest.from_json(data["forest"]),
            LogisticModel(**data["linear"]),
            data["calibration"],
            JudgementPrior(**data["start"]) if "start" in data else None,
        )


def _inputs(data: Dataset) -> list[Input]:
    inputs: list[Input] = []
    for n, (attribute, column) in enumerate(zip(data.attributes, data.x.T, strict=True)):
        if attribute.values is None:
            inputs.append((n, None))
        else:
            counts = np.bincount(column[~np.isnan(column)].astype(int), minlength=1)
            repeated = min(_MAX_VALUES, max(1, int((counts > 1).sum())))
            inputs += [(n, int(value)) for value in np.argsort(-counts, kind="stable")[:repeated]]
    return inputs


def _one_hot(x: Floats, inputs: list[Input]) -> Floats:
    """A column for each input: numbers as they are, and 0 or 1 for a value. NaN stays NaN."""
    columns = x[:, [attribute for attribute, _ in inputs]]
    wanted = np.array([np.nan if value is None else value for _, value in inputs])
    as_is = np.isnan(wanted) | np.isnan(columns)
    return np.clip(np.where(as_is, columns, columns == wanted), -1e29, 1e29)


def _log_probabilities(votes: Floats, logits: Floats) -> Floats:
    """The log probabilities of the forest and of the regression, by row, class and model."""
    return np.log(np.stack([votes, softmax(logits, axis=1)], axis=-1) + _FLOOR)


def _calibrate(log_probabilities: Floats, y: Ints, base: Floats, trust: float) -> list[float]:
    """Fit the mix by Platt's scaling, on predictions for rows that neither model had seen.

    `base` are the logits that the mix adds to, and `trust` scales its weights' prior.
    """
    classes = log_probabilities.shape[1]
    truth, start = np.eye(classes)[y], np.array([trust / 2, trust / 2, *np.zeros(classes)])

    def loss(p: Floats) -> tuple[float, Floats]:
        predicted = log_softmax(log_probabilities @ p[:2] + p[2:] + base, axis=1)
        error, drift = np.exp(predicted) - truth, p - start
        gradient = np.r_[np.einsum("rc,rcp->p", error, log_probabilities), error.sum(axis=0)]
        penalty = _PRIOR_STRENGTH * drift @ drift / 2
        return penalty - (truth * predicted).sum(), gradient + _PRIOR_STRENGTH * drift

    # Weights below zero would turn the order of the rows around.
    bounds = [(0.05, 10.0)] * 2 + [(-30.0, 30.0)] * classes
    best: list[float] = minimize(loss, start, jac=True, bounds=bounds).x.round(6).tolist()
    return best
