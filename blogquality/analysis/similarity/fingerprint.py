"""SimHash and MinHash of a set of texts. Fingerprints are stored, so this must never drift."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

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
        shingles = np.sort(np.concatenate([_shingles(text) for text in texts]))
        shingles = np.delete(shingles, np.flatnonzero(shingles[1:] == shingles[:-1]))
        return cls(_simhash(shingles), _minhash(shingles).astype("<u4").tobytes())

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


def _shingles(text: Sequence[str]) -> NDArray[np.uint64]:
    """Hashes of each run of words. A text shorter than a run is one shingle."""
    words = np.fromiter(map(xxh3_64_intdigest, map(str.encode, text)), np.uint64, len(text))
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


def _minhash(shingles: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """What datasketch's MinHash gives under `SCHEME` with seed 1. Its import takes a second."""
    hashes = (shingles >> np.uint64(32)).astype(np.uint32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):  # MurmurHash3's finaliser
        hashes = (hashes ^ (hashes >> shift)) * np.uint32(factor)
    factors, terms = _permutations()
    least = np.full(PERMUTATIONS, 2**32 - 1, np.uint32)
    for start in range(0, len(hashes), _BATCH):
        permuted = hashes[start : start + _BATCH, None] * factors
        permuted += terms
        np.minimum(least, permuted.min(axis=0), out=least)
    return least


@cache
def _permutations() -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The odd factor and the term of each. numpy promises that RandomState never changes."""
    random = np.random.RandomState(1)
    factors = 2 * random.randint(0, 2**31, PERMUTATIONS, np.uint32) + 1
    return factors, random.randint(0, 2**32, PERMUTATIONS, np.uint32)
