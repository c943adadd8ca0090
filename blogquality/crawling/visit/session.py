"""A visit's requests: robots.txt, redirects, retries and the budget."""

from blogquality.crawling.visit import responses
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import (
    DROPPED,
    ROBOTS_LIMIT,
    Fetcher,
    FetchRequest,
    RobotsFetch,
    SizeLimit,
    too_large,
)
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
from blogquality.extract.robots import RobotsRules
from blogquality.storage.fetch import Fetch

_ROBOTS_REDIRECTS = 5  # RFC 9309, 2.3.1.2
_TRIES = 3


class ComponentFailed(Exception):
    """A middleware or a download handler has raised an exception, which ends the visit."""

    def __init__(self, rejection: Refusal) -> None:
        self.rejection = rejection


class Session:
    """The requests of one visit. Every method raises a Refusal for what cannot be had.

    A robots.txt counts against the budget even when another visit's copy is reused, so that what a
    visit fetches never depends on the visits around it.
    """

    def __init__(self, fetcher: Fetcher, config: VisitConfig) -> None:
        self.config = config
        self.fetches: list[tuple[str, Fetch]] = []
        self.budget = config.requests
        self.requests = 0
        self.revisits: RevisitCache | None = None
        self._fetcher = fetcher
        self._robots: dict[str, RobotsFetch] = {}
        self._documents: dict[str, Document | Refusal] = {}
        self.pages: dict[str, Page] = {}
        self._feeds: dict[str, Feed] = {}
        self._bytes = 0

    async def get(self, url: str, role: str, *, within: str | None = None) -> Document:
        """Follows redirects; with `within`, only on that URL's site. Nothing is asked for twice."""
        if url not in self._documents:
            try:
                self._documents[url] = await self._follow(url, role, within)
            except Refusal as refusal:
                self._documents[url] = refusal.copy()
        result = self._documents[url]
        if isinstance(result, Refusal):
            raise result.copy()
        return result

    async def page(self, document: Document) -> Page:
        return await self._fetcher.parse(lambda: self.parse_page(document), document.size)

    def parse_page(self, document: Document) -> Page:
        if document.size > self.config.page_bytes:
            raise too_large(self.config.page_bytes, self.config.size_settings)
        if document.url not in self.pages:
            page = Page(document.url, document.body(), document.content_type, self.config.markup)
            self.pages[document.url] = page
        return self.pages[document.url]

    async def feed(self, document: Document) -> Feed:
        if document.url not in self._feeds:
            self._feeds[document.url] = await self._fetcher.parse(
                lambda: parse_feed(document.url, document.body(), document.content_type),
                document.size,
            )
        return self._feeds[document.url]

    async def _follow(self, url: str, role: str, within: str | None) -> Document:
        limit = self._size_limit(role)
        via, seen, passes = None, [url], 1
        while True:
            await self._ask_robots(url, via)
            fetch = await self._fetch(url, role, limit, via)
            target = responses.redirect_target(fetch)
            if target is None:
                break
            if self.config.keeps_cookies and fetch.response and fetch.response.header("Set-Cookie"):
                passes = 2  # with the cookie, an address may answer differently
            if seen.count(target) >= passes:
                raise Refusal(Cause.TOO_MANY_REDIRECTS, f"a redirect loop at {target}")
            if len(seen) > self.config.redirects:
                detail = f"over {self.config.redirects} redirects (REDIRECT_MAX_TIMES)"
                raise Refusal(Cause.TOO_MANY_REDIRECTS, detail)
            _check_site(target, within)
            if isinstance(known := self._documents.get(target), Document):
                return known
            via, url = url, target
            seen.append(url)
        if fetch.requested:  # a browser or a middleware has gone on to another address
            _check_site(fetch.url, within)
            await self._ask_robots(fetch.url, url)
        document = self._documents[url] = responses.document_of(
            fetch, limit, keep_decoded=within is None and role != "asset"
        )
        self._bytes += document.size
        return document

    def _size_limit(self, role: str) -> SizeLimit:
        page, feed = self.config.page_bytes, self.config.feed_bytes
        html = feed if role.endswith("feed") else page
        other = max(page, feed) if role == "seed" else html
        return SizeLimit(html, other, self.config.size_settings)

    async def _fetch(self, url: str, role: str, limit: SizeLimit, via: str | None) -> Fetch:
        tries = 0
        while True:
            fetch = await self._fetcher.fetch(self._request(url, role, limit, via))
            self._record(role, fetch)
            tries += 1
            if not self._is_worth_repeating(fetch, tries):
                return fetch

    def _request(self, url: str, role: str, limit: SizeLimit, via: str | None) -> FetchRequest:
        self._check_budget()
        archived = self.revisits.last(url) if self.revisits else None
        conditions = self.revisits.conditions(archived) if self.revisits else {}
        attempts = self.budget - self.requests
        return FetchRequest(
            url, role, limit, via, attempts, archived, {} if role == "robots" else conditions
        )

    def _record(self, role: str, fetch: Fetch) -> None:
        self.fetches.append((role, fetch))
        self.requests += 0 if _is_missing(fetch) else len(fetch.exchanges)
        if fetch.failure and fetch.failure.cause is Cause.ERROR:
            raise ComponentFailed(fetch.failure.copy())

    def _check_budget(self) -> None:
        if self.requests >= self.budget:
            detail = f"the visit's {self.budget} requests are spent (MAX_VISIT_REQUESTS)"
            raise Refusal(Cause.REQUEST_LIMIT, detail)
        if self._bytes >= self.config.visit_bytes:
            raise Refusal(Cause.TOO_LARGE, "the visit has had all its bytes (MAX_VISIT_BYTES)")

    def _is_worth_repeating(self, fetch: Fetch, tries: int) -> bool:
        """The fetcher does the waiting that a Retry-After asks for."""
        wait = responses.retry_after(fetch)
        if wait is not None and wait > self.config.max_wait:
            raise responses.asks_too_much(wait, self.config.max_wait)
        if self.requests >= self.budget or not self.config.retries:
            return False
        if fetch.response:
            return wait is not None and fetch.response.status in (429, 503) and tries < _TRIES
        return tries == 1 and bool(fetch.failure and fetch.failure.detail.startswith(DROPPED))

    async def _ask_robots(self, url: str, via: str | None) -> None:
        if not self.config.obey_robots:
            return
        rules = await self._rules(urls.origin_of(url) + "/robots.txt", via)
        if rules is None:
            return
        if not rules.allows(url):
            raise Refusal(Cause.ROBOTS, f"robots.txt forbids {url}")
        if rules.crawl_delay > self.config.max_wait:
            raise Refusal(
                Cause.CRAWL_DELAY,
                f"robots.txt asks for a Crawl-delay of {rules.crawl_delay:g} s, "
                f"more than {self.config.max_wait:g} s (MAX_WAIT)",
            )
        self._fetcher.slow_down(url, rules.crawl_delay)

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
            if not 300 <= fetch.response.status < 500:
                detail = f"robots unreachable: {url} answers HTTP {fetch.response.status}"
                raise Refusal(Cause.ROBOTS, detail, temporary=True)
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
            self._record("robots", answer.fetch)
            tries += 1
            if not self._is_worth_repeating(answer.fetch, tries):
                self._robots[url] = answer
        return self._robots[url]


def _check_site(target: str, within: str | None) -> None:
    if within and urls.site_of(target) != urls.site_of(within):
        raise Refusal(Cause.NOT_FOUND, f"redirects off the site, to {target}")


def _is_missing(fetch: Fetch) -> bool:
    """What an archive lacks costs no request, and a robots.txt that it lacks forbids nothing."""
    return bool(fetch.failure and fetch.failure.cause is Cause.NOT_ARCHIVED)
