"""When each host may be asked again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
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
    """The waits for each host, in seconds, and the caps for each server address."""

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
    group: str | None = None
    """The name under which it shares its waits with other hosts."""

    @property
    def ready(self) -> float:
        return max(self.answered + max(self.wait, self.crawl_delay), self.asked_until)


BUSY = -1.0


@dataclass(slots=True)
class HostLease:
    """The right to send one request to a host now. The wait that follows it rests on these."""

    delay: float
    """The least wait. The holder may set the host's own, such as AutoThrottle's."""
    began: float
    took: float | None = None
    """Set by a holder that has timed the request itself, without Scrapy's own waits."""

    @property
    def seconds(self) -> float:
        return monotonic() - self.began if self.took is None else self.took


class HostLeases(Protocol):
    """A record of who holds which host, through which processes keep the same rules together."""

    async def take(self, host: str, address: str, crawl_delay: float) -> float:
        """0 if the lease is now ours, BUSY if it is another's, or else the seconds to wait."""

    async def give_back(self, host: str, address: str, wait: float) -> None: ...


class Politeness:
    """The keeper of the hosts' waits: one request at a time, and a pause from the end of each."""

    def __init__(
        self, config: PolitenessConfig, shared: HostLeases | None, *, is_resumed: bool
    ) -> None:
        self._shared = shared
        self._config = config
        self._hosts: dict[str, _Host] = {}
        self._sweep_at = _SWEEP_AT
        self._busy_hosts = KeyedSemaphore(1)
        self._busy_addresses = KeyedSemaphore(config.requests_per_address)
        # The run before this one may have had its last response a moment ago.
        self._start = monotonic() + (config.delay if is_resumed else 0)

    @asynccontextmanager
    async def lease(self, name: str, address: str, slot: Slot) -> AsyncIterator[HostLease]:
        """Hold this around one request. Raises a Refusal if the host has asked for a long pause."""
        if (group := self._host(name).group) is None:
            async with self._lease(name, address, slot) as lease:
                yield lease
            return
        # A group is kept like one more host, with an address of its own, here and in `shared`.
        async with self._lease(group, group, slot) as of_group:
            of_group.took = 0.0
            async with self._lease(name, address, slot) as lease:
                try:
                    yield lease
                finally:
                    of_group.delay, of_group.took = lease.delay, lease.seconds

    @asynccontextmanager
    async def _lease(self, name: str, address: str, slot: Slot) -> AsyncIterator[HostLease]:
        async with self._busy_hosts.hold(name, slot):
            host = self._host(name)
            if (asked := host.asked_until - monotonic()) > self._config.max_wait:
                raise asks_too_much(asked, self._config.max_wait)
            while (wait := max(host.ready, self._start) - monotonic()) > 0:
                await asyncio.sleep(wait)
            while True:
                async with self._busy_addresses.hold(address, slot):
                    shared = self._shared
                    wait = await shared.take(name, address, host.crawl_delay) if shared else 0
                    if not wait:
                        lease = HostLease(self._config.delay, monotonic())
                        try:
                            yield lease
                        finally:
                            await self._give_back(name, address, lease)
                        return
                if wait > max(self._config.max_wait, self._config.delay, _MAX_SLOW_WAIT) + 1:
                    raise asks_too_much(wait, self._config.max_wait)
                slot.release()
                await asyncio.sleep(_POLL_SECONDS if wait == BUSY else wait)

    async def _give_back(self, name: str, address: str, lease: HostLease) -> None:
        host, task = self._host(name), asyncio.current_task()
        host.answered, host.wait = monotonic(), self._wait_after(lease)
        # A process that ends frees all its shared leases anyway.
        if self._shared and not (task and task.cancelling()):
            await self._shared.give_back(name, address, max(0.0, host.ready - monotonic()))

    def slow_down(self, name: str, crawl_delay: float) -> None:
        host = self._host(name)
        host.crawl_delay = max(host.crawl_delay, crawl_delay)

    def share_delay(self, name: str, group: str, seconds: float) -> None:
        """Let a host wait for the others of its group too, and for at least this long."""
        host, group = self._host(name), f"group:{group}"
        shared = self._host(group)
        self.slow_down(group, seconds)
        if host.group is None:  # it may have been asked before its group was known
            shared.answered = max(shared.answered, host.answered)
            shared.asked_until = max(shared.asked_until, host.asked_until)
        host.group = group

    def stay_away(self, name: str, seconds: float) -> None:
        for each in filter(None, (name, self._host(name).group)):
            self._host(each).asked_until = monotonic() + seconds

    def seconds_asked(self, name: str) -> float:
        """What is left of the pause that a host has asked this process for."""
        return max(0.0, self._host(name).asked_until - monotonic())

    def _wait_after(self, lease: HostLease) -> float:
        """Mercator's rule (Najork and Heydon 2001): a multiple of what the request took."""
        slow = min(self._config.slow_host_factor * lease.seconds, _MAX_SLOW_WAIT)
        return max(lease.delay, slow) if lease.delay else 0.0

    def _host(self, name: str) -> _Host:
        if name not in self._hosts and len(self._hosts) >= self._sweep_at:
            long_ago = monotonic() - _MEMORY_SECONDS
            self._hosts = {
                key: host
                for key, host in self._hosts.items()
                if host.ready > long_ago or self._busy_hosts.is_in_use(key)
            }
            self._sweep_at = max(_SWEEP_AT, 2 * len(self._hosts))
        return self._hosts.setdefault(name, _Host())
