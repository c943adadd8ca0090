"""Find the blogs that are like a given one, by their links and their words."""

from dataclasses import dataclass

import numpy as np

from blogquality.analysis.graph.cocitation import LinkSimilarity
from blogquality.analysis.graph.digraph import Ints
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.extract.hosts import shipped_lists
from blogquality.storage.index.blog_graph import BlogGraph

_EVIDENCE = 5
_LEAST_COSINE = 0.03


@dataclass(frozen=True)
class RelatedBlog:
    """A blog that is like another, with the three parts of its score and the evidence for each."""

    url: str
    title: str | None
    score: float
    cocitation: float
    coupling: float
    words: float
    cited_with_by: list[str]
    both_link_to: list[str]
    shared_words: list[str]


class RelatedBlogFinder:
    """A ranking of blogs by co-citation, bibliographic coupling and the cosine of their words."""

    def __init__(self, blog_graph: BlogGraph, vectors: TermVectors) -> None:
        self._blog_graph, self._vectors = blog_graph, vectors
        graph = blog_graph.graph
        # That two blogs both link to a platform, such as Wikipedia, says nothing of either.
        is_platform = np.array(list(map(shipped_lists().is_platform, graph.names)), bool)
        links = graph.chosen.multiply(~is_platform).tocsr()
        links.eliminate_zeros()
        self._parents, self._children = LinkSimilarity(links.T.tocsr()), LinkSimilarity(links)

    def of(
        self, node: int, limit: int, by: str = "both", *, any_site: bool = False
    ) -> list[RelatedBlog]:
        """The blogs most like a node, `by` links, words or both. `any_site` admits other sites."""
        blog_graph, parents, children = self._blog_graph, self._parents, self._children
        cocitation, coupling = parents.cosines(node), children.cosines(node)
        of_blogs = self._vectors.of_blogs
        words = of_blogs @ of_blogs[[node]].toarray().ravel()
        words = np.where(words >= _LEAST_COSINE, words, 0)[: len(coupling)]
        score = (cocitation + coupling) * (by != "words") + words * (by != "links")
        is_wanted = np.full(len(score), any_site or not blog_graph.blogs)
        is_wanted[list(blog_graph.blogs)] = True
        is_wanted[[node, *blog_graph.mirrors]] = False
        found = np.flatnonzero(is_wanted & (score > 0))

        def names(nodes: Ints) -> list[str]:
            return [blog_graph.nodes.names[n] for n in nodes[:_EVIDENCE]]

        return [
            RelatedBlog(
                blog_graph.nodes.names[n],
                blog_graph.blogs[n].title if n in blog_graph.blogs else None,
                round(float(score[n]), 4),
                round(float(cocitation[n]), 4),
                round(float(coupling[n]), 4),
                round(float(words[n]), 4),
                names(parents.shared(node, n)),
                names(children.shared(node, n)),
                self._vectors.top_words(
                    of_blogs[[node]].multiply(of_blogs[[n]]), _EVIDENCE * bool(words[n])
                ),
            )
            for n in found[np.argsort(-score[found], kind="stable")[:limit]].tolist()
        ]
