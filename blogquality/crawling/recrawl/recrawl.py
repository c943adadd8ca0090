"""A visit that first looks for change, and measures the blog only if there is some."""

from collections.abc import Callable
from datetime import timedelta

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.diff import Diff
from blogquality.crawling.recrawl.alerts import changed_writing
from blogquality.crawling.recrawl.history import VisitHistory
from blogquality.crawling.recrawl.revisits import RevisitCache
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.responses import Document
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
from blogquality.storage.outcome import Alert

REQUESTS = 3
"""For robots.txt, the feed and the home page."""
MATTERS = 0.3
_NEW_POST = 0.7
_REMEASURE, _HOME_AT_LEAST = timedelta(days=90), timedelta(days=7)
_POSTS_AT_ONCE, _MAX_PENDING = 30, 500


class Recrawl(Visit):
    def __init__(
        self,
        past: VisitHistory,
        memory: RevisitCache,
        line: Fetcher,
        plan: VisitConfig,
        allowed: int,
        more: Callable[[int], int],
    ) -> None:
        """It may make `allowed` requests, and `more` grants some of those that it asks for."""
        super().__init__(past.commit.seed, line, plan)
        self._past, self._memory, self._more = past, memory, more
        self._session.budget = allowed
        self.outcome.kind, self.outcome.url = "check", past.commit.url
        self.outcome.pending, self.outcome.importance = past.pending, 0
        self.outcome.is_stale = past.is_stale or self.outcome.at - past.commit.at > _REMEASURE

    @property
    def unspent(self) -> int:
        return self._session.budget - len(self.fetches)

    def _allow(self, requests: int) -> None:
        self._session.budget += self._more(max(0, requests - self.unspent))

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        outcome, home = self.outcome, self._past.commit.url or ""
        row = self._past.commit.load().features or {}
        feed_url = row.get("feed_url")
        if isinstance(feed_url, str) and row.get("feed_status") != Cause.PRIVATE_ADDRESS:
            await self._look_at_feed(self._memory.final(feed_url))
        if self._needs_home(home):
            await self._look_at_home(home)
        if outcome.is_stale and self._session.budget >= self._plan.requests:
            outcome.kind = "full"
            try:
                await super()._make(is_known)
            except Refusal as refusal:
                outcome.is_stale = refusal.temporary
                raise
            outcome.is_stale = False
        await self._archive_new_posts()

    def _needs_home(self, url: str) -> bool:
        """A feed that took all of a check's requests speaks for a healthy blog, for a while."""
        feeds = [fetch for role, fetch in self._session.fetches if role == "feed"]
        if not any(fetch.response and fetch.response.status == 200 for fetch in feeds):
            return True
        has_robots = any(urls.origin_of(fetch.url) == urls.origin_of(url) for fetch in feeds)
        if self.unspent < (1 if has_robots else 2):
            return False
        if len(self.fetches) < REQUESTS or self._past.failures or self._past.state != "back":
            return True
        last = self._memory.last(url)
        return last is None or self.outcome.at - last.captured_at > _HOME_AT_LEAST

    def _is_unchanged(self, document: Document) -> bool:
        return any(fetch.revisit and fetch.url == document.url for fetch in self.fetches)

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
        last = self._memory.last(url)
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
        page, last = await self._session.page(document), self._memory.last(self._memory.final(url))
        old = last.page if last and last.status == 200 else None
        if signs := parking_signs(page, self._plan.hosts):
            if self._past.state != "parked":
                outcome.alerts.append(Alert("parked", f"it {signs[0]}"))
            outcome.is_stale, outcome.pending = False, []
            return
        importance = Diff(blocks_of(old), blocks_of(page)).importance if old else 0
        outcome.importance = max(outcome.importance or 0, importance)
        has_moved = urls.identity(page.url) != urls.identity(
            url
        ) and page.url != self._memory.final(url)
        outcome.is_stale |= (
            old is None
            or importance >= MATTERS
            or has_moved
            or self._has_ads(page) > self._has_ads(old)
        )
        page.release_tree()

    def _has_ads(self, page: Page) -> bool:
        return bool(ad_signs(Blog(page, self.outcome.at, hosts=self._plan.hosts)))

    async def _archive_new_posts(self) -> None:
        outcome = self.outcome
        for url in [] if self._is_unwelcome else outcome.pending[:_POSTS_AT_ONCE]:
            self._allow(2)
            try:
                await self._session.get(url, "new post", within=url)
            except Refusal as refusal:
                if refusal.cause is Cause.REQUEST_LIMIT or refusal.temporary or says_stop(refusal):
                    return
            outcome.pending.remove(url)


def _name(entry: Entry) -> str:
    """Less the host, which a move changes."""
    return entry.link.split("/", 3)[-1] or f"{entry.title} {entry.date}"
