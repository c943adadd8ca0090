"""Tell an outage of our own network from the failures of sites, and blame no blog for it."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from blogquality.errors import Cause, CrawlFailed, Stopped
from blogquality.extract import urls
from blogquality.storage.commits import Commit
from blogquality.storage.fetch import Fetch
from blogquality.utils.options import option

_PROBE_HOSTS = 5
_SUSPICIOUS_SITES, _HOPELESS_SITES = 3, 10
_LOCAL_ERRORS = ("network is unreachable", "network is down", "temporary failure in name")
_FROM_A_GATEWAY = (407, 511)
_FROM_A_PROXY = (502, 503, 504)


class ProbeHost(NamedTuple):
    """A site that has answered before, and so can show that the network works."""

    origin: str
    must_be_public: bool


def probe_hosts_among(commits: Iterable[Commit]) -> list[ProbeHost]:
    """The seeds of the blogs that were measured last, the latest at the end."""
    measured = (commit for commit in commits if commit.is_measured)
    latest = heapq.nlargest(50 * _PROBE_HOSTS, measured, lambda commit: commit.at)
    seeds = {urls.origin_of(k.seed.url): k.seed for k in latest if k.seed.url}
    hosts = [ProbeHost(origin, seed.must_be_public) for origin, seed in seeds.items()]
    return hosts[_PROBE_HOSTS::-1]


def silence_of(fetch: Fetch, *, is_proxied: bool) -> str | None:
    """What went wrong, if a dead network could explain it: no word came from the site itself."""
    if fetch.response:
        status = fetch.response.status
        is_relayed = status in _FROM_A_GATEWAY or (is_proxied and status in _FROM_A_PROXY)
        return f"HTTP {status}" if is_relayed else None
    if fetch.failure and fetch.failure.cause in (Cause.UNREACHABLE, Cause.TIMEOUT):
        return fetch.failure.detail
    return None


class OutageDetector:
    """Holds back a visit that met silence until some site has answered since.

    If no visit is left that could bring such an answer, probe hosts are asked for their robots.txt.
    A crawl lets a few silent sites pass without that, since `retry` mends a wrong rejection.
    `watch` doubts every one, since nothing takes an alert back.
    """

    def __init__(self, probe_hosts: Iterable[ProbeHost], *, is_watch: bool, is_retry: bool) -> None:
        self.answers = 0
        self._is_watch, self._is_retry = is_watch, is_retry
        self._probe_hosts = {probe_host.origin: probe_host for probe_host in probe_hosts}
        self._silent: dict[str, str] = {}
        """Since the last answer: what went wrong, by origin."""
        self._fetching = 0
        self._changed = asyncio.Event()
        self._deciding = asyncio.Lock()

    def note_answer(self, url: str, *, is_local: bool) -> None:
        origin = urls.origin_of(url)
        self._probe_hosts.pop(origin, None)
        self._probe_hosts[origin] = ProbeHost(origin, must_be_public=not is_local)
        if len(self._probe_hosts) > 2 * _PROBE_HOSTS:
            del self._probe_hosts[next(iter(self._probe_hosts))]
        self.answers += 1
        self._silent.clear()
        self._wake()

    def note_silence(self, url: str, problem: str) -> None:
        self._silent[urls.origin_of(url)] = problem

    @contextmanager
    def fetching(self) -> Iterator[None]:
        """Hold this while a visit may yet make a request."""
        self._fetching += 1
        try:
            yield
        finally:
            self._fetching -= 1
            self._wake()

    async def confirm(self, answers: int, ask: Callable[[ProbeHost], Awaitable[None]]) -> None:
        """Return if a silence that was met after this many answers is the site's own.

        Raises Stopped if it is not. `ask` must note what comes of its request.
        """
        await asyncio.sleep(0)  # visits that are about to begin count too
        while self.answers == answers and self._fetching:
            await self._changed.wait()
        async with self._deciding:
            suspicious = 1 if self._is_watch else _SUSPICIOUS_SITES
            if self.answers > answers or len(self._silent) < suspicious:
                return
            probe_hosts = self._best_probe_hosts()
            for probe_host in probe_hosts:
                await ask(probe_host)
                if self.answers > answers:
                    return
            if any(each.origin in self._silent for each in probe_hosts) or self._is_hopeless():
                raise Stopped(self._failure())

    def _best_probe_hosts(self) -> list[ProbeHost]:
        """The latest first, and the silent last. A lone site cannot testify for itself."""
        if len(self._silent.keys() | self._probe_hosts.keys()) < 2:
            return []
        latest = reversed(self._probe_hosts.values())
        return sorted(latest, key=lambda each: each.origin in self._silent)[:_PROBE_HOSTS]

    def _is_hopeless(self) -> bool:
        """Without a probe host, only the kind or the number of the failures can tell."""
        problems = [problem.lower() for problem in self._silent.values()]
        is_local = all(any(error in problem for error in _LOCAL_ERRORS) for problem in problems)
        return not self._is_retry and (is_local or len(problems) >= _HOPELESS_SITES)

    def _failure(self) -> CrawlFailed:
        origin, problem = next(iter(self._silent.items()))
        remedy = "check the network, and run the same command again"
        if not (self._probe_hosts or self._is_watch):
            remedy += f" (with {option('retry', True)}, if the sites are really down)"
        return CrawlFailed(f"no site answers ({origin}: {problem}), so none is blamed; {remedy}")

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()
