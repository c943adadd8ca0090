"""Groups of similar sets, without comparing all pairs."""

from collections.abc import Callable, Iterable

import numpy as np

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import band_hashes

LOOSE_BANDS = 48, 4
"""Bands and rows that propose 99.8% of pairs at a Jaccard similarity of 0.6, and 0.5% at 0.1."""
TIGHT_BANDS = 36, 7
"""These propose 99.98% of the pairs at 0.8, and 0.8% of those at 0.3."""
_LEADERS = 8


def groups(
    sketches: Iterable[Fingerprint],
    is_alike: Callable[[int, int], bool],
    banding: tuple[int, int] = LOOSE_BANDS,
) -> list[list[int]]:
    """Group the sketches that are alike, as lists of their indexes, the largest group first.

    Each joins the group of an earlier one that shares a band with it and that it is like. It is
    compared with that group's first member, so no chain leads from one text to a different one.
    """
    bands, rows = banding
    hashes = (key & 0xFFFFFFFF for each in sketches for key in band_hashes(each, bands, rows))
    keys = np.fromiter(hashes, np.uint32).reshape(-1, bands)
    buckets = np.empty(keys.shape, np.int32)
    for band in range(bands):
        _, which, sizes = np.unique(keys[:, band], return_inverse=True, return_counts=True)
        buckets[:, band] = np.where(sizes[which] > 1, which, -1)
    leaders: dict[tuple[int, int], list[int]] = {}
    found: dict[int, list[int]] = {}
    for n in np.flatnonzero((buckets >= 0).any(axis=1)).tolist():
        own = [(band, bucket) for band, bucket in enumerate(buckets[n].tolist()) if bucket >= 0]
        candidates = sorted({leader for bucket in own for leader in leaders.get(bucket, ())})
        leader = next((other for other in candidates if is_alike(other, n)), n)
        found.setdefault(leader, []).append(n)
        for bucket in own if leader == n else ():
            leaders[bucket] = [*leaders.get(bucket, ())[1 - _LEADERS :], n]
    return sorted((group for group in found.values() if len(group) > 1), key=len, reverse=True)
