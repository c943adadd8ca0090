"""Make requests to a web archive within its limits, and wait out its refusals."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar

from blogquality.crawling.fetching.live import LiveFetcher, LiveWeb, Permit
from blogquality.crawling.fetching.pool import Slot
from blogquality.crawling.visit.fetcher import ROBOTS_LIMIT, FetchRequest, RobotsFetch
from blogquality.crawling.visit.requests import ComponentFailed
from blogquality.crawling.visit.responses import retry_after
from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.crawling.web_archive.mementos import is_memento
from blogquality.errors import Cause, CrawlFailed, Refusal, Stopped
from blogquality.extract import urls
from blogquality.extract.robots import RobotsRules
from blogquality.storage.fetch import Fetch
from blogquality.utils.options import option

logger = logging.getLogger(__name__)
T = TypeVar("T")
# The Wayback Machine allows 30 index queries and 600 replays a minute, and its staff ask clients to
# keep to 80% of that. A client that ignores a 429 for a minute is refused for an hour. See
# _http.py and issues 137 and 206 of https://github.com/edgi-govdata-archiving/wayback
_WAYBACK_INDEX_DELAY, _WAYBACK_REPLAY_DELAY, _WAYBACK_PAUSE = 2.5, 0.125, 60.0
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 240.0
_PATIENCE = 15
"""Times MAX_WAIT: how long an archive may fail all requests before the run ends."""
_PATIENCE_AT_FIRST = 0.5
"""The same for an archive that has never sent a reply, whose URL may be mistyped."""
_TRIES = 3
_ABOUT_US = (401, 407, 429, 511)


@dataclass
class ArchiveState:
    """What the visits of one process know of an archive."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held through a request's retries, so that only one visit knocks while the archive is down."""
    has_replied: bool = False
    has_robots: bool = False
    rules: RobotsRules | None = None
    working: dict[bool, FetchRequest] = field(default_factory=dict)
    """The last request that succeeded: under True a replay, and under False a query."""


