"""One batch of a harvest: a visit that fetches the URLs that it is given."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from blogquality.crawling.harvest.assets import AssetFinder
from blogquality.crawling.harvest.comment_fetching import CommentFetcher
from blogquality.crawling.harvest.frontier import BITS, FrontierUrl
from blogquality.crawling.harvest.leads import LeadFinder, named_leads
from blogquality.crawling.harvest.moves import is_feed_of, is_new_home
from blogquality.crawling.harvest.owner import may_harvest
from blogquality.crawling.harvest.saving import REQUESTS_A_STEP, SavedWriting, fetch_parts
from blogquality.crawling.harvest.texts import ListedText, TextTaker
from blogquality.crawling.harvest.wishes import WishReader
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.listing_walk import HARVEST_BUDGET, ListingWalk
from blogquality.crawling.visit.requests import ComponentFailed
from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.crawling.visit.route import refusal_for_detour
from blogquality.crawling.visit.session import Moved
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.navigation import ABOUT
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.writing.vice import is_spam_page
from blogquality.posts import page_kinds
from blogquality.posts.entries import listed_posts
from blogquality.posts.joining import joined
from blogquality.posts.listings.apis import api_of
from blogquality.posts.listings.feeds import FeedPage
from blogquality.posts.listings.sitemaps import sitemaps_of
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.split_posts import NextPart, joined_parts, next_part
from blogquality.posts.standing_pages import traits_of
from blogquality.posts.thread.reading import CommentThread
from blogquality.posts.twins import WritingMark
from blogquality.posts.versions import Version, Vouching, judge_page
from blogquality.sites.autodiscovery import alternate_feeds
from blogquality.storage.comment_steps import CommentSource, CommentStep
from blogquality.storage.harvests import (
    API_ROLE,
    PAGE_ROLE,
    SPAM,
    HarvestBatch,
    HarvestLead,
    LeadKind,
    LeadSource,
    SavedPost,
    Step,
    StepResult,
)
from blogquality.storage.sightings import status_of_failure

logger = logging.getLogger(__name__)
_BATCH_BYTES = 8 * 2**20
_FAILURES_IN_A_ROW = 3
_POSTS_OF_A_BLOG = 2
"""A site that has no feed is harvested only if its home page lists so many."""
VOUCHING = {
    LeadKind.NAMED: Vouching.NAMED,
    LeadKind.LISTED: Vouching.LISTED,
    LeadKind.LIKELY: Vouching.LIKELY,
}


class HarvestVisit(Visit):
    """A visit that works through one batch of a blog's URLs, and notes where they lead.

    What it leaves out, for lack of time, bytes or welcome, stays for a later batch.
    """

    def __init__(
        self,
        spec: VisitSpec,
        fetcher: Fetcher,
        config: VisitConfig,
        folder: Path,
        grant: Callable[[int], Awaitable[int]] | None,
    ) -> None:
        super().__init__(spec.seed, fetcher, config)
        details, requester = spec.details, self._session.requester
        self.posts: list[Post] = []
        """One for each of the batch's saved posts."""
        self.batch = self.outcome.harvest = HarvestBatch(
            **{
                name: details[name]
                for name in ("sweep", "assets", "max_posts", "is_brief", "text_only")
            }
        )
        self.outcome.kind, self.outcome.url = "harvest", details["home"]
        self._home_url, self._has_row = details["home"], details["has_row"]
        self._platform = config.platforms.named(details["platform"])
        requester.note_platform(self._home_url, self._platform)
        self._tasks = [
            FrontierUrl(url, LeadKind(kind), *rest) for url, kind, *rest in details["tasks"]
        ]
        self._walk = ListingWalk(self._session, self._home_url, HARVEST_BUDGET)
        self._finder = LeadFinder(self._home_url, self._platform, config.platforms)
        self._finder.learn(details["known_posts"])
        self._assets = AssetFinder(self._session, is_wanted=self.batch.assets)
        self._comments = CommentFetcher(self._session, self._walk, self._home_url, self._platform)
        self._comment_steps = [CommentStep.from_json(step) for step in details["comments"]]
        self.batch.comment_round = details["comment_round"]
        self._folder, self._known_site = folder, details["site"]
        self._saved = SavedWriting(self._home_url, details["saved"])
        self._signs: list[str] = details["signs"]
        self._feed: FeedPage | None = None
        self._first_part: tuple[Version, NextPart | None] | None = None
        """Of the post that the current step has found."""
        self._parts: set[str] = set()
        self._given: set[tuple[object, ...]] = set()
        marks, wanted = config.platforms.extra_marks, details["texts"]
        self._taker = TextTaker(self._home_url, marks, wanted) if wanted else None
        self._feed_pages: list[tuple[FeedPage, datetime]] = []
        self._texts: list[ListedText] = []
        self._wishes, self._asks_tdm = WishReader(self._session, details["wishes"]), details["tdm"]
        self.batch.wishes = self._wishes.for_blog
        requester.revisits = RevisitCache(folder, details["captures"])
        requester.budget, requester.grant = details.get("requests", 0), grant

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        site = self._known_site
        if site and not await may_harvest(self._session, self._folder, site, self.outcome):
            return
        await self._take_tasks()
        has_home = (LeadKind.HOME, StepResult.SAVED) in [
            (k.kind, k.result) for k in self.batch.steps
        ]
        if self._asks_tdm and has_home and not self.outcome.is_partial:
            await self._wishes.fetch_tdm_rules(self._home_url, self._platform)
        if self._taker:
            await self._read_feed_texts(self._taker)
        self._save_texts()
        for post in self.posts:
            self._wishes.fill(post)
        await self._take_comments()

    async def _take_comments(self) -> None:
        requester, failures = self._session.requester, 0
        for step in self._comment_steps:
            await requester.allow(REQUESTS_A_STEP + self._config.redirects)
            try:
                self.batch.comments.append(await self._comments.fetch(step))
                failures = 0
            except Refusal as refusal:
                if self._is_over_budget(refusal):
                    return
                self.batch.comments.append(
                    CommentStep(step.url, step.source, step.post, refusal.detail)
                )
                failures += refusal.cause is not Cause.NOT_ARCHIVED
            if self._walk.is_closed(step.url):  # a wall before an API says nothing of the pages
                self.outcome.is_partial |= step.source in (CommentSource.POST, CommentSource.PAGE)
                return
            if failures >= _FAILURES_IN_A_ROW or requester.bytes > _BATCH_BYTES:
                return

    async def _read_texts(self, texts: Iterator[ListedText], size: int) -> None:
        self._texts += await self._session.compute(lambda: list(texts), size)

    async def _read_feed_texts(self, taker: TextTaker) -> None:
        """An API goes before the feed."""
        has_api = any(k.kind is LeadKind.API for step in self.batch.steps for k in step.leads)
        if not (has_api and self.batch.text_only):
            for page, at in self._feed_pages:
                await self._read_texts(taker.from_feed(page, at), page.feed.size)

    def _save_texts(self) -> None:
        """Save the posts that the batch's listings had whole."""
        for post, listed, html, source in self._texts:
            step = Step(post.url, LeadKind.NAMED, StepResult.POST, text_source=source)
            step.writing = str(WritingMark.of(post))
            if self.batch.assets:
                step.leads = self._assets.in_text(html, post)
            said = listed if source is LeadSource.API else ListedPost(post.url)
            self.batch.steps.append(step)
            self.batch.comments.append(self._comments.on_post(None, listed._replace(url=post.url)))
            self.posts.append(post)
            self.batch.posts.append(
                SavedPost(post.url, said._replace(gives_text=True).to_json(), {})
            )

    async def _take_tasks(self) -> None:
        requester, failures = self._session.requester, 0
        for task in self._tasks:
            if self._walk.is_closed(task.url) or urls.identity(task.url) in self._parts:
                continue
            await requester.allow(REQUESTS_A_STEP + self._config.redirects)
            step = Step(task.url, task.kind, StepResult.SAVED)
            try:
                await self._take(step, task)
                failures = 0
            except Refusal as refusal:
                if self._is_over_budget(refusal):
                    return
                step.result = StepResult.FAILED if refusal.temporary else StepResult.REFUSED
                step.detail = refusal.detail
                step.ending = status_of_failure(refusal) if step.kind is LeadKind.HOME else None
                failures += refusal.temporary
                self.outcome.is_partial |= self._walk.is_closed(self._home_url)
            self.batch.steps.append(step)
            if failures >= _FAILURES_IN_A_ROW or requester.bytes > _BATCH_BYTES:
                return
            if self.outcome.is_partial:
                return

    def _is_over_budget(self, refusal: Refusal) -> bool:
        """Whether the failure is the batch's, and says nothing of the URL."""
        if refusal.cause is Cause.REQUEST_LIMIT:
            return self._session.requester.grant is not None
        return "VISIT_TIMEOUT" in refusal.detail and bool(self.batch.steps or self.batch.comments)

    async def _take(self, step: Step, task: FrontierUrl) -> None:
        # A post is asked for again only if a listing says that it has changed.
        self._session.requester.revisits.trusts_validators = not step.kind.is_candidate
        try:
            for lead in await self._leads_of(step, task):
                if lead[:4] not in self._given:
                    self._given.add(lead[:4])
                    step.leads.append(lead)
        except Moved as moved:
            self._move(step, moved.url)
        except Refusal:
            raise
        except ComponentFailed as fault:
            raise fault.rejection from None
        except Exception as error:
            logger.error("Harvesting %s failed", step.url, exc_info=error)
            raise Refusal.of_fault(error) from None

    async def _leads_of(self, step: Step, task: FrontierUrl) -> list[HarvestLead]:
        """Fetch and read the step's URL, and note in the step what it was."""
        match step.kind:
            case LeadKind.FEED | LeadKind.OLDER_FEED:
                return await self._in_feed(step)
            case LeadKind.API:
                return await self._in_api(step)
            case LeadKind.SITEMAP:
                if self._is_needless_guess(task):
                    raise Refusal(Cause.NOT_FOUND, "not asked for, since another sitemap was found")
                return await self._in_sitemap(step)
            case LeadKind.PAGINATION | LeadKind.ARCHIVE | LeadKind.DATE_ARCHIVE | LeadKind.TOPIC:
                return await self._in_listing(step)
            case LeadKind.ASSET:
                return await self._walk.document(step.url, "asset", self._assets.in_asset)
        is_candidate, read = step.kind.is_candidate, partial(self._in_page, step, task)
        role = PAGE_ROLE if is_candidate else "listing"
        self._first_part = None
        leads = await self._walk.document(step.url, role, read, stays=is_candidate)
        if self._first_part:
            await self._save(step, task, *self._first_part)
        return leads

    async def _save(
        self, step: Step, task: FrontierUrl, page: Version, link: NextPart | None
    ) -> None:
        """A post whose further page fails for now is saved without it, and tried again."""
        parts = [page.post]
        try:
            await fetch_parts(self._session, parts, link)
        except Refusal as refusal:
            if self._is_over_budget(refusal):
                raise
            if says_stop(refusal):
                self.outcome.is_partial = True
            if refusal.temporary or self.outcome.is_partial:
                step.result, step.detail = StepResult.FAILED, f"a further page: {refusal.detail}"
        if len(parts) > 1:
            page, step.parts = Version.of(joined_parts(parts)), [k.url for k in parts[1:]]
            self._parts.update(map(urls.identity, step.parts))
        url = page.post.url
        from_api, from_feed = (
            ListedPost.from_json(url, k) for k in (task.from_api, task.from_feed)
        )
        entry = Version.of(from_feed.over(Post(url, blog=self._home_url)))
        post = joined(page, entry, from_api).post
        self.posts.append(replace(post, comments=page.post.comments, licence=from_feed.licence))
        self.batch.posts.append(SavedPost(url, from_api.to_json(), {}))

    async def _in_feed(self, step: Step) -> list[HarvestLead]:
        page = await self._walk.feed(step.url, step.kind.value)
        step.total, taker = page.total, self._taker
        if taker and not self._platform.has_unmarked_previews:
            self._feed_pages.append((page, self.fetches[-1].at))
        if step.kind is LeadKind.FEED:
            self._finder.learn(post.url for post in page.posts)
            self._feed = page
            self._wishes.read_feed(page.feed)
            # If it is unchanged, so are its older pages.
            if self._is_feed_unchanged() and not (taker and taker.lacks_posts):
                page.next_url = None
        leads = named_leads(page, LeadSource.FEED, LeadKind.OLDER_FEED)
        return leads + await self._assets_of_feed(page)

    async def _assets_of_feed(self, page: FeedPage) -> list[HarvestLead]:
        work = partial(self._assets.in_feed, page.feed, self._home_url, self.batch.max_posts)
        return await self._session.compute(work, page.feed.size) if self.batch.assets else []

    def _is_feed_unchanged(self) -> bool:
        return next(k for role, k in reversed(self._session.fetches) if role == "feed").is_unchanged

    async def _in_api(self, step: Step) -> list[HarvestLead]:
        # A blog without a row has no known platform, so every other platform's API is tried too.
        apis = [each.api for each in (self._platform, *self._config.platforms) if each.api]
        page = await self._walk.api(step.url, API_ROLE, list(dict.fromkeys(apis)))
        own = [k for k in page.posts if urls.site_of(k.url) == urls.site_of(self._home_url)]
        if page.posts and not own:
            raise Refusal(Cause.NOT_FOUND, "it lists no post of this site")
        self._wishes.read_listing("api")
        page.posts, step.total = own, page.total if own else None
        if self._taker:
            size = sum(len(post.html or "") for post in own)
            await self._read_texts(self._taker.from_api(own, self.fetches[-1].at), size)
        return named_leads(page, LeadSource.API, LeadKind.API)

    def _is_needless_guess(self, task: FrontierUrl) -> bool:
        """A harvest of texts guesses no further once it has found an index of sitemaps."""
        if not self.batch.text_only or task.sources & BITS[LeadSource.SITEMAP]:
            return False
        leads = (k for step in self.batch.steps if step.kind is task.kind for k in step.leads)
        is_named = task.url in self._session.requester.named_sitemaps(self._home_url)
        return not is_named and any(lead.kind is LeadKind.SITEMAP for lead in leads)

    async def _in_sitemap(self, step: Step) -> list[HarvestLead]:
        sitemap = await self._walk.sitemap(step.url, "sitemap")
        step.detail = "it is cut short" if sitemap.is_cut else ""
        weight = 500 * len(sitemap.posts)
        return await self._session.compute(lambda: list(self._finder.in_sitemap(sitemap)), weight)

    async def _in_listing(self, step: Step) -> list[HarvestLead]:
        finder, is_archive = self._finder, step.kind in (LeadKind.ARCHIVE, LeadKind.DATE_ARCHIVE)
        page = await self._walk.html(step.url, "listing", finder.reader, is_archive=is_archive)
        step.total, weight = page.total, 500 * len(page.links)
        return await self._session.compute(lambda: list(finder.in_listing(page, step.kind)), weight)

    def _in_page(self, step: Step, task: FrontierUrl, document: Document) -> list[HarvestLead]:
        if not document.is_html:
            step.result = StepResult.NO_POST
            return []
        page = self._session.parse_page(document)
        if step.kind.is_candidate:
            return list(self._in_candidate(step, task, page, document))
        if step.kind is LeadKind.HOME:
            leads = list(self._in_home(step, page, document.at))
            self._wishes.read_home(page, document)
            return leads
        return self._assets.in_page(page)

    def _in_home(self, step: Step, page: Page, at: datetime) -> Iterator[HarvestLead]:
        is_for_good = step.url not in self._session.detours
        if is_for_good and is_new_home(page, self._home_url, self._signs, self._feed):
            yield from self._follow(page)
        if signs := parking_signs(page, self._config.hosts):
            raise Refusal(Cause.NOT_A_BLOG, f"a parked domain: it {signs[0]}")
        if urls.site_of(page.url) != urls.site_of(self._home_url):
            raise Refusal(Cause.NOT_FOUND, f"it leads to {page.url}; `watch` follows a move")
        step.ending = SPAM if is_spam_page(page) else None
        platforms = self._config.platforms
        steps = self.batch.steps
        lost = [k.url for k in steps if (k.kind, k.result) == (LeadKind.FEED, StepResult.REFUSED)]
        feeds = [link.url for link in alternate_feeds(page) if link.is_certain] if lost else []
        if is_rebuilt := bool(feeds) and set(feeds).isdisjoint(lost):  # as on a new engine
            self._platform = platforms.recognise(page)
            yield HarvestLead(feeds[0], LeadKind.FEED)
        if is_rebuilt or not self._finder.known_posts:
            self._finder.learn(listed_posts(page))
        platform = self._platform if self._platform.api else platforms.recognise(page)
        # On a platform that makes no feeds, only the API can tell whether a site has posts.
        may_be_blog = self._has_row or (platform.api and not platform.feed)
        if not may_be_blog and len(self._finder.known_posts) < _POSTS_OF_A_BLOG:
            return
        self.batch.comments.append(self._comments.on_home(page))
        if found := api_of(page, platform, platforms, is_for_texts=self.batch.text_only):
            yield HarvestLead(found[1], LeadKind.API)
        named = self._session.requester.named_sitemaps(page.url)
        for url in sitemaps_of(page, self._platform, named):
            yield HarvestLead(url, LeadKind.SITEMAP)
        if self.batch.assets and (about := ABOUT.link_from(page)):
            yield HarvestLead(about, LeadKind.ABOUT)
        listing = self._finder.reader.read(page, at)
        step.total = listing.total
        step.last_page = (listing.last_number, len(listing.posts)) if listing.last_number else None
        yield from self._finder.in_listing(listing, LeadKind.HOME)
        yield from self._assets.in_page(page)

    def _follow(self, home: Page) -> Iterator[HarvestLead]:
        """Go on at the blog's new URL. Its feed was read as the old one's, and is read again."""
        self._home_url = self.outcome.url = home.url
        self._finder = LeadFinder(home.url, self._platform, self._config.platforms)
        self.batch.steps.clear()
        self._given.clear()
        self._feed_pages.clear()
        feeds = [self._feed.feed.url] if self._feed and is_feed_of(home, self._feed) else []
        feeds += [link.url for link in alternate_feeds(home) if link.is_certain]
        yield from (HarvestLead(url, LeadKind.FEED) for url in feeds[:1])

    def _in_candidate(
        self, step: Step, task: FrontierUrl, page: Page, document: Document
    ) -> Iterator[HarvestLead]:
        if step.url in self._session.detours and not self._finder.classifier.may_be_post(page.url):
            raise refusal_for_detour(page.url)
        original = page_kinds.original_of(page) if step.kind is not LeadKind.NAMED else None
        if original and self._finder.classifier.may_be_post(original):
            raise Moved(original)
        from_api = ListedPost.from_json(task.url, task.from_api)
        from_feed = ListedPost.from_json(task.url, task.from_feed)
        vouching, title = VOUCHING.get(step.kind, Vouching.NONE), from_api.title or from_feed.title
        verdict = judge_page(page, document.body(), self._home_url, vouching, title)
        if verdict.fault:
            raise Refusal(Cause.NOT_FOUND, verdict.fault)
        if not verdict.is_accepted:
            step.result = StepResult.NO_POST
            if verdict.is_listing:
                listing = self._finder.reader.read(page, document.at)
                yield from self._finder.in_listing(listing, LeadKind.TOPIC)
            return
        post, is_led = verdict.version.post, urls.identity(page.url) != urls.identity(step.url)
        traits, mark = traits_of(page, post), WritingMark.of(post)
        if self._saved.is_standing_page(task, page, post, traits):
            step.result = StepResult.NO_POST
            return
        step.writing = str(mark)
        if not is_led and self._saved.is_twin(task, mark):
            step.result, step.detail = StepResult.MOVED, "it repeats a saved post"
            return
        self._saved.add(mark)
        self._wishes.read_post(page, document)
        step.result, post.captured_at = StepResult.POST, document.at
        step.detail = page.url if is_led else ""
        step.traits = traits if step.kind in (LeadKind.NAMED, LeadKind.LISTED) else ()
        self._first_part = verdict.version, next_part(page)
        thread, listed = CommentThread(page), from_api._replace(url=page.url)
        self.batch.comments.append(self._comments.on_post(page, listed, thread))
        is_short = thread.further_urls or (thread.announced or 0) > len(thread.comments or ())
        post.comments = None if is_short else thread.comments
        yield from self._finder.in_post(page)
        yield from self._assets.in_page(page, post)

    def _move(self, step: Step, target: str) -> None:
        step.result, step.detail = StepResult.MOVED, f"leads to {target}"
        is_on_site = urls.site_of(target) == urls.site_of(self._home_url)
        is_named = step.kind is LeadKind.NAMED and urls.path_of(target) != "/"
        if is_on_site and (is_named or self._finder.classifier.may_be_post(target)):
            step.leads = [HarvestLead(target, step.kind)]
        elif step.kind in (LeadKind.NAMED, LeadKind.LISTED):
            step.result = StepResult.REFUSED
