"""The bow tie of Broder and others (WWW 2000): a core, and how all else hangs on it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from blogquality.analysis.graph.digraph import Flags, Graph, Ints

PARTS = ("core", "in", "out", "tube", "tendril", "disconnected")


def strong_components(graph: Graph) -> Ints:
    return np.asarray(connected_components(graph.out, connection="strong")[1])


def bow_tie(graph: Graph, components: Ints) -> NDArray[np.str_]:
    """Each node's part of the bow tie. The core is the largest strong component.

    Of equally large components, the one with most links is taken.
    """
    if not len(graph):
        return np.array([], str)
    links = np.bincount(components, graph.out_degrees + np.diff(graph.into.indptr))
    core = components == np.lexsort((links, np.bincount(components)))[-1]
    before, after = _reached(graph.into, core), _reached(graph.out, core)
    tube = _reached(graph.out, before) & _reached(graph.into, after)
    weak = connected_components(graph.out, connection="weak")[1]
    attached = weak == weak[core.argmax()]
    return np.select([core, before, after, tube, attached], PARTS[:-1], PARTS[-1])


def _reached(links: Any, start: Flags) -> Flags:
    """The nodes reachable from `start`, by one search from an added node that links to them."""
    size = len(start)
    grown = sparse.vstack([links, sparse.csr_array(start[None].astype(float))], format="csr")
    grown.resize((size + 1, size + 1))
    reached = np.zeros(size + 1, bool)
    reached[breadth_first_order(grown, size, return_predecessors=False)] = True
    return reached[:size]
