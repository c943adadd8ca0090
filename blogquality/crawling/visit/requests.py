"""A visit's single requests: robots.txt, second tries and the budget."""

from collections.abc import Awaitable, Callable

from blogquality.crawling.visit import responses
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import (
    ROBOTS_LIMIT,
    Fetcher,
    FetchRequest,
    RobotsFetch,
    SizeLimit,
)
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.robots import RobotsRules
from blogquality.platforms.base import Platform
from blogquality.storage.fetch import Fetch

_ROBOTS_REDIRECTS = 5  # RFC 9309, 2.3.1.2
_TRIES_WHEN_INVITED = 3
_MAX_REPEATS = 3


class ComponentFailed(Exception):
    """A middleware or a download handler has raised an exception, which ends the visit."""

    def __init__(self, rejection: Refusal) -> None:
        self.rejection = rejection


class Requester:
    """Makes and records one visit's requests, within its budget and the sites' robots.txt.

    A robots.txt counts against the budget even when another visit's copy is reused, so that what a
    visit fetches never depends on the visits around it.
    """

    def __init__(self, fetcher: Fetcher, config: VisitConfig) -> None:
        self.fetches: list[tuple[str, Fetch]] = []
        """Each with its role."""
        self.budget = config.requests
        self.spent = 0
        self.repeats = 0
        """The requests that were spent on second tries."""
        self.bytes = 0
        self.grant: Callable[[int], Awaitable[int]] | None = None
        """Where further requests come from, if they are rationed. It may give fewer than asked."""
        self.revisits = RevisitCache()
        self._fetcher, self._config = fetcher, config
        self._robots: dict[str, RobotsFetch] = {}
        self._rules_by_origin: dict[str, RobotsRules] = {}
        self._platforms_by_site: dict[str, Platform] = {}

    @property
    def unspent(self) -> int:
        return self.budget - self.spent

    @property
    def spare(self) -> int | None:
        """The requests that are left under the soft limit, or None if there is no such limit."""
        limit = self._config.soft_requests
        return None if limit is None else max(0, limit - self.spent)

    async def allow(self, requests: int) -> None:
        """Allow this many further requests, on top of those already made."""
        if self.grant is None:
            self.budget = self.spent + requests
        elif requests > self.unspent:
            await self.allow_extra(requests - self.unspent)

    async def allow_extra(self, requests: int) -> None:
        """Add to the budget, for requests that must not cost the row one of its own."""
        self.budget += await self.grant(requests) if self.grant else requests

    async def fetch(
        self, url: str, role: str, limit: SizeLimit, via: str | None, *, wants_feed: bool
    ) -> Fetch:
        """Raises a Refusal if the request may not be made."""
        self._keep_limits(url)
        await self.ask_robots(url, via)
        tries = 0
        while True:
            request = self._request(url, role, limit, via, wants_feed=wants_feed)
            fetch = await self._fetcher.fetch(request)
            tries += 1
            if not self._record(role, fetch, tries):
                return fetch

    def note_platform(self, url: str, platform: Platform) -> None:
        """From now on, keep the limits of this platform on the URL's site."""
        self._platforms_by_site[urls.site_of(url)] = platform

    def _keep_limits(self, url: str) -> None:
        platform = self._config.platforms.limiting(url)
        if not (platform := platform or self._platforms_by_site.get(urls.site_of(url))):
            return
        path = urls.decoded_path(url).lower()
        if any(banned.lower() in path for banned in platform.banned_paths):
            raise Refusal(Cause.ROBOTS, f"{platform.name} bans a client that asks for {url}")
        if platform.shared_delay:
            self._fetcher.share_delay(url, platform.name, platform.shared_delay)

    def _request(
        self, url: str, role: str, limit: SizeLimit, via: str | None, *, wants_feed: bool = False
    ) -> FetchRequest:
        if self.unspent <= 0:
            detail = f"the visit's {self.budget} requests are spent (MAX_VISIT_REQUESTS)"
            raise Refusal(Cause.REQUEST_LIMIT, detail)
        if self.bytes >= self._config.visit_bytes:
            raise Refusal(Cause.TOO_LARGE, "the visit has had all its bytes (MAX_VISIT_BYTES)")
        archived = self.revisits.last(url)
        conditions = {} if role == "robots" else self.revisits.conditions(archived)
        return FetchRequest(url, role, limit, via, self.unspent, archived, conditions, wants_feed)

    def _record(self, role: str, fetch: Fetch, tries: int) -> bool:
        """Count the fetch, and say whether to try again."""
        self.fetches.append((role, fetch))
        made = 0 if _is_missing(fetch) else len(fetch.exchanges)
        self.spent += made
        if fetch.failure and fetch.failure.cause is Cause.ERROR:
            raise ComponentFailed(fetch.failure.copy())
        again = self._is_worth_repeating(fetch, tries)
        self.repeats += again + max(0, made - 1)  # a middleware may have tried again
        return again

    def _is_worth_repeating(self, fetch: Fetch, tries: int) -> bool:
        """The fetcher does the waiting: the host's usual pause, or what a Retry-After asks for."""
        wait = responses.retry_after(fetch)
        if wait is not None and wait > self._config.max_wait:
            raise responses.asks_too_much(wait, self._config.max_wait)
        if self.unspent <= 0 or not self._config.retries:
            return False
        if not self._fetcher.may_repeat(fetch.requested or fetch.url):
            return False
        if wait is not None and fetch.response and fetch.response.status in (429, 503):
            return tries < _TRIES_WHEN_INVITED
        return tries == 1 and self.repeats < _MAX_REPEATS and responses.is_passing_error(fetch)

    async def ask_robots(self, url: str, via: str | None) -> None:
        """Raises a Refusal unless the URL may be fetched."""
        if not self._config.obey_robots:
            return
        rules = await self._rules(urls.origin_of(url) + "/robots.txt", via)
        if rules is None:
            return
        self._rules_by_origin[urls.origin_of(url)] = rules
        if not rules.allows(url):
            raise Refusal(Cause.ROBOTS, f"robots.txt forbids {url}")
        if rules.crawl_delay > self._config.max_wait:
            raise Refusal(
                Cause.CRAWL_DELAY,
                f"robots.txt asks for a Crawl-delay of {rules.crawl_delay:g} s, "
                f"more than {self._config.max_wait:g} s (MAX_WAIT)",
            )
        self._fetcher.slow_down(url, rules.crawl_delay)

    def robots_of(self, url: str) -> RobotsRules | None:
        """The robots.txt of a URL's site, if that has been fetched."""
        site = urls.site_of(url)
        alike = (v for k, v in self._rules_by_origin.items() if urls.site_of(k + "/") == site)
        return self._rules_by_origin.get(urls.origin_of(url)) or next(alike, None)

    def named_sitemaps(self, url: str) -> list[str]:
        """The sitemaps that the robots.txt of this URL names, if that has been fetched."""
        rules = self._rules_by_origin.get(origin := urls.origin_of(url))
        named = (urls.resolve(origin, href) for href in (rules.sitemaps if rules else ()))
        return list(filter(None, named))

    async def _rules(self, url: str, via: str | None) -> RobotsRules | None:
        """None for no rules: a 4xx, or redirects that lead nowhere (RFC 9309, 2.3.1)."""
        for _ in range(1 + _ROBOTS_REDIRECTS):
            answer = await self._robots_fetch(url, via)
            fetch = answer.fetch
            if answer.rules or _is_missing(fetch):
                return answer.rules
            if fetch.response is None or (fetch.failure and fetch.response.status < 300):
                assert fetch.failure  # the site is down, which says more than "robots"
                raise fetch.failure.copy()
            if not 300 <= (status := fetch.response.status) < 500:
                if challenge := responses.challenge_of(fetch.response):
                    raise challenge
                answer_given = "a damaged body" if status < 300 else f"HTTP {status}"
                detail = f"robots unreachable: {url} answers {answer_given}"
                raise Refusal(Cause.UNREACHABLE, detail, temporary=True)
            try:
                target = responses.redirect_target(fetch)
            except Refusal:
                target = None
            if target is None:
                break
            via, url = url, target
        return None

    async def _robots_fetch(self, url: str, via: str | None) -> RobotsFetch:
        tries = 0
        while url not in self._robots:
            request = self._request(url, "robots", ROBOTS_LIMIT, via)
            answer = await self._fetcher.robots(request, again=tries > 0)
            tries += 1
            if not self._record("robots", answer.fetch, tries):
                self._robots[url] = answer
        return self._robots[url]


def _is_missing(fetch: Fetch) -> bool:
    """What an archive lacks costs no request, and a robots.txt that it lacks forbids nothing."""
    return bool(fetch.failure and fetch.failure.cause is Cause.NOT_ARCHIVED)
