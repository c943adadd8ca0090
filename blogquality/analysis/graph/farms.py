"""Flag groups of sites whose reputation is nearly all of their own making.

It seeks dense cliques, closed rings, and stars whose boosters exchange links only with one centre.
The thresholds are ours. A closed circle of friends can look the same, so no score is changed.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from blogquality.analysis.graph.digraph import Flags, Graph, Ints, matrix_of

_OUTSIDE_SHARE = 0.1
_CLIQUE_SIZE, _CLIQUE_DENSITY = 6, 0.5
_CORES = (5, 10, 20, 40)
_RING_SIZE, _RING_DEGREE = 10, 4
_BOOSTERS = 10
_NEARLY_ALL = 0.9


def link_farms(graph: Graph, components: Ints, is_read: Flags | None = None) -> Ints:
    """Each node's farm, numbered from 1, or 0. `is_read` marks those whose links are known."""
    sources, targets = graph.out.nonzero()
    kept = sources != targets
    if is_read is not None:
        kept &= is_read[targets]
    sources, targets = sources[kept], targets[kept]
    flagged, known = np.zeros(len(graph), bool), len(graph) if is_read is None else is_read.sum()
    for groups in (components, *_cores(graph.mutual)):
        size, inner, inward, outward = _tally(groups, sources, targets)
        is_dense = (size >= _CLIQUE_SIZE) & (inner >= _CLIQUE_DENSITY * size * (size - 1))
        is_ring = (groups is components) & (size >= _RING_SIZE) & (inner >= _RING_DEGREE * size)
        # The largest component is closed by its nature.
        is_ring &= (outward <= _OUTSIDE_SHARE * inner) & (size < size.max(initial=0))
        is_apart = (inward <= _OUTSIDE_SHARE * inner) & (size < _NEARLY_ALL * known)
        flagged |= ((is_dense | is_ring) & is_apart)[groups]
    flagged |= _boosting(len(graph), sources, targets)
    within = flagged[sources] & flagged[targets]
    farms = connected_components(matrix_of(sources[within], targets[within], graph.out.shape))[1]
    numbers = np.zeros(len(graph), int)
    numbers[flagged] = np.unique(farms[flagged], return_inverse=True)[1] + 1
    return numbers


def _tally(groups: Ints, sources: Ints, targets: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """For each group: its nodes, and the links within it, into it and out of it."""
    size, is_inner = np.bincount(groups), groups[sources] == groups[targets]
    inner, inward, outward = (
        np.bincount(groups[ends], minlength=len(size))
        for ends in (sources[is_inner], targets[~is_inner], sources[~is_inner])
    )
    return size, inner, inward, outward


def _cores(mutual: Any) -> Iterator[Ints]:
    """The groups in which each node exchanges links with at least k others, for growing k."""
    alive = np.ones(mutual.shape[0], bool)
    for k in _CORES:
        while (weak := alive & (mutual @ alive < k)).any():
            alive &= ~weak
        if not alive.any():
            return
        yield connected_components(mutual.multiply(alive).multiply(alive[:, None]) > 0)[1]


def _boosting(size: int, sources: Ints, targets: Ints) -> Flags:
    """A star: many sites that exchange links with one centre, and with nothing else."""
    out_degrees, in_degrees = (np.bincount(ends, minlength=size) for ends in (sources, targets))
    goes_to, comes_from = np.zeros(size, int), np.zeros(size, int)
    goes_to[sources], comes_from[targets] = targets, sources
    is_leaf = (out_degrees == 1) & (in_degrees == 1) & (goes_to == comes_from)
    boosters = np.bincount(goes_to[is_leaf], minlength=size)
    is_centre = (boosters >= _BOOSTERS) & (boosters >= 0.8 * in_degrees)
    return np.asarray(is_centre | (is_leaf & is_centre[goes_to]))
