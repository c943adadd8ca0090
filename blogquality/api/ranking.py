"""Rank a collection or a list of edges, and join ranks from the whole web to a collection."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from blogquality.analysis.graph.digraph import Flags, Graph
from blogquality.analysis.graph.ranking import GraphRanking
from blogquality.api.outputs import require_distinct, write_rows, write_text
from blogquality.errors import UserError
from blogquality.storage.folder import Collection, require_collection
from blogquality.storage.index.blog_graph import BlogGraph
from blogquality.storage.index.store import Index
from blogquality.storage.inputs import record_inputs
from blogquality.storage.labels import label_key
from blogquality.storage.reputation import store_outside
from blogquality.tables.edge_lists import graphml, read_edge_list
from blogquality.tables.overwriting import check_place
from blogquality.tables.rank_files import Ranks, look_up
from blogquality.tables.user_files import read_bytes, text_of

_GOOD_LABELS = ("good", "curated", "top", "trusted")


def rank(
    source: Path,
    trust: str | None = None,
    outside: Sequence[Path] = (),
    *,
    table_file: Path | None = None,
    graphml_file: Path | None = None,
    top: int = 10,
) -> dict[str, Any]:
    """Rank a collection or a list of edges, and return the summary that `rank --json` prints.

    The rank files in `outside` are first joined to the collection's table. All nodes' scores go to
    the two files, if those are named.
    """
    inputs = (source, *outside, *([Path(trust)] if trust else []))
    require_distinct(table_file, graphml_file)
    for path in filter(None, (table_file, graphml_file)):
        check_place(path, inputs)
    joined = join_outside(source, outside) if outside else {}
    ranking = (rank_collection if source.is_dir() else rank_edges)(source, trust)
    if table_file:
        write_rows(table_file, ["node", *ranking.columns], ranking.rows(), *inputs)
    if graphml_file:
        write_text(graphml_file, graphml(ranking.graph, ranking.columns), *inputs)
    cited = (row for row in ranking.rows() if row["is_blog"] and row["in_degree"])
    return ranking.structure() | {
        "outside": joined,
        "top": list(islice(ranking.rows(), top)),
        "top_blogs": list(islice(cited, top)) if source.is_dir() else [],
    }


def rank_edges(path: Path, trust: str | None) -> GraphRanking:
    """Rank the nodes of a list of edges. `trust` is a file of those that TrustRank starts from."""
    graph = read_edge_list(path)
    if not trust:
        return GraphRanking(graph)
    names = set(_read_names(trust))
    nodes = [n for n, name in enumerate(graph.names) if name in names]
    return GraphRanking(graph, _marked(graph, nodes, trust))


def rank_collection(folder: Path, trust: str | None) -> GraphRanking:
    """Rank a collection's sites. TrustRank starts from `trust`: a label, or a file of URLs."""
    with Index(folder) as index:
        blog_graph = BlogGraph(index)
        ranking = GraphRanking(
            blog_graph.graph,
            _trusted(blog_graph, trust),
            blog_graph.graph.is_read,
            blog_graph.mirrors,
        )
    blogs = [blog_graph.blogs.get(n) for n in range(len(blog_graph.graph))]
    ranking.columns["is_blog"] = [blog is not None for blog in blogs]
    ranking.columns["label"] = [(blog and blog.label) or None for blog in blogs]
    return ranking


def _trusted(blog_graph: BlogGraph, trust: str | None) -> Flags | None:
    labels = sorted({blog.label for blog in blog_graph.blogs.values()} - {""})
    trust = trust or next((label for label in labels if label_key(label) in _GOOD_LABELS), None)
    if trust is None:
        return None
    if spellings := {label for label in labels if label_key(label) == label_key(trust)}:
        nodes = [n for n, blog in blog_graph.blogs.items() if blog.label in spellings]
    elif Path(trust).is_file():
        nodes = [blog_graph.directory.node(url) for url in _read_names(trust)]
    else:
        raise UserError(f"no blog has the label {trust}; there are {', '.join(labels) or 'none'}")
    return _marked(blog_graph.graph, nodes, trust)


def _read_names(file: str) -> list[str]:
    lines = (line.strip() for line in text_of(read_bytes(Path(file), "list of nodes")).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _marked(graph: Graph, nodes: list[int], source: str) -> Flags:
    if not nodes:
        raise UserError(f"{source} names no node of the graph; write one on each line")
    return np.isin(np.arange(len(graph)), nodes)


def join_outside(folder: Path, files: Sequence[Path]) -> dict[str, int]:
    """Join rank files to a collection's table. Returns how many blogs each provider lists."""
    require_collection(folder)
    with Collection(folder) as collection:
        blogs = [c.url for c in collection.commits.values() if c.url and c.is_measured]
        joined: dict[str, dict[str, Ranks]] = {}
        for provider, ranks in [look_up(file, blogs) for file in files]:
            joined[provider] = ranks | joined.get(provider, {})
        for provider, ranks in joined.items():
            store_outside(folder, provider, ranks)
        record_inputs(folder, files)
        collection.write_tables()
    return {provider: len(ranks) for provider, ranks in joined.items()}
