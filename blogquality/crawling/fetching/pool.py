"""Bound the visits that run at once, by their number and by the memory they hold."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from itertools import islice

_ALWAYS_PROCEED = 4
_SPARE_SOCKETS = 64
_MAX_QUEUED = 8


class Crowded(Exception):
    """So many visits, `width`, hold or queue for a key that this one is to wait as data."""

    def __init__(self, key: Hashable, width: int) -> None:
        self.key, self.width = key, width


class KeyedSemaphore:
    """A first-come, first-served semaphore for each key that is in use, such as a host."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._semaphores: dict[str, asyncio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    def is_in_use(self, key: str) -> bool:
        return key in self._semaphores

    def refuse_if_crowded(self, key: str, slot: "Slot") -> None:
        """For a visit that has not begun, and so can be made again from its description."""
        if not slot.has_waited and self._users[key] >= self._width + _MAX_QUEUED:
            raise Crowded((id(self), key), self._width + _MAX_QUEUED)

    @asynccontextmanager
    async def hold(self, key: str, slot: "Slot") -> AsyncIterator[None]:
        """A visit that has to queue for the key releases its slot meanwhile."""
        if key not in self._semaphores:
            self._semaphores[key] = asyncio.Semaphore(self._width)
        semaphore = self._semaphores[key]
        self._users[key] += 1
        try:
            if semaphore.locked():
                slot.release()
            async with semaphore:
                await slot.acquire()
                yield
        finally:
            self._users[key] -= 1
            if not self._users[key]:
                del self._users[key], self._semaphores[key]


class VisitPool:
    """The slots and the memory that a process's visits share.

    A visit that queues behind others gives up its slot, so that no one host can fill the pool.
    """

    def __init__(self, size: int, memory: int) -> None:
        self.slots = asyncio.Semaphore(size)
        self.waiting_for_memory = 0
        self._size = size
        self._open = 0
        self._memory = memory
        self._held: dict[Slot, int] = {}
        self._total = 0
        self.freed = asyncio.Event()

    async def enter(self) -> "Slot":
        """A slot for a new visit. Those that have begun come first for memory."""
        slot = Slot(self)
        while self.waiting_for_memory or not self.has_memory_for(slot):
            await self.freed.wait()
        await slot.acquire()
        self._open += 1
        return slot

    @property
    def is_crowded(self) -> bool:
        """Whether so many visits wait without a slot that each should not keep a socket open."""
        return self._open > self._size + _SPARE_SOCKETS

    def charge(self, slot: "Slot", size: int) -> None:
        self._held[slot] = self._held.get(slot, 0) + size
        self._total += size

    def remove(self, slot: "Slot") -> None:
        self._open -= 1
        self._total -= self._held.pop(slot, 0)
        self.freed.set()
        self.freed.clear()

    def has_memory_for(self, slot: "Slot") -> bool:
        """When memory is short only the oldest visits go on, since only they can free some."""
        return self._total < self._memory or slot in islice(self._held, _ALWAYS_PROCEED)


class Slot:
    """One visit's right to run, which it releases while it waits, and the memory charged to it."""

    def __init__(self, pool: VisitPool) -> None:
        self.pool = pool
        self._is_held = False
        self.has_waited = False
        """Whether its visit was turned away as `Crowded` before, and so may queue now."""

    async def acquire(self) -> None:
        if not self._is_held:
            await self.pool.slots.acquire()
            self._is_held = True

    def release(self) -> None:
        if self._is_held:
            self._is_held = False
            self.pool.slots.release()

    def charge(self, size: int) -> None:
        """Count this many more bytes as held until the visit leaves."""
        self.pool.charge(self, size)

    async def wait_for_memory(self) -> None:
        while not self.pool.has_memory_for(self):
            self.release()
            self.pool.waiting_for_memory += 1
            try:
                await self.pool.freed.wait()
            finally:
                self.pool.waiting_for_memory -= 1
        await self.acquire()

    def leave(self) -> None:
        self.release()
        self.pool.remove(self)
