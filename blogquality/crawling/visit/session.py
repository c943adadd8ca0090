"""From a URL to a document: past redirects and meta refreshes, but never past a wall."""

from collections.abc import Callable
from typing import TypeVar

from blogquality.crawling.visit import responses
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher, SizeLimit, too_large
from blogquality.crawling.visit.requests import Requester
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.route import Route
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.extract.html.page import Page
from blogquality.sites import interstitials
from blogquality.sites.autodiscovery import alternate_feeds, is_feed_url
from blogquality.sites.interstitials import Interstitial
from blogquality.storage.fetch import Fetch

T = TypeVar("T")
HOME_ROLES = ("seed", "home")
MAX_STUB_CHARS = 500


class Moved(Exception):
    """A URL has moved for good, and the caller has asked not to follow it."""

    def __init__(self, url: str) -> None:
        self.url = url


class Session:
    """The documents of one visit. Every method raises a Refusal for what cannot be had."""

    def __init__(self, fetcher: Fetcher, config: VisitConfig) -> None:
        self.config = config
        self.requester = Requester(fetcher, config)
        self.fetches = self.requester.fetches
        self.pages: dict[str, Page] = {}
        self.failures: dict[str, Refusal] = {}
        """Why a URL gave no document, or no feed."""
        self.detours: dict[str, str] = {}
        """For a URL that led to another page by a temporary redirect: the URL that sent it."""
        self.weight = 0
        """That of all documents so far, less assets."""
        self._fetcher = fetcher
        self._documents: dict[str, Document | Refusal] = {}
        self._feeds: dict[str, Feed] = {}

    async def get(
        self, url: str, role: str, *, within: str | None = None, stays: bool = False
    ) -> Document:
        """Follows redirects; with `within`, only on that URL's site. Nothing is asked for twice.

        With `stays`, a permanent redirect to another page raises Moved.
        """
        if url not in self._documents:
            try:
                self._documents[url] = await self._follow(url, role, within, stays=stays)
            except Refusal as refusal:
                self._documents[url] = self.failures[url] = refusal.copy()
        result = self._documents[url]
        if isinstance(result, Refusal):
            raise result.copy()
        return result

    def forget(self, document: Document) -> None:
        """Let the next `get` ask for it again."""
        self._documents = {url: k for url, k in self._documents.items() if k is not document}
        self.pages.pop(document.url, None)
        self._feeds.pop(document.url, None)

    def statuses_of(self, url: str) -> set[int]:
        """The HTTP statuses with which this URL has answered."""
        return {k.response.status for _, k in self.fetches if k.url == url and k.response}

    def detour_to(self, url: str) -> str | None:
        """The URL that redirected to this document's URL for the time being, if one did.

        A feed's URL that redirects to a page is not that page's URL.
        """
        feeds = {k.requested or k.url for role, k in self.fetches if role.endswith("feed")}
        feeds -= {k.requested or k.url for role, k in self.fetches if role in HOME_ROLES}
        landed = (
            (self._documents[k], source) for k, source in self.detours.items() if k not in feeds
        )
        return next((k for end, k in landed if isinstance(end, Document) and end.url == url), None)

    async def compute(self, work: Callable[[], T], size: int) -> T:
        """Do work on `size` bytes of documents without holding up other visits."""
        return await self._fetcher.parse(work, size)

    async def page(self, document: Document) -> Page:
        if document.url in self.pages:
            return self.pages[document.url]
        return await self.compute(lambda: self.parse_page(document), document.size)

    def parse_page(self, document: Document) -> Page:
        if document.size > self.config.page_bytes:
            raise too_large(self.config.page_bytes, self.config.size_settings)
        if document.url not in self.pages:
            limits, marks = self.config.markup, self.config.platforms.extra_marks
            page = Page(document.url, document.body(), document.content_type, limits, marks)
            self.pages[document.url] = page
            if platform := self.config.platforms.limiting(page.url, page):
                self.requester.note_platform(page.url, platform)
        return self.pages[document.url]

    async def feed(self, document: Document) -> Feed:
        if document.url not in self._feeds:
            self._feeds[document.url] = await self.compute(document.as_feed, document.size)
        return self._feeds[document.url]

    async def _follow(self, asked: str, role: str, within: str | None, *, stays: bool) -> Document:
        route = Route(asked, self.config.redirects)
        try:
            while True:
                step = await self._step(route, role, within)
                if isinstance(step, Document):
                    self._documents[route.url] = step
                    return step
                _check_site(route.url, within)
                if stays and not route.detour and urls.identity(route.url) != urls.identity(asked):
                    raise Moved(route.url)
                if isinstance(known := self._documents.get(route.url), Document):
                    route.join(known.url, self.detours.get(route.url))
                    return known
        finally:
            if route.detour:
                self.detours[asked] = route.detour

    async def _step(self, route: Route, role: str, within: str | None) -> Document | None:
        """Make one request. Either it brings the document, or the route goes on."""
        limit, wants_feed = self._size_limit(role), role.endswith("feed")
        wants_feed |= role == "seed" and is_feed_url(route.url)
        fetch = await self.requester.fetch(route.url, role, limit, route.via, wants_feed=wants_feed)
        try:
            return await self._read(fetch, route, role, within)
        except Refusal as refusal:
            raise (responses.as_captured(refusal) if fetch.provenance else refusal) from None

    async def _read(
        self, fetch: Fetch, route: Route, role: str, within: str | None
    ) -> Document | None:
        if self.config.keeps_cookies and fetch.response and fetch.response.header("Set-Cookie"):
            route.has_cookie = True
        if (target := responses.redirect_target(fetch)) and fetch.response:
            fetch.leads_to = target
            route.go_on(target, is_permanent=fetch.response.status in responses.PERMANENT_REDIRECTS)
            wall = route.interstitial
            if wall is Interstitial.CONSENT or wall is Interstitial.WARNING:
                raise responses.refusal_for(wall)  # to go on might be to accept
            return None
        if fetch.requested:  # a browser or a middleware has gone on to another URL
            _check_site(fetch.url, within)
            await self.requester.ask_robots(fetch.url, route.url)
        document = responses.document_of(fetch, self._size_limit(role))
        self.requester.bytes += document.size
        if role == "asset":
            return document.packed()
        self.weight += document.weight()
        if role in ("seed", "feed"):
            fetch.is_feed = looks_like_feed(document.body())
        if target := await self._look_behind(document, route, role):
            fetch.leads_to = target
            route.go_on(target, is_permanent=True)
            return None
        return document if within is None else document.packed()

    async def _look_behind(self, document: Document, route: Route, role: str) -> str | None:
        """Where a meta refresh leads. Raises a Refusal if the document stands in for another."""
        body = document.body()
        if not body.strip():
            cause = Cause.NOT_A_FEED if role.endswith("feed") else Cause.NOT_A_BLOG
            raise Refusal(cause, f"{document.url} is empty", temporary=True)
        if not (document.is_html and interstitials.may_be_interstitial(body)):
            return None
        if looks_like_feed(body):
            return None
        try:
            page = await self.page(document)
        except Refusal:
            return None  # whoever wants it as a page hears of that
        if wall := interstitials.interstitial_of(page) or route.interstitial:
            raise responses.refusal_for(wall)
        target = interstitials.refresh_target(page)
        if role in HOME_ROLES:
            has_content = any(link.is_certain for link in alternate_feeds(page))
        else:
            has_content = len(page.text) > MAX_STUB_CHARS
            page.release_tree()
        if target is None or has_content:
            return None
        del self.pages[document.url]  # with a cookie, the URL may give the real page
        return target

    def _size_limit(self, role: str) -> SizeLimit:
        page, feed = self.config.page_bytes, self.config.feed_bytes
        if role == "asset":
            return self.config.asset_limit
        html = feed if role.endswith("feed") else page
        other = max(page, feed) if role == "seed" else html
        return SizeLimit(html, other, self.config.size_settings)


def _check_site(target: str, within: str | None) -> None:
    if within and urls.site_of(target) != urls.site_of(within):
        raise Refusal(Cause.NOT_FOUND, f"redirects off the site, to {target}")
