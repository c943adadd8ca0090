"""The bow tie of Broder and others (WWW 2000): a core, and how all else hangs on it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components, dijkstra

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
    """The nodes that can be reached from any of those in `start`."""
    return np.asarray(dijkstra(links, indices=np.flatnonzero(start), min_only=True) < np.inf)
