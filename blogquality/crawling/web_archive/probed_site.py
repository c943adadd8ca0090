"""Look at a site's captures in an archive, fetching as few as possible."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from heapq import nsmallest
from itertools import islice

from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Moved
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.glimpse import Glimpse, read_glimpse
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.posts.url_kinds import UrlClassifier, has_post_path, reads_like_post
from blogquality.sites.autodiscovery import FeedRole, is_feed_url, role_by_url

Get = Callable[[IndexedCapture], Awaitable[Document]]
"""Fetches exactly one capture. It raises `Moved` for a redirect, and a Refusal for an error."""
NEVER = datetime.max.replace(tzinfo=UTC)
MONTH = timedelta(days=31)
MAX_REQUESTS = 40
_MAX_POSTS = 20_000


class ProbedSite:
    """What an archive has of one site until some time, and what was fetched of that so far."""

    def __init__(
        self, index: CaptureIndex, home_url: str, get: Get, config: VisitConfig, until: datetime
    ) -> None:
        self.home_url, self.requests = home_url, 0
        self.failure: Refusal | None = None
        """The last failure that may pass."""
        self._index, self._get, self._config, self._until = index, get, config, until
        self._seen: dict[IndexedCapture, Glimpse | None] = {}
        self._by_digest: dict[tuple[str, str], Glimpse | None] = {}
        self._redirects: dict[IndexedCapture, str] = {}
        self.feed_urls: list[str] = []
        self.posts: list[tuple[IndexedCapture, IndexedCapture]] = []
        """The first and the last success of each URL that may be a post's."""
        self._sort_urls()

    def _sort_urls(self) -> None:
        kinds, folder = UrlClassifier(self.home_url, ()), urls.folder_of(self.home_url)
        likely: list[str] = []
        possible: list[str] = []
        for url in self._index.urls():
            if is_feed_url(url):
                if role_by_url(url, folder) is FeedRole.MAIN:
                    self.feed_urls.append(url)
            elif len(likely) < _MAX_POSTS and kinds.may_be_post(url):
                (likely if has_post_path(url) or reads_like_post(url) else possible).append(url)
        self.feed_urls.sort(key=lambda url: (len(urls.identity(url)), url))
        chosen = likely if 2 * len(likely) > len(possible) else [*likely, *possible]
        pages = (
            [each for each in self.successes(url) if "html" in (each.mime or "html")]
            for url in islice(chosen, _MAX_POSTS)
        )
        self.posts = sorted(((k[0], k[-1]) for k in pages if k), key=lambda ends: ends[0].at)

    def is_home(self, seen: Glimpse) -> bool:
        return urls.identity(seen.capture.url) == urls.identity(self.home_url)

    def is_within(self, url: str) -> bool:
        """Whether a URL lies on the blog's site, and in its folder."""
        home = urls.site_of(self.home_url) + urls.folder_of(self.home_url)
        return f"{urls.site_of(url)}{urls.path_of(url)}/".lower().startswith(home.lower())

    def captures(self, url: str) -> list[IndexedCapture]:
        return [each for each in self._index.of(url) if each.at <= self._until]

    def successes(self, url: str) -> list[IndexedCapture]:
        return [each for each in self.captures(url) if each.status in (200, None)]

    def new_posts(self, start: datetime | None, end: datetime = NEVER) -> list[datetime]:
        """When each post was first captured, of those for which that was after `start`."""
        firsts = (first.at for first, _ in self.posts)
        return [at for at in firsts if (not start or start < at) and at <= end]

    def glimpses(self) -> list[Glimpse]:
        """All so far, oldest first."""
        return sorted(filter(None, self._seen.values()), key=lambda each: each.at)

    def is_seen(self, capture: IndexedCapture) -> bool:
        return capture in self._seen

    def seen(self, capture: IndexedCapture) -> Glimpse | None:
        return self._seen.get(capture)

    async def see(self, capture: IndexedCapture) -> Glimpse | None:
        """What a capture shows. None if it cannot be read, or if the requests are used up."""
        if capture in self._seen:
            return self._seen[capture]
        key = (urls.identity(capture.url), capture.digest or "")
        if capture.status in (200, None) and capture.digest and key in self._by_digest:
            twin = self._by_digest[key]
            self._seen[capture] = twin and replace(twin, capture=capture)
        elif self.requests < MAX_REQUESTS:
            self.requests += 1
            self._seen[capture] = None
            try:
                document = await self._get(capture)
                found = read_glimpse(capture, document, self.home_url, self._config)
                self._seen[capture] = self._by_digest[key] = found
            except Moved as moved:
                self._redirects[capture] = moved.url
            except Refusal as refusal:
                self.failure = refusal if refusal.temporary else self.failure
        return self._seen.get(capture)

    async def redirect(self, capture: IndexedCapture) -> str | None:
        """Where a capture sends its reader, if it is a redirect."""
        if capture.status and 300 <= capture.status < 400:
            await self.see(capture)
        return self._redirects.get(capture)


class ProbeSeries:
    """Captures that can tell whose the site was, each at its time."""

    def __init__(self, site: ProbedSite, captures: Iterable[IndexedCapture]) -> None:
        self._site = site
        self.captures: list[IndexedCapture] = []
        self.add(captures)

    def add(self, captures: Iterable[IndexedCapture]) -> None:
        self.captures = sorted({*self.captures, *captures}, key=lambda each: (each.at, each.url))

    def glimpses(self) -> list[Glimpse]:
        """Those that were fetched, oldest first."""
        return list(filter(None, map(self._site.seen, self.captures)))

    def unseen(self, one: datetime | None, other: datetime | None) -> list[IndexedCapture]:
        """The captures between two times that were not yet fetched. None is no limit."""
        return [
            each
            for each in self.captures
            if (not one or one < each.at) and (not other or each.at < other)
            if not self._site.is_seen(each)
        ]

    async def see_near(self, at: datetime, among: Sequence[IndexedCapture] = ()) -> Glimpse | None:
        """The capture that is nearest to a time, or one of the next two if it is unreadable."""
        for capture in nsmallest(3, among or self.captures, key=lambda each: abs(each.at - at)):
            if found := await self._site.see(capture):
                return found
        return None
