"""Rank sites by their links: PageRank, HITS, TrustRank, the bow tie, link farms and mirrors."""

import argparse
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from blogquality.cli.terminal import add_json, counted, output_file, say, say_json, say_table
from blogquality.errors import UserError

if TYPE_CHECKING:
    from blogquality.graph.digraph import Flags, Graph
    from blogquality.graph.ranking import Ranking

_SHOWN = 10
_GOOD_LABELS = ("good", "curated", "top", "trusted")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="DIR|EDGES", help="a collection, or a list of edges")
    add("--out", type=Path, metavar="FILE", help="write a CSV with a row for each node")
    add("--graphml", type=Path, metavar="FILE", help="write the graph with its scores")
    add("--trust", metavar="LABEL|FILE", help="start TrustRank from these blogs, or listed nodes")
    add(
        "--outside",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="join a Tranco, Majestic or Common Crawl rank file to features.csv; may be repeated",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.collection.files import replacing
    from blogquality.collection.tables import replace_table
    from blogquality.graph.edge_lists import graphml

    inputs = (args.source, *args.outside, *([Path(args.trust)] if args.trust else []))
    out, drawing = (path and output_file(path, *inputs) for path in (args.out, args.graphml))
    joined = _join_outside(args.source, args.outside) if args.outside else {}
    graph, ranking, trusted = (_of_collection if args.source.is_dir() else _of_edges)(args)
    if out:
        replace_table(out, ["node", *ranking.columns], ranking.rows())
    if drawing:
        with replacing(drawing) as file:
            file.writelines(graphml(graph, ranking.columns))
    cited = (row for row in ranking.rows() if row["is_blog"] and row["in_degree"])
    summary = ranking.structure() | {
        "trusted": trusted,
        "outside": joined,
        "top": list(islice(ranking.rows(), _SHOWN)),
        "top_blogs": list(islice(cited, _SHOWN)) if args.source.is_dir() else [],
    }
    if args.json:
        say_json(summary)
    else:
        _say(summary)
        say(*(f"Wrote {path}." for path in (out, drawing) if path))
    return 0


def _of_edges(args: argparse.Namespace) -> "tuple[Graph, Ranking, int]":
    from blogquality.graph.edge_lists import read_edge_list
    from blogquality.graph.ranking import Ranking

    graph, trusted = read_edge_list(args.source), None
    if args.trust:
        listed = set(_listed(args.trust))
        trusted = _marked(graph, [n for n, k in enumerate(graph.names) if k in listed], args.trust)
    return graph, Ranking(graph, trusted), 0 if trusted is None else int(trusted.sum())


def _of_collection(args: argparse.Namespace) -> "tuple[Graph, Ranking, int]":
    from blogquality.graph.ranking import Ranking
    from blogquality.index.blogosphere import Blogosphere
    from blogquality.index.store import Index

    with Index(args.source) as index:
        web = Blogosphere(index)
        graph, labels = web.graph, sorted({blog.label for blog in web.blogs.values()} - {""})
        trust = args.trust or next((k for k in labels if k.lower() in _GOOD_LABELS), None)
        if trust is None or trust in labels:
            nodes = [n for n, blog in web.blogs.items() if blog.label == trust]
        elif Path(trust).is_file():
            nodes = [web.members.node(address) for address in _listed(trust)]
        else:
            raise UserError(
                f"no blog has the label {trust}; there are {', '.join(labels) or 'none'}"
            )
        trusted = _marked(graph, nodes, trust) if trust else None
        ranking = Ranking(graph, trusted, graph.is_read, web.mirrors)
    blogs = [web.blogs.get(n) for n in range(len(graph))]
    ranking.columns["is_blog"] = [blog is not None for blog in blogs]
    ranking.columns["label"] = [(blog and blog.label) or None for blog in blogs]
    return graph, ranking, len(set(nodes))


def _listed(name: str) -> list[str]:
    from blogquality.parsing.user_files import read_bytes, text_of

    lines = (line.strip() for line in text_of(read_bytes(Path(name), "list of nodes")).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _marked(graph: "Graph", nodes: list[int], source: str) -> "Flags":
    import numpy as np

    if not nodes:
        raise UserError(f"{source} names no node of the graph; write one on each line")
    return np.isin(np.arange(len(graph)), nodes)


def _join_outside(folder: Path, files: list[Path]) -> dict[str, int]:
    """For each provider, the blogs that it lists."""
    from blogquality.collection.folder import Collection, require_collection
    from blogquality.collection.reputation import store_outside
    from blogquality.graph.outside import look_up

    require_collection(folder)
    with Collection(folder) as collection:
        blogs = [c.url for c in collection.commits.values() if c.url and c.is_measured]
        joined: dict[str, dict[str, dict[str, int]]] = {}
        for provider, ranks in [look_up(file, blogs) for file in files]:
            joined[provider] = ranks | joined.get(provider, {})
        for provider, ranks in joined.items():
            store_outside(folder, provider, ranks)
        collection.write_tables()
    return {provider: len(ranks) for provider, ranks in joined.items()}


def _say(summary: dict[str, Any]) -> None:
    from blogquality.tables.reading import listed

    say(
        f"{counted(summary['nodes'], 'node')} and {counted(summary['links'], 'link')}, in "
        f"{counted(summary['strong_components'], 'strong component')}.",
        "Bow tie: " + ", ".join(f"{n:,} {part}" for part, n in summary["bow_tie"].items()) + ".",
    )
    columns = ["pagerank", "authority", "hub", *(["trustrank"] if summary["trusted"] else [])]
    for title, rows in (("node", summary["top"]), ("blog", summary["top_blogs"])):
        if rows:
            say("")
            cells = [(*(f"{r[c]:.4g}" for c in columns), r["in_degree"], r["node"]) for r in rows]
            say_table([(*columns, "in", title), *cells])
    farms, mirrors = summary["link_farms"], summary["mirrors"]
    say("", f"{counted(len(farms), 'link farm')} and {counted(len(mirrors), 'mirror')}.")
    say(*(f"  {len(farm):,} nodes: {listed(farm, 3)}" for farm in farms[:_SHOWN]))
    say(*(f"  {mirror} mirrors {mirrors[mirror]}" for mirror in islice(mirrors, _SHOWN)))
    say(*(f"{name} lists {counted(n, 'blog')}." for name, n in summary["outside"].items()))
