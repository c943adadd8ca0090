"""The live web, as visits see it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from time import monotonic
from typing import TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.misc import load_object

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.fetching.addresses import AddressGuard, Resolver
from blogquality.crawling.fetching.connection import Connection, Order
from blogquality.crawling.fetching.handler import ORDER
from blogquality.crawling.fetching.politeness import HostLeases, Politeness
from blogquality.crawling.fetching.pool import KeyedSemaphore, Slot
from blogquality.crawling.fetching.robots import RobotsCache
from blogquality.crawling.visit.fetcher import ROBOTS_LIMIT, RobotsFetch, SizeLimit
from blogquality.crawling.visit.responses import retry_after
from blogquality.errors import Cause, CrawlFailed, Refusal
from blogquality.extract import urls
from blogquality.storage.fetch import Fetch
from blogquality.storage.seed import Seed

T = TypeVar("T")
_PARSED_BYTES_PER_BYTE = 5
_SLOW_TO_PARSE_BYTES = 2_000_000
_LOOP_ROUNDS = 8


class Stopped(BaseException):
    """The crawl ends, so the visit must end without an outcome. `error` is why, if it failed."""

    def __init__(self, error: OSError | CrawlFailed | None = None) -> None:
        self.error = error


class LiveWeb:
    """What the visits of one crawl share."""

    def __init__(
        self, crawler: Crawler, options: CrawlConfig, turns: HostLeases | None, *, is_resumed: bool
    ) -> None:
        self.crawler = crawler
        self.options = options
        self.politeness = Politeness(options.manners, turns, is_resumed=is_resumed)
        self.robots = RobotsCache()
        resolver_class = load_object(crawler.settings["ADDRESS_RESOLVER"])
        self._resolver: Resolver = resolver_class(options.request_seconds)
        self._seed_hosts = KeyedSemaphore(1)
        self._seed_addresses = KeyedSemaphore(options.manners.visits_per_address)
        self._turnstile = asyncio.Lock()
        self.parser_thread = ThreadPoolExecutor(1, "parser")

    @asynccontextmanager
    async def line(self, seed: Seed, place: Slot) -> AsyncIterator["LiveFetcher"]:
        """Waits until the seed's host has no other visit, and its address not too many."""
        guard = AddressGuard(self._resolver, has_been_public=seed.must_be_public)
        async with AsyncExitStack() as stack:
            if seed.url:
                host = urls.host_of(seed.url)
                await stack.enter_async_context(self._seed_hosts.through(host, place))
                try:
                    address = (await guard.addresses(host))[0]
                    await stack.enter_async_context(self._seed_addresses.through(address, place))
                except Refusal:
                    # A fetch meets it again. But a check asks for the feed first, which may be a
                    # public site's idea.
                    guard.has_been_public = True
            line = LiveFetcher(self, guard, place)
            stack.push_async_callback(line.hang_up)
            yield line

    async def let_responses_in(self) -> None:
        """Call before heavy work. If that ran back to back, hosts would seem slow and be spared."""
        async with self._turnstile:
            for _ in range(_LOOP_ROUNDS):
                await asyncio.sleep(0)

    def close(self) -> None:
        self._resolver.close()
        self.parser_thread.shutdown(wait=False, cancel_futures=True)


class LiveFetcher:
    def __init__(self, web: LiveWeb, guard: AddressGuard, place: Slot) -> None:
        self._web = web
        self._guard = guard
        self._place = place
        self._connection = Connection()
        self._seconds_left = web.options.visit_seconds
        self._timed_out = f"the visit took over {self._seconds_left:g} s (VISIT_TIMEOUT)"

    @property
    def has_been_public(self) -> bool:
        return self._guard.has_been_public

    async def fetch(
        self, url: str, limit: SizeLimit, *, via: str | None, headers: dict[str, str] | None = None
    ) -> Fetch:
        await self._place.wait_for_memory()
        try:
            addresses = await self._admit(url, via)
        except Refusal as refusal:
            return _failed(url, refusal)
        return await self._request(url, addresses, limit, headers)

    async def robots(self, url: str, *, via: str | None, again: bool) -> RobotsFetch:
        # What only this visit is refused must not reach the cache, nor be got from it.
        try:
            addresses = await self._admit(url, via)
        except Refusal as refusal:
            return RobotsFetch(_failed(url, refusal), None)

        async def download() -> RobotsFetch:
            fetch = await self._request(url, addresses, ROBOTS_LIMIT)
            return RobotsFetch.read(fetch, self._web.options.plan.agent)

        return await self._web.robots.get(url, self._place, download, again=again)

    def slow_down(self, url: str, seconds: float) -> None:
        self._web.politeness.slow_down(urls.host_of(url), seconds)

    async def parse(self, work: Callable[[], T], size: int) -> T:
        await self._place.wait_for_memory()
        self._place.hold(_PARSED_BYTES_PER_BYTE * size)
        if size > _SLOW_TO_PARSE_BYTES:  # long enough to make other hosts' requests time out
            return await asyncio.get_running_loop().run_in_executor(self._web.parser_thread, work)
        await self._web.let_responses_in()
        return work()

    async def hang_up(self) -> None:
        await self._connection.close()

    async def _admit(self, url: str, via: str | None) -> list[str]:
        if self._seconds_left <= 0:
            raise Refusal(Cause.TIMEOUT, self._timed_out, temporary=True)
        return await self._guard.addresses(urls.host_of(url), via=via and urls.host_of(via))

    async def _request(
        self,
        url: str,
        addresses: list[str],
        limit: SizeLimit,
        headers: dict[str, str] | None = None,
    ) -> Fetch:
        host, seconds = urls.host_of(url), self._web.options.request_seconds
        detail = f"the request took over {seconds:g} s (DOWNLOAD_TIMEOUT)"
        if self._seconds_left < seconds:
            seconds, detail = self._seconds_left, self._timed_out
        order = Order(
            url, addresses, limit, seconds, detail, self._guard.is_local(host), self._connection
        )
        try:
            async with self._web.politeness.turn(host, addresses[0], self._place):
                began = monotonic()
                fetch = await self._download(order, headers)
                self._seconds_left -= monotonic() - began
                if (wait := retry_after(fetch)) is not None:
                    self._web.politeness.stay_away(host, wait)
        except Refusal as refusal:
            return _failed(url, refusal)
        except (CrawlFailed, OSError) as error:
            raise Stopped(error) from error
        if self._place.is_crowded:
            await self.hang_up()
        self._place.hold(len(fetch.response.body) if fetch.response else 0)
        return fetch

    async def _download(self, order: Order, headers: dict[str, str] | None) -> Fetch:
        engine = self._web.crawler.engine
        # This is how an engine that is closing, say for CLOSESPIDER_TIMEOUT, can be told.
        if engine.needs_backout() and not engine.downloader.needs_backout():
            raise Stopped
        try:
            await engine.download_async(
                Request(order.url, headers=headers, meta={ORDER: order, "verbatim_url": True})
            )
        except Refusal:
            pass  # the order has it
        except IgnoreRequest as error:
            raise Refusal(
                Cause.FILTERED, str(error) or "a middleware ignored the request"
            ) from error
        if order.fetch is None:
            raise Refusal(Cause.FILTERED, "a middleware answered, so there is nothing to archive")
        return order.fetch


def _failed(url: str, refusal: Refusal) -> Fetch:
    return Fetch(url, datetime.now(UTC), failure=refusal.copy())
