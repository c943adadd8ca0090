"""Fetch and read the pages of a blog's listings, within a budget.

The count of a blog's posts, a harvest and `watch` all walk listings this way. They differ in their
budgets and in which page they ask for next.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.platforms.api import ApiReply, PostsApi
from blogquality.posts.listings.apis import read_api
from blogquality.posts.listings.feeds import FeedPage, read_feed
from blogquality.posts.listings.html import HtmlListingPage, HtmlListingReader
from blogquality.posts.listings.page import ListingPage
from blogquality.posts.listings.sitemaps import SitemapPage, read_sitemap

T = TypeVar("T")
P = TypeVar("P", bound=ListingPage)


@dataclass(frozen=True)
class WalkBudget:
    """How much a walk may fetch."""

    documents: int
    extra_requests: int = 0
    """Added to the visit's allowance for each document. With none, the walk shares the visit's."""
    stays_on_site: bool = False
    """Whether a redirect to another site is refused."""
    keeps_documents: bool = True
    """Whether the visit keeps each document, so that asking for it again costs no request."""
    outlasts_challenges: bool = False
    """Whether the walk goes on after a challenge at an API or a sitemap."""


COUNT_BUDGET = WalkBudget(documents=5, stays_on_site=True)
WATCH_BUDGET = WalkBudget(documents=10, extra_requests=2)
HARVEST_BUDGET = WalkBudget(documents=25, keeps_documents=False, outlasts_challenges=True)
"""That of one batch."""


class ListingWalk:
    """One visit's walk. Each method raises a Refusal for a page that cannot be had or read.

    `role` is the name under which the outcome records a fetch.
    """

    def __init__(self, session: Session, home_url: str, budget: WalkBudget) -> None:
        self._session, self._home_url, self._budget = session, home_url, budget
        self._platforms = session.config.platforms
        self._documents_left = budget.documents
        self._closed_sites: set[str] = set()

    def is_closed(self, url: str) -> bool:
        """Whether this URL's site has told us to stop."""
        return urls.site_of(url) in self._closed_sites

    async def follow(
        self, url: str | None, read: Callable[[str], Awaitable[P]]
    ) -> AsyncIterator[P]:
        """The page at `url` and those after it, until the listing or the budget ends."""
        while url and self._documents_left:
            yield (page := await read(url))
            url = page.next_url

    async def api(self, url: str, role: str, apis: Sequence[PostsApi]) -> ListingPage:
        """A small server may run out of memory or time on a long page, and manage a shorter one."""

        def read(document: Document) -> ListingPage:
            return read_api(ApiReply(url, document.body(), document.response.header), apis)

        try:
            return await self.document(url, role, read, is_for_machines=True)
        except Refusal as refusal:
            smaller = next(filter(None, (k.smaller_url(url) for k in apis if k.smaller_url)), None)
            if not (smaller and _may_be_overload(refusal)):
                raise
        return await self.api(smaller, role, apis)

    async def feed(self, url: str, role: str) -> FeedPage:
        def read(document: Document) -> FeedPage:
            return read_feed(document.as_feed(), self._home_url, document.at, self._platforms)

        return await self.document(url, role, read)

    async def sitemap(self, url: str, role: str) -> SitemapPage:
        def read(document: Document) -> SitemapPage:
            return read_sitemap(document.url, document.body(), self._home_url)

        return await self.document(url, role, read, is_for_machines=True)

    async def html(
        self, url: str, role: str, reader: HtmlListingReader, *, is_archive: bool = False
    ) -> HtmlListingPage:
        def read(document: Document) -> HtmlListingPage:
            if not document.is_html:
                return HtmlListingPage([], url=document.url)
            page = self._session.parse_page(document)
            listing = reader.read(page, document.at, is_archive=is_archive)
            page.release_tree()
            return listing

        return await self.document(url, role, read)

    async def document(
        self,
        url: str,
        role: str,
        read: Callable[[Document], T],
        *,
        stays: bool = False,
        is_for_machines: bool = False,
    ) -> T:
        """Fetch any URL, and read it without holding up other visits. See `Session.get`.

        Firewalls often guard what `is_for_machines` alone. In a walk that can do without it, a
        challenge there refuses that URL, and does not close the site.
        """
        session, budget = self._session, self._budget
        if not self._documents_left or self.is_closed(url):
            raise Refusal(Cause.REQUEST_LIMIT, "no request is left for the blog's listings")
        self._documents_left -= 1
        if budget.extra_requests:
            await session.requester.allow_extra(budget.extra_requests)
        try:
            within = url if budget.stays_on_site else None
            document = await session.get(url, role, within=within, stays=stays)
        except Refusal as refusal:
            is_challenge = says_stop(refusal) and refusal.cause is Cause.BLOCKED
            if is_challenge and is_for_machines and budget.outlasts_challenges:
                raise Refusal(refusal.cause, refusal.detail) from None
            if says_stop(refusal):
                self._closed_sites.add(urls.site_of(url))
            raise
        try:
            return await session.compute(lambda: read(document), document.size)
        finally:
            if not budget.keeps_documents:
                session.forget(document)


def _may_be_overload(refusal: Refusal) -> bool:
    is_server_error = refusal.cause is Cause.UNREACHABLE and refusal.temporary
    return is_server_error or refusal.cause in (Cause.TIMEOUT, Cause.TOO_LARGE)
