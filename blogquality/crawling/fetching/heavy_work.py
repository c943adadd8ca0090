"""Keep parsing and measuring from holding up the event loop, where other visits' requests wait."""

import asyncio
import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
_HEAVY_BYTES = 100_000
"""The densest markup of this size takes a fifth of a second to parse."""
_HUGE_BYTES = 2_000_000
_TURN_SECONDS = 0.5
_SWITCH_SECONDS = 0.0005
_LOOP_ROUNDS = 8


class HeavyWork:
    """Runs the work of one process's live visits that needs the CPU.

    Small work is done on the event loop, and heavy work in a thread, but they take turns. Side by
    side, small work would wait for the GIL after each call of a C library, and the loop with it.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "heavy")
        self._turn, self._thread_turn = asyncio.Lock(), asyncio.Lock()
        self._large, self._huge = asyncio.Lock(), asyncio.Lock()
        self._small_waiting = 0
        self._small_first_until = 0.0

    async def run(self, work: Callable[[], T], size: int) -> T:
        """The result of work on `size` bytes of pages or feeds."""
        if size > _HEAVY_BYTES:
            async with self._lane(size):
                return await self._in_thread(work, size)
        await self.let_responses_in()
        return work()

    async def run_steps(self, steps: Iterable[Callable[[], object]], size: int) -> None:
        """Do long work in the thread, and let other work have its turn between the steps."""
        left = deque(steps)
        async with self._lane(size):
            while left:
                await self._in_thread(partial(_take_steps, left), size)

    async def let_responses_in(self) -> None:
        """Wait for the turn of some small work, which must follow at once."""
        self._small_waiting += 1
        try:
            async with self._turn:
                await _loop_rounds()
        finally:
            self._small_waiting -= 1

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _lane(self, size: int) -> asyncio.Lock:
        """One piece of work from each lane waits for a turn, so none waits behind many larger."""
        return self._huge if size > _HUGE_BYTES else self._large

    async def _in_thread(self, work: Callable[[], T], size: int) -> T:
        async with self._thread_turn:
            while True:
                async with self._turn:
                    await _loop_rounds()  # in which the work that had the last turn is done
                    if self._small_waiting and monotonic() < self._small_first_until:
                        continue
                    began = monotonic()
                    try:
                        with _short_waits_for_gil(), _collector_paused(size > _HUGE_BYTES):
                            loop = asyncio.get_running_loop()
                            return await loop.run_in_executor(self._thread, work)
                    finally:  # small work may have as long again
                        self._small_first_until = 2 * monotonic() - began


@contextmanager
def _short_waits_for_gil() -> Iterator[None]:
    """The event loop has to wait for the GIL again after each use of a socket."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def _collector_paused(is_wanted: bool) -> Iterator[None]:
    """A pass of the garbage collector over a huge page's objects stops every thread for long."""
    if not is_wanted or not gc.isenabled() or gc.get_freeze_count():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # with the next line, makes all objects old without a pass over them
        gc.unfreeze()
        gc.enable()


async def _loop_rounds() -> None:
    for _ in range(_LOOP_ROUNDS):
        await asyncio.sleep(0)


def _take_steps(steps: deque[Callable[[], object]]) -> None:
    end = monotonic() + _TURN_SECONDS
    while steps and monotonic() < end:
        steps.popleft()()
