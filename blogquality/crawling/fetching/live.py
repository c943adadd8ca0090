"""The live web, as visits see it: guarded, polite, and with each robots.txt shared."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, aclosing, asynccontextmanager
from datetime import UTC, datetime
from typing import NamedTuple, Protocol, TypeVar

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.fetching.addresses import AddressGuard, Resolver
from blogquality.crawling.fetching.heavy_work import HeavyWork
from blogquality.crawling.fetching.outage import OutageDetector, ProbeHost, silence_of
from blogquality.crawling.fetching.politeness import HostLease, HostLeases, Politeness
from blogquality.crawling.fetching.pool import KeyedSemaphore, Slot
from blogquality.crawling.fetching.robots import RobotsCache
from blogquality.crawling.sink import OutcomeSink
from blogquality.crawling.visit.fetcher import PROXY_FAILED, ROBOTS_LIMIT, FetchRequest, RobotsFetch
from blogquality.crawling.visit.responses import retry_after
from blogquality.errors import Cause, CrawlFailed, Refusal, Stopped
from blogquality.extract import urls
from blogquality.storage.fetch import Fetch
from blogquality.storage.seed import Seed
from blogquality.storage.waits import StoredWaits
from blogquality.utils.process import open_files_limit

T = TypeVar("T")
_PARSED_BYTES_PER_BYTE = 5
_OTHER_FILES, _LEAST_CAPACITY = 160, 16


class Permit(NamedTuple):
    """Leave to send one request now, from the address guard and from politeness."""

    addresses: list[str]
    """Where it may connect; none if only a proxy can look the host up."""
    is_local: bool
    lease: HostLease
    seconds: float
    """What is left of the visit's time."""


class Downloader(Protocol):
    """One visit's way to make a request. It takes a permit for each that goes to the network."""

    async def download(self, request: FetchRequest, fetcher: "LiveFetcher") -> Fetch: ...

    async def disconnect(self) -> None:
        """Close the socket. The next request opens another."""

    async def close(self) -> None:
        """The visit is over."""


class LiveWeb:
    """What the live visits of one process share: name service, politeness and robots.txt files.

    `sink` knows of earlier runs. Without one, nothing outlives this run.
    """

    def __init__(
        self,
        config: CrawlConfig,
        new_downloader: Callable[[], Downloader],
        resolver: Resolver,
        sink: OutcomeSink | None,
        leases: HostLeases | None = None,
    ) -> None:
        self.config = config
        is_resumed = sink is None or sink.is_resumed
        self.politeness = Politeness(config.politeness, leases, is_resumed=is_resumed)
        self.waits = StoredWaits(sink.folder) if sink else None
        for host, seconds in self.waits.read().items() if self.waits else ():
            self.politeness.stay_away(host, seconds)
        probe_hosts = sink.probe_hosts if sink else []
        self.outages = OutageDetector(probe_hosts, is_watch=config.is_watch, is_retry=config.retry)
        self.robots = RobotsCache()
        self.heavy_work = HeavyWork()
        self.new_downloader, self._resolver = new_downloader, resolver
        self._seed_hosts = KeyedSemaphore(1)
        self._seed_addresses = KeyedSemaphore(config.politeness.visits_per_address)

    @property
    def capacity(self) -> int:
        """Each visit has a socket, and the process may be one whose file limit we cannot raise."""
        return min(self.config.concurrency, max(_LEAST_CAPACITY, open_files_limit() - _OTHER_FILES))

    @asynccontextmanager
    async def fetcher(self, seed: Seed, slot: Slot) -> AsyncIterator["LiveFetcher"]:
        """Waits until the seed's host has no other visit, and its address not too many."""
        guard = self.guard(must_be_public=seed.must_be_public)
        async with AsyncExitStack() as stack:
            if seed.url:
                host = urls.host_of(seed.url)
                self._seed_hosts.refuse_if_crowded(host, slot)
                await stack.enter_async_context(self._seed_hosts.hold(host, slot))
                try:
                    address = (await guard.addresses(host))[0]
                    self._seed_addresses.refuse_if_crowded(address, slot)
                    await stack.enter_async_context(self._seed_addresses.hold(address, slot))
                except Refusal:
                    # A fetch meets it again. But a recrawl asks for the feed first, which may be
                    # a public site's idea.
                    guard.has_been_public = True
                    guard.trusts_proxy = not seed.must_be_public
            fetcher = LiveFetcher(self, guard, slot, self.new_downloader())
            stack.push_async_callback(fetcher.aclose)
            fetcher.busy.enter_context(self.outages.fetching())
            yield fetcher

    async def ask_probe_host(self, probe_host: ProbeHost, slot: Slot) -> Fetch:
        guard = self.guard(must_be_public=probe_host.must_be_public)
        guard.trusts_proxy = True
        request = FetchRequest(probe_host.origin + "/robots.txt", "robots", ROBOTS_LIMIT)
        async with aclosing(LiveFetcher(self, guard, slot, self.new_downloader())) as fetcher:
            return await fetcher.fetch(request)

    def guard(self, *, must_be_public: bool) -> AddressGuard:
        return AddressGuard(
            self._resolver, has_been_public=must_be_public, allows_local=self.config.allows_local
        )

    async def let_responses_in(self) -> None:
        await self.heavy_work.let_responses_in()

    def close(self) -> None:
        self._resolver.close()
        self.heavy_work.close()


