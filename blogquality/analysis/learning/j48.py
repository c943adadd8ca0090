"""A C4.5 tree as a model: its predictions, its stored form, and its text as Weka prints it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from blogquality.analysis.learning.c45 import TreeNode, build_tree
from blogquality.analysis.learning.c45_splits import TOLERANCE, SplitTest
from blogquality.analysis.learning.dataset import Attribute, Dataset, Floats


@dataclass
class J48:
    """A classifier that is one pruned C4.5 decision tree, the same as Weka's J48 grows."""

    root: TreeNode

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        return cls(build_tree(data))

    def predict_proba(self, x: Floats) -> Floats:
        probabilities = np.tile(_shares(self.root), (len(x), 1))
        for _, weights, step in _steps(self.root, x, np.ones(len(x))):
            probabilities += np.outer(weights, step)
        return np.clip(probabilities, 0, 1)

    def contributions(self, x: Floats, positive: int) -> Floats:
        contributions = np.zeros(x.shape)
        for attribute, weights, step in _steps(self.root, x, np.ones(len(x))):
            contributions[:, attribute] += weights * step[positive]
        return contributions

    def to_json(self) -> dict[str, Any]:
        return _node_to_json(self.root)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(_node_from_json(data))

    def text(self, attributes: Sequence[Attribute], classes: Sequence[str]) -> str:
        """The tree as Weka prints it."""
        if self.root.test is None:
            return f": {leaf_text(self.root, self.root, classes)}"
        return "\n".join(_lines(self.root, attributes, classes, ""))


def _shares(node: TreeNode) -> Floats:
    shares: Floats = node.counts / node.counts.sum()
    return shares


def _steps(node: TreeNode, x: Floats, weights: Floats) -> Iterator[tuple[int, Floats, Floats]]:
    """Yield each branch's attribute, each row's weight in it, and its change to the probabilities.

    A row without the value takes every branch in part. An empty branch changes nothing.
    """
    if node.test is None or not weights.any():
        return
    branch = node.test.branch_of(x[:, node.test.attribute])
    for n, child in enumerate(node.children):
        if child.counts.sum() > TOLERANCE:
            share = child.counts.sum() / node.counts.sum()
            entering = weights * np.where(np.isnan(branch), share, branch == n)
            yield node.test.attribute, entering, _shares(child) - _shares(node)
            yield from _steps(child, x, entering)


def _node_to_json(node: TreeNode) -> dict[str, Any]:
    data: dict[str, Any] = {"counts": node.counts.tolist()}
    if node.test:
        data |= {"attribute": node.test.attribute, "threshold": node.test.threshold}
        data["children"] = [_node_to_json(child) for child in node.children]
    return data


def _node_from_json(data: dict[str, Any]) -> TreeNode:
    children = [_node_from_json(child) for child in data.get("children", ())]
    test = SplitTest(data["attribute"], len(children), data["threshold"]) if children else None
    return TreeNode(np.array(data["counts"], float), test, children)


def branch_text(test: SplitTest, branch: int, attributes: Sequence[Attribute]) -> str:
    if values := attributes[test.attribute].values:
        return f"= {values[branch]}"
    number = f"{test.threshold:.6f}".rstrip("0").rstrip(".")
    return f"{'>' if branch else '<='} {'0' if number == '-0' else number}"


def leaf_class(leaf: TreeNode, parent: TreeNode) -> int:
    counts = leaf.counts if leaf.counts.sum() > TOLERANCE else parent.counts
    return int((counts > counts.max() - TOLERANCE).argmax())


def leaf_text(leaf: TreeNode, parent: TreeNode, classes: Sequence[str]) -> str:
    """A leaf as text: its class, the weight of its rows, and that of the wrong ones among them."""
    total = float(leaf.counts.sum())
    errors = total - float(leaf.counts.max())
    weights = (total, errors) if errors > TOLERANCE else (total,)
    shown = "/".join(str(int(100 * weight + 0.5) / 100) for weight in weights)
    return f"{classes[leaf_class(leaf, parent)]} ({shown})"


def _lines(
    node: TreeNode, attributes: Sequence[Attribute], classes: Sequence[str], indent: str
) -> Iterator[str]:
    assert node.test
    name = attributes[node.test.attribute].name
    for n, child in enumerate(node.children):
        line = f"{indent}{name} {branch_text(node.test, n, attributes)}"
        if child.test:
            yield line
            yield from _lines(child, attributes, classes, indent + "|   ")
        else:
            yield f"{line}: {leaf_text(child, node, classes)}"
