"""A collection's blogs and the graph of votes among its sites, from the link database."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from blogquality.analysis.graph.digraph import Ints
from blogquality.analysis.graph.sites import SiteGraph
from blogquality.extract import urls
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.link_database import LinkDatabase, StoredLink
from blogquality.storage.index.mirrors import mirror_pairs
from blogquality.storage.index.store import Index

_OWNERS = "SELECT url, blog FROM current_documents WHERE blog NOTNULL AND site IN (FROM unnest(?))"


class BlogGraph:
    """The links of a collection, gathered from single URLs into votes between blogs and sites."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.links, self.directory = LinkDatabase(index), BlogDirectory(index.folder)
        self.nodes, self.blogs = self.directory.nodes, self.directory.blogs
        self._node_of_url = self._assign_urls()

    def _assign_urls(self) -> Ints:
        nodes, links = self.nodes, self.links
        whole = [nodes.of(origin + "/") for origin in links.origins]
        assigned: Ints = np.array(whole, np.int32)[links.site_of_url]
        divided = [n for n, o in enumerate(links.origins) if nodes.is_divided(urls.site_of(o))]
        for n in np.flatnonzero(np.isin(links.site_of_url, divided)).tolist():
            assigned[n] = nodes.of(links.urls[n])
        # A blog's posts need not lie in its folder.
        sites = [urls.site_of(links.origins[n]) for n in divided]
        for row in self._index.rows(_OWNERS, [sites]) if sites else ():
            number = links.urls.number_of(row["url"])
            if number is not None and assigned[number] not in self.blogs:
                assigned[number] = nodes.of(row["blog"])
        return assigned

    @cached_property
    def mirrors(self) -> dict[int, int]:
        """Each mirror's original: of the two, the one with a row, or else with more links."""
        found: dict[int, int] = {}
        in_links = np.bincount(self._votes[1], minlength=len(self.nodes.names))
        for pair in mirror_pairs(self._index):
            ends = (
                int(np.bincount(self._node_of_url[self.links.urls_on(s)]).argmax()) for s in pair
            )
            mirror, original = sorted(ends, key=lambda n: (n in self.blogs, in_links[n], -n))
            found[mirror] = original
        return {mirror: found.get(original, original) for mirror, original in found.items()}

    @cached_property
    def _votes(self) -> tuple[Ints, Ints, Ints]:
        sources, targets, kinds, votes = self.links.all_links()
        sources, targets = self._node_of_url[sources], self._node_of_url[targets]
        kept = votes & (sources != targets)
        return sources[kept], targets[kept], kinds[kept]

    @cached_property
    def graph(self) -> SiteGraph:
        """The graph of votes. Duplicates and mirrors have no vote."""
        sources, targets, kinds = self._votes
        kept = ~np.isin(sources, [*self.directory.copies, *self.mirrors])
        read = {*np.unique(sources).tolist(), *self.blogs}
        return SiteGraph(self.nodes, (sources[kept], targets[kept], kinds[kept]), read)

    def links_to(self, node: int) -> Iterator[StoredLink]:
        """The links to a node's pages from other sites, whether or not they count as votes."""
        for target in np.flatnonzero(self._node_of_url == node).tolist():
            yield from self.links.links_to(target, foreign=True)
