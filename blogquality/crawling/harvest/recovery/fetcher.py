"""The fetcher of a recovery, which answers each URL with the blog's own last capture of it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TypeVar

from blogquality.crawling.fetching.live import failed
from blogquality.crawling.harvest.recovery.site import ArchivedSite, is_page, is_redirect
from blogquality.crawling.harvest.recovery.versions import (
    JudgedCapture,
    VersionSearch,
    agrees,
    fits_url,
)
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.fetcher import FetchRequest, RobotsFetch
from blogquality.crawling.visit.responses import document_of, redirect_target
from blogquality.crawling.visit.session import MAX_STUB_CHARS
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.fetcher import ArchiveFetcher, Choice
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.features.writing.vice import has_vice, is_spam_page
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.twins import post_name
from blogquality.posts.versions import Vouching, judge_page
from blogquality.sites.interstitials import may_be_interstitial, refresh_target
from blogquality.storage.fetch import Fetch
from blogquality.storage.harvests import NO_CAPTURE, PAGE_ROLE

T = TypeVar("T")
PROBE_ROLE = "probe"
"""The role of a fetch whose response was only looked at, and is not stored."""
NOT_OWN = "its captures show another site's page"
_ELSEWHERE_ROLES = ("asset", "feed")
"""What may lie on another host, such as one for images. The blog's index says nothing of that."""


async def fetch_capture(archive: ArchiveFetcher, request: FetchRequest, choice: Choice) -> Fetch:
    archive.choose = lambda _: choice
    return await archive.fetch(request)


def unstored(fetch: Fetch) -> Fetch:
    """What an outcome keeps of a probe. It may be a new owner's, whose text must stay out."""
    return Fetch(
        fetch.url,
        fetch.at,
        failure=fetch.failure,
        provenance=fetch.provenance,
        archive_requests=fetch.archive_requests,
    )


