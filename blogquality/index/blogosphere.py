"""A collection's blogs and the graph of votes among its sites, from the link database."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from blogquality.collection.reputation import nodes_of
from blogquality.collection.tables import FEATURES, REJECTED, read_rows
from blogquality.errors import Cause, UserError
from blogquality.graph.digraph import Ints
from blogquality.graph.sites import SiteGraph
from blogquality.index.link_database import Link, LinkDatabase
from blogquality.index.mirrors import mirror_pairs
from blogquality.index.store import Index
from blogquality.parsing import urls
from blogquality.parsing.seeds import seed_url

_OWNERS = "SELECT url, blog FROM current_documents WHERE blog NOTNULL AND site IN (FROM unnest(?))"


class Member(NamedTuple):
    title: str
    label: str


class Blogosphere:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.links = LinkDatabase(index)
        rows = list(read_rows(index.folder / FEATURES, "seed", "url", "title", "label"))
        rejected = list(read_rows(index.folder / REJECTED, "seed", "url", "reason"))
        others = [
            row for row in rejected if row[2] in (Cause.ALIAS, Cause.DUPLICATE, Cause.FILTERED)
        ]
        arrivals = ((seed_url(seed), seed_url(url)) for seed, url, *_ in rows + others)
        self.nodes = nodes_of((seed, url) for seed, url in arrivals if url)
        self.blogs = {self.nodes.add_blog(url): Member(*about) for _, url, *about in rows}
        """The nodes that have a row."""
        self._copies = {
            self.nodes.add_blog(url) for _, url, why in others if why == Cause.DUPLICATE
        }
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
        """For each mirror its original: the one with a row, and else the one linked to more."""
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
        """Duplicates and mirrors have no vote."""
        sources, targets, kinds = self._votes
        kept = ~np.isin(sources, [*self._copies, *self.mirrors])
        read = {*np.unique(sources).tolist(), *self.blogs}
        return SiteGraph(self.nodes, (sources[kept], targets[kept], kinds[kept]), read)

    def node(self, address: str) -> int:
        url = seed_url(address.strip())
        node = self.nodes.find(url) if url else None
        if url and node not in self.blogs:  # a host alone will do for its only blog
            on_site = [
                n for n in self.blogs if urls.site_of(self.nodes.names[n]) == urls.site_of(url)
            ]
            node = on_site[0] if len(on_site) == 1 and urls.path_of(url) == "/" else node
        if node is None:
            raise UserError(
                f"{self._index.folder} knows nothing of {address}; give a url from its {FEATURES}"
            )
        return node

    def links_to(self, node: int) -> Iterator[Link]:
        """Those from other sites, with or without a vote."""
        for target in np.flatnonzero(self._node_of_url == node).tolist():
            yield from self.links.links_to(target, foreign=True)
