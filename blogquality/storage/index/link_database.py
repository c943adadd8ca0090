"""Every link of the newest version of each page, compressed and memory-mapped."""

import shutil
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from blogquality.analysis.graph.adjacency import NODES_PER_BLOCK, Adjacency, write_adjacency
from blogquality.analysis.graph.block_file import BlockFile, write_blocks
from blogquality.analysis.graph.digraph import Flags, Ints
from blogquality.analysis.graph.sites import KINDS
from blogquality.analysis.graph.url_table import UrlTable, write_urls
from blogquality.blog.links import LinkKind
from blogquality.extract import urls
from blogquality.storage.index.memory import MemoryBound
from blogquality.storage.index.state_file import read_state, write_state
from blogquality.storage.index.store import Index

_LABELS_PER_BLOCK = 2_048
_VOTES = 0x80
# One table at a time: DuckDB can spill each of these steps, but not all at once.
_NUMBERED = """
CREATE TEMP TABLE pages AS SELECT id, url FROM current_documents;
CREATE TEMP VIEW now AS FROM mentions WHERE document IN (SELECT id FROM pages);
CREATE TEMP TABLE addresses AS SELECT DISTINCT url
FROM (SELECT url FROM pages UNION ALL SELECT source FROM now UNION ALL SELECT target FROM now);
CREATE TEMP TABLE numbered AS
SELECT url, (row_number() OVER (ORDER BY url) - 1)::INT AS n FROM addresses;
DROP TABLE addresses
"""
_LINKS = f"""
SELECT s.n AS source, t.n AS target, rel || chr(9) || anchor AS label,
    (list_position({list(map(str, KINDS))}, kind) - 1 + votes::INT * {_VOTES})::UTINYINT AS kind
FROM now JOIN numbered s ON s.url = now.source JOIN numbered t ON t.url = now.target ORDER BY ALL
"""


class StoredLink(NamedTuple):
    """A link from one page to another, as the link database has it."""

    source: str
    target: str
    anchor: str
    kind: LinkKind
    rel: tuple[str, ...]
    votes: bool


class LinkDatabase:
    """The links between a collection's URLs, which can be followed in either direction.

    A URL's number is its place in sorted order, so any change to the archive builds the database
    anew. That reads the index of documents, and parses no page a second time.
    """

    def __init__(self, index: Index) -> None:
        with index.building():
            stage = index.update_documents()
            self.path = index.home / "links" / f"{stage.token}-{stage.cursor.get('captures', 0)}"
            if not read_state(self.path):
                shutil.rmtree(self.path.parent, ignore_errors=True)
                partial = self.path.with_name("partial")
                partial.mkdir(parents=True)
                with index.db.cursor() as cursor:
                    _build(index.memory, cursor, partial)
                write_state(partial, {}, [path.name for path in partial.iterdir()])
                partial.rename(self.path)
            self._open()

    def _open(self) -> None:
        self.urls = UrlTable(self.path / "urls")
        self.out, self.into = Adjacency(self.path / "out"), Adjacency(self.path / "in")
        self.site_of_url, self._kinds, self._starts = (
            np.load(self.path / f"{name}.npy", mmap_mode="r")
            for name in ("sites", "kinds", "starts")
        )
        self._origins, labels = BlockFile(self.path / "origins"), BlockFile(self.path / "labels")
        self._labels = lru_cache(64)(lambda n: labels[n].decode().split("\n"))

    @cached_property
    def origins(self) -> list[str]:
        """For each site's number, the scheme and host of its last URL, so HTTPS if any has that."""
        return self._origins[0].decode().split()

    @cached_property
    def _site_numbers(self) -> dict[str, int]:
        return {urls.site_of(origin): n for n, origin in enumerate(self.origins)}

    def urls_on(self, site: str) -> Ints:
        return np.flatnonzero(self.site_of_url == self._site_numbers.get(site, -1))

    def all_links(self) -> tuple[Ints, Ints, Ints, Flags]:
        """Every link's source, target, number of its kind, and whether it votes, as four arrays."""
        return *self.out.links(), self._kinds & (_VOTES - 1), self._kinds >= _VOTES

    def links_from(self, source: int, only_to: int | None = None) -> Iterator[StoredLink]:
        first = int(self._starts[source // NODES_PER_BLOCK]) + self.out.span(source).start
        for n, target in enumerate(self.out[source].tolist(), first):
            if only_to in (None, target):
                label = self._labels(n // _LABELS_PER_BLOCK)[n % _LABELS_PER_BLOCK]
                (rel, _, anchor), code = label.partition("\t"), int(self._kinds[n])
                ends, kind = (self.urls[source], self.urls[target]), KINDS[code % _VOTES]
                yield StoredLink(*ends, anchor, kind, tuple(rel.split()), code >= _VOTES)

    def links_to(self, target: int, *, foreign: bool = False) -> Iterator[StoredLink]:
        """The links to a URL's number. With `foreign`, only those from other sites."""
        sources = np.unique(self.into[target])
        if foreign:
            sources = sources[self.site_of_url[sources] != self.site_of_url[target]]
        for source in sources.tolist():
            yield from self.links_from(source, target)


def _build(memory: MemoryBound, cursor: Any, folder: Path) -> None:
    memory.run(cursor, _NUMBERED)
    origins: dict[str, tuple[int, str]] = {}
    sites: list[int] = []

    def ordered_urls() -> Iterator[str]:
        for batch in memory.batches(cursor, "SELECT url FROM numbered ORDER BY n", 65_536):
            for url in batch["url"].to_pylist():
                site = urls.site_of(url)
                sites.append(origins[site][0] if site in origins else len(origins))
                origins[site] = sites[-1], urls.origin_of(url)
                yield url

    write_urls(folder / "urls", ordered_urls())
    write_blocks(folder / "origins", [" ".join(o for _, o in origins.values()).encode()], level=3)
    types = {"source": np.int32, "target": np.int32, "kind": np.uint8}
    columns: dict[str, list[Any]] = {name: [np.zeros(0, kind)] for name, kind in types.items()}

    def label_blocks() -> Iterator[bytes]:
        labels: list[str] = []
        for batch in memory.batches(cursor, _LINKS, _LABELS_PER_BLOCK):
            for name, pieces in columns.items():
                pieces.append(batch[name].to_numpy().copy())
            labels += batch["label"].to_pylist()
            while len(labels) >= _LABELS_PER_BLOCK:
                yield "\n".join(labels[:_LABELS_PER_BLOCK]).encode()
                del labels[:_LABELS_PER_BLOCK]
        yield "\n".join(labels).encode()

    write_blocks(folder / "labels", label_blocks(), level=3)
    sources, targets, kinds = (np.concatenate(columns.pop(name)) for name in list(columns))
    write_adjacency(folder / "out", len(sites), sources, targets)
    order = np.argsort(targets, kind="stable")
    write_adjacency(folder / "in", len(sites), targets[order], sources[order])
    np.save(folder / "starts.npy", np.searchsorted(sources, range(0, len(sites), NODES_PER_BLOCK)))
    np.save(folder / "sites.npy", np.array(sites, np.int32))
    np.save(folder / "kinds.npy", kinds)
