"""Find the blogs that a new one nearly copies, without comparing all pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from xxhash import xxh3_64_intdigest

from blogquality.analysis.similarity.fingerprint import PERMUTATIONS, SCHEME, Fingerprint
from blogquality.analysis.similarity.simhash import SimHashTables, block_masks

T = TypeVar("T")
_RECALL = 0.99
_MAX_BANDS = 16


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


def bucket_keys(fingerprint: Fingerprint, rule: DuplicateRule) -> list[str]:
    """The LSH bands and the SimHash blocks as text, for an index that is kept elsewhere."""
    bands, rows = bands_for(rule.threshold)
    parts = (fingerprint.values[n * rows : (n + 1) * rows].tobytes() for n in range(bands))
    blocks = (fingerprint.simhash & mask for mask in block_masks(rule.simhash_distance))
    return [f"{xxh3_64_intdigest(part, seed=n):x}" for n, part in enumerate(parts)] + [
        f"s{n}:{block:x}" for n, block in enumerate(blocks)
    ]


class DuplicateIndex(Generic[T]):
    """An in-memory index of blogs' fingerprints that finds the near-duplicates of a new blog.

    SimHash tables and MinHash LSH propose candidates; the whole MinHash verifies them.
    """

    def __init__(self, rule: DuplicateRule) -> None:
        self._rule = rule
        self._entries: list[tuple[T, Fingerprint]] = []
        self._tables = SimHashTables(rule.simhash_distance)

    def add(self, owner: T, fingerprints: Mapping[str, Fingerprint]) -> None:
        for fingerprint in fingerprints.values():
            key = len(self._entries)
            self._entries.append((owner, fingerprint))
            self._tables.add(key, fingerprint.simhash)
            self._lsh.insert(key, _sketch(fingerprint), check_duplication=False)

    def matches(self, fingerprints: Mapping[str, Fingerprint]) -> list[Match[T]]:
        """The indexed blogs that reach the rule's threshold, the most similar first."""
        keys: set[int] = set()
        for fingerprint in fingerprints.values():
            keys.update(
                self._tables.near(fingerprint.simhash), self._lsh.query(_sketch(fingerprint))
            )
        return verified(fingerprints, [self._entries[key] for key in sorted(keys)], self._rule)

    @cached_property
    def _lsh(self) -> Any:
        from datasketch import MinHashLSH

        return MinHashLSH(
            num_perm=PERMUTATIONS,
            params=bands_for(self._rule.threshold),
            hashfunc=xxh3_64_intdigest,
        )


def _sketch(fingerprint: Fingerprint) -> Any:
    from datasketch import LeanMinHash

    return LeanMinHash(seed=1, hashvalues=fingerprint.values, scheme=SCHEME)
