"""The trees of scikit-learn's `ExtraTreesClassifier`, grown by its builder alone.

The classifier copies and checks itself for each tree, which on a few hundred rows takes ten times
as long as the growing. The builder is not public, so pyproject.toml caps the version.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.tree._criterion import Entropy
from sklearn.tree._splitter import RandomSplitter
from sklearn.tree._tree import BestFirstTreeBuilder, Tree

from blogquality.analysis.learning.dataset import Ints

LEAST_ROWS_A_LEAF, MAX_LEAVES, SHARE_OF_COLUMNS = 4, 256, 1 / 3
_MAX_INT = 2**31 - 1
_CELLS_FOR_THREADS = 50_000


class GrownTree(NamedTuple):
    """A scikit-learn `Tree`, whose classes are those that occur, and the rows that it saw."""

    tree: Any
    sample: Ints


def grow_trees(x: NDArray[np.float32], y: Ints, count: int, seed: int) -> list[GrownTree]:
    """Each is split by entropy, on a bootstrap sample of the rows."""
    rows, columns = x.shape
    present, codes = np.unique(y, return_inverse=True)
    targets, classes = codes.astype(float)[:, None], np.array([len(present)], np.intp)
    has_gaps = np.isnan(x).any(axis=0)
    gaps, tried = has_gaps if has_gaps.any() else None, max(1, int(SHARE_OF_COLUMNS * columns))

    def grow(seeds: Ints) -> list[GrownTree]:
        chance, grown = np.random.RandomState(0), []
        for own in seeds:
            chance.seed(own)
            sample = chance.randint(0, rows, (rows,))
            chance.seed(own)
            leaf, tree = LEAST_ROWS_A_LEAF, Tree(columns, classes, 1)
            splitter = RandomSplitter(Entropy(1, classes), tried, leaf, 0.0, chance, None)
            builder = BestFirstTreeBuilder(splitter, 2 * leaf, leaf, 0.0, _MAX_INT, MAX_LEAVES, 0.0)
            builder.build(tree, x, targets, np.bincount(sample, minlength=rows).astype(float), gaps)
            grown.append(GrownTree(tree, sample))
        return grown

    seeds = np.random.RandomState(seed).randint(_MAX_INT, size=count)
    if x.size <= _CELLS_FOR_THREADS:
        return grow(seeds)
    with ThreadPoolExecutor(threads := os.cpu_count() or 1) as pool:
        return list(chain.from_iterable(pool.map(grow, np.array_split(seeds, threads))))
