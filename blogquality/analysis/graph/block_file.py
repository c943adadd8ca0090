"""A file of compressed blocks, any of which can be read without the others."""

import mmap
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from blogquality.extract.compression import zstd


def write_blocks(path: Path, blocks: Iterable[bytes], level: int) -> None:
    """Write the compressed blocks, then the offset at which each starts and the last one ends."""
    compressor, offsets = zstd.ZstdCompressor(level), [0]
    with path.open("wb") as file:
        for block in blocks:
            packed = compressor.compress(block, zstd.ZstdCompressor.FLUSH_FRAME)
            offsets.append(offsets[-1] + file.write(packed))
        file.write(np.array(offsets, "<u8").tobytes())


class BlockFile:
    """A memory-mapped file from `write_blocks`, indexed by number to give a block's bytes."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._offsets = np.frombuffer(
            self._map, "<u8", offset=int.from_bytes(self._map[-8:], "little")
        )

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, n: int) -> bytes:
        start, stop = self._offsets[n], self._offsets[n + 1]
        return zstd.decompress(self._map[start:stop])
