"""The indexes and models over a collection's pages, built once to answer many questions."""

from blogquality.analysis.related.blogs import RelatedBlogFinder
from blogquality.analysis.search.full_text import FullTextIndex
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.storage.index.blog_graph import BlogGraph
from blogquality.storage.index.store import Index

_LANGUAGES = "SELECT DISTINCT language FROM documents WHERE language <> '' ORDER BY 1"


class Analyses:
    """A collection's full-text index, link graph and term vectors, as the web app keeps them.

    All the slow work is done when it is made, so that no question has to wait. Make a new one to
    see what a crawl has added since.
    """

    def __init__(self, index: Index) -> None:
        self.full_text = FullTextIndex(index)
        self.languages: list[str] = [row["language"] for row in index.rows(_LANGUAGES)]
        """The languages of the documents. An imported archive has no table that lists them."""
        self.blog_graph = BlogGraph(index)
        self.vectors = TermVectors(index, self.blog_graph.directory)
        self.related = RelatedBlogFinder(self.blog_graph, self.vectors)
        for node in list(self.blog_graph.blogs)[:1]:  # the first answer builds what others share
            self.related.of(node, 1)
            self.vectors.keywords(node)