class ArchiveClient(LiveFetcher):
    """One visit's connection to an archive. It refuses any other server, before a DNS lookup."""

    def __init__(self, web: LiveWeb, slot: Slot, archive: WebArchive, state: ArchiveState) -> None:
        super().__init__(web, web.guard(must_be_public=False), slot, web.new_downloader())
        self.requests = 0
        """How many the archive has answered."""
        self._archive, self._state = archive, state
        self._host = urls.host_of(archive.base)
        self._failures = 0
        self._pause = 0.0
        """What the archive is owed for the last exchange."""

    async def ask(self, request: FetchRequest, read: Callable[[Fetch], T]) -> T:
        """Repeat a request until `read` raises no temporary Refusal for its reply.

        That Refusal is passed on if this URL alone fails. Raises Stopped if all do, for long.
        """
        await self._slot.wait_for_memory()
        async with self._state.turn:
            if self._web.config.visit.obey_robots:
                await self._obey_robots(request.url)
            result = await self._insist(request, read)
            if request.url != self._archive.base:  # a plain page shows nothing of the index
                self._state.working[self._is_replay(request.url)] = request
            return result

    async def _insist(self, request: FetchRequest, read: Callable[[Fetch], T]) -> T:
        self._failures, waited, tries, has_worked = 0, 0.0, 0, False
        while True:
            fetch = await self._exchange(request)
            try:
                return read(fetch)
            except Refusal as refusal:
                if not refusal.temporary:
                    raise
                problem = refusal.detail
            tries = 0 if _is_about_us(fetch) else tries + 1
            pause = max(self._pause, self._backoff())
            if tries >= _TRIES and await self._works_otherwise(request):
                if has_worked:
                    detail = f"the archive fails: {problem}"
                    raise Refusal(Cause.UNREACHABLE, detail, temporary=True)
                has_worked = True  # it may have recovered just now, so try once more
            await self._wait(pause, waited, problem)
            self._failures, waited = self._failures + 1, waited + pause

    async def _exchange(self, request: FetchRequest) -> Fetch:
        self._pause, self.guard.trusts_proxy = 0.0, True
        fetch = await self._downloader.download(request, self)
        if not fetch.response:  # the guard would keep a failed lookup, or an outdated address
            self.guard = self._web.guard(must_be_public=self.guard.has_been_public)
        self.requests += fetch.answered_requests
        self._slot.charge(len(fetch.response.body) if fetch.response else 0)
        self._state.has_replied |= fetch.response is not None
        match fetch.failure:
            case Refusal(cause=Cause.ERROR) as failure:
                raise ComponentFailed(failure.copy())
            case Refusal(cause=Cause.PRIVATE_ADDRESS) as failure:
                raise Stopped(CrawlFailed(failure.detail))
            case Refusal(cause=Cause.RETRY_AFTER):  # another process has met a refusal
                self._state.has_replied = True
                self._pause = self._web.politeness.seconds_asked(self._host)
        return fetch

    async def _works_otherwise(self, failing: FetchRequest) -> bool:
        """Whether a like request that succeeded before still does, or else a trivial query."""
        query = self._archive.last_capture_url(self._archive.base, datetime.now(UTC))
        trivial = FetchRequest(query, failing.role, failing.limit)
        fetch = await self._exchange(self._state.working.get(self._is_replay(failing.url), trivial))
        if _is_failure(fetch) or not (response := fetch.response):
            return False
        is_page = response.status == 200 and "html" in response.header("Content-Type")
        return is_memento(response) or not is_page

    async def _wait(self, pause: float, waited: float, problem: str) -> None:
        name = "the Wayback Machine" if self._archive.is_wayback_machine else self._archive.base
        factor = _PATIENCE if self._state.has_replied else _PATIENCE_AT_FIRST
        if waited + pause > factor * self._web.config.politeness.max_wait:
            when = f"in {pause / 60:.0f} minutes" if pause > _LONGEST_PAUSE else "later"
            remedy = f"run the same command again {when}"
            if not self._state.has_replied:
                remedy = "check its URL and the network, and run the same command again"
            message = f"{name} does not serve us ({problem}). Nothing is lost; {remedy}"
            raise Stopped(CrawlFailed(message))
        level = logging.WARNING if pause >= _WAYBACK_PAUSE / 4 else logging.INFO
        logger.log(level, "Waiting %.0f s for %s (%s)", pause, name, problem)
        await asyncio.sleep(pause)

    def _backoff(self) -> float:
        return min(_FIRST_PAUSE * 2.0 ** min(self._failures, 20), _LONGEST_PAUSE)

    async def _obey_robots(self, url: str) -> None:
        state = self._state
        if not state.has_robots:
            robots_url = urls.origin_of(self._archive.base) + "/robots.txt"
            request = FetchRequest(robots_url, "robots", ROBOTS_LIMIT)
            state.rules, state.has_robots = await self._insist(request, self._rules_in), True
        if state.rules and not state.rules.allows(url):
            remedy = f"if its keepers agree, add {option('ROBOTSTXT_OBEY', 0)}"
            raise Stopped(CrawlFailed(f"the archive's robots.txt forbids {url}; {remedy}"))
        if state.rules:
            max_wait = self._web.config.politeness.max_wait
            self.slow_down(url, min(state.rules.crawl_delay, max_wait))

    def _rules_in(self, fetch: Fetch) -> RobotsRules | None:
        status = fetch.response.status if fetch.response else 0
        if not status or status == 429 or status >= 500:
            raise refusal_of(fetch)
        return RobotsFetch.read(fetch, self._web.config.visit.agent).rules

    @asynccontextmanager
    async def permit(self, url: str, via: str | None, *, is_proxied: bool) -> AsyncIterator[Permit]:
        """An archive is slow by nature, so the time of a request adds to no wait or timeout."""
        if not self._archive.holds(url):
            raise Refusal(Cause.NOT_ARCHIVED, f"{url[:200]} is outside the archive")
        async with super().permit(url, None, is_proxied=is_proxied) as permit:
            try:
                yield permit
            finally:
                permit.lease.took = 0.0
                if self._archive.is_wayback_machine:
                    is_replay = self._is_replay(url)
                    least = _WAYBACK_REPLAY_DELAY if is_replay else _WAYBACK_INDEX_DELAY
                    permit.lease.delay = max(permit.lease.delay, least)

    def obey_retry_after(self, fetch: Fetch) -> None:
        """Pause all visits and processes after a failure. An archived Retry-After is not for us."""
        if not _is_failure(fetch):
            return
        asked = retry_after(fetch)
        self._pause = max(asked or 0, self._backoff())
        if asked is not None:
            super().obey_retry_after(fetch)
        elif self._archive.is_wayback_machine and self._state.has_replied and _is_about_us(fetch):
            self._pause = max(self._pause, _WAYBACK_PAUSE)
        self._web.politeness.stay_away(self._host, self._pause)

    def _is_replay(self, url: str) -> bool:
        return self._archive.replay_of(url) is not None


def refusal_of(fetch: Fetch) -> Refusal:
    """For a reply that is neither what was asked for, nor a clear no."""
    if fetch.failure:
        return fetch.failure.copy()
    assert fetch.response
    status = fetch.response.status
    detail = f"HTTP {status}" + (" without Memento-Datetime" if status < 300 else "")
    return Refusal(Cause.UNREACHABLE, detail, temporary=True)


def _is_failure(fetch: Fetch) -> bool:
    if not fetch.response:
        return not fetch.failure or fetch.failure.temporary
    status = fetch.response.status
    return (status in (403, *_ABOUT_US) or status >= 500) and not is_memento(fetch.response)


def _is_about_us(fetch: Fetch) -> bool:
    """Whether a failure is a limit, a ban or an outage, which cannot be the fault of one URL."""
    if fetch.response:
        return fetch.response.status in _ABOUT_US and not is_memento(fetch.response)
    assert fetch.failure
    detail = fetch.failure.detail
    is_closed = detail.startswith("cannot connect") or "does not resolve" in detail
    return is_closed or fetch.failure.cause is Cause.RETRY_AFTER
