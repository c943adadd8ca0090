from itertools import permutations
from random import Random

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.analysis.graph import scores
from blogquality.analysis.graph.adjacency import Adjacency, write_adjacency
from blogquality.analysis.graph.bow_tie import bow_tie, strong_components
from blogquality.analysis.graph.digraph import Graph
from blogquality.analysis.graph.farms import link_farms
from blogquality.analysis.graph.url_table import UrlTable, write_urls
from blogquality.tables.edge_lists import read_edge_list


def graph_of(edges):
    names = sorted({end for edge in edges for end in edge})
    return Graph(names, *([names.index(edge[end]) for edge in edges] for end in (0, 1)))


def test_scores_agree_with_networkx():
    other = networkx.gnp_random_graph(60, 0.05, seed=3, directed=True)
    other.remove_nodes_from(list(networkx.isolates(other)))
    graph = graph_of(list(other.edges))

    def listed(values):
        return np.array([values[name] for name in graph.names])

    trusted = np.arange(len(graph)) < 3
    seeds = dict.fromkeys(graph.names[:3], 1)
    assert scores.pagerank(graph) == pytest.approx(
        listed(networkx.pagerank(other, tol=1e-12, max_iter=500))
    )
    assert scores.pagerank(graph, trusted) == pytest.approx(
        listed(networkx.pagerank(other, personalization=seeds, tol=1e-12, max_iter=500)), abs=1e-9
    )
    for ours, theirs in zip(scores.hits(graph.out), networkx.hits(other), strict=True):
        assert ours == pytest.approx(listed(theirs) / listed(theirs).max(), abs=1e-6)


def test_pagerank_over_that_of_an_unlinked_site():
    graph = graph_of(["ab", "cb", "bd", "be"])
    assert scores.over_unlinked(graph, scores.pagerank(graph)) == pytest.approx(
        [1, 2.7, 1, 1 + 0.85 * 1.35, 1 + 0.85 * 1.35]
    )


def test_the_bow_tie():
    graph = graph_of(["ab", "ba", "ia", "bo", "it", "to", "ix", "yo", "dz"])
    assert dict(zip(graph.names, bow_tie(graph, strong_components(graph)), strict=True)) == {
        "a": "core",
        "b": "core",
        "i": "in",
        "o": "out",
        "t": "tube",
        "x": "tendril",
        "y": "tendril",
        "d": "disconnected",
        "z": "disconnected",
    }


@pytest.mark.parametrize(
    ("farm", "is_flagged"),
    [
        ([*permutations(range(100, 108), 2), (0, 100), (101, 1)], True),
        (
            [(100 + n, 100 + (n + k) % 30) for n in range(30) for k in (1, 2, 3, 5)] + [(0, 100)],
            True,
        ),
        ([edge for n in range(101, 115) for edge in ((100, n), (n, 100))], True),
        ([*permutations(range(100, 108), 2), *((n, 100 + n % 8) for n in range(20))], False),
        ([*permutations(range(100, 104), 2)], False),
    ],
    ids=["clique", "ring", "star", "well-cited circle", "four friends"],
)
def test_link_farms(farm, is_flagged):
    random = Random(1)
    honest = [(n, k) for n in range(60) for k in random.sample(range(60), 5)]
    graph = graph_of(honest + [(b, a) for a, b in honest[::3]] + farm)
    found = link_farms(graph, strong_components(graph))
    assert list(found) == [is_flagged and name >= 100 for name in graph.names]


@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 2**31 - 1))))
def test_adjacency_round_trip(tmp_path, links):
    links.sort()
    sources, targets = (np.array([link[end] for link in links], np.int32) for end in (0, 1))
    write_adjacency(tmp_path / "links", 701, sources, targets)
    stored = Adjacency(tmp_path / "links")
    assert list(zip(*stored.links(), strict=True)) == links
    for node in {0, 700, *sources.tolist()}:
        assert stored[node].tolist() == [target for source, target in links if source == node]


@given(st.sets(st.text("abé/ж", min_size=1, max_size=9)), st.sampled_from([0, 3, 2_100]))
def test_url_table_round_trip(tmp_path, texts, others):
    urls = sorted({"x" * 300 * (len(t) % 2) + t for t in texts} | {f"c/{n}" for n in range(others)})
    write_urls(tmp_path / "urls", urls)
    table = UrlTable(tmp_path / "urls")
    assert list(table) == urls
    for n in range(0, len(urls), 1 + len(urls) // 20):
        assert (table[n], table.number_of(urls[n]), table.number_of(urls[n] + "!")) == (
            urls[n],
            n,
            None,
        )
    assert table.number_of("") is None


@given(
    st.lists(st.tuples(*[st.sampled_from(["0", "7", "007", "ж", "a.test"])] * 2), min_size=1),
    st.sampled_from(["{}\t{}", "{} {}", "{},{}\n,", "{};{};0.5", '"{}", "{}"', "  {}   {} "]),
    st.sampled_from(["", "# made, by me\n", "header"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_edge_lists_as_people_save_them(tmp_path, edges, line, start, ending, charset):
    start = line.format("Source", "Target") + "\n" if start == "header" else start
    text = start + "".join(line.format(*edge) + "\n" for edge in edges)
    (tmp_path / "edges").write_bytes(text.replace("\n", ending).encode(charset))
    graph = read_edge_list(tmp_path / "edges")
    found = {(graph.names[a], graph.names[b]) for a, b in zip(*graph.out.nonzero(), strict=True)}
    assert found == set(edges)


def test_a_header_says_which_column_is_which(tmp_path):
    (tmp_path / "edges").write_text("weight,target,source\n1,b,a\n")
    assert read_edge_list(tmp_path / "edges").names == ["a", "b"]
