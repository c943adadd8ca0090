"""Rank sites by their links: PageRank, HITS, TrustRank, the bow tie, link farms and mirrors."""

import argparse
from itertools import islice
from pathlib import Path
from typing import Any

from blogquality.cli.terminal import say, say_json, say_table, say_written
from blogquality.utils.messages import counted, listed

_SHOWN = 10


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


def run(args: argparse.Namespace) -> None:
    from blogquality.api.ranking import rank

    files = {"table_file": args.out, "graphml_file": args.graphml}
    summary = rank(args.source, args.trust, args.outside, top=_SHOWN, **files)
    if args.json:
        say_json(summary)
    else:
        _say(summary)
        say_written(args.out, args.graphml)


def _say(summary: dict[str, Any]) -> None:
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