class LiveFetcher:
    """One visit's fetcher on the live web. It keeps the visit's time, in which no wait counts."""

    def __init__(
        self, web: LiveWeb, guard: AddressGuard, slot: Slot, downloader: Downloader
    ) -> None:
        self.guard = guard
        self._web, self._slot, self._downloader = web, slot, downloader
        self._seconds_left = web.config.visit_seconds
        self.timeout_detail = f"the visit took over {self._seconds_left:g} s (VISIT_TIMEOUT)"
        self.busy = ExitStack()
        """What is held until the visit has made its last request."""
        self._is_proxied = False
        self._silent_at: int | None = None
        """How many answers the run had had when this visit last met silence."""

    @property
    def has_been_public(self) -> bool:
        return self.guard.has_been_public

    async def fetch(self, request: FetchRequest) -> Fetch:
        await self._slot.wait_for_memory()
        refusal = await self._refusal(request)
        if refusal and refusal.cause is not Cause.UNREACHABLE:
            return failed(request.url, refusal)
        # A name that does not resolve may still be answered by a cache, a middleware or a proxy.
        return await self._download(request)

    async def robots(self, request: FetchRequest, *, again: bool) -> RobotsFetch:
        agent = self._web.config.visit.agent

        async def download() -> RobotsFetch:
            return RobotsFetch.read(await self._download(request), agent)

        # What only this visit is refused must not reach the cache, nor be got from it.
        if await self._refusal(request):
            return RobotsFetch.read(await self.fetch(request), agent)
        answer = await self._web.robots.get(request.url, self._slot, download, again=again)
        self._note_silence(answer.fetch)  # also if it was another visit that met it
        return answer

    async def finish(self) -> list[Fetch]:
        self.busy.close()
        await self._downloader.disconnect()
        asked = []

        async def ask(probe_host: ProbeHost) -> None:
            asked.append(await self._web.ask_probe_host(probe_host, self._slot))

        if self._silent_at is not None and not self._web.config.has_quarantine:
            await self._web.outages.confirm(self._silent_at, ask)
        return asked

    async def aclose(self) -> None:
        self.busy.close()
        await self._downloader.close()

    @asynccontextmanager
    async def permit(self, url: str, via: str | None, *, is_proxied: bool) -> AsyncIterator[Permit]:
        """Wait until the host may be asked, and hold this around the request. May refuse."""
        host, self._is_proxied = urls.host_of(url), is_proxied
        addresses = await self._admit(url, via, is_proxied=is_proxied)
        politeness = self._web.politeness
        async with politeness.lease(host, next(iter(addresses), host), self._slot) as lease:
            try:
                yield Permit(addresses, self.guard.is_local(host), lease, self._seconds_left)
            finally:
                self._seconds_left -= lease.seconds

    def obey_retry_after(self, fetch: Fetch) -> None:
        """Call this before the permit ends, so that other processes hear of the wait too."""
        if (wait := retry_after(fetch)) is not None:
            self._web.politeness.stay_away(urls.host_of(fetch.url), wait)
            if self._web.waits and wait > self._web.config.politeness.delay:
                self._web.waits.add(urls.host_of(fetch.url), wait)

    def may_repeat(self, url: str) -> bool:
        return True

    def slow_down(self, url: str, seconds: float) -> None:
        self._web.politeness.slow_down(urls.host_of(url), seconds)

    def share_delay(self, url: str, group: str, seconds: float) -> None:
        self._web.politeness.share_delay(urls.host_of(url), group, seconds)

    async def parse(self, work: Callable[[], T], size: int) -> T:
        await self._slot.wait_for_memory()
        self._slot.charge(_PARSED_BYTES_PER_BYTE * size)
        return await self._web.heavy_work.run(work, size)

    async def _admit(self, url: str, via: str | None, *, is_proxied: bool = False) -> list[str]:
        if self._seconds_left <= 0:
            raise Refusal(Cause.TIMEOUT, self.timeout_detail, temporary=True)
        return await self.guard.addresses(
            urls.host_of(url), via=via and urls.host_of(via), is_proxied=is_proxied
        )

    async def _refusal(self, request: FetchRequest) -> Refusal | None:
        try:
            await self._admit(request.url, request.via)
        except Refusal as refusal:
            return refusal.copy()
        return None

    async def _download(self, request: FetchRequest) -> Fetch:
        fetch = await self._downloader.download(request, self)
        if self._slot.pool.is_crowded:
            await self._downloader.disconnect()
        self._slot.charge(sum(len(k.response.body) for k in (*fetch.earlier, fetch) if k.response))
        if self._is_proxied and (problem := _proxy_problem(fetch)):
            raise Stopped(CrawlFailed(f"{problem}; mend that, and run the same command again"))
        if not self._note_silence(fetch) and fetch.answered_requests:
            is_local = self.guard.is_local(urls.host_of(fetch.url))
            self._web.outages.note_answer(fetch.url, is_local=is_local)
        return fetch

    def _note_silence(self, fetch: Fetch) -> bool:
        if problem := silence_of(fetch, is_proxied=self._is_proxied):
            self._web.outages.note_silence(fetch.url, problem)
            self._silent_at = self._web.outages.answers
        return problem is not None


def _proxy_problem(fetch: Fetch) -> str | None:
    if fetch.response and fetch.response.status == 407:
        return f"{PROXY_FAILED} wants a name and password that it accepts (HTTP 407)"
    detail = fetch.failure.detail if fetch.failure else ""
    return detail if detail.startswith(PROXY_FAILED) else None


def failed(url: str, refusal: Refusal) -> Fetch:
    return Fetch(url, datetime.now(UTC), failure=refusal.copy())
