"""The indexes and models over a collection's pages, each built when it is first needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from blogquality.storage.index.store import Index

if TYPE_CHECKING:
    from blogquality.analysis.related.blogs import RelatedBlogFinder
    from blogquality.analysis.search.full_text import FullTextIndex
    from blogquality.analysis.topics.vectors import TermVectors
    from blogquality.storage.index.blog_graph import BlogGraph


class Analyses:
    """A collection's full-text index, link graph and term vectors.

    Each part is imported and brought up to date on first use, and then stays as it is: make a new
    object to see what a crawl has added since. A command uses one for a single question; the web
    app keeps one for many.
    """

    def __init__(self, index: Index) -> None:
        self.index = index

    @cached_property
    def full_text(self) -> "FullTextIndex":
        from blogquality.analysis.search.full_text import FullTextIndex

        return FullTextIndex(self.index)

    @cached_property
    def blog_graph(self) -> "BlogGraph":
        from blogquality.storage.index.blog_graph import BlogGraph

        return BlogGraph(self.index)

    @cached_property
    def vectors(self) -> "TermVectors":
        """The term vectors, whose blogs have the numbers of the nodes of `blog_graph`."""
        from blogquality.analysis.topics.vectors import TermVectors

        return TermVectors(self.index, self.blog_graph.directory)

    @cached_property
    def related(self) -> "RelatedBlogFinder":
        from blogquality.analysis.related.blogs import RelatedBlogFinder

        return RelatedBlogFinder(self.blog_graph, self.vectors)

    @cached_property
    def languages(self) -> list[str]:
        """Those of the documents, of which an imported archive's table knows nothing."""
        self.index.update_documents()
        known = "SELECT DISTINCT language FROM documents WHERE language <> '' ORDER BY 1"
        return [row["language"] for row in self.index.rows(known)]

    def build_all(self) -> Self:
        """Do all the slow work now, so that no later question has to wait for it."""
        _ = self.full_text, self.languages, self.related
        for node in list(self.blog_graph.blogs)[:1]:  # the first answer builds what others share
            self.related.of(node, 1)
            self.vectors.keywords(node)
        return self


@contextmanager
def open_analyses(folder: Path) -> Iterator[Analyses]:
    """Open the analyses of the collection in a folder, and close its index afterwards."""
    with Index(folder) as index:
        yield Analyses(index)
