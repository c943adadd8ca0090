"""Find 64-bit fingerprints within a Hamming distance (Manku, Jain and Das Sarma, WWW 2007)."""

from itertools import pairwise


def block_masks(distance: int) -> list[int]:
    """Bit masks for k + 1 blocks: fingerprints that differ in at most k bits agree in one."""
    edges = [64 * n // (distance + 1) for n in range(distance + 2)]
    return [(1 << high) - (1 << low) for low, high in pairwise(edges)]


class SimHashTables:
    """An index that finds the SimHashes within a Hamming distance of a given one.

    It has a table for each block of bits. The paper sorts them; these are hashed, so that they can
    grow.
    """

    def __init__(self, distance: int) -> None:
        self._distance = distance
        self._masks = block_masks(distance)
        self._tables: list[dict[int, list[tuple[int, int]]]] = [{} for _ in self._masks]

    def add(self, key: int, fingerprint: int) -> None:
        entry = (key, fingerprint)
        for mask, table in zip(self._masks, self._tables, strict=True):
            table.setdefault(fingerprint & mask, []).append(entry)

    def near(self, fingerprint: int) -> set[int]:
        return {
            key
            for mask, table in zip(self._masks, self._tables, strict=True)
            for key, other in table.get(fingerprint & mask, ())
            if (fingerprint ^ other).bit_count() <= self._distance
        }
