"""A directed graph with named nodes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def matrix_of(sources: ArrayLike, targets: ArrayLike, shape: tuple[int, int]) -> Any:
    """A sparse matrix of ones, in which a repeated pair counts once."""
    from scipy import sparse  # a crawl needs it only for its final tables, and a worker never

    rows, columns = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


def row_of(matrix: Any, n: int) -> Ints:
    columns: Ints = matrix.indices[matrix.indptr[n] : matrix.indptr[n + 1]]
    return columns


class Graph:
    """A directed graph with named nodes, as the sparse matrices `out` and `into`.

    `sites` gives the same number to nodes on one site; by default each is a site of its own.
    """

    def __init__(
        self,
        names: Sequence[str],
        sources: ArrayLike,
        targets: ArrayLike,
        sites: Ints | None = None,
    ) -> None:
        self.names = names
        self.out = matrix_of(sources, targets, (len(names), len(names)))
        self.sites = np.arange(len(names)) if sites is None else sites

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def into(self) -> Any:
        return self.out.T.tocsr()

    @property
    def out_degrees(self) -> Ints:
        return np.asarray(np.diff(self.out.indptr))

    def in_sites(self, links: Any = None) -> Ints:
        """For each node, the number of other sites that link to it: at all, or in `links`."""
        sources, targets = (self.out if links is None else links).nonzero()
        foreign = self.sites[sources] != self.sites[targets]
        pairs = matrix_of(targets[foreign], self.sites[sources[foreign]], self.out.shape)
        return np.asarray(np.diff(pairs.indptr))

    @cached_property
    def mutual(self) -> Any:
        """The matrix of links that are returned, without those from a node to itself."""
        from scipy import sparse

        both = self.out.multiply(self.into)
        return (sparse.triu(both, 1) + sparse.tril(both, -1)).tocsr()
