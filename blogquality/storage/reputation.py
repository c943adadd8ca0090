"""The columns that come from the whole collection: the votes among its sites, and outside ranks."""

from array import array
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from blogquality.analysis.graph import scores
from blogquality.analysis.graph.sites import KINDS, Nodes, SiteGraph
from blogquality.blog.links import LinkKind
from blogquality.errors import Cause
from blogquality.extract import urls
from blogquality.features.column import Value
from blogquality.features.reputation import REPUTATION
from blogquality.storage.fold import Verdict
from blogquality.storage.state import OUTSIDE_RANKS, StateFile

Cells = dict[str, dict[str, Value]]
"""By a blog's identity, and then by column."""


def nodes_of(arrivals: Iterable[tuple[str | None, str]]) -> Nodes:
    """From pairs of a seed's URL and the blog that it led to."""
    nodes, pairs = Nodes(), list(arrivals)
    for blog in sorted(blog for _, blog in pairs):
        nodes.add_blog(blog)
    for seed, blog in pairs:
        if seed and urls.path_of(seed) == "/" and urls.site_of(seed) != urls.site_of(blog):
            nodes.add_address(seed, nodes.add_blog(blog))
    return nodes


def graph_cells(verdicts: Sequence[Verdict]) -> Cells:
    """Of the verdicts of one collection, or of several. Aliases and duplicates have no vote."""
    rows = [verdict.commit.url or "" for verdict in verdicts if verdict.reason is None]
    if not rows:
        return {}
    from blogquality.analysis.graph.bow_tie import strong_components  # these two load scipy
    from blogquality.analysis.graph.farms import link_farms

    graph = _graph(verdicts)
    blogs = np.array([graph.nodes.add_blog(url) for url in rows])
    is_row = np.zeros(len(graph))
    is_row[blogs] = 1
    hubs, authorities = scores.hits(graph.out)
    values = (
        graph.in_sites(),
        graph.in_sites(graph.of_kinds(LinkKind.BLOGROLL)),
        graph.in_sites(graph.mutual),
        graph.out @ is_row,
        scores.over_unlinked(graph, scores.pagerank(graph)),
        hubs,
        authorities,
        link_farms(graph, strong_components(graph), graph.is_read) > 0,
    )
    return {
        urls.identity(url): {
            column.name: column.cast(each[node].item())
            for column, each in zip(REPUTATION.columns, values, strict=True)
        }
        for url, node in zip(rows, blogs, strict=True)
    }


def _graph(verdicts: Sequence[Verdict]) -> SiteGraph:
    commits = [verdict.commit for verdict in verdicts]
    nodes = nodes_of((c.seed.url, c.url) for c in commits if c.url and c.identity)
    sources, targets, kinds, read = array("i"), array("i"), array("i"), set()
    for commit, verdict in zip(commits, verdicts, strict=True):
        if not commit.url or verdict.reason not in (None, Cause.NOT_A_BLOG, Cause.FILTERED):
            continue
        source = nodes.add_blog(commit.url) if commit.identity else nodes.of(commit.url)
        read.add(source)
        votes = {(nodes.of(c.url), c.kind): None for c in commit.load().citations if c.votes}
        sources.extend([source] * len(votes))
        targets.extend(target for target, _ in votes)
        kinds.extend(KINDS.index(kind) for _, kind in votes)
    return SiteGraph(nodes, (sources, targets, kinds), read)


def outside_cells(folder: Path) -> Cells:
    cells: Cells = {}
    for key, ranks in StateFile(folder / OUTSIDE_RANKS).read().items():
        cells.setdefault(key.partition(" ")[2], {}).update(ranks)
    return cells


def store_outside(folder: Path, provider: str, ranks: dict[str, dict[str, int]]) -> None:
    """In place of that provider's earlier ranks, which were on another scale."""
    state = StateFile(folder / OUTSIDE_RANKS)
    earlier = dict.fromkeys(key for key in state.read() if key.startswith(f"{provider} "))
    state.update(earlier | {f"{provider} {urls.identity(url)}": r for url, r in ranks.items()})
