"""One batch of a harvest from a web archive."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from blogquality.crawling.harvest.batch import VOUCHING, HarvestVisit
from blogquality.crawling.harvest.frontier import RANKS, FrontierUrl
from blogquality.crawling.harvest.leads import named_leads
from blogquality.crawling.harvest.recovery.fetcher import PROBE_ROLE, OwnCaptures, unstored
from blogquality.crawling.harvest.recovery.old_feeds import (
    capture_name,
    may_have_fuller_texts,
    next_earlier,
)
from blogquality.crawling.harvest.recovery.site import ArchivedSite
from blogquality.crawling.harvest.recovery.versions import VersionSearch, most_changed
from blogquality.crawling.harvest.texts import ListedText, TextTaker
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.fetcher import ArchiveFetcher
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.extract.robots import RobotsRules
from blogquality.features.writing.vice import is_spam
from blogquality.posts.listings.feeds import FeedPage
from blogquality.posts.ownership import SiteView
from blogquality.posts.post import ListedPost
from blogquality.posts.reading import post_of_page
from blogquality.posts.url_kinds import has_post_path
from blogquality.posts.versions import Vouching
from blogquality.storage.harvests import (
    NO_CAPTURE,
    PAGE_ROLE,
    HarvestLead,
    LeadKind,
    LeadSource,
    Step,
)


class RecoveryBatch(HarvestVisit):
    """A batch that has two more listings: the archive's index, and old captures of the feed."""

    def __init__(
        self, spec: VisitSpec, archive: ArchiveFetcher, config: VisitConfig, folder: Path
    ) -> None:
        self._site = ArchivedSite.of(folder, spec.details)
        self._own = OwnCaptures(archive, self._site, config)
        super().__init__(spec, self._own, replace(config, obey_robots=False), folder, None)
        self._own.fetches, self.outcome.archive = self._session.fetches, spec.details["archive"]
        self._in_feeds: list[str] = spec.details["old_feeds"]["posts"]
        self._feeds_read: int = spec.details["old_feeds"]["read"]
        if self._taker and not self.batch.text_only:
            self._taker.has_page = self._site.has_page
        posts = [task for task in self._tasks if task.kind.is_candidate and not task.is_saved]
        suspects = most_changed({task.url: self._site.versions(task.url) for task in posts})
        self._own.search = VersionSearch(suspects)
        if suspects:  # what is found among them earns the others a check
            self._tasks.sort(key=lambda task: (RANKS[task.kind], task.url not in suspects))

    async def _leads_of(self, step: Step, task: FrontierUrl) -> list[HarvestLead]:
        if step.kind is LeadKind.CAPTURES:
            leads = await self._session.compute(
                lambda: list(self._in_index()), len(self._site.index)
            )
            return leads + await self._in_robots()
        if step.kind is LeadKind.FEED_CAPTURE:
            return await self._in_feed_capture(step)
        said = ListedPost.from_json(task.url, task.from_feed | task.from_api)
        self._own.sought = said, VOUCHING.get(step.kind, Vouching.NONE)
        if task.is_saved:
            return await self._assets_of_saved(task.url)
        try:
            return await super()._leads_of(step, task)
        except Refusal as refusal:
            if said.feed_capture and not refusal.temporary:
                self._texts += await self._text_in_feed(task.url, said.feed_capture)
            raise

    async def _text_in_feed(self, url: str, name: str) -> list[ListedText]:
        """The entry of a post whose page is of no use. An earlier batch has stored that feed."""
        captures = self._site.index.of(name.rpartition("#")[0])
        capture = next((k for k in captures if capture_name(k.url, k.at) == name), None)
        before = len(self.fetches)
        try:
            page = await self._read_feed_capture(capture) if capture else None
        finally:
            self._unstore(before)
        texts = await self._whole_texts(page, capture.at) if page and capture else []
        return [k for k in texts if urls.identity(k.listed.url) == urls.identity(url)]

    async def _whole_texts(self, page: FeedPage, at: datetime) -> list[ListedText]:
        wanted: dict[str, Any] = {"settled": {}, "room": None, "lacks_posts": True}
        taker = TextTaker(self._home_url, self._config.platforms.extra_marks, wanted)
        return await self._session.compute(lambda: list(taker.from_feed(page, at)), page.feed.size)

    async def _in_robots(self) -> list[HarvestLead]:
        """The blog's robots.txt bars nothing, but has its owner's wishes and names its sitemaps."""
        url = urls.origin_of(self._home_url) + "/robots.txt"
        if not self._site.listing(url):
            return []
        try:
            document = await self._session.get(url, "robots")
        except Refusal:
            return []
        named = RobotsRules(document.body(), self._config.agent).sitemaps
        found = filter(None, (urls.resolve(url, href) for href in named))
        return [HarvestLead(each, LeadKind.SITEMAP) for each in found]

    async def _in_feed(self, step: Step) -> list[HarvestLead]:
        leads = await super()._in_feed(step)
        return await self._noting_texts(leads)

    async def _noting_texts(self, leads: list[HarvestLead]) -> list[HarvestLead]:
        """Mark the posts that the last feed has whole, in case their pages are of no use."""
        if not self._feed_pages:
            return leads
        page, at = self._feed_pages[-1]
        whole = {text.listed.url for text in await self._whole_texts(page, at)}
        name = capture_name(self.fetches[-1].url, at)
        return [
            k._replace(post=k.post._replace(feed_capture=name)) if k.post and k.url in whole else k
            for k in leads
        ]

    async def _assets_of_saved(self, url: str) -> list[HarvestLead]:
        """From the page in the collection, or else from a capture that is not stored."""
        session = self._session

        def assets_on(page: Page | None) -> list[HarvestLead]:
            is_own = page and self._site.span.look.is_own(page) is not False
            return self._assets.in_page(page, post_of_page(page)) if page and is_own else []

        def read(document: Document) -> list[HarvestLead]:
            return assets_on(session.parse_page(document))

        stored, before = session.requester.revisits.last(url), len(session.fetches)
        size = len(stored.body) if stored and stored.status == 200 else 0
        if (
            stored
            and size
            and (leads := await session.compute(lambda: assets_on(stored.page), size))
        ):
            return leads
        try:
            return await self._walk.document(url, PAGE_ROLE, read)
        finally:
            self._unstore(before)

    def _unstore(self, first: int) -> None:
        """Keep the responses from this position on out of the collection."""
        fetches = self._session.fetches
        fetches[first:] = [(PROBE_ROLE, unstored(fetch)) for _, fetch in fetches[first:]]

    def _is_feed_unchanged(self) -> bool:
        return False

    def _in_index(self) -> Iterator[HarvestLead]:
        site = self._site
        pages = [url for url in site.index.urls() if site.versions(url)]
        if not self._finder.known_posts:
            self._finder.learn(filter(has_post_path, pages))
        yield from self._finder.in_captures(pages)
        if self._feed:
            read = next(k for role, k in reversed(self._session.fetches) if role == "feed")
            yield from self._next_feed_capture(self._feed, read.at)
        else:
            yield from map(_lead_to, site.feed_captures[-1:])

    async def _in_feed_capture(self, step: Step) -> list[HarvestLead]:
        """A capture that is no feed leads to the one before it."""
        captures = self._site.feed_captures
        if not (capture := next((k for k in captures if _lead_to(k).url == step.url), None)):
            raise Refusal(Cause.NOT_ARCHIVED, NO_CAPTURE)
        before = len(self.fetches)
        self._feeds_read += 1
        if page := await self._read_feed_capture(capture):
            following = self._next_feed_capture(page, capture.at)
            known = set(map(urls.identity, self._in_feeds))
            new = [k for k in page.posts if urls.identity(k.url) not in known]
            if new and new == page.posts:  # there is a gap after it, as when posts are backdated
                following += [_lead_to(k) for k in captures if k.at > capture.at][:1]
            if not may_have_fuller_texts(captures, capture):
                page.posts = new
                if not page.posts:  # later captures have all its entries
                    self._unstore(before)
                    return following
        if not (page and await self._is_own_feed(page, capture.at)):
            self._unstore(before)
            return [_lead_to(k) for k in captures if k.at < capture.at][-1:]
        page.next_url = None
        self._feed_pages.append((page, self.fetches[-1].at))
        leads = await self._noting_texts(named_leads(page, LeadSource.FEED, LeadKind.OLDER_FEED))
        return [*leads, *await self._assets_of_feed(page), *following]

    def _next_feed_capture(self, page: FeedPage, at: datetime) -> list[HarvestLead]:
        site, named = self._site, urls.distinct([*self._in_feeds, *(k.url for k in page.posts)])
        pageless = sum(not site.has_page(url) for url in named)
        found = next_earlier(site.feed_captures, at, page, pageless=pageless, read=self._feeds_read)
        return [_lead_to(each) for each in found]

    async def _read_feed_capture(self, capture: IndexedCapture) -> FeedPage | None:
        self._own.pinned = capture
        try:
            return await self._walk.feed(capture.url, LeadKind.OLDER_FEED.value)
        except Refusal as refusal:
            if refusal.temporary or refusal.cause is Cause.REQUEST_LIMIT:
                raise
            return None
        finally:
            self._own.pinned = None

    async def _is_own_feed(self, page: FeedPage, at: datetime) -> bool:
        """A blog may have been in a spammer's hands for a while."""
        if page.feed.holds_comments or self._site.span.look.has_vice:
            return not page.feed.holds_comments
        view = await self._session.compute(lambda: SiteView.of(None, page.feed, at), page.feed.size)
        return not is_spam(view)


def _lead_to(capture: IndexedCapture) -> HarvestLead:
    return HarvestLead(capture_name(capture.url, capture.at), LeadKind.FEED_CAPTURE)
