"""PageRank, TrustRank and HITS, by power iteration."""

from typing import Any

import numpy as np

from blogquality.analysis.graph.digraph import Flags, Floats, Graph

DAMPING = 0.85
_TOLERANCE = 1e-10


def pagerank(graph: Graph, trusted: Flags | None = None) -> Floats:
    """Each node's PageRank; they sum to 1.

    With `trusted` it is TrustRank: random jumps, and dead ends, lead only to those nodes.
    """
    if not len(graph):
        return np.zeros(0)
    jump = np.ones(len(graph)) if trusted is None else trusted.astype(float)
    jump /= jump.sum()
    share = DAMPING / np.maximum(graph.out_degrees, 1)
    rank, change = jump, 1.0
    while change > _TOLERANCE:
        following = graph.into @ (rank * share)
        following += (1 - following.sum()) * jump
        change, rank = np.abs(following - rank).sum(), following
    return np.asarray(rank)


def over_unlinked(graph: Graph, rank: Floats) -> Floats:
    """PageRank as a multiple of an unlinked node's, which does not shrink as a graph grows."""
    jumped = 1 - DAMPING * rank[graph.out_degrees > 0].sum()
    return np.asarray(rank * len(graph) / jumped)


def hits(to_authorities: Any, to_hubs: Any = None, rounds: int = 200) -> tuple[Floats, Floats]:
    """Hubs and authorities, each with a maximum of 1, of a link matrix or two weightings of it."""
    forward = to_authorities.T.tocsr()
    backward = to_authorities if to_hubs is None else to_hubs
    hubs = np.ones(backward.shape[0])
    for _ in range(rounds):
        authorities = _scaled(forward @ hubs)
        before, hubs = hubs, _scaled(backward @ authorities)
        if np.abs(hubs - before).max(initial=0) < _TOLERANCE:
            break
    return hubs.round(9), authorities.round(9)


def _scaled(values: Floats) -> Floats:
    return values / (values.max(initial=0) or 1)
