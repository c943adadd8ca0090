"""Each node's neighbours, stored as the gaps between their numbers."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from blogquality.analysis.graph.block_file import BlockFile, write_blocks
from blogquality.analysis.graph.digraph import Ints

NODES_PER_BLOCK = 256


def write_adjacency(path: Path, nodes: int, sources: Ints, targets: Ints) -> None:
    """Write a file of adjacency lists. The links must be ordered by source, then by target."""
    firsts = range(0, nodes + NODES_PER_BLOCK, NODES_PER_BLOCK)
    starts = np.searchsorted(sources, firsts)

    def block(first: int, start: int, stop: int) -> bytes:
        degrees = np.bincount(sources[start:stop] - first, minlength=NODES_PER_BLOCK)
        gaps = np.asarray(np.diff(targets[start:stop], prepend=first), np.int64)
        numbers = np.concatenate([degrees, (gaps << 1) ^ (gaps >> 63)]).astype("<u4")
        # All lowest bytes first, and so on: the higher ones are nearly all zero.
        return numbers.view(np.uint8).reshape(-1, 4).T.tobytes()

    write_blocks(path, map(block, firsts, starts, starts[1:]), level=9)


class Adjacency:
    """A file of compressed adjacency lists, indexed by node to give that node's neighbours."""

    def __init__(self, path: Path) -> None:
        self._blocks = BlockFile(path)
        self._block = lru_cache(256)(self._decode)

    def span(self, node: int) -> slice:
        """Where the node's links lie among those of its block."""
        degrees, place = self._block(node // NODES_PER_BLOCK)[0], node % NODES_PER_BLOCK
        start = int(degrees[:place].sum())
        return slice(start, start + int(degrees[place]))

    def __getitem__(self, node: int) -> Ints:
        return self._block(node // NODES_PER_BLOCK)[1][self.span(node)]

    def links(self) -> tuple[Ints, Ints]:
        """The sources and the targets of all links, in order."""
        nothing = np.zeros(0, np.int32)
        blocks = [(nothing, nothing), *map(self._decode, range(len(self._blocks)))]
        degrees, targets = map(np.concatenate, zip(*blocks, strict=True))
        return np.repeat(np.arange(len(degrees), dtype=np.int32), degrees), targets

    def _decode(self, n: int) -> tuple[Ints, Ints]:
        planes = np.frombuffer(self._blocks[n], np.uint8).reshape(4, -1)
        numbers = planes.T.copy().view("<u4").ravel().astype(np.int64)
        degrees, coded = numbers[:NODES_PER_BLOCK], numbers[NODES_PER_BLOCK:]
        targets = n * NODES_PER_BLOCK + np.cumsum((coded >> 1) ^ -(coded & 1))
        return degrees, targets.astype(np.int32)
