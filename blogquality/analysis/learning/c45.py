"""Grow and prune a C4.5 tree, with J48's defaults: confidence 0.25, two rows to a leaf."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from blogquality.analysis.learning.c45_splits import MIN_LEAF, TOLERANCE, SplitTest, best_test
from blogquality.analysis.learning.dataset import Dataset, Floats, Ints

_CONFIDENCE = 0.25
_Z = 0.6744897501960817
_MAX_DEPTH = 200


@dataclass
class TreeNode:
    """A node of a decision tree: a leaf, or a test with a child for each branch."""

    counts: Floats
    """The weight of the training rows in each class."""
    test: SplitTest | None = None
    children: list["TreeNode"] = field(default_factory=list)

    def leaves(self) -> Iterator["TreeNode"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    def make_leaf(self) -> None:
        self.test, self.children = None, []


def build_tree(data: Dataset) -> TreeNode:
    rows, weights = np.arange(len(data)), np.ones(len(data))
    root = _grow(data, rows, weights, 0)
    _collapse(root)
    _prune(root, data, rows, weights)
    return root


def _counts(data: Dataset, rows: Ints, weights: Floats) -> Floats:
    return np.bincount(data.y[rows], weights, len(data.classes)).astype(float)


def _errors(counts: Floats) -> float:
    return float(counts.sum() - counts.max())


def _divide(
    test: SplitTest, data: Dataset, rows: Ints, weights: Floats
) -> Iterator[tuple[Ints, Floats]]:
    """Yield each branch's rows and weights. A row without the value enters every branch in part."""
    branch = test.branch_of(data.x[rows, test.attribute])
    missing = np.isnan(branch)
    sizes = np.bincount(branch[~missing].astype(int), weights[~missing], test.branches)
    shares = sizes / sizes.sum() if sizes.sum() else np.full(test.branches, 1 / test.branches)
    for n, share in enumerate(shares):
        enters = (branch == n) | (missing & (share > TOLERANCE))
        yield rows[enters], np.where(missing, weights * share, weights)[enters]


def _grow(data: Dataset, rows: Ints, weights: Floats, depth: int) -> TreeNode:
    node = TreeNode(_counts(data, rows, weights))
    is_large = weights.sum() > 2 * MIN_LEAF - TOLERANCE
    if is_large and _errors(node.counts) > TOLERANCE and depth < _MAX_DEPTH:
        node.test = best_test(data, rows, weights)
    if node.test:
        parts = _divide(node.test, data, rows, weights)
        node.children = [_grow(data, *part, depth + 1) for part in parts]
    return node


def _collapse(node: TreeNode) -> None:
    if sum(_errors(leaf.counts) for leaf in node.leaves()) >= _errors(node.counts) - 1e-3:
        node.make_leaf()
    for child in node.children:
        _collapse(child)


def _estimate(counts: Floats) -> float:
    """The upper end of the confidence interval for a leaf's errors."""
    total = float(counts.sum())
    return _upper(total, _errors(counts)) if total > TOLERANCE else 0.0


def _upper(total: float, errors: float) -> float:
    if errors < 1:
        none: float = total * (1 - _CONFIDENCE ** (1 / total))
        return none + errors * (max(_upper(total, 1), 1) - none)
    if errors + 0.5 >= total:
        return total
    rate, z2 = (errors + 0.5) / total, _Z**2
    spread = _Z * math.sqrt(rate * (1 - rate) / total + z2 / (4 * total**2))
    return total * (rate + z2 / (2 * total) + spread) / (1 + z2 / total)


def _estimate_with(node: TreeNode, data: Dataset, rows: Ints, weights: Floats) -> float:
    """The subtree's estimated errors if it had these rows."""
    if node.test is None:
        return _estimate(_counts(data, rows, weights))
    parts = zip(node.children, _divide(node.test, data, rows, weights), strict=True)
    return sum(_estimate_with(child, data, *part) for child, part in parts)


def _prune(node: TreeNode, data: Dataset, rows: Ints, weights: Floats) -> None:
    """Keep the subtree, make it a leaf, or raise its heaviest branch in its place."""
    node.counts = _counts(data, rows, weights)
    if node.test is None:
        return
    for child, part in zip(node.children, _divide(node.test, data, rows, weights), strict=True):
        _prune(child, data, *part)
    most = max(child.counts.sum() for child in node.children)
    heaviest = [child for child in node.children if child.counts.sum() > most - TOLERANCE][-1]
    raised = _estimate_with(heaviest, data, rows, weights)
    kept = sum(_estimate(leaf.counts) for leaf in node.leaves())
    if _estimate(node.counts) < min(kept, raised) + 0.1 + TOLERANCE:
        node.make_leaf()
    elif raised < kept + 0.1 + TOLERANCE:
        node.test, node.children = heaviest.test, heaviest.children
        _prune(node, data, rows, weights)
