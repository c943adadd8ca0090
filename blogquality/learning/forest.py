"""The default model: scikit-learn's extremely randomised trees, calibrated, kept as plain data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from blogquality.learning import gain
from blogquality.learning.dataset import Dataset, Floats, Ints

_TREES = 100
_QUICK_TREES = 20
_VIEWS = (10, 40, None)
"""A third of the trees each sees the 10 and the 40 attributes of highest gain, and all of them."""
_MAX_VALUES = 12
_MAX_LEAVES = 256
_FLOOR = 0.01


@dataclass
class Forest:
    inputs: list[tuple[int, int | None]]
    """An attribute, and for a nominal one the value whose presence is the input."""
    roots: Ints
    nodes: dict[str, NDArray[Any]]
    """All trees' nodes end to end. A leaf leads to itself."""
    slope: float
    offsets: Floats

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        from sklearn.ensemble import ExtraTreesClassifier

        inputs = _inputs(data)
        x, classes = _spread_out(data.x, inputs), len(data.classes)
        ranked = [n for n, _ in gain.rank(data)]
        trees, votes = [], np.zeros((len(data), classes))
        for view in _VIEWS:
            best = set(ranked[:view])
            columns = np.array([n for n, (attribute, _) in enumerate(inputs) if attribute in best])
            part = np.ascontiguousarray(x[:, columns])
            forest = ExtraTreesClassifier(
                _QUICK_TREES if quick else _TREES,
                criterion="entropy",
                min_samples_leaf=2,
                max_features=1 / 3,
                max_leaf_nodes=_MAX_LEAVES,
                bootstrap=True,
                random_state=seed + (view or 0),
                n_jobs=-1 if part.size > 50_000 else 1,
            ).fit(part, data.y)
            for tree, sample in zip(forest.estimators_, forest.estimators_samples_, strict=True):
                trees.append(_plain(tree.tree_, columns, forest.classes_, classes))
                # Calibration needs honest votes: of the trees that saw no row of the same site.
                unseen = ~np.isin(data.sites, data.sites[sample])
                votes[unseen] += trees[-1]["shares"][tree.apply(part[unseen], check_input=False)]
        roots = np.cumsum([0] + [len(tree["input"]) for tree in trees[:-1]])
        for tree, root in zip(trees, roots, strict=True):
            tree["left"] += root
            tree["right"] += root
        nodes = {key: np.concatenate([tree[key] for tree in trees]) for key in trees[0]}
        return cls(inputs, roots, nodes, *_calibrate(votes, data.y))

    def _walk(self, x: Floats, positive: int | None = None) -> tuple[Floats, Floats]:
        """Take every row down every tree at once. Each step's change goes to its attribute."""
        nodes, spread = self.nodes, _spread_out(x, self.inputs)
        owners = np.array([attribute for attribute, _ in self.inputs])
        rows = np.arange(len(x))[:, None]
        at, pulls = np.tile(self.roots, (len(x), 1)), np.zeros(x.size)
        while True:
            tested = nodes["input"][at]
            value = spread[rows, tested]
            goes_left = np.where(
                np.isnan(value), nodes["missing_left"][at], value <= nodes["threshold"][at]
            )
            below = np.where(goes_left, nodes["left"][at], nodes["right"][at])
            if (below == at).all():
                return nodes["shares"][at].mean(axis=1), pulls.reshape(x.shape) / len(self.roots)
            if positive is not None:
                change = nodes["shares"][below, positive] - nodes["shares"][at, positive]
                pulls += np.bincount(
                    (rows * x.shape[1] + owners[tested]).ravel(), change.ravel(), x.size
                )
            at = below

    def chances(self, x: Floats) -> Floats:
        votes = self._walk(x)[0]
        return np.asarray(softmax(self.slope * np.log(votes + _FLOOR) + self.offsets, axis=1))

    def pulls(self, x: Floats, positive: int) -> Floats:
        return self._walk(x, positive)[1]

    def to_json(self) -> dict[str, Any]:
        return {
            "inputs": self.inputs,
            "roots": self.roots.tolist(),
            "nodes": {key: values.tolist() for key, values in self.nodes.items()},
            "slope": self.slope,
            "offsets": self.offsets.tolist(),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        nodes = {key: np.array(values) for key, values in data["nodes"].items()}
        own = np.arange(len(nodes["left"]))
        if (nodes["left"] < own).any() or (nodes["right"] < own).any():
            raise ValueError("a tree has a cycle")
        inputs = [(attribute, value) for attribute, value in data["inputs"]]
        return cls(inputs, np.array(data["roots"]), nodes, data["slope"], np.array(data["offsets"]))


def _inputs(data: Dataset) -> list[tuple[int, int | None]]:
    inputs: list[tuple[int, int | None]] = []
    for n, (attribute, column) in enumerate(zip(data.attributes, data.x.T, strict=True)):
        if attribute.values is None:
            inputs.append((n, None))
        else:
            counts = np.bincount(column[~np.isnan(column)].astype(int), minlength=1)
            common = np.argsort(-counts, kind="stable")[
                : min(_MAX_VALUES, max(1, int((counts > 1).sum())))
            ]
            inputs += [(n, int(value)) for value in common]
    return inputs


def _spread_out(x: Floats, inputs: list[tuple[int, int | None]]) -> NDArray[np.float32]:
    """Missing stays missing. The trees compare 32-bit floats."""
    columns = x[:, [attribute for attribute, _ in inputs]]
    wanted = np.array([np.nan if value is None else value for _, value in inputs])
    as_is = np.isnan(wanted) | np.isnan(columns)
    return np.clip(np.where(as_is, columns, columns == wanted), -1e30, 1e30).astype(np.float32)


def _plain(tree: Any, columns: Ints, present: Ints, classes: int) -> dict[str, NDArray[Any]]:
    own, is_leaf = np.arange(tree.node_count), tree.children_left < 0
    shares = np.zeros((tree.node_count, classes))
    shares[:, present] = tree.value[:, 0].round(4)
    return {
        "input": columns[np.where(is_leaf, 0, tree.feature)],
        "threshold": np.where(is_leaf, 0, np.clip(tree.threshold, -1e31, 1e31)),
        "missing_left": tree.missing_go_to_left.astype(int),
        "left": np.where(is_leaf, own, tree.children_left),
        "right": np.where(is_leaf, own, tree.children_right),
        "shares": shares,
    }


def _calibrate(votes: Floats, y: Ints) -> tuple[float, Floats]:
    """Platt's scaling for any number of classes. The slope stays positive, to keep the order."""
    voted = votes.sum(axis=1) > 0
    logs = np.log(votes[voted] / votes[voted].sum(axis=1, keepdims=True) + _FLOOR)
    truth = np.eye(votes.shape[1])[y[voted]]

    def loss(p: Floats) -> tuple[float, Floats]:
        predicted = log_softmax(p[0] * logs + p[1:], axis=1)
        error, drift = np.exp(predicted) - truth, p - start  # a weak pull toward no change
        gradient = np.array([(error * logs).sum(), *error.sum(axis=0)]) + drift
        return float(drift @ drift / 2 - (truth * predicted).sum()), gradient

    start = np.array([1.0, *np.zeros(votes.shape[1])])
    bounds = [(0.1, 10.0), *[(-30.0, 30.0)] * votes.shape[1]]
    best = minimize(loss, start, jac=True, bounds=bounds).x.round(6)
    return float(best[0]), best[1:]
