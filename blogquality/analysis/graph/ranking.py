"""A graph's scores and structure, as the command `rank` reports them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from blogquality.analysis.graph import scores
from blogquality.analysis.graph.bow_tie import PARTS, bow_tie, strong_components
from blogquality.analysis.graph.digraph import Flags, Floats, Graph
from blogquality.analysis.graph.farms import link_farms


class GraphRanking:
    """A table with a row for each node: PageRank, HITS, TrustRank, bow-tie part and link farm."""

    def __init__(
        self,
        graph: Graph,
        trusted: Flags | None = None,
        is_read: Flags | None = None,
        mirrors: Mapping[int, int] | None = None,
    ) -> None:
        self.graph, self._mirrors = graph, mirrors or {}
        self._trusted = 0 if trusted is None else int(trusted.sum())
        self._components = strong_components(graph)
        hubs, authorities = scores.hits(graph.out)
        nothing = [None] * len(graph)
        self.columns: dict[str, list[Any]] = {
            "pagerank": _rounded(scores.pagerank(graph)),
            "hub": hubs.tolist(),
            "authority": authorities.tolist(),
            "trustrank": nothing if trusted is None else _rounded(scores.pagerank(graph, trusted)),
            "in_degree": graph.in_sites().tolist(),
            "out_degree": graph.out_degrees.tolist(),
            "bow_tie": bow_tie(graph, self._components).tolist(),
            "component": (self._components + 1).tolist(),
            "link_farm": [n or None for n in link_farms(graph, self._components, is_read).tolist()],
            "mirror_of": list(nothing),
        }
        for mirror, original in self._mirrors.items():
            self.columns["mirror_of"][mirror] = graph.names[original]

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows from the highest PageRank down; ties are in the order of the nodes."""
        for n in np.argsort(-np.array(self.columns["pagerank"]), kind="stable").tolist():
            yield {"node": self.graph.names[n]} | {k: v[n] for k, v in self.columns.items()}

    def structure(self) -> dict[str, Any]:
        """A summary of the whole graph: its size, components, bow tie, farms and mirrors."""
        names, sizes = self.graph.names, np.bincount(self._components)
        parts, farms = Counter(self.columns["bow_tie"]), dict[int, list[str]]()
        for name, farm in zip(names, self.columns["link_farm"], strict=True):
            if farm:
                farms.setdefault(farm, []).append(name)
        return {
            "nodes": len(names),
            "links": self.graph.out.nnz,
            "strong_components": len(sizes),
            "largest_component": int(sizes.max(initial=0)),
            "bow_tie": {part: parts[part] for part in PARTS},
            "link_farms": [farms[n] for n in sorted(farms)],
            "mirrors": {names[m]: names[original] for m, original in self._mirrors.items()},
            "trusted": self._trusted,
        }


def _rounded(values: Floats) -> list[float]:
    """Round to eight digits, so that ties stay ties whatever the order of the sums."""
    return [float(f"{value:.8g}") for value in values.tolist()]
