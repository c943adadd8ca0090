"""Information gain, with numbers cut into intervals as Weka's InfoGainAttributeEval does."""

import math

import numpy as np
from scipy.special import xlogy

from blogquality.analysis.learning.dataset import Dataset, Floats, Ints


def information(counts: Floats) -> Floats:
    """The entropy in bits of the counts along the last axis, times their sum."""
    totals = counts.sum(axis=-1)
    bits: Floats = (xlogy(totals, totals) - xlogy(counts, counts).sum(axis=-1)) / math.log(2)
    return bits


def rank(data: Dataset) -> list[tuple[int, float]]:
    """Each attribute's index and gain in bits, the best first.

    Many numbers get no cut and so no gain; the best cut that was refused orders those.
    """
    scored = []
    for n, attribute in enumerate(data.attributes):
        table, missing, best_cut = _table(data.x[:, n], data.y, attribute.values is not None)
        if table.sum():  # rows without a value are shared out among the values
            table = table + np.outer(table.sum(axis=1) / table.sum(), missing)
        scored.append((-round(_gain(table), 12), -best_cut, n))
    return [(n, abs(gain)) for gain, _, n in sorted(scored)]


def uncertainty_coefficient(column: Floats, y: Ints, is_nominal: bool) -> float:
    """The share of the label's entropy that one column explains. Being missing is a value."""
    table, missing, _ = _table(column, y, is_nominal)
    table = np.vstack([table, missing])
    return _gain(table) * len(y) / float(information(table.sum(axis=0)))


def _gain(table: Floats) -> float:
    gained = information(table.sum(axis=0)) - information(table).sum()
    return max(0.0, float(gained / table.sum())) if table.sum() else 0.0


def _table(column: Floats, y: Ints, is_nominal: bool) -> tuple[Floats, Floats, float]:
    """Class counts for each value or interval and for the missing, and the best cut's gain."""
    known, classes = ~np.isnan(column), int(y.max()) + 1
    values, index = np.unique(column[known], return_inverse=True)
    cells = np.bincount(index * classes + y[known], minlength=len(values) * classes)
    table = cells.reshape(-1, classes).astype(float)
    missing = np.bincount(y[~known], minlength=classes).astype(float)
    if is_nominal or len(table) < 2:
        return table, missing, 0.0
    return np.array(_intervals(table)), missing, _best_cut(table)[1] * known.mean()


def _best_cut(table: Floats) -> tuple[int, float]:
    below = table.cumsum(axis=0)
    total = below[-1]
    after = information(below[:-1]) + information(total - below[:-1])
    at = int(after.argmin())
    return at + 1, float((information(total) - after[at]) / total.sum())


def _intervals(table: Floats) -> list[Floats]:
    """Discretise while the gain pays for describing the cut (Fayyad and Irani, IJCAI 1993)."""
    total = table.sum(axis=0)
    if len(table) < 2:
        return [total]
    at, gain = _best_cut(table)
    parts = (total, table[:at].sum(axis=0), table[at:].sum(axis=0))
    whole, left, right = (np.count_nonzero(p) * information(p) / p.sum() for p in parts)
    cost = math.log2(3 ** int(np.count_nonzero(total)) - 2) - (whole - left - right)
    if gain <= 0 or gain <= (math.log2(len(table) - 1) + cost) / total.sum():
        return [total]
    return _intervals(table[:at]) + _intervals(table[at:])
