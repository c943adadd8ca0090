"""A visit that first looks for change, and measures the blog only if there is some."""

from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import timedelta
from pathlib import Path

from blogquality.analysis.changes.blocks import blocks_of
from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.changes.diff import Diff
from blogquality.blog.blog import Blog
from blogquality.crawling.recrawl.alerts import alerts_of
from blogquality.crawling.recrawl.feed_check import FeedCheck
from blogquality.crawling.recrawl.owner_check import OwnerCheck
from blogquality.crawling.recrawl.pending import archive_pending
from blogquality.crawling.recrawl.state import BlogState
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.candidates import Home
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.responses import PERMANENT_REDIRECTS, Document, says_stop
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.crawling.visit.route import refusal_for_detour
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.commerce import ad_signs
from blogquality.sites.autodiscovery import may_be_feed_url
from blogquality.sites.placeholder_hosts import is_placeholder
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.outcome import Alert
from blogquality.storage.sightings import has_lasted

REQUESTS = 3
"""For robots.txt, the feed and the home page."""
MATTERS = 0.3
_REMEASURE_DAYS = 90
_DOWN = (Cause.NOT_FOUND, Cause.UNREACHABLE, Cause.TIMEOUT)
_HOME_AT_LEAST = timedelta(days=7)


class Recrawl(Visit):
    """A visit to a known blog, with conditional requests. On a 304 it reads the archived response.

    It looks at the feed and the home page, and goes on to a full visit only if they have changed.
    If that visit fails to get what the blog's row has, the row stands until the failure has lasted.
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
        outcome, requester = self.outcome, self._session.requester
        requester.note_platform(past.url, config.platforms.named(past.platform))
        outcome.kind, outcome.url = "check", past.url
        outcome.pending, outcome.importance = list(past.pending), 0
        is_old = days(outcome.at) - past.measured_at > _REMEASURE_DAYS
        outcome.is_stale = past.is_stale or (is_old and not past.is_frugal)
        self._folder, self._last_home = folder, past.request_url
        self._has_long_failed = has_lasted(past.troubles, days(outcome.at))
        self._has_long_been_partial = has_lasted(past.partials, days(outcome.at))
        self._revisits = requester.revisits = RevisitCache(folder, spec.details["captures"])
        # After a failure the archive's validators may be those of an error page.
        self._revisits.trusts_validators = past.is_settled and not outcome.is_stale
        requester.budget, requester.grant = spec.details["requests"], grant
        self._feed_url = past.feed_url and self._revisits.final(past.feed_url)
        last_feed = self._revisits.last(self._feed_url) if self._feed_url else None
        self._feed_check = FeedCheck(self._session, past, outcome, last_feed)
        self._owner = OwnerCheck(self._session, folder, spec.details["site"], "home")
        self._feed: Document | None = None
        """The feed, if it has answered as one."""

    def conclude(self) -> None:
        outcome = self.outcome
        outcome.alerts += list(alerts_of(self._past, outcome, feed_lives=self._feed is not None))
        if any(alert.kind == "moved" for alert in outcome.alerts):
            ReviewLabels(self._folder).follow(self._past.url, outcome.url or "")

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        outcome, requester = self.outcome, self._session.requester
        may_measure = requester.budget >= self._config.requests
        if self._owner.was_hijacked and not await self._is_owners():
            await self._look_for_parking()
            self._leave_alone()
            return
        await self._look_at_feed()
        if self._needs_home():
            may_measure &= await self._look_at_home()
        outcome.is_stale |= self._owner.was_hijacked
        is_in_doubt = outcome.is_stale or outcome.is_partial or self._past.health != "back"
        if is_in_doubt and not (self._owner.was_hijacked or await self._is_owners()):
            self._leave_alone()
            return
        if not (outcome.is_stale or outcome.is_partial or self._past.is_frugal):
            await self._look_at_comments()
        if outcome.is_stale and may_measure and not outcome.is_partial:
            await self._measure(is_known)
        if not (self._samples.is_unwelcome or self._past.is_frugal):
            await archive_pending(self._session, outcome, self._past)

    async def _is_owners(self) -> bool:
        outcome, past = self.outcome, self._past
        try:
            waits = not self._has_long_failed
            return await self._owner.passes(outcome, past.request_url, self._feed_url, waits=waits)
        except Refusal:
            if outcome.owner == "other":
                raise
            outcome.alerts = [] if outcome.owner else outcome.alerts
            outcome.is_partial |= bool(outcome.owner)
            return not outcome.owner

    def _leave_alone(self) -> None:
        """Nothing that a new owner shows is news of the blog."""
        outcome = self.outcome
        outcome.entries, outcome.post_times, outcome.importance = None, [], 0
        outcome.new_posts = outcome.edited_posts = 0
        outcome.is_stale = outcome.is_partial = outcome.owner == "unclear"
        outcome.pending = list(self._past.pending) if outcome.is_stale else []

    def _reject(self, refusal: Refusal) -> None:
        super()._reject(refusal)
        self.outcome.url = self._past.url  # whatever it was led to, the failure is this blog's

    async def _look_at_feed(self) -> None:
        url, outcome, self._feed = self._feed_url, self.outcome, None
        if not url:
            return
        try:
            document = await self._session.get(url, "feed")
            has_moved = not self._session.statuses_of(url).isdisjoint(PERMANENT_REDIRECTS)
            outcome.is_stale |= has_moved and document.url != url
            if not (self._past.is_settled and self._past.has_feed and self._is_unchanged(document)):
                await self._feed_check.compare(await self._session.feed(document))
            self._feed = document
        except Refusal as refusal:
            is_walled_for_good = refusal.cause is Cause.BLOCKED and self._has_long_failed
            if says_stop(refusal) and not is_walled_for_good:
                raise
            if self._past.has_feed and refusal.cause is not Cause.ROBOTS:
                # The home page may name another feed by now.
                outcome.is_stale |= self._has_long_been_partial or not refusal.temporary
                outcome.is_partial = refusal.temporary and not self._has_long_been_partial

    async def _look_at_comments(self) -> None:
        """On some platforms, new comments do not end the main feed's 304s."""
        url, platform = self._past.comments_url, self._config.platforms.named(self._past.platform)
        if url and platform.has_stale_comment_counts and self._is_feed_not_modified():
            await self._session.requester.allow(1)
            if await self._feed_check.has_new_comments(url, self._revisits.last(url)):
                self.outcome.is_stale = True
                await self._doubt_validators()

    def _is_feed_not_modified(self) -> bool:
        feed = self._feed
        return bool(feed and any(k.url == feed.url and k.is_not_modified for k in self.fetches))

    def _needs_home(self) -> bool:
        """The home page is spared for a week if the feed alone took all of the usual requests."""
        url, requester = self._past.request_url, self._session.requester
        if self._feed is None:
            return True
        has_robots = any(urls.origin_of(fetch.url) == urls.origin_of(url) for fetch in self.fetches)
        if requester.unspent < (1 if has_robots else 2):
            return False
        if requester.spent < REQUESTS or not self._past.is_settled or self._past.health != "back":
            return True
        last = self._revisits.last(self._past.url)
        return last is None or self.outcome.at - last.captured_at > _HOME_AT_LEAST

    def _is_unchanged(self, document: Document) -> bool:
        return next(
            (k.is_unchanged for k in reversed(self.fetches) if k.url == document.url), False
        )

    async def _look_at_home(self) -> bool:
        """Whether what answers there may be measured as this blog."""
        outcome, past = self.outcome, self._past
        try:
            document = await self._session.get(past.request_url, "home")
        except Refusal as refusal:
            if refusal.cause in _DOWN and await self._has_left_home():
                return True
            if refusal.cause is not Cause.REQUEST_LIMIT:
                raise
            outcome.is_partial = True
            return False
        if self._is_unchanged(document) and document.url == past.url and past.health != "parked":
            return True
        page = await self._session.page(document)
        if signs := parking_signs(page, self._config.hosts):
            if await self._has_left_home():
                return True
            if past.health != "parked":
                outcome.alerts.append(Alert("parked", f"it {signs[0]}"))
            outcome.is_stale, outcome.is_partial, outcome.pending = False, False, []
            return False
        is_elsewhere = urls.identity(page.url) != urls.identity(past.url)
        sender = self._session.detours.get(past.request_url)
        is_on_detour = is_elsewhere and self._is_detour(sender, page.url)
        if is_on_detour and not self._has_long_failed:
            if self._feed is None:
                raise refusal_for_detour(page.url)
            outcome.is_partial = True
            return False
        outcome.is_stale |= is_elsewhere and page.url != self._revisits.final(past.url)
        outcome.is_stale |= past.health == "parked"
        if past.is_frugal and page.url != past.url:  # or each check would pay for the redirect
            outcome.is_stale |= not self._session.statuses_of(past.url).isdisjoint(
                PERMANENT_REDIRECTS
            )
        await self._compare_home(page)
        return True

    def _is_detour(self, sender: str | None, reached: str) -> bool:
        """Whether a temporary redirect from `sender` puts in doubt where the blog is.

        One within a site to which the blog has moved for good, as to `/en/`, does not.
        """
        if sender is None:
            return False
        site = urls.site_of(sender)
        return site == urls.site_of(self._past.url) or site != urls.site_of(reached)

    async def _has_left_home(self) -> bool:
        """Whether the feed, which is the seed, names a home page elsewhere. That is then sought."""
        seed, past = self.outcome.seed, self._past
        if not (self._feed and (seed.feed_url or may_be_feed_url(seed.url or ""))):
            return False
        named = (await self._session.feed(self._feed)).home_url
        if not named or is_placeholder(named, self._feed.url):
            return False
        if urls.site_of(named) == urls.site_of(past.url):
            return False
        self.outcome.is_stale, self._last_home = True, None
        self._session.failures.pop(past.request_url, None)  # or it would make the visit partial
        return True

    async def _look_for_parking(self) -> None:
        """A site in other hands may be parked by now. If it is down, that is raised."""
        page = await self._session.page(await self._session.get(self._past.request_url, "home"))
        if signs := parking_signs(page, self._config.hosts):
            self.outcome.alerts.append(Alert("parked", f"it {signs[0]}"))

    async def _compare_home(self, page: Page) -> None:
        outcome, last = self.outcome, self._revisits.last(self._revisits.final(self._past.url))

        def compare() -> tuple[float, bool]:
            old = last.page if last and last.status == 200 else None
            if old is None:
                return 0, True
            importance = Diff(blocks_of(old), blocks_of(page)).importance
            return importance, importance >= MATTERS or self._has_ads(page) > self._has_ads(old)

        importance, matters = await self._session.compute(compare, 2 * page.size)
        page.release_tree()
        outcome.importance = max(outcome.importance or 0, importance)
        outcome.is_stale |= matters
        if matters or (importance and not self._past.is_frugal):
            await self._doubt_validators()

    def _has_ads(self, page: Page) -> bool:
        return bool(ad_signs(Blog(page, self.outcome.at, hosts=self._config.hosts)))

    async def _doubt_validators(self) -> None:
        """Something has changed. If a 304 says that the feed has not, ask for it whole."""
        feed = self._feed
        if feed and self._is_feed_not_modified():
            self._revisits.trusts_validators = False
            self._session.forget(feed)
            await self._session.requester.allow_extra(1)
            await self._look_at_feed()
            self._revisits.trusts_validators = self._feed is not None and self._is_unchanged(feed)

    async def _measure(self, is_known: Callable[[str], bool]) -> None:
        outcome, past = self.outcome, self._past
        outcome.kind = "full"
        home = await self._find(is_known)
        is_elsewhere = urls.identity(home.page.url) != urls.identity(past.url)
        is_on_detour = is_elsewhere and self._is_detour(outcome.redirected_from, home.page.url)
        is_on_detour &= not self._has_long_failed
        outcome.is_partial = is_on_detour or self._is_partial(home)
        if not is_on_detour and (past.is_partial or not outcome.is_partial):
            await self._explore(home)
        if is_on_detour or (outcome.is_partial and not past.is_partial):
            outcome.kind, outcome.url, outcome.redirected_from = "check", past.url, None
        outcome.is_stale = outcome.is_partial

    async def _note_entries(self, feed: Feed) -> None:
        """The home page may name another feed than the one that was looked at."""
        if self._feed and self._feed.url == feed.url:
            return
        try:
            await self._feed_check.compare(feed)
        except Refusal as refusal:
            self._session.failures[feed.url] = refusal.copy()

    def _is_partial(self, home: Home) -> bool:
        if self._has_long_been_partial:
            return False
        failure = home.feeds.failure
        has_lost_feed = self._past.has_feed and failure and failure.cause is not Cause.ROBOTS
        return bool(has_lost_feed) or super()._is_partial(home) or self._has_stand_ins()

    def _may_pass(self, url: str, refusal: Refusal) -> bool:
        """Any failure of a page that answered before may; none of one that the row lacks does."""
        if url in self._past.worked and refusal.cause not in (Cause.ROBOTS, Cause.REQUEST_LIMIT):
            return True
        is_lacking = url in self._past.failed and not self._past.is_partial
        return not is_lacking and super()._may_pass(url, refusal)

    def _has_stand_ins(self) -> bool:
        """Whether pages that had an answer of their own are on a detour, or all say the same."""
        if any(url in self._session.detours for url in self._past.worked):
            return True
        changed = [
            document
            for documents in self._samples.documents.values()
            for document in documents
            if not self._is_unchanged(document)
        ]
        copies = Counter(document.response.body for document in changed)
        twins = [k.url for k in changed if copies[k.response.body] > 1]
        before = {last.body for url in twins if (last := self._revisits.last(url))}
        return len(before) > 1
