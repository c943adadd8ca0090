"""A C4.5 tree as a model: its predictions, its stored form, and its text as Weka prints it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from blogquality.analysis.learning.c45 import Node, build_tree
from blogquality.analysis.learning.c45_splits import TOLERANCE, Test
from blogquality.analysis.learning.dataset import Attribute, Dataset, Floats


@dataclass
class J48:
    root: Node

    @classmethod
    def fit(cls, data: Dataset, seed: int, *, quick: bool = False) -> Self:
        return cls(build_tree(data))

    def chances(self, x: Floats) -> Floats:
        chances = np.tile(_shares(self.root), (len(x), 1))
        for _, weights, step in _steps(self.root, x, np.ones(len(x))):
            chances += np.outer(weights, step)
        return np.clip(chances, 0, 1)

    def pulls(self, x: Floats, positive: int) -> Floats:
        pulls = np.zeros(x.shape)
        for attribute, weights, step in _steps(self.root, x, np.ones(len(x))):
            pulls[:, attribute] += weights * step[positive]
        return pulls

    def to_json(self) -> dict[str, Any]:
        return _node_to_json(self.root)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(_node_from_json(data))

    def text(self, attributes: Sequence[Attribute], classes: Sequence[str]) -> str:
        if self.root.test is None:
            return f": {leaf_text(self.root, self.root, classes)}"
        return "\n".join(_lines(self.root, attributes, classes, ""))


def _shares(node: Node) -> Floats:
    shares: Floats = node.counts / node.counts.sum()
    return shares


def _steps(node: Node, x: Floats, weights: Floats) -> Iterator[tuple[int, Floats, Floats]]:
    """Each branch's attribute, how much of each row takes it, and how it changes the chances.

    A row without the value takes every branch in part. An empty branch changes nothing.
    """
    if node.test is None or not weights.any():
        return
    branch = node.test.branch_of(x)
    for n, child in enumerate(node.children):
        if child.counts.sum() > TOLERANCE:
            share = child.counts.sum() / node.counts.sum()
            entering = weights * np.where(np.isnan(branch), share, branch == n)
            yield node.test.attribute, entering, _shares(child) - _shares(node)
            yield from _steps(child, x, entering)


def _node_to_json(node: Node) -> dict[str, Any]:
    data: dict[str, Any] = {"counts": node.counts.tolist()}
    if node.test:
        data |= {"attribute": node.test.attribute, "threshold": node.test.threshold}
        data["children"] = [_node_to_json(child) for child in node.children]
    return data


def _node_from_json(data: dict[str, Any]) -> Node:
    children = [_node_from_json(child) for child in data.get("children", ())]
    test = Test(data["attribute"], len(children), data["threshold"]) if children else None
    return Node(np.array(data["counts"], float), test, children)


def branch_text(test: Test, branch: int, attributes: Sequence[Attribute]) -> str:
    if values := attributes[test.attribute].values:
        return f"= {values[branch]}"
    number = f"{test.threshold:.6f}".rstrip("0").rstrip(".")
    return f"{'>' if branch else '<='} {'0' if number == '-0' else number}"


def leaf_class(leaf: Node, parent: Node) -> int:
    counts = leaf.counts if leaf.counts.sum() > TOLERANCE else parent.counts
    return int((counts > counts.max() - TOLERANCE).argmax())


def leaf_text(leaf: Node, parent: Node, classes: Sequence[str]) -> str:
    """The class, then the weight of the leaf's rows and of the wrong ones among them."""
    total = float(leaf.counts.sum())
    errors = total - float(leaf.counts.max())
    weights = (total, errors) if errors > TOLERANCE else (total,)
    shown = "/".join(str(int(100 * weight + 0.5) / 100) for weight in weights)
    return f"{classes[leaf_class(leaf, parent)]} ({shown})"


def _lines(
    node: Node, attributes: Sequence[Attribute], classes: Sequence[str], indent: str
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
