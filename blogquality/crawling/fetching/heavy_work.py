"""Keep parsing and measuring from holding up the event loop, where other visits' requests wait."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_SLOW_TO_PARSE_BYTES = 2_000_000
_LOOP_ROUNDS = 8


class HeavyWork:
    """Runs the work of one process's live visits that needs the CPU."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "parser")
        self._turn = asyncio.Lock()

    async def run(self, work: Callable[[], T], size: int) -> T:
        """The result of work on `size` bytes of pages or feeds."""
        if size > _SLOW_TO_PARSE_BYTES:  # long enough to make other hosts' requests time out
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        await self.let_responses_in()
        return work()

    async def let_responses_in(self) -> None:
        async with self._turn:
            for _ in range(_LOOP_ROUNDS):
                await asyncio.sleep(0)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
