"""Related nodes, by co-citation (Small) and bibliographic coupling (Kessler)."""

from typing import Any

import numpy as np

from blogquality.analysis.graph.digraph import Floats, Ints, row_of


class LinkSimilarity:
    """The cosine between rows of a link matrix: coupling, or co-citation if it is transposed.

    A column counts for less the more rows have it: to be in one short blogroll together says more
    than to link to the same encyclopedia. A constant in the denominator keeps two rows with a
    single link each from being a perfect match.
    """

    def __init__(self, links: Any) -> None:
        self._links = links
        rows = np.bincount(links.indices, minlength=links.shape[1])
        self._weights = 1 / np.log2(np.maximum(rows, 2)) ** 2
        self._lengths = np.sqrt(links @ self._weights)

    def cosines(self, row: int) -> Floats:
        """The similarity of every row to this one."""
        own = np.zeros(len(self._weights))
        own[row_of(self._links, row)] = 1
        shared = self._links @ (own * self._weights)
        return np.asarray(shared / (self._lengths * self._lengths[row] + 1))

    def shared(self, one: int, other: int) -> Ints:
        """The columns that two rows share, the rarest first."""
        both = np.intersect1d(row_of(self._links, one), row_of(self._links, other))
        return both[np.argsort(-self._weights[both], kind="stable")]
