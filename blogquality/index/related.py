"""Blogs like a given one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blogquality.graph.digraph import Ints
from blogquality.graph.kinship import Sharing
from blogquality.index.blogosphere import Blogosphere
from blogquality.parsing.hosts import shipped_lists

_EVIDENCE = 5


@dataclass(frozen=True)
class Relative:
    url: str
    title: str | None
    score: float
    cocitation: float
    coupling: float
    cited_with_by: list[str]
    both_link_to: list[str]


class Relatives:
    def __init__(self, web: Blogosphere) -> None:
        self._web = web

    @cached_property
    def _sharing(self) -> tuple[Sharing, Sharing]:
        """That two blogs both link to some page of Wikipedia says nothing of either."""
        graph = self._web.graph
        links = graph.chosen.multiply(
            ~np.array(list(map(shipped_lists().is_platform, graph.names)), bool)
        ).tocsr()
        links.eliminate_zeros()
        return Sharing(links.T.tocsr()), Sharing(links)

    def of(self, node: int, limit: int, *, any_site: bool = False) -> list[Relative]:
        web, (parents, children) = self._web, self._sharing
        cocitation, coupling = parents.with_row(node), children.with_row(node)
        score = cocitation + coupling
        is_wanted = np.full(len(score), any_site)
        is_wanted[list(web.blogs)] = True
        is_wanted[[node, *web.mirrors]] = False
        found = np.flatnonzero(is_wanted & (score > 0))

        def names(nodes: Ints) -> list[str]:
            return [web.nodes.names[n] for n in nodes[:_EVIDENCE]]

        return [
            Relative(
                web.nodes.names[n],
                web.blogs[n].title if n in web.blogs else None,
                round(float(score[n]), 4),
                round(float(cocitation[n]), 4),
                round(float(coupling[n]), 4),
                names(parents.shared(node, n)),
                names(children.shared(node, n)),
            )
            for n in found[np.argsort(-score[found], kind="stable")[:limit]].tolist()
        ]
