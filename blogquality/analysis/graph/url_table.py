"""URLs in order, each stored as what it adds to the one before. A URL's number is its place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path

from blogquality.analysis.graph.block_file import BlockFile, write_blocks

_PER_BLOCK = 1024


def write_urls(path: Path, ordered: Iterable[str]) -> None:
    remaining = iter(ordered)
    blocks = iter(lambda: [url.encode() for url in islice(remaining, _PER_BLOCK)], [])
    write_blocks(path, map(_front_coded, blocks), level=15)


def _front_coded(block: list[bytes]) -> bytes:
    """Encode a block: the count, each URL's length shared with the one before, and the rests."""
    shared = [_shared_length(*pair) for pair in pairwise([b"", *block])]
    rests = b"\n".join(url[n:] for url, n in zip(block, shared, strict=True))
    return len(block).to_bytes(2) + bytes(shared) + rests


def _shared_length(one: bytes, other: bytes) -> int:
    most = min(len(one), len(other), 255)
    differing = int.from_bytes(one[:most]) ^ int.from_bytes(other[:most])
    return most - (differing.bit_length() + 7) // 8


class UrlTable:
    """A file of sorted, front-coded URLs that maps numbers to URLs and back."""

    def __init__(self, path: Path) -> None:
        self._blocks = BlockFile(path)
        self._block = lru_cache(256)(self._decode)
        self._first = lru_cache(None)(self._first_of)

    def __getitem__(self, number: int) -> str:
        return self._block(number // _PER_BLOCK)[number % _PER_BLOCK]

    def __iter__(self) -> Iterator[str]:
        for n in range(len(self._blocks)):
            yield from self._decode(n)

    def number_of(self, url: str) -> int | None:
        n = bisect_right(range(len(self._blocks)), url, key=self._first) - 1
        block = self._block(n) if n >= 0 else []
        place = bisect_left(block, url)
        return n * _PER_BLOCK + place if block[place : place + 1] == [url] else None

    def _first_of(self, n: int) -> str:
        data = self._blocks[n]
        return data[2 + int.from_bytes(data[:2]) :].partition(b"\n")[0].decode()

    def _decode(self, n: int) -> list[str]:
        data, url, found = self._blocks[n], b"", []
        end = 2 + int.from_bytes(data[:2])
        for shared, rest in zip(data[2:end], data[end:].split(b"\n"), strict=True):
            url = url[:shared] + rest
            found.append(url.decode())
        return found
