"""The graph of links among blogs, and between them and all other sites.

A link is a vote unless it is in a comment or marked as no endorsement, as by `nofollow`.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from blogquality.analysis.graph.digraph import Flags, Graph, Ints, matrix_of
from blogquality.blog.links import LinkKind
from blogquality.extract import urls
from blogquality.sites.owners import speaks_for_site

KINDS = tuple(LinkKind)
"""A kind's number is its place here."""


class Nodes:
    """The numbered nodes of a site graph, and the mapping from any URL to its node.

    A node is a blog or, for URLs that belong to none, a site. Each is named by a URL.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self._folders: dict[str, dict[str, int]] = {}
        self._rest: dict[str, int] = {}
        self._blogs: dict[str, int] = {}

    def add_blog(self, url: str) -> int:
        key = urls.identity(url)
        if key not in self._blogs:
            self._blogs[key] = self._new(url)
            self.add_address(url, self._blogs[key])
        return self._blogs[key]

    def add_address(self, url: str, node: int) -> None:
        """Assign all that lies under this URL to the node, as after a redirect from there."""
        site, folder = urls.site_of(url), urls.folder_of(url)
        if "?" not in url:
            self._folders.setdefault(site, {}).setdefault(folder, node)
        if speaks_for_site(url):
            self._rest.setdefault(site, node)

    def is_divided(self, site: str) -> bool:
        """Whether URLs on this site may belong to different nodes."""
        return bool(self._folders.get(site, {}).keys() - {"/"})

    def find(self, url: str) -> int | None:
        """The node that a URL belongs to, or None."""
        if "?" in url and (node := self._blogs.get(urls.identity(url))) is not None:
            return node
        site = urls.site_of(url)
        if folders := self._folders.get(site):
            path = urls.path_of(url).rstrip("/") + "/"
            if within := [folder for folder in folders if path.startswith(folder)]:
                return folders[max(within, key=len)]
        return self._rest.get(site)

    def of(self, url: str) -> int:
        """The node that a URL belongs to. Its site becomes a new node if there is none."""
        node = self.find(url)
        if node is None:
            node = self._rest[urls.site_of(url)] = self._new(urls.origin_of(url) + "/")
        return node

    def _new(self, name: str) -> int:
        self.names.append(name)
        return len(self.names) - 1


class SiteGraph(Graph):
    """A graph of blogs and sites whose edges are the votes between different sites."""

    def __init__(
        self,
        nodes: Nodes,
        votes: tuple[ArrayLike, ArrayLike, ArrayLike],
        read: Iterable[int],
    ) -> None:
        """`votes` are sources, targets and kinds; `read` the nodes whose pages were seen."""
        self.nodes = nodes
        numbers: dict[str, int] = {}
        sites = np.array(
            [numbers.setdefault(urls.site_of(name), len(numbers)) for name in nodes.names], int
        )
        sources, targets, kinds = (np.asarray(each, np.int32) for each in votes)
        foreign = sites[sources] != sites[targets]
        self._votes: tuple[Ints, Ints, Ints] = sources[foreign], targets[foreign], kinds[foreign]
        super().__init__(nodes.names, *self._votes[:2], sites)
        self.is_read: Flags = np.zeros(len(self), bool)
        self.is_read[list(read)] = True

    def of_kinds(self, *kinds: LinkKind) -> Any:
        """The matrix of the votes of these kinds."""
        sources, targets, numbers = self._votes
        chosen = np.isin(numbers, [KINDS.index(kind) for kind in kinds])
        return matrix_of(sources[chosen], targets[chosen], self.out.shape)

    @cached_property
    def chosen(self) -> Any:
        """The links that an author chose, as against those that came with a theme."""
        return self.of_kinds(LinkKind.BLOGROLL, LinkKind.POST)
