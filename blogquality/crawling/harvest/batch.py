"""One batch of a harvest: a visit that fetches the addresses that it is given."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from blogquality.crawling.harvest.leads import LeadFinder, feed_leads
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.requests import ComponentFailed
from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.revisits import RevisitCache
from blogquality.crawling.visit.session import Moved
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.feeds.paging import older_page_url
from blogquality.extract.html.assets import page_assets, sheet_assets
from blogquality.extract.html.page import Page
from blogquality.posts import page_kinds
from blogquality.posts.entries import listed_posts
from blogquality.posts.joining import joined
from blogquality.posts.listings import wordpress_posts
from blogquality.posts.listings.sitemaps import read_sitemap, sitemap_guesses
from blogquality.posts.listings.wordpress_api import api_root
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.reading import post_of_page
from blogquality.posts.versions import Version
from blogquality.storage.harvests import (
    PAGE_ROLE,
    HarvestBatch,
    HarvestLead,
    LeadKind,
    LeadSource,
    SavedPost,
    Step,
    StepResult,
)

logger = logging.getLogger(__name__)
_BATCH_BYTES = 8 * 2**20
_REQUESTS_A_STEP = 4
"""Besides redirects: robots.txt, the request and second tries."""
_FAILURES_IN_A_ROW = 3
_KNOWN_POSTS = 30
_POSTS_OF_A_BLOG = 2
"""A site that has no feed is harvested only if its home page lists so many."""
_ROLES = {
    LeadKind.FEED: "feed",
    LeadKind.OLDER_FEED: "older feed",
    LeadKind.API: "api",
    LeadKind.SITEMAP: "sitemap",
    LeadKind.ASSET: "asset",
}


class Task(NamedTuple):
    """An address for a batch to fetch, and what the API and the feed have said of it."""

    url: str
    kind: str
    from_api: dict[str, Any]
    from_feed: dict[str, Any]


class HarvestVisit(Visit):
    """A visit that works through one batch of a blog's addresses, and notes where they lead.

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
            **{name: details[name] for name in ("sweep", "assets", "max_posts", "is_brief")}
        )
        self.outcome.kind, self.outcome.url = "harvest", details["home"]
        self._home_url, self._engine = details["home"], details["engine"]
        self._has_row = details["has_row"]
        self._tasks = [Task(*task) for task in details["tasks"]]
        self._known_posts: list[str] = list(details["known_posts"])
        self._finder = LeadFinder(self._home_url, self._known_posts, self._engine)
        self._given: set[tuple[object, ...]] = set()
        requester.revisits = RevisitCache(folder, details["captures"])
        requester.budget, requester.grant = details.get("requests", 0), grant

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        requester, failures, closed = self._session.requester, 0, set[str]()
        for task in self._tasks:
            if urls.site_of(task.url) in closed:
                continue
            await requester.allow(_REQUESTS_A_STEP + self._config.redirects)
            step = Step(task.url, LeadKind(task.kind), StepResult.SAVED)
            try:
                await self._take(step, task)
                failures = 0
            except Refusal as refusal:
                if self._is_out_of_means(refusal):
                    return
                step.result = StepResult.FAILED if refusal.temporary else StepResult.REFUSED
                step.detail = refusal.detail
                failures += refusal.temporary
                if says_stop(refusal):
                    closed.add(urls.site_of(task.url))
                    self.outcome.is_partial |= urls.site_of(task.url) == urls.site_of(
                        self._home_url
                    )
            self.batch.steps.append(step)
            if failures >= _FAILURES_IN_A_ROW or requester.bytes > _BATCH_BYTES:
                return

    def _is_out_of_means(self, refusal: Refusal) -> bool:
        """Whether the failure is the batch's, and says nothing of the address."""
        if refusal.cause is Cause.REQUEST_LIMIT:
            return self._session.requester.grant is not None
        return "VISIT_TIMEOUT" in refusal.detail and bool(self.batch.steps)

    async def _take(self, step: Step, task: Task) -> None:
        session = self._session
        if revisits := session.requester.revisits:  # a post is asked for again only if it changed
            revisits.trusts_validators = not step.kind.is_candidate
        role = _ROLES.get(step.kind, PAGE_ROLE if step.kind.is_candidate else "listing")
        try:
            document = await session.get(step.url, role, stays=step.kind.is_candidate)
            try:
                self._add(step, await self._read(step, task, document))
            finally:
                session.forget(document)
        except Moved as moved:
            self._move(step, moved.url)
        except Refusal:
            raise
        except ComponentFailed as fault:
            raise fault.rejection from None
        except Exception as error:
            logger.error("Harvesting %s failed", step.url, exc_info=error)
            raise Refusal.of_fault(error) from None

    async def _read(self, step: Step, task: Task, document: Document) -> Iterable[HarvestLead]:
        match step.kind:
            case LeadKind.FEED | LeadKind.OLDER_FEED:
                return await self._read_feed(step, document)
            case LeadKind.API:
                return await self._listed(lambda: self._read_api(step, document), document)
            case LeadKind.SITEMAP:
                return await self._listed(lambda: self._read_sitemap(step, document), document)
            case LeadKind.ASSET:
                return await self._listed(lambda: self._read_asset(document), document)
        if document.content_type and "html" not in document.content_type.lower():
            step.result = StepResult.NO_POST
            return []
        page = await self._session.page(document)
        if step.kind.is_candidate:
            return await self._listed(lambda: self._read_candidate(step, task, page), document)
        return await self._listed(lambda: self._read_listing(step.kind, page), document)

    async def _listed(
        self, read: Callable[[], Iterable[HarvestLead]], document: Document
    ) -> list[HarvestLead]:
        return await self._session.compute(lambda: list(read()), document.size)

    async def _read_feed(self, step: Step, document: Document) -> list[HarvestLead]:
        feed = await self._session.feed(document)
        leads = await self._listed(lambda: feed_leads(feed, self._home_url, document.at), document)
        if step.kind is LeadKind.FEED:
            self._learn_from(lead.url for lead in leads)
        is_unchanged = step.kind is LeadKind.FEED and self.fetches[-1].is_unchanged
        if leads and not is_unchanged and (older := older_page_url(feed)):
            leads.append(HarvestLead(older, LeadKind.OLDER_FEED))
        return leads

    def _learn_from(self, posts: Iterable[str]) -> None:
        self._known_posts = list(dict.fromkeys([*posts, *self._known_posts]))[:_KNOWN_POSTS]
        self._finder = LeadFinder(self._home_url, self._known_posts, self._engine)

    def _read_api(self, step: Step, document: Document) -> Iterator[HarvestLead]:
        posts = wordpress_posts.read_posts(document.url, document.body())
        own = [post for post in posts if urls.site_of(post.url) == urls.site_of(self._home_url)]
        number = wordpress_posts.page_number_of(step.url)
        if not own and number == 1:
            raise Refusal(Cause.NOT_FOUND, "it lists no post of this site")
        total, pages = (document.response.header(f"X-WP-Total{k}") for k in ("", "Pages"))
        step.total = wordpress_posts.count_in(total)
        for post in own:
            yield HarvestLead(post.url, LeadKind.NAMED, LeadSource.API, post.modified, post.listed)
        if own and number < (
            wordpress_posts.count_in(pages) or number + (len(posts) >= wordpress_posts.PER_PAGE)
        ):
            yield HarvestLead(wordpress_posts.next_page_url(step.url), LeadKind.API)

    def _read_sitemap(self, step: Step, document: Document) -> Iterator[HarvestLead]:
        sitemap = read_sitemap(document.url, document.body())
        step.detail = "it is cut short" if sitemap.is_cut else ""
        return self._finder.in_sitemap(sitemap, document.url)

    def _read_asset(self, document: Document) -> Iterator[HarvestLead]:
        if "css" in document.content_type or urls.path_of(document.url).endswith(".css"):
            css = decode(document.body(), document.content_type).text
            yield from self._assets(sheet_assets(document.url, css))

    def _read_listing(self, kind: LeadKind, page: Page) -> Iterator[HarvestLead]:
        if kind is LeadKind.HOME:
            if urls.site_of(page.url) != urls.site_of(self._home_url):
                raise Refusal(Cause.NOT_FOUND, f"it leads to {page.url}; `watch` follows a move")
            if not self._known_posts:
                self._learn_from(listed_posts(page))
            if not self._has_row and len(self._known_posts) < _POSTS_OF_A_BLOG:
                return
            if root := api_root(page):
                yield HarvestLead(wordpress_posts.first_page_url(root), LeadKind.API)
            own = self._session.requester.own_sitemaps(page.url)
            for url in own or sitemap_guesses(page, self._engine)[:2]:
                yield HarvestLead(url, LeadKind.SITEMAP)
            if self.batch.assets:
                yield from self._finder.about(page)
        if kind is not LeadKind.ABOUT:
            yield from self._finder.in_listing(page, kind)
        if self.batch.assets and kind in (LeadKind.HOME, LeadKind.ABOUT):
            yield from self._assets(page_assets(page))

    def _read_candidate(self, step: Step, task: Task, page: Page) -> Iterator[HarvestLead]:
        if step.url in self._session.detours and not self._finder.may_be_post(page.url):
            detail = f"redirects for the time being to {page.url}"
            raise Refusal(Cause.UNREACHABLE, detail, temporary=True)
        original = page_kinds.original_of(page) if step.kind is not LeadKind.NAMED else None
        if original and self._finder.may_be_post(original):
            raise Moved(original)
        if page_kinds.says_not_found(page):
            raise Refusal(Cause.NOT_FOUND, "its page says that it was not found")
        post, title = post_of_page(page), (task.from_api or task.from_feed).get("title")
        if page_kinds.is_listing_in_place_of(title, page, post):
            raise Refusal(Cause.NOT_FOUND, "a list of other posts stands in its place")
        if not _is_post(step.kind, page, post):
            step.result = StepResult.NO_POST
            if page_kinds.is_listing(page, post):
                yield from self._finder.in_listing(page, LeadKind.TOPIC)
            return
        step.result = StepResult.POST
        if urls.identity(page.url) != urls.identity(step.url):
            step.detail = page.url
        yield from self._finder.in_post(page)
        if self.batch.assets:
            yield from self._assets(page_assets(page))
        from_feed, from_api = (
            ListedPost.from_json(page.url, k) for k in (task.from_feed, task.from_api)
        )
        entry = Version.of(from_feed.over(Post(page.url, blog=self._home_url)))
        self.posts.append(joined(Version.of(post), entry, from_api).post)
        self.batch.posts.append(SavedPost(page.url, task.from_api, {}))

    def _move(self, step: Step, target: str) -> None:
        step.result, step.detail = StepResult.MOVED, f"leads to {target}"
        is_on_site = urls.site_of(target) == urls.site_of(self._home_url)
        is_named = step.kind is LeadKind.NAMED and urls.path_of(target) != "/"
        if is_on_site and (is_named or self._finder.may_be_post(target)):
            step.leads = [HarvestLead(target, step.kind)]
        elif step.kind in (LeadKind.NAMED, LeadKind.LISTED):
            step.result = StepResult.REFUSED

    def _assets(self, addresses: Iterable[str]) -> Iterator[HarvestLead]:
        is_unwanted = self._config.hosts.is_ad_or_tracker
        return (HarvestLead(url, LeadKind.ASSET) for url in addresses if not is_unwanted(url))

    def _add(self, step: Step, leads: Iterable[HarvestLead]) -> None:
        for lead in leads:
            if lead[:4] not in self._given:
                self._given.add(lead[:4])
                step.leads.append(lead)


def _is_post(kind: LeadKind, page: Page, post: Post) -> bool:
    """The less its listings say for a page, the more the page must show."""
    declared = page_kinds.declares_post(page)
    if kind is LeadKind.NAMED or declared:
        return True
    if declared is False or page_kinds.is_listing(page, post):
        return False
    if kind is LeadKind.LISTED:
        return page_kinds.has_any_sign_of_post(page, post)
    is_likely = kind is LeadKind.LIKELY or page_kinds.looks_like_post(page, post)
    return is_likely and page_kinds.has_content(post)
