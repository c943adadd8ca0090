"""A collection's blogs, and which of them a URL belongs to."""

from pathlib import Path
from typing import NamedTuple

from blogquality.errors import Cause, UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.reputation import nodes_of
from blogquality.storage.tables import FEATURES, REJECTED, read_rows

_ARRIVED = (Cause.ALIAS, Cause.DUPLICATE, Cause.FILTERED)


class BlogEntry(NamedTuple):
    """The title and the current label of a blog that has a row."""

    title: str
    label: str


class BlogDirectory:
    """A collection's blogs as graph nodes, read from its two tables, with their look-up by URL."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        features, rejected = trusted_table(folder, FEATURES), trusted_table(folder, REJECTED)
        rows = list(read_rows(features, "seed", "url", "title", "label"))
        others = [r for r in read_rows(rejected, "seed", "url", "reason") if r[2] in _ARRIVED]
        self.nodes = nodes_of((typed_url(seed), url) for seed, url, *_ in rows + others)
        reviewed = ReviewLabels(folder)
        self.blogs = {
            self.nodes.add_blog(url): BlogEntry(title, reviewed.label(url, seed, label))
            for seed, url, title, label in rows
        }
        """The nodes that have a row."""
        self.copies = {self.nodes.add_blog(url) for _, url, why in others if why == Cause.DUPLICATE}

    def owner(self, url: str, blog: str | None) -> int:
        """The node of a page, which a visit may have fetched for a blog."""
        return self.nodes.of(blog or url)

    def node(self, typed: str) -> int:
        """The node of a URL that a user gave. A host alone will do for its only blog."""
        url, names = typed_url(typed.strip()), self.nodes.names
        node = self.nodes.find(url) if url else None
        if url and node not in self.blogs and urls.path_of(url) == "/":
            on_site = [n for n in self.blogs if urls.site_of(names[n]) == urls.site_of(url)]
            node = on_site[0] if len(on_site) == 1 else node
        if node is None:
            raise UserError(
                f"{self._folder} knows nothing of {typed}; give a url from its {FEATURES}"
            )
        return node
