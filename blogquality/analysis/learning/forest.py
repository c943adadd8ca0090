"""scikit-learn's extremely randomised trees, kept as plain data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from blogquality.analysis.learning.dataset import Dataset, Floats, Ints

_CELLS_FOR_THREADS = 50_000


@dataclass
class Forest:
    """A forest of extremely randomised trees as flat arrays, which can be stored as JSON."""

    roots: Ints
    nodes: dict[str, NDArray[Any]]
    """All trees' nodes end to end. A leaf leads to itself."""

    @classmethod
    def fit(
        cls, x: Floats, data: Dataset, subsets: list[Ints], trees_per_subset: int, seed: int
    ) -> tuple[Self, Floats]:
        """Train some trees on each subset of the columns.

        Returns the forest and each row's out-of-bag votes: those of the trees that saw no row of
        its site.
        """
        present, sites = np.unique(data.y), np.unique(data.sites, return_inverse=True)[1]
        groves, roots, start = [], [], 0
        votes = np.zeros((len(data), len(data.classes)))
        for n, columns in enumerate(subsets):
            part = np.ascontiguousarray(x[:, columns], np.float32)
            grown = _extra_trees(part, data.y, trees_per_subset, seed + n)
            trees = [each.tree_ for each in grown.estimators_]
            offsets = np.cumsum([0, *(tree.node_count for tree in trees)])
            shares = np.zeros((offsets[-1], len(data.classes)))
            shares[:, present] = np.concatenate([tree.value[:, 0] for tree in trees]).round(4)
            for tree, sample, offset in zip(
                trees, grown.estimators_samples_, offsets, strict=False
            ):
                unseen = np.bincount(sites[sample], minlength=len(data))[sites] == 0
                votes[unseen] += shares[offset + tree.apply(part[unseen])]
            splits = _as_arrays(trees, columns, start + offsets)
            groves.append({**splits, "shares": shares})
            roots.append(start + offsets[:-1])
            start += offsets[-1]
        nodes = {key: np.concatenate([grove[key] for grove in groves]) for key in groves[0]}
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)
        return cls(np.concatenate(roots), nodes), votes

    def traverse(self, x: Floats, positive: int | None = None) -> tuple[Floats, Floats]:
        """Each row's votes by class, and each column's contribution to those for `positive`."""
        nodes, rows = self.nodes, np.arange(len(x))[:, None]
        narrowed = x.astype(np.float32)  # as the trees saw their rows
        at, contributions = np.tile(self.roots, (len(x), 1)), np.zeros(x.size)
        while True:
            tested = nodes["input"][at]
            value = narrowed[rows, tested]
            goes_left = np.where(
                np.isnan(value), nodes["missing_left"][at], value <= nodes["threshold"][at]
            )
            below = np.where(goes_left, nodes["left"][at], nodes["right"][at])
            if (below == at).all():
                votes = nodes["shares"][at].mean(axis=1)
                return votes, contributions.reshape(x.shape) / len(self.roots)
            if positive is not None:
                change = nodes["shares"][below, positive] - nodes["shares"][at, positive]
                cells = rows * x.shape[1] + tested
                contributions += np.bincount(cells.ravel(), change.ravel(), x.size)
            at = below

    def to_json(self) -> dict[str, Any]:
        return {"roots": self.roots.tolist(), **{k: v.tolist() for k, v in self.nodes.items()}}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        nodes = {key: np.array(values) for key, values in data.items()}
        own = np.arange(len(nodes["left"]))
        if (nodes["left"] < own).any() or (nodes["right"] < own).any():
            raise ValueError("a tree has a cycle")
        return cls(nodes.pop("roots"), nodes)


def _extra_trees(x: NDArray[np.float32], y: Ints, count: int, seed: int) -> Any:
    """A fitted `ExtraTreesClassifier`. Its classes are those that occur in `y`."""
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import, and not needed for scoring

    return ExtraTreesClassifier(
        count,
        criterion="entropy",
        min_samples_leaf=4,
        max_features=1 / 3,
        max_leaf_nodes=256,
        bootstrap=True,
        random_state=seed,
        n_jobs=-1 if x.size > _CELLS_FOR_THREADS else 1,
    ).fit(x, y)


def _as_arrays(trees: list[Any], columns: Ints, bounds: Ints) -> dict[str, NDArray[Any]]:
    """The splits of some trees end to end, with their nodes numbered between the `bounds`."""
    names = ("children_left", "children_right", "feature", "threshold", "missing_go_to_left")
    left, right, tested, threshold, missing_left = (
        np.concatenate([getattr(tree, name) for tree in trees]) for name in names
    )
    roots = np.repeat(bounds[:-1], np.diff(bounds))
    own, is_leaf = np.arange(bounds[0], bounds[-1]), left < 0
    return {
        "input": columns[np.where(is_leaf, 0, tested)],
        "threshold": np.where(is_leaf, 0, np.clip(threshold, -1e30, 1e30)),
        "missing_left": missing_left.astype(int),
        "left": np.where(is_leaf, own, roots + left),
        "right": np.where(is_leaf, own, roots + right),
    }
