"""SimHash and MinHash of a set of texts. Fingerprints are stored, so this must never drift."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:
    from datasketch import MinHash

SHINGLE_WORDS = 3
PERMUTATIONS = 256
"""At a similarity of 0.8, the estimate's standard error is 0.025."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 512  # datasketch takes 1 kB of memory for each shingle in a batch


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
    sketch, hashes = _empty_sketch().copy(), shingles >> np.uint64(32)
    for start in range(0, len(hashes), _BATCH):
        sketch.update_batch(hashes[start : start + _BATCH].tolist())
    return np.asarray(sketch.digest())


@cache
def _empty_sketch() -> "MinHash":
    """Copying it is cheaper than drawing the permutations again. Shingles are hashes already."""
    from datasketch import MinHash  # slow to import, and not needed to read fingerprints

    return MinHash(PERMUTATIONS, seed=1, hashfunc=int, scheme="affine32")
