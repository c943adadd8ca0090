"""Blogs like a given one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blogquality.analysis.graph.cocitation import Sharing
from blogquality.analysis.graph.digraph import Ints
from blogquality.analysis.search.vectors import Vectors
from blogquality.extract.hosts import shipped_lists
from blogquality.storage.index.blogosphere import Blogosphere

_EVIDENCE = 5
_LEAST_COSINE = 0.03


@dataclass(frozen=True)
class Relative:
    url: str
    title: str | None
    score: float
    cocitation: float
    coupling: float
    words: float
    cited_with_by: list[str]
    both_link_to: list[str]
    shared_words: list[str]


class Relatives:
    def __init__(self, web: Blogosphere, vectors: Vectors) -> None:
        self._web, self._vectors = web, vectors

    @cached_property
    def _sharing(self) -> tuple[Sharing, Sharing]:
        """That two blogs both link to some page of Wikipedia says nothing of either."""
        graph = self._web.graph
        links = graph.chosen.multiply(
            ~np.array(list(map(shipped_lists().is_platform, graph.names)), bool)
        ).tocsr()
        links.eliminate_zeros()
        return Sharing(links.T.tocsr()), Sharing(links)

    def of(
        self, node: int, limit: int, by: str = "both", *, any_site: bool = False
    ) -> list[Relative]:
        web, (parents, children) = self._web, self._sharing
        cocitation, coupling = parents.with_row(node), children.with_row(node)
        of_blogs = self._vectors.of_blogs
        words = of_blogs @ of_blogs[[node]].toarray().ravel()
        words = np.where(words >= _LEAST_COSINE, words, 0)[: len(coupling)]
        score = (cocitation + coupling) * (by != "words") + words * (by != "links")
        is_wanted = np.full(len(score), any_site or not web.blogs)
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
                round(float(words[n]), 4),
                names(parents.shared(node, n)),
                names(children.shared(node, n)),
                self._vectors.heaviest(
                    of_blogs[[node]].multiply(of_blogs[[n]]), _EVIDENCE * bool(words[n])
                ),
            )
            for n in found[np.argsort(-score[found], kind="stable")[:limit]].tolist()
        ]
