"""Bound the visits that run at once, by their number and by the memory they hold."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

_ALWAYS_PROCEED = 4
_SPARE_SOCKETS = 64


class KeyedSemaphore:
    """A first-come, first-served semaphore for each key that is in use."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._gates: dict[str, asyncio.Semaphore] = {}
        self._users: Counter[str] = Counter()

    def is_in_use(self, key: str) -> bool:
        return key in self._gates

    @asynccontextmanager
    async def through(self, key: str, place: "Slot") -> AsyncIterator[None]:
        gate = self._gates.get(key) or self._gates.setdefault(key, asyncio.Semaphore(self._width))
        self._users[key] += 1
        try:
            if gate.locked():
                place.step_aside()
            async with gate:
                await place.step_in()
                yield
        finally:
            self._users[key] -= 1
            if not self._users[key]:
                del self._users[key], self._gates[key]


class VisitPool:
    """A visit that queues behind others gives up its place, so no one host can fill the pool."""

    def __init__(self, size: int, memory: int) -> None:
        self.slots = asyncio.Semaphore(size)
        self.waiting_for_memory = 0
        self._size = size
        self._open = 0
        self._memory = memory
        self._held: dict[Slot, int] = {}
        self._total = 0
        self._freed = asyncio.Event()

    async def enter(self) -> "Slot":
        """A place for a new visit. Those that have begun come first for memory."""
        place = Slot(self)
        while self.waiting_for_memory or not self.has_memory_for(place):
            await self.wait_for_release()
        await place.step_in()
        self._open += 1
        return place

    @property
    def is_crowded(self) -> bool:
        """Whether so many visits stand aside that each should not keep a socket open."""
        return self._open > self._size + _SPARE_SOCKETS

    def hold(self, place: "Slot", size: int) -> None:
        self._held[place] = self._held.get(place, 0) + size
        self._total += size

    def release(self, place: "Slot") -> None:
        self._open -= 1
        self._total -= self._held.pop(place, 0)
        self._freed.set()
        self._freed.clear()

    def has_memory_for(self, place: "Slot") -> bool:
        """When memory is short only the oldest visits go on, since only they can free some."""
        return self._total < self._memory or place in islice(self._held, _ALWAYS_PROCEED)

    async def wait_for_release(self) -> None:
        await self._freed.wait()


class Slot:
    def __init__(self, pool: VisitPool) -> None:
        self._pool = pool
        self._is_in = False

    async def step_in(self) -> None:
        if not self._is_in:
            await self._pool.slots.acquire()
            self._is_in = True

    def step_aside(self) -> None:
        if self._is_in:
            self._is_in = False
            self._pool.slots.release()

    @property
    def is_crowded(self) -> bool:
        return self._pool.is_crowded

    def hold(self, size: int) -> None:
        self._pool.hold(self, size)

    async def wait_for_memory(self) -> None:
        while not self._pool.has_memory_for(self):
            self.step_aside()
            self._pool.waiting_for_memory += 1
            try:
                await self._pool.wait_for_release()
            finally:
                self._pool.waiting_for_memory -= 1
        await self.step_in()

    def leave(self) -> None:
        self.step_aside()
        self._pool.release(self)
