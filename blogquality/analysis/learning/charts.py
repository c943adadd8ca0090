"""The geometry of the report's drawings. The template turns it into SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from blogquality.analysis.learning.c45 import TreeNode
from blogquality.analysis.learning.dataset import Attribute, Dataset
from blogquality.analysis.learning.j48 import J48, branch_text, leaf_class, leaf_text
from blogquality.analysis.learning.reasons import number

_CHAR, _ROW = 7.3, 34
_MAX_VALUES = 8
_BINS = 6


@dataclass
class NodeBox:
    """A tree's node as the report draws it, with the branch that leads to it from the left."""

    x: float
    y: float
    width: float
    text: str
    leaf_class: int | None
    branch: str = ""
    parent: "NodeBox | None" = None


def tree_boxes(tree: J48, attributes: Sequence[Attribute], classes: Sequence[str]) -> list[NodeBox]:
    """Lay a tree out: a row for each node, with its branches below it and to its right."""
    boxes: list[NodeBox] = []

    def place(
        node: TreeNode, above: TreeNode, x: float, branch: str, parent: NodeBox | None
    ) -> None:
        test, y = node.test, _ROW * (len(boxes) + 0.5)
        text = attributes[test.attribute].name if test else leaf_text(node, above, classes)
        kind = None if test else leaf_class(node, above)
        box = NodeBox(x, y, _CHAR * len(text) + 18, text, kind, branch, parent)
        boxes.append(box)
        labels = [branch_text(test, n, attributes) for n in range(test.branches)] if test else []
        for child, label in zip(node.children, labels, strict=True):
            place(child, node, x + 14 + _CHAR * max(map(len, labels)) + 24, label, box)

    place(tree.root, tree.root, 2, "", None)
    return boxes


def distribution(data: Dataset, n: int) -> dict[str, Any]:
    """For each value or quantile range of an attribute, its share of each class's rows."""
    attribute, column = data.attributes[n], data.x[:, n]
    known = column[~np.isnan(column)]
    values, counts = np.unique(known, return_counts=True)
    if attribute.values or len(values) <= _BINS:
        common = np.sort(values[np.argsort(-counts, kind="stable")[:_MAX_VALUES]])
        bins = {
            attribute.values[int(v)] if attribute.values else number(v): column == v for v in common
        }
        bins["all others"] = ~np.isin(column, common) & ~np.isnan(column)
    else:
        edges = np.unique(np.quantile(known, np.arange(1, _BINS) / _BINS, method="lower"))
        index = np.where(np.isnan(column), -1, np.searchsorted(edges, column))
        labels = [*(f"up to {number(edge)}" for edge in edges), f"over {number(edges[-1])}"]
        bins = {}
        for at, label in enumerate(labels):
            bins[label] = (index == at) | bins.get(label, False)
    bins["unknown"] = np.isnan(column)
    totals = np.maximum(data.class_counts, 1)
    rows = [
        (k, np.bincount(data.y[m], minlength=len(totals)) / totals)
        for k, m in bins.items()
        if m.any()
    ]
    return {"name": attribute.name, "rows": rows, "most": max(shares.max() for _, shares in rows)}


def curve_points(by_kept: list[dict[str, Any]]) -> list[tuple[float, float, int]]:
    """The curve of AUC (from 0.4 to 1) over features kept (on a log scale), in a unit square."""
    aucs = {point["features"]: point["auc"] for point in by_kept}
    widest = math.log(max(2, *aucs))
    return [(math.log(n) / widest, max(0, (auc - 0.4) / 0.6), n) for n, auc in aucs.items()]
