"""Find the blogs that a new one nearly copies, without comparing all pairs.

Blogs that share a bucket are candidates. The buckets are the bands of MinHash LSH, and the blocks
of the SimHash's bits (Manku, Jain and Das Sarma, WWW 2007).
"""

import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Generic, TypeVar

from xxhash import xxh3_64_intdigest

from blogquality.analysis.similarity.fingerprint import PERMUTATIONS, Fingerprint
from blogquality.utils.scratch import as_os_error, open_scratch

T = TypeVar("T")
_RECALL = 0.99
_MAX_BANDS = 16
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -65536;  -- in KiB; until that is full, nothing is written
CREATE TABLE entries (id INTEGER PRIMARY KEY, simhash BLOB, minhash BLOB);
CREATE TABLE buckets (key TEXT, entry INTEGER, simhash BLOB, PRIMARY KEY (key, entry)) WITHOUT ROWID
"""


@dataclass(frozen=True)
class DuplicateRule:
    """What counts as a near-duplicate.

    `threshold` is the least Jaccard similarity. Fingerprints within `simhash_distance` bits of each
    other are always checked against it.
    """

    threshold: float = 0.8
    simhash_distance: int = 3


@dataclass(frozen=True)
class Match(Generic[T]):
    """An earlier blog that a new one nearly copies, and in which view: `feed` or `pages`."""

    original: T
    similarity: float
    view: str
    simhash_distance: int

    def describe(self, original_url: str) -> str:
        return (
            f"similarity {self.similarity:.2f} to {original_url} in the text of its {self.view}; "
            f"SimHash distance {self.simhash_distance}"
        )


@cache
def bands_for(threshold: float) -> tuple[int, int]:
    """The strictest LSH banding that still proposes 99% of the pairs right at the threshold.

    LSH tuned to the threshold itself is a coin toss there. For 0.8 this gives 16 bands of 6 rows,
    which amounts to taking candidates from about 0.6.
    """
    for rows in range(PERMUTATIONS // _MAX_BANDS, 0, -1):
        if 1 - (1 - threshold**rows) ** _MAX_BANDS >= _RECALL:
            return _MAX_BANDS, rows
    return PERMUTATIONS, 1


def verified(
    fingerprints: Mapping[str, Fingerprint],
    candidates: list[tuple[T, Fingerprint]],
    rule: DuplicateRule,
) -> list[Match[T]]:
    """The candidates that reach the threshold: the most similar first, then in their order."""
    found = [
        Match(owner, similarity, view, (own.simhash ^ other.simhash).bit_count())
        for owner, other in candidates
        for view, own in sorted(fingerprints.items())
        if (similarity := own.similarity(other)) >= rule.threshold
    ]
    return sorted(found, key=lambda match: -match.similarity)


def band_hashes(fingerprint: Fingerprint, bands: int, rows: int) -> list[int]:
    """A 64-bit hash of each LSH band."""
    width, data = 4 * rows, fingerprint.minhash
    return [xxh3_64_intdigest(data[n * width : (n + 1) * width], seed=n) for n in range(bands)]


def _block_masks(distance: int) -> list[int]:
    """Bit masks for k + 1 blocks: SimHashes that differ in at most k bits agree in one."""
    edges = [64 * n // (distance + 1) for n in range(distance + 2)]
    return [(1 << high) - (1 << low) for low, high in pairwise(edges)]


def bucket_keys(fingerprint: Fingerprint, rule: DuplicateRule) -> list[str]:
    """The names of a fingerprint's buckets. Those of the SimHash's blocks start with `s`."""
    bands = band_hashes(fingerprint, *bands_for(rule.threshold))
    blocks = (fingerprint.simhash & mask for mask in _block_masks(rule.simhash_distance))
    return [f"{band:x}" for band in bands] + [f"s{n}:{block:x}" for n, block in enumerate(blocks)]


class DuplicateIndex(Generic[T]):
    """An index of blogs' fingerprints that finds the near-duplicates of a new blog.

    Only the owners are in memory. The rest is in a temporary SQLite file, deleted with the index.
    """

    def __init__(self, rule: DuplicateRule) -> None:
        self._rule = rule
        self._owners: list[T] = []
        self._db = open_scratch()
        weakref.finalize(self, self._db.close)
        self._db.executescript(_SCHEMA)

    def add(self, owner: T, fingerprints: Mapping[str, Fingerprint]) -> None:
        with as_os_error("fingerprints"):
            for fingerprint in fingerprints.values():
                entry = len(self._owners), fingerprint.simhash.to_bytes(8)
                stored = (*entry, fingerprint.minhash)
                self._db.execute("INSERT INTO entries VALUES (?, ?, ?)", stored)
                self._owners.append(owner)
                rows = ((key, *entry) for key in bucket_keys(fingerprint, self._rule))
                self._db.executemany("INSERT OR IGNORE INTO buckets VALUES (?, ?, ?)", rows)

    def matches(self, fingerprints: Mapping[str, Fingerprint]) -> list[Match[T]]:
        """The indexed blogs that reach the rule's threshold, the most similar first."""
        with as_os_error("fingerprints"):
            entries = {n for each in fingerprints.values() for n in self._candidates(each)}
            candidates = [(self._owners[n], self._fingerprint(n)) for n in sorted(entries)]
        return verified(fingerprints, candidates, self._rule)

    def _candidates(self, fingerprint: Fingerprint) -> Iterator[int]:
        """The entries that share a band, or whose SimHash is near. A block alone is too common."""
        keys = bucket_keys(fingerprint, self._rule)
        sharing = f"SELECT * FROM buckets WHERE key IN ({', '.join('?' * len(keys))})"
        for key, entry, simhash in self._db.execute(sharing, keys):
            distance = (fingerprint.simhash ^ int.from_bytes(simhash)).bit_count()
            if not key.startswith("s") or distance <= self._rule.simhash_distance:
                yield entry

    def _fingerprint(self, entry: int) -> Fingerprint:
        stored = self._db.execute("SELECT simhash, minhash FROM entries WHERE id = ?", [entry])
        simhash, minhash = stored.fetchone()
        return Fingerprint(int.from_bytes(simhash), minhash)
