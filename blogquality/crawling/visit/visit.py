"""One visit to one seed: home page, feeds, a few posts, and topic pages."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from blogquality.blog.blog import Blog
from blogquality.blog.link_pages import LinkPage
from blogquality.blog.links import Citation, citations_of_blog, citations_of_page, strongest
from blogquality.crawling.visit.assets import fetch_assets
from blogquality.crawling.visit.candidates import Home
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.feeds import fetch_comments
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.further_links import further_citations
from blogquality.crawling.visit.home import AlreadyKnown, SeedSearch
from blogquality.crawling.visit.requests import ComponentFailed
from blogquality.crawling.visit.responses import may_pass
from blogquality.crawling.visit.samples import Samples
from blogquality.crawling.visit.session import HOME_ROLES, Session
from blogquality.errors import Cause, Refusal
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.assets import Asset, assets_of_page
from blogquality.extract.html.page import Page
from blogquality.features.sampling import SampleKind
from blogquality.posts.entries import post_times
from blogquality.posts.marks import marks_of
from blogquality.sites.owners import personal_home
from blogquality.storage.fetch import Fetch
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed

logger = logging.getLogger(__name__)
_REASONS = {
    Cause.NOT_FOUND: Cause.UNREACHABLE,
    Cause.NOT_A_FEED: Cause.NOT_A_BLOG,
    Cause.REQUEST_LIMIT: Cause.TOO_MANY_REDIRECTS,
}


class Visit:
    """Everything that is fetched for one seed, and the outcome that this ends in."""

    def __init__(self, seed: Seed, fetcher: Fetcher, config: VisitConfig) -> None:
        self.outcome = Outcome(seed, datetime.now(UTC))
        self._session = Session(fetcher, config)
        self._fetcher = fetcher
        self._config = config
        self._home: Home | None = None
        self._last_home: str | None = None
        """The home page that an earlier visit to this seed found."""
        self._samples = Samples(self._session)
        self._further: list[Citation] = []

    @property
    def fetches(self) -> list[Fetch]:
        return [fetch for _, fetch in self._session.fetches]

    async def run(self, is_known: Callable[[str], bool]) -> None:
        """Afterwards the outcome has a rejection, or `blog` can be called.

        `is_known` says whether an earlier seed has already led to a home page's URL.
        """
        outcome = self.outcome
        try:
            await self._make(is_known)
        except AlreadyKnown as known:
            outcome.url, outcome.redirected_from = known.url, self._session.detour_to(known.url)
            outcome.rejection = Refusal(Cause.ALIAS, "the same blog as an earlier seed")
        except Refusal as refusal:
            self._reject(refusal)
        except ComponentFailed as fault:
            outcome.rejection = fault.rejection
        except Exception as error:
            self.fail(error)
        self._session.fetches.extend(("robots", fetch) for fetch in await self._fetcher.finish())
        outcome.was_public = self._fetcher.has_been_public
        outcome.fetches = [fetch.to_json(role) for role, fetch in self._session.fetches]

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        try:
            home = await self._find(is_known)
        except Refusal as refusal:
            if refusal.cause is Cause.NOT_A_BLOG and self.outcome.seed.is_explored:
                await self._explore_without_feed()
            raise
        await self._explore(home)

    async def _explore_without_feed(self) -> None:
        """A site without a feed gets no row, but its blogroll leads on."""
        session, seed = self._session, self.outcome.seed
        # Discovery tries a site's front page first, and need not ask again from its other pages.
        is_first = not seed.depth or seed.url == personal_home(seed.url or "")
        if is_first and (page := next(iter(session.pages.values()), None)):
            self._further = await further_citations(session, page, LinkPage.MEMBERS)

    async def _find(self, is_known: Callable[[str], bool]) -> Home:
        outcome, session = self.outcome, self._session
        home = self._home = await SeedSearch(session, outcome.seed, is_known, self._last_home).run()
        outcome.url, outcome.redirected_from = home.page.url, session.detour_to(home.page.url)
        return home

    async def _explore(self, home: Home) -> None:
        outcome, session = self.outcome, self._session
        if home.feeds.main:
            outcome.post_times = post_times(home.feeds.main, home.at)
            await self._note_entries(home.feeds.main)
        if SampleKind.COMMENTS_FEED in self._config.samples:
            await fetch_comments(session, home.page, home.feeds)
        await self._samples.fetch(home)
        outcome.is_partial = self._is_partial(home)
        if outcome.seed.is_explored and not self._samples.is_unwelcome:
            self._further = await further_citations(session, home.page, LinkPage.ABOUT)
        if self._config.assets:
            await self._archive_assets(home.page)

    async def _note_entries(self, feed: Feed) -> None:
        self.outcome.entries = await self._session.compute(lambda: marks_of(feed), feed.size // 10)

    def _is_partial(self, home: Home) -> bool:
        """Whether the row lacks something that a later visit may well get."""
        session, feeds = self._session, home.feeds
        is_on_detour = feeds.link and feeds.link.url in session.detours
        if feeds.failure and (feeds.failure.temporary or is_on_detour):
            return True
        if feeds.main and feeds.main.is_cut:
            return True
        return any(self._may_pass(url, refusal) for url, refusal in session.failures.items())

    def _may_pass(self, url: str, refusal: Refusal) -> bool:
        if refusal.cause is Cause.REQUEST_LIMIT:  # second tries or a lower limit took its request
            is_unread = self._config.soft_requests and not self._samples.documents["post"]
            return self._session.requester.repeats > 0 or bool(is_unread)
        return may_pass(refusal)

    def _reject(self, refusal: Refusal) -> None:
        outcome, session = self.outcome, self._session
        reason, detail = _REASONS.get(refusal.cause, refusal.cause), refusal.detail
        passing = [k for url, k in session.failures.items() if self._may_pass(url, k)]
        if passing and not refusal.temporary:
            detail += f" (a request failed: {passing[0].detail})"
        is_temporary = refusal.temporary or bool(passing) or outcome.seed.url in session.detours
        outcome.rejection = Refusal(reason, detail, temporary=is_temporary)
        reached = [fetch.url for role, fetch in session.fetches if role in HOME_ROLES]
        outcome.url = reached[-1] if reached else outcome.url or outcome.seed.url
        if reason is Cause.NOT_A_BLOG and (page := session.pages.get(outcome.url or "")):
            outcome.citations = strongest([*citations_of_page(page), *self._further])

    @property
    def weight(self) -> int:
        """The bytes of plain text that would be as much work to measure as what was fetched."""
        return self._session.weight

    @property
    def has_blog(self) -> bool:
        """Whether the visit has found a blog to measure."""
        return self.outcome.rejection is None and self.outcome.kind == "full"

    def conclude(self) -> None:
        """Complete the outcome, now that its row is filled and it is about to be committed."""

    async def _archive_assets(self, home: Page) -> None:
        pages, assets = [home], list[Asset]()
        for document in self._samples.documents["post"]:
            with suppress(Refusal):
                pages.append(await self._session.page(document))
        for page in pages:
            assets += assets_of_page(page)
            page.release_tree()
        if not self._samples.is_unwelcome:
            await self._session.requester.allow(self._config.assets)
            await fetch_assets(self._session, assets)

    def fail(self, error: Exception) -> None:
        """Reject the blog for an unexpected exception, which so costs no other blog its row."""
        logger.error("The visit to %s failed", self.outcome.seed.url, exc_info=error)
        self.outcome.rejection = Refusal.of_fault(error)

    def blog(self) -> Blog:
        """Parse what was fetched. This is left until now because parsed pages are large."""
        assert self._home and self._home.feeds.link
        feeds = self._home.feeds
        pages = self._samples.parse(self._home.page)
        blog = Blog(
            home=self._home.page,
            captured_at=self._home.at,
            feed=feeds.main,
            feed_url=self._home.feeds.link.url,
            feed_source=self._home.feeds.link.source,
            feed_status=feeds.failure.cause.value if feeds.failure else "ok",
            comments_feed=feeds.comments,
            comments_feed_url=feeds.comments_url,
            posts=pages["post"],
            topic_pages=pages["topic"],
            topic_indexes=pages["topic index"],
            blogroll_pages=pages["blogroll"],
            hosts=self._config.hosts,
            platforms=self._config.platforms,
            lifetime=self._samples.lifetime,
        )
        self.outcome.citations = strongest([*citations_of_blog(blog), *self._further])
        return blog