class OwnCaptures:
    """One visit's `Fetcher`. A URL that the index lacks costs no request."""

    has_been_public = True

    def __init__(self, archive: ArchiveFetcher, site: ArchivedSite, config: VisitConfig) -> None:
        self.fetches: list[tuple[str, Fetch]] = []
        """The visit's own list. Probes and a post's earlier versions are added to it."""
        self.sought = ListedPost(""), Vouching.NONE
        """What the listings say of the post that the visit is about to ask for."""
        self.pinned: IndexedCapture | None = None
        """The capture that the next request gets."""
        self.search = VersionSearch()
        self._archive, self._site, self._config = archive, site, config
        self._look = site.span.look
        self._homes_seen: set[object] = set()
        archive.until = site.last_at

    async def fetch(self, request: FetchRequest) -> Fetch:
        site, url = self._site, request.url
        choice: Choice
        if self.pinned:
            choice, self.pinned = self.pinned, None
        elif not (site.index.covers(url) or site.index.of(url)):
            is_own = urls.site_of(url) == urls.site_of(site.span.home_url)
            is_sought = is_own or request.role in _ELSEWHERE_ROLES
            choice = site.span.last_own_at or site.last_at or datetime.now().astimezone()
            choice = choice if is_sought else None
        elif request.role == PAGE_ROLE:
            return await self._post(request)
        else:
            choice = site.asset(url) if request.role == "asset" else site.listing(url)
        if choice is None:
            return _refused(url, NO_CAPTURE)
        return await fetch_capture(self._archive, request, choice)

    async def _post(self, request: FetchRequest) -> Fetch:
        site, url = self._site, request.url
        versions = site.versions(url)
        if moved := await self._move(request, versions):
            return moved
        if not versions:
            return _refused(url, NO_CAPTURE)
        take = partial(self._sample, request)
        counting, others = await self.search.run(versions, self.sought[0], take)
        failures = [k for k in others if k.fetch.failure and k.fetch.failure.temporary]
        # Without a post, the visit gets a failure to try again, or sees for itself that it is none.
        plain = [k for k in others if not k.fault]
        chosen = next(reversed(counting or failures or plain), None)
        self.fetches += ((PROBE_ROLE, unstored(k.fetch)) for k in others if k is not chosen)
        self.fetches += ((PAGE_ROLE, k.fetch) for k in counting[:-1])
        return chosen.fetch if chosen else _refused(url, others[0].fault or NO_CAPTURE)

    async def _move(self, request: FetchRequest, versions: list[IndexedCapture]) -> Fetch | None:
        """The redirect that the URL ended as, if the post is to be had at its target."""
        site, url = self._site, request.url
        moves = [k for k in site.captures(url) if is_redirect(k) and site.is_trusted(k.at)]
        if not moves or (
            versions and (versions[-1].at >= moves[-1].at or not site.has_namesake(url))
        ):
            return None
        fetch = await fetch_capture(self._archive, request, moves[-1])
        target = redirect_target(fetch) or url
        is_there = urls.identity(target) != urls.identity(url) and site.has_page(target)
        if is_there and (not versions or post_name(target) == post_name(url)):
            return fetch
        self.fetches.append((PROBE_ROLE, unstored(fetch)))
        return None

    async def _sample(self, request: FetchRequest, capture: IndexedCapture) -> JudgedCapture:
        fetch = await fetch_capture(self._archive, request, capture)
        if urls.identity(fetch.url) != urls.identity(request.url):  # a copy: see its provenance
            fetch.url, fetch.requested = request.url, None
        try:
            page, body = await self._page_of(fetch, request)
        except Refusal as refusal:
            return JudgedCapture(fetch, fault=f"its capture is of no use: {refusal.detail}")
        sample = await self.parse(lambda: self._judged(fetch, page, body), len(body))
        if sample.fault == NOT_OWN and await self._learn_theme(request, fetch.at):
            return await self.parse(lambda: self._judged(fetch, page, body), len(body))
        return sample

    async def _page_of(self, fetch: Fetch, request: FetchRequest) -> tuple[Page, bytes]:
        document, config = document_of(fetch, request.limit), self._config
        body, marks = document.body(), config.platforms.extra_marks
        read = partial(Page, document.url, body, document.content_type, config.markup, marks)
        return await self.parse(read, len(body)), body

    def _judged(self, fetch: Fetch, page: Page, body: bytes) -> JudgedCapture:
        (listed, vouching), site = self.sought, self._site
        is_trusted = site.is_trusted(fetch.at)
        if parking_signs(page, self._config.hosts):
            return JudgedCapture(fetch, fault="a parking page stands in its place")
        verdict = judge_page(page, body, site.span.home_url, vouching, listed.title)
        is_stub = may_be_interstitial(body) and len(page.text) <= MAX_STUB_CHARS
        if is_stub and (target := refresh_target(page)):
            is_move = is_trusted and site.has_page(target)
            return JudgedCapture(fetch, fault=None if is_move else f"it leads to {target}")
        post, looks_own = verdict.version.post, self._look.is_own(page)
        is_unsure = looks_own is None and bool(self._look.themes) and not is_trusted
        if looks_own is False or is_unsure:
            may_be_own = (is_trusted or is_unsure) and self._is_vouched_for(page, post)
            if not may_be_own:
                return JudgedCapture(fetch, fault=NOT_OWN)
        if not verdict.is_accepted:
            return JudgedCapture(fetch, fault=verdict.fault)
        version = replace(verdict.version, is_post=True, is_stand_in=False)
        return JudgedCapture(fetch, version, is_odd=looks_own is False or not is_trusted)

    def _is_vouched_for(self, page: Page, post: Post) -> bool:
        """A post in another design, or about casinos, has the title that the blog gave it."""
        listed, vouching = self.sought
        if not self._look.has_vice and is_spam_page(page) and not has_vice(post.title or ""):
            return False
        if (is_same := agrees(post, listed)) is not None:
            return is_same
        return vouching >= Vouching.LISTED and bool(fits_url(post))

    async def _learn_theme(self, request: FetchRequest, at: datetime) -> bool:
        """Look at the home page that the blog had at a time, unless that was done before."""
        span = self._site.span
        homes = [k for k in self._site.captures(span.home_url) if is_page(k)]
        homes = [k for k in homes if span.home_at and k.at <= span.home_at]
        home = min(homes, key=lambda each: abs(each.at - at), default=None)
        if not home or home.at == span.home_at or (home.digest or home) in self._homes_seen:
            return False
        self._homes_seen.add(home.digest or home)
        request = replace(request, url=span.home_url, archived=None)
        fetch = await fetch_capture(self._archive, request, home)
        self.fetches.append((PROBE_ROLE, unstored(fetch)))
        try:
            page, _ = await self._page_of(fetch, request)
        except Refusal:
            return False
        if not parking_signs(page, self._config.hosts):
            self._look = self._look.with_page(page)
        return True

    async def robots(self, request: FetchRequest, *, again: bool) -> RobotsFetch:
        return await self._archive.robots(request, again=again)

    def may_repeat(self, url: str) -> bool:
        return False

    def slow_down(self, url: str, seconds: float) -> None:
        pass

    def share_delay(self, url: str, group: str, seconds: float) -> None:
        pass

    async def parse(self, work: Callable[[], T], size: int) -> T:
        return await self._archive.parse(work, size)

    async def finish(self) -> list[Fetch]:
        return await self._archive.finish()


def _refused(url: str, why: str) -> Fetch:
    return failed(url, Refusal(Cause.NOT_ARCHIVED, why))
