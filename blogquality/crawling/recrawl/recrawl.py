"""A visit that first looks for change, and measures the blog only if there is some."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.changes.diff import Diff
from blogquality.crawling.recrawl.alerts import alerts_of, changed_writing
from blogquality.crawling.recrawl.history import BlogState
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.crawling.visit.visit import Visit, says_stop
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.blog.blog import Blog
from blogquality.extract.blog.posts import entry_url, newest_first, post_times
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.commerce import ad_signs
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.outcome import Alert

REQUESTS = 3
"""For robots.txt, the feed and the home page."""
MATTERS = 0.3
_NEW_POST = 0.7
_REMEASURE_DAYS = 90
_HOME_AT_LEAST = timedelta(days=7)
_POSTS_AT_ONCE, _MAX_PENDING = 30, 500


class Recrawl(Visit):
    """A visit to a known blog, with conditional requests. On a 304 it reads the archived response.

    It looks at the feed and the home page, and goes on to a full visit only if they have changed.
    Its spec says how many requests it may make; `grant` allows some of those that it asks for.
    """

    def __init__(
        self,
        spec: VisitSpec,
        fetcher: Fetcher,
        config: VisitConfig,
        folder: Path,
        grant: Callable[[int], Awaitable[int]],
    ) -> None:
        super().__init__(spec.seed, fetcher, config)
        past = self._past = BlogState(**spec.details["state"])
        self._folder, self._grant = folder, grant
        self._revisits = self._session.revisits = RevisitCache(folder, spec.details["captures"])
        self._session.budget = spec.details["requests"]
        outcome = self.outcome
        outcome.kind, outcome.url = "check", past.url
        outcome.pending, outcome.importance = list(past.pending), 0
        outcome.is_stale = past.is_stale or days(outcome.at) - past.measured_at > _REMEASURE_DAYS

    def conclude(self) -> None:
        outcome = self.outcome
        outcome.alerts += list(alerts_of(self._past, outcome))
        if any(alert.kind == "moved" for alert in outcome.alerts):
            ReviewLabels(self._folder).follow(self._past.url, outcome.url or "")

    @property
    def _unspent(self) -> int:
        return self._session.budget - self._session.requests

    async def _allow(self, requests: int) -> None:
        if requests > self._unspent:
            self._session.budget += await self._grant(requests - self._unspent)

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        outcome, home = self.outcome, self._past.url
        if self._past.feed_url:
            await self._look_at_feed(self._revisits.final(self._past.feed_url))
        if self._needs_home(home):
            await self._look_at_home(home)
        if outcome.is_stale and self._session.budget >= self._config.requests:
            outcome.kind = "full"
            try:
                await super()._make(is_known)
            except Refusal as refusal:
                outcome.is_stale = refusal.temporary
                raise
            outcome.is_stale = False
        await self._archive_new_posts()

    def _needs_home(self, url: str) -> bool:
        """The home page is spared for a week if the feed alone took all of the usual requests."""
        feeds = [fetch for role, fetch in self._session.fetches if role == "feed"]
        if not any(fetch.response and fetch.response.status == 200 for fetch in feeds):
            return True
        has_robots = any(urls.origin_of(fetch.url) == urls.origin_of(url) for fetch in feeds)
        if self._unspent < (1 if has_robots else 2):
            return False
        if self._session.requests < REQUESTS or self._past.failures or self._past.health != "back":
            return True
        last = self._revisits.last(url)
        return last is None or self.outcome.at - last.captured_at > _HOME_AT_LEAST

    def _is_unchanged(self, document: Document) -> bool:
        return any(fetch.is_unchanged and fetch.url == document.url for fetch in self.fetches)

    async def _look_at_feed(self, url: str) -> None:
        outcome = self.outcome
        try:
            document = await self._session.get(url, "feed")
            outcome.is_stale |= document.url != url
            if self._is_unchanged(document):
                return
            feed = await self._session.feed(document)
        except Refusal as refusal:
            if says_stop(refusal):
                raise
            outcome.is_stale |= (
                not refusal.temporary
                and refusal.cause is not Cause.ROBOTS
                and self._old_feed(url) is not None
            )
            return
        old = self._old_feed(url)
        known = {_name(entry) for entry in old.entries} if old else set()
        new = [entry for entry in newest_first(feed, outcome.at) if _name(entry) not in known]
        outcome.post_times = post_times(feed, outcome.at)
        outcome.is_stale |= bool(new) or old is None
        if new and old:
            outcome.new_posts, outcome.importance = len(new), _NEW_POST
            outcome.alerts += changed_writing(newest_first(old, outcome.at), new)
            addresses = filter(None, (entry_url(entry, feed, outcome.url or "") for entry in new))
            outcome.pending = list(dict.fromkeys([*addresses, *outcome.pending]))[:_MAX_PENDING]

    def _old_feed(self, url: str) -> Feed | None:
        last = self._revisits.last(url)
        try:
            return (
                parse_feed(url, last.body, last.content_type)
                if last and last.status == 200
                else None
            )
        except Refusal:
            return None

    async def _look_at_home(self, url: str) -> None:
        outcome, document = self.outcome, await self._session.get(url, "home")
        if self._is_unchanged(document) and document.url == url:
            return
        page, last = (
            await self._session.page(document),
            self._revisits.last(self._revisits.final(url)),
        )
        old = last.page if last and last.status == 200 else None
        if signs := parking_signs(page, self._config.hosts):
            if self._past.health != "parked":
                outcome.alerts.append(Alert("parked", f"it {signs[0]}"))
            outcome.is_stale, outcome.pending = False, []
            return
        importance = Diff(blocks_of(old), blocks_of(page)).importance if old else 0
        outcome.importance = max(outcome.importance or 0, importance)
        has_moved = urls.identity(page.url) != urls.identity(
            url
        ) and page.url != self._revisits.final(url)
        outcome.is_stale |= (
            old is None
            or importance >= MATTERS
            or has_moved
            or self._has_ads(page) > self._has_ads(old)
        )
        page.release_tree()

    def _has_ads(self, page: Page) -> bool:
        return bool(ad_signs(Blog(page, self.outcome.at, hosts=self._config.hosts)))

    async def _archive_new_posts(self) -> None:
        outcome = self.outcome
        for url in [] if self._is_unwelcome else outcome.pending[:_POSTS_AT_ONCE]:
            await self._allow(2)
            try:
                await self._session.get(url, "new post", within=url)
            except Refusal as refusal:
                if refusal.cause is Cause.REQUEST_LIMIT or refusal.temporary or says_stop(refusal):
                    return
            outcome.pending.remove(url)


def _name(entry: Entry) -> str:
    """What identifies an entry: its link without the host, which a move changes."""
    return entry.link.split("/", 3)[-1] or f"{entry.title} {entry.date}"
