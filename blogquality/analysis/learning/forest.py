"""scikit-learn's extremely randomised trees, kept as plain data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from blogquality.analysis.learning.dataset import Dataset, Floats, Ints

_MAX_LEAVES = 256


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
        from sklearn.ensemble import ExtraTreesClassifier

        classes = len(data.classes)
        trees, votes = [], np.zeros((len(data), classes))
        for n, columns in enumerate(subsets):
            part = np.ascontiguousarray(x[:, columns], np.float32)
            forest = ExtraTreesClassifier(
                trees_per_subset,
                criterion="entropy",
                min_samples_leaf=4,
                max_features=1 / 3,
                max_leaf_nodes=_MAX_LEAVES,
                bootstrap=True,
                random_state=seed + n,
                n_jobs=-1 if part.size > 50_000 else 1,
            ).fit(part, data.y)
            for tree, sample in zip(forest.estimators_, forest.estimators_samples_, strict=True):
                trees.append(_as_arrays(tree.tree_, columns, forest.classes_, classes))
                unseen = ~np.isin(data.sites, data.sites[sample])
                votes[unseen] += trees[-1]["shares"][tree.tree_.apply(part[unseen])]
        roots = np.cumsum([0] + [len(tree["input"]) for tree in trees[:-1]])
        for tree, root in zip(trees, roots, strict=True):
            tree["left"] += root
            tree["right"] += root
        nodes = {key: np.concatenate([tree[key] for tree in trees]) for key in trees[0]}
        return cls(roots, nodes), votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)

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
                return nodes["shares"][at].mean(axis=1), contributions.reshape(x.shape) / len(
                    self.roots
                )
            if positive is not None:
                change = nodes["shares"][below, positive] - nodes["shares"][at, positive]
                contributions += np.bincount(
                    (rows * x.shape[1] + tested).ravel(), change.ravel(), x.size
                )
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


def _as_arrays(tree: Any, columns: Ints, present: Ints, classes: int) -> dict[str, NDArray[Any]]:
    own, is_leaf = np.arange(tree.node_count), tree.children_left < 0
    shares = np.zeros((tree.node_count, classes))
    shares[:, present] = tree.value[:, 0].round(4)
    return {
        "input": columns[np.where(is_leaf, 0, tree.feature)],
        "threshold": np.where(is_leaf, 0, np.clip(tree.threshold, -1e30, 1e30)),
        "missing_left": tree.missing_go_to_left.astype(int),
        "left": np.where(is_leaf, own, tree.children_left),
        "right": np.where(is_leaf, own, tree.children_right),
        "shares": shares,
    }
