import json

import numpy as np
import pytest

from blogquality.analysis.graph.adjacency import write_adjacency
from blogquality.analysis.graph.bow_tie import strong_components
from blogquality.analysis.graph.scores import pagerank
from blogquality.tables.edge_lists import read_edge_list


def test_the_cnr_graph(shared, tmp_path):
    expected = json.loads((shared / "reference/graph/expected.json").read_text())
    graph = read_edge_list(shared / "reference/graph/cnr-2000.edges.tsv.xz")
    ranks = dict(zip(map(int, graph.names), pagerank(graph), strict=True))
    top = dict(expected["pagerank_top10"])
    assert {node: ranks[node] for node in top} == pytest.approx(top, rel=1e-6)
    assert sorted(ranks.values())[-10:] == pytest.approx(sorted(top.values()), rel=1e-6)
    sizes = np.bincount(strong_components(graph))
    assert (len(sizes), sizes.max()) == (expected["scc_count"], expected["largest_scc"])
    sources, targets = (np.array(graph.names, np.int32)[ends] for ends in graph.out.nonzero())
    order = np.lexsort((targets, sources))
    write_adjacency(tmp_path / "out", len(graph), sources[order], targets[order])
    assert (tmp_path / "out").stat().st_size <= expected["arcs"]
