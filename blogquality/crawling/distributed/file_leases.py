"""Politeness among the processes of one machine, through locks on a shared file."""

import fcntl
import os
import struct
import time

from xxhash import xxh3_64_intdigest

from blogquality.crawling.fetching.politeness import BUSY

_SLOTS = 1 << 22
_TIMES = struct.Struct("dd")


class FileHostLeases:
    """Leases on hosts, which the workers of one machine keep as locks on a shared file.

    Seeds are partitioned by host, but any worker may be led to any host, and hosts share addresses.
    The file is sparse, with a slot for each host's hash. The kernel frees a dead worker's locks.
    """

    def __init__(self, descriptor: int, requests_per_address: int) -> None:
        self._file = descriptor
        self._width = requests_per_address
        self._held: dict[str, tuple[int, int]] = {}
        self._locked: set[int] = set()

    async def take(self, host: str, address: str, crawl_delay: float) -> float:
        slot = _slot(host) * _TIMES.size
        if not self._lock(slot):
            return BUSY
        answered, ready = _TIMES.unpack(
            os.pread(self._file, _TIMES.size, slot).ljust(_TIMES.size, b"\0")
        )
        wait = max(ready, answered + crawl_delay if answered else 0) - time.monotonic()
        first = _SLOTS * _TIMES.size + _slot(address) * self._width
        lanes = range(first, first + self._width)
        if wait <= 0 and (lane := next(filter(self._lock, lanes), None)) is not None:
            self._held[host] = (slot, lane)
            return 0
        self._unlock(slot)
        return wait if wait > 0 else BUSY

    async def give_back(self, host: str, address: str, wait: float) -> None:
        slot, lane = self._held.pop(host)
        try:
            now = time.monotonic()  # one clock for all of a machine's processes
            os.pwrite(self._file, _TIMES.pack(now, now + wait), slot)
        finally:
            self._unlock(lane)
            self._unlock(slot)

    def _lock(self, byte: int) -> bool:
        if byte in self._locked:  # a process never conflicts with its own locks
            return False
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except (BlockingIOError, PermissionError):
            return False
        self._locked.add(byte)
        return True

    def _unlock(self, byte: int) -> None:
        self._locked.remove(byte)
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)


def _slot(name: str) -> int:
    return xxh3_64_intdigest(name.encode()) % _SLOTS
