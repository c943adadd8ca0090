"""Choose a node's test as C4.5 (Quinlan 1993) does in Weka's J48."""

import math
from dataclasses import dataclass

import numpy as np

from blogquality.analysis.learning.dataset import Dataset, Floats, Ints
from blogquality.analysis.learning.gain import information

TOLERANCE = 1e-6
MIN_LEAF = 2
_MIN_GAP = 1e-5
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class SplitTest:
    """The test on one attribute by which a tree's node sends a row to one of its branches."""

    attribute: int
    branches: int
    threshold: float | None = None
    """None for a nominal attribute, which has a branch for each value."""

    def branch_of(self, column: Floats) -> Floats:
        """The branch for each value of the attribute; NaN where the value is missing."""
        if self.threshold is None:
            return column
        return np.where(np.isnan(column), np.nan, column >= self.threshold + TOLERANCE)


@dataclass(frozen=True)
class _Candidate:
    test: SplitTest
    gain: float
    ratio: float


def best_test(data: Dataset, rows: Ints, weights: Floats) -> SplitTest | None:
    """The test with the highest gain ratio, among those whose gain is at least average."""
    by_class = np.eye(len(data.classes))[data.y[rows]] * weights[:, None]
    by_class = by_class[:, by_class.any(axis=0)]
    numeric = [n for n, attribute in enumerate(data.attributes) if attribute.values is None]
    candidates = []
    step = max(1, _CELLS_AT_ONCE // by_class.size)
    for start in range(0, len(numeric), step):
        candidates += _cuts(data, rows, by_class, numeric[start : start + step])
    for n, attribute in enumerate(data.attributes):
        if attribute.values:
            candidates += _branches(data.x[rows, n], by_class, n, len(attribute.values))

    # An attribute with nearly a value for each row would drag the average up.
    is_wide = [len(a.values or ()) >= 0.3 * len(data) for a in data.attributes]
    gains = [c.gain for c in candidates if all(is_wide) or not is_wide[c.test.attribute]]
    best, best_ratio = None, 0.0
    for each in sorted(candidates, key=lambda c: c.test.attribute) if gains else ():
        if each.gain >= sum(gains) / len(gains) - 1e-3 and each.ratio > best_ratio + TOLERANCE:
            best, best_ratio = each.test, each.ratio
    if best is None or best.threshold is None:
        return best
    seen = data.x[:, best.attribute]
    return SplitTest(best.attribute, 2, float(seen[seen < best.threshold + TOLERANCE].max()))


def _candidate(test: SplitTest, gain: float, sizes: list[float], total: float) -> _Candidate:
    """A test with its gain ratio, for which the rows without a value count as one more branch."""
    split = float(information(np.array([*sizes, max(0.0, total - sum(sizes))])))
    return _Candidate(test, gain, gain * total / split if split > TOLERANCE else 0.0)


def _branches(column: Floats, by_class: Floats, attribute: int, values: int) -> list[_Candidate]:
    """The test of a nominal attribute, unless under two of its branches have rows enough."""
    known = ~np.isnan(column)
    table = np.zeros((values, by_class.shape[1]))
    np.add.at(table, column[known].astype(int), by_class[known])
    sizes = table.sum(axis=1)
    if np.count_nonzero(sizes > MIN_LEAF - TOLERANCE) < 2:
        return []
    total = float(by_class.sum())
    gain = float(information(table.sum(axis=0)) - information(table).sum()) / total
    return [_candidate(SplitTest(attribute, values), gain, sizes.tolist(), total)]


def _cuts(data: Dataset, rows: Ints, by_class: Floats, columns: list[int]) -> list[_Candidate]:
    """The best cut of each of these attributes, all found at once."""
    x = data.x[np.ix_(rows, np.array(columns))].T
    order = np.argsort(x, axis=1)
    x = np.take_along_axis(x, order, axis=1)
    below = (by_class[order] * ~np.isnan(x)[..., None]).cumsum(axis=1)
    known, left = below[:, -1], below[:, :-1].sum(axis=2)
    known_weight, total = known.sum(axis=1), float(by_class.sum())
    least = np.clip(0.1 * known_weight / len(data.classes), MIN_LEAF, 25)[:, None] - TOLERANCE
    allowed = (
        (x[:, :-1] + _MIN_GAP < x[:, 1:]) & (left > least) & (known_weight[:, None] - left > least)
    )
    which, _ = np.nonzero(allowed)
    sides = below[:, :-1][allowed]
    after = information(sides) + information(np.maximum(known[which] - sides, 0))
    gains = np.full(allowed.shape, -np.inf)
    gains[allowed] = (information(known)[which] - after) / total

    found = []
    first_best = (gains > gains.max(axis=1, keepdims=True) - TOLERANCE).argmax(axis=1)
    for n, at in enumerate(first_best.tolist()):
        cuts = int(allowed[n].sum())
        # The more cuts there were to choose from, the less the best one means.
        if cuts and (gain := gains[n, at] - math.log2(cuts) / total) > TOLERANCE:
            test = SplitTest(columns[n], 2, (x[n, at] + x[n, at + 1]) / 2)
            sizes = [left[n, at], known_weight[n] - left[n, at]]
            found.append(_candidate(test, gain, sizes, total))
    return found
