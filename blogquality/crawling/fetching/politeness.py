"""When each host may be asked again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Protocol

from blogquality.crawling.fetching.pool import KeyedSemaphore, Slot
from blogquality.crawling.visit.responses import asks_too_much

_MAX_SLOW_WAIT = 30.0
_POLL_SECONDS = 0.05
_SWEEP_AT = 4_096
_MEMORY_SECONDS = 3_600


@dataclass(frozen=True)
class PolitenessConfig:
    delay: float
    slow_host_factor: float
    max_wait: float
    requests_per_address: int
    visits_per_address: int


@dataclass(slots=True)
class _Host:
    answered: float = float("-inf")
    wait: float = 0.0
    crawl_delay: float = 0.0
    asked_until: float = 0.0

    @property
    def ready(self) -> float:
        return max(self.answered + max(self.wait, self.crawl_delay), self.asked_until)


BUSY = -1.0


class HostLeases(Protocol):
    """The same rules among processes."""

    async def take(self, host: str, address: str, crawl_delay: float) -> float:
        """0 if the turn is now ours, BUSY if it is another's, or else the seconds to wait."""

    async def give_back(self, host: str, address: str, wait: float) -> None: ...


class Politeness:
    """One request at a time for each host, and a wait that runs from the end of the last one."""

    def __init__(
        self, manners: PolitenessConfig, shared: HostLeases | None, *, is_resumed: bool
    ) -> None:
        self._shared = shared
        self._manners = manners
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = _SWEEP_AT
        self._host_gates = KeyedSemaphore(1)
        self._address_gates = KeyedSemaphore(manners.requests_per_address)
        # The run before this one may have had its last response a moment ago.
        self._start = monotonic() + (manners.delay if is_resumed else 0)

    @asynccontextmanager
    async def turn(self, name: str, address: str, place: Slot) -> AsyncIterator[None]:
        """Hold this around one request. Raises a Refusal if the host has asked for a long pause."""
        async with self._host_gates.through(name, place):
            host = self._host(name)
            if (asked := host.asked_until - monotonic()) > self._manners.max_wait:
                raise asks_too_much(asked, self._manners.max_wait)
            while (wait := max(host.ready, self._start) - monotonic()) > 0:
                await asyncio.sleep(wait)
            while wait := await self._enter(stack := AsyncExitStack(), name, address, place):
                if wait > max(self._manners.max_wait, self._manners.delay, _MAX_SLOW_WAIT) + 1:
                    raise asks_too_much(wait, self._manners.max_wait)
                place.step_aside()
                await asyncio.sleep(_POLL_SECONDS if wait == BUSY else wait)
            async with stack:
                began = monotonic()
                try:
                    yield
                finally:
                    host.answered = monotonic()
                    host.wait = self._wait_after(host.answered - began)

    async def _enter(self, held: AsyncExitStack, name: str, address: str, place: Slot) -> float:
        """Take a lane of the address and the shared turn into `held`; or neither, and say why."""
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._address_gates.through(address, place))
            if self._shared:
                if wait := await self._shared.take(name, address, self._host(name).crawl_delay):
                    return wait
                stack.push_async_callback(self._give_back, self._shared, name, address)
            held.push_async_exit(stack.pop_all())
            return 0

    async def _give_back(self, shared: HostLeases, name: str, address: str) -> None:
        task = asyncio.current_task()
        if not (task and task.cancelling()):  # a process that ends frees all its turns anyway
            await shared.give_back(name, address, max(0.0, self._host(name).ready - monotonic()))

    def slow_down(self, name: str, crawl_delay: float) -> None:
        host = self._host(name)
        host.crawl_delay = max(host.crawl_delay, crawl_delay)

    def stay_away(self, name: str, seconds: float) -> None:
        self._host(name).asked_until = monotonic() + seconds

    def _wait_after(self, duration: float) -> float:
        """Mercator's rule (Najork and Heydon 2001): a multiple of what the request took."""
        delay = self._manners.delay
        slow = min(self._manners.slow_host_factor * duration, _MAX_SLOW_WAIT)
        return max(delay, slow) if delay else 0.0

    def _host(self, name: str) -> _Host:
        if name not in self._hosts and len(self._hosts) >= self._sweep_at:
            long_ago = monotonic() - _MEMORY_SECONDS
            self._hosts = {
                key: host
                for key, host in self._hosts.items()
                if host.ready > long_ago or self._host_gates.is_in_use(key)
            }
            self._sweep_at = max(_SWEEP_AT, 2 * len(self._hosts))
        return self._hosts.setdefault(name, _Host())
