"""The part of a recrawl that reads the feed, and records each new or edited post once."""

from dataclasses import replace
from functools import partial

from blogquality.analysis.changes.change_rate import days
from blogquality.crawling.recrawl.alerts import changed_writing
from blogquality.crawling.recrawl.feed_changes import FeedChanges
from blogquality.crawling.recrawl.state import BlogState
from blogquality.crawling.visit.listing_walk import WATCH_BUDGET, ListingWalk
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.feeds.reader import parse_feed
from blogquality.posts.entries import entry_request_url, newest_first, post_times
from blogquality.posts.listings.feeds import older_page_url
from blogquality.posts.marks import EntryMark, marks_of
from blogquality.storage.capture import Capture
from blogquality.storage.outcome import Alert, Outcome
from blogquality.storage.sightings import has_lasted

_NEW_POST, _EDITED_POST = 0.7, 0.3
_MAX_PENDING = 500


class FeedCheck:
    """Compares feeds with the entries that are known, and writes what it finds into the outcome.

    `last` is the archive's last capture of the feed.
    """

    def __init__(
        self, session: Session, past: BlogState, outcome: Outcome, last: Capture | None
    ) -> None:
        self._session, self._past, self._outcome, self._last = session, past, outcome, last
        self._compared: Feed | None = None

    async def compare(self, feed: Feed) -> None:
        """Raises a Refusal, and records nothing, if the feed or its older pages fail for now."""
        if feed is self._compared:
            return
        outcome, known = self._outcome, await self._known(feed)
        is_lasting = has_lasted(self._past.partials, days(outcome.at))
        if known and not is_lasting and (feed.is_cut or not feed.entries):
            detail = f"{feed.url} is {'cut off' if feed.entries else 'empty'}"
            raise Refusal(Cause.NOT_A_FEED, detail, temporary=True)
        news = await self._news(known or [], feed)
        if known is None:
            first_visit = self._past.first_visit
            news.new = [k for k in news.new if k.date and days(k.date) > first_visit]
        elif news.has_gap:
            news = await self._page_back(known, feed, news, gives_up=is_lasting)
        self._compared = feed
        await self._record(news, feed)
        outcome.is_stale |= known is None or not self._past.has_feed

    async def has_new_comments(self, url: str, last: Capture | None) -> bool:
        """Whether a feed of comments has entries that its last capture lacks; False if it fails."""
        try:
            feed = await self._session.feed(await self._session.get(url, "comments feed"))
        except Refusal:
            return False
        old = await self._parse(last, feed.size)
        return not (old and {k.link for k in feed.entries} <= {k.link for k in old.entries})

    async def _known(self, feed: Feed) -> list[EntryMark] | None:
        """Outcomes of format 1 may have no marks; the archive has their feed."""
        if self._outcome.entries is not None:
            return self._outcome.entries
        if self._past.entries is not None:
            return [EntryMark(*mark) for mark in self._past.entries]
        old = await self._parse(self._last, feed.size)
        return marks_of(old) if old else None

    async def _parse(self, last: Capture | None, size: int) -> Feed | None:
        if last is None or last.status != 200:
            return None
        try:
            return await self._session.compute(
                lambda: parse_feed(last.url, last.body, last.content_type, last.captured_at),
                size,
            )
        except Refusal:
            return None

    async def _news(self, known: list[EntryMark], feed: Feed) -> FeedChanges:
        def compare() -> FeedChanges:
            entries = newest_first(feed, self._outcome.at)
            return FeedChanges.of(known, entries, marks_of(replace(feed, entries=entries)))

        return await self._session.compute(compare, feed.size)

    async def _page_back(
        self, known: list[EntryMark], feed: Feed, news: FeedChanges, *, gives_up: bool
    ) -> FeedChanges:
        """Add older pages until one has a known entry. If none has, say that posts were missed."""
        walk = ListingWalk(self._session, self._past.url, WATCH_BUDGET)
        url, entries = older_page_url(feed, self._session.config.platforms), list(feed.entries)
        try:
            async for page in walk.follow(url, partial(walk.feed, role="older feed")):
                have, url = {(k.id, k.link, k.title) for k in entries}, page.next_url
                older = [k for k in page.feed.entries if (k.id, k.link, k.title) not in have]
                if not older:
                    break
                entries += older
                news = await self._news(known, replace(feed, entries=entries))
                if not news.has_gap:
                    news.resurfaced = []
                    return news
        except Refusal as refusal:
            if (refusal.temporary or refusal.cause is Cause.REQUEST_LIMIT) and not gives_up:
                raise Refusal(refusal.cause, refusal.detail, temporary=True) from None
            self._session.failures.pop(url or "", None)  # or it would make the visit partial
        detail = f"its feed has {len(entries)} posts, all new; earlier ones may have been missed"
        self._outcome.alerts.append(Alert("missed", detail))
        return news

    async def _record(self, news: FeedChanges, feed: Feed) -> None:
        outcome = self._outcome
        outcome.entries, outcome.post_times = news.marks, post_times(feed, outcome.at)
        outcome.new_posts += len(news.new)
        outcome.edited_posts += len(news.edited)
        importance = _NEW_POST if news.new else _EDITED_POST if news.edited else 0
        outcome.importance = max(outcome.importance or 0, importance)
        changed: list[Entry] = [*news.new, *news.edited, *news.resurfaced]
        outcome.is_stale |= bool(changed) or news.has_new_comments
        links = filter(None, (entry_request_url(k, feed, self._past.url) for k in changed))
        outcome.pending = list(dict.fromkeys([*links, *outcome.pending]))[:_MAX_PENDING]
        if news.new and (old := await self._parse(self._last, feed.size)):
            outcome.alerts += changed_writing(newest_first(old, outcome.at), news.new)
