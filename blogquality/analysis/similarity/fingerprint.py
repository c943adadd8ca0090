"""SimHash and MinHash of a set of texts. Fingerprints are stored, so this must never drift."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

SHINGLE_WORDS = 3
PERMUTATIONS = 256
"""At a similarity of 0.8, the estimate's standard error is 0.025."""
SCHEME = "affine32"
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 512  # keeps the work in the cache


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """The SimHash and the MinHash of some texts, by which near-duplicates are found."""

    simhash: int
    minhash: bytes
    """Little-endian 32-bit values."""

    @classmethod
    def of(cls, texts: Sequence[Sequence[str]]) -> Self:
        """Fingerprint texts that are given as words.

        Shingles do not cross texts, so the order of the texts does not matter.
        """
        codes = {word: xxh3_64_intdigest(word.encode()) for word in set(chain(*texts))}
        shingles = np.unique(
            np.concatenate([_shingles([codes[word] for word in text]) for text in texts])
        )
        sketch = _empty_sketch().copy()
        for start in range(0, len(shingles), _BATCH):
            sketch.update_batch((shingles[start : start + _BATCH] >> np.uint64(32)).tolist())
        return cls(_simhash(shingles), sketch.hashvalues.astype("<u4").tobytes())

    @property
    def values(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.minhash, "<u4")

    def similarity(self, other: Self) -> float:
        """The estimated Jaccard similarity of the two sets of shingles."""
        return int(np.count_nonzero(self.values == other.values)) / PERMUTATIONS

    def to_json(self) -> dict[str, str]:
        return {
            "simhash": f"{self.simhash:016x}",
            "minhash": base64.b64encode(self.minhash).decode(),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, str]) -> Self:
        return cls(int(data["simhash"], 16), base64.b64decode(data["minhash"]))


def _shingles(codes: list[int]) -> NDArray[np.uint64]:
    """Hashes of each run of words. A text shorter than a run is one shingle."""
    words = np.array(codes, np.uint64)
    width = min(SHINGLE_WORDS, len(words))
    runs = np.zeros(len(words) - width + 1 if width else 0, np.uint64)
    for offset in range(width):
        runs = (runs + words[offset : offset + len(runs)]) * _MULTIPLIER
    return runs ^ (runs >> np.uint64(32))  # a product's low bits are poorly mixed


def _simhash(shingles: NDArray[np.uint64]) -> int:
    """The SimHash of shingles. Of words, all texts with one vocabulary would be candidates."""
    bits = np.unpackbits(shingles.astype(">u8").view(np.uint8)).reshape(-1, 64)
    return int.from_bytes(
        np.packbits(2 * bits.sum(axis=0, dtype=np.int32) > len(shingles)).tobytes()
    )


@cache
def _empty_sketch() -> Any:
    from datasketch import MinHash

    return MinHash(PERMUTATIONS, seed=1, hashfunc=int, scheme=SCHEME)
