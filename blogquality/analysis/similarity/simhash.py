"""Find 64-bit fingerprints within a Hamming distance (Manku, Jain and Das Sarma, WWW 2007)."""

import sqlite3
from itertools import pairwise


def block_masks(distance: int) -> list[int]:
    """Bit masks for k + 1 blocks: fingerprints that differ in at most k bits agree in one."""
    edges = [64 * n // (distance + 1) for n in range(distance + 2)]
    return [(1 << high) - (1 << low) for low, high in pairwise(edges)]


def signed(bits: int) -> int:
    """64 bits as the integer that SQLite can store."""
    return bits - (bits >> 63 << 64)


class SimHashTables:
    """An index that finds the SimHashes within a Hamming distance of a given one.

    It has a sorted table for each block of bits, as in the paper, in a database that it is given.
    """

    def __init__(self, distance: int, db: sqlite3.Connection) -> None:
        self._distance, self._masks, self._db = distance, block_masks(distance), db
        db.execute(
            "CREATE TABLE blocks (n, bits, key, fingerprint, PRIMARY KEY (n, bits, key)) "
            "WITHOUT ROWID"
        )

    def add(self, key: int, fingerprint: int) -> None:
        rows = ((*block, key, signed(fingerprint)) for block in self._blocks(fingerprint))
        self._db.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?)", rows)

    def near(self, fingerprint: int) -> set[int]:
        agreeing = "SELECT key, fingerprint FROM blocks WHERE n = ? AND bits = ?"
        return {
            key
            for block in self._blocks(fingerprint)
            for key, other in self._db.execute(agreeing, block)
            if (fingerprint ^ other % 2**64).bit_count() <= self._distance
        }

    def _blocks(self, fingerprint: int) -> list[tuple[int, int]]:
        return [(n, signed(fingerprint & mask)) for n, mask in enumerate(self._masks)]
