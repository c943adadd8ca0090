"""One visit to one seed: home page, feeds, a few posts, and topic pages."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

from blogquality.crawling.visit.assets import fetch_assets
from blogquality.crawling.visit.config import VisitConfig
from blogquality.crawling.visit.feeds import fetch_comments
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.home import AlreadyKnown, Home, find_home
from blogquality.crawling.visit.responses import CHALLENGE, Document
from blogquality.crawling.visit.session import ComponentFailed, Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.blog.blog import Blog
from blogquality.extract.blog.blogroll import blogroll_pages
from blogquality.extract.blog.links import citations_of_blog, citations_of_page
from blogquality.extract.blog.posts import post_times, post_urls
from blogquality.extract.blog.topics import Topic, topic_indexes, topic_links, topic_urls
from blogquality.extract.html.assets import assets_of
from blogquality.extract.html.page import Page
from blogquality.storage.fetch import Fetch
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed

logger = logging.getLogger(__name__)
_SAMPLED = ("post", "topic index", "topic", "blogroll")
_SPARE_TRIES = 2
_MAX_CANDIDATES = 100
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
        self._documents: dict[str, list[Document]] = {role: [] for role in _SAMPLED}
        self._seen: set[str] = set()
        self._is_unwelcome = False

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
            outcome.url = known.url
            outcome.rejection = Refusal(Cause.ALIAS, "the same blog as an earlier seed")
        except Refusal as refusal:
            reason = _REASONS.get(refusal.cause, refusal.cause)
            outcome.rejection = Refusal(reason, refusal.detail, temporary=refusal.temporary)
            reached = [f.url for role, f in self._session.fetches if role in ("seed", "home")]
            outcome.url = reached[-1] if reached else outcome.url or outcome.seed.url
            if reason is Cause.NOT_A_BLOG and (page := self._session.pages.get(outcome.url or "")):
                outcome.citations = citations_of_page(page)
        except ComponentFailed as fault:
            outcome.rejection = fault.rejection
        except Exception as error:
            self.fail(error)
        outcome.was_public = self._fetcher.has_been_public
        outcome.fetches = [fetch.to_json(role) for role, fetch in self._session.fetches]

    async def _make(self, is_known: Callable[[str], bool]) -> None:
        home = self._home = await find_home(self._session, self.outcome.seed, is_known)
        self.outcome.url = home.page.url
        if home.feeds.main:
            self.outcome.post_times = post_times(home.feeds.main, home.at)
        await self._explore(home)
        if self._config.assets:
            await self._archive_assets(home.page)

    @property
    def has_blog(self) -> bool:
        """Whether the visit has found a blog to measure."""
        return self.outcome.rejection is None and self.outcome.kind == "full"

    def conclude(self) -> None:
        """Complete the outcome, now that its row is filled and it is about to be committed."""

    async def _allow(self, requests: int) -> None:
        """Allow this many further requests, on top of those already made."""
        self._session.budget = self._session.requests + requests

    async def _archive_assets(self, home: Page) -> None:
        pages, sheets, images = [home], list[str](), list[str]()
        for document in self._documents["post"]:
            with suppress(Refusal):
                pages.append(await self._session.page(document))
        for page in pages:
            own = assets_of(page)
            sheets, images = sheets + own[0], images + own[1]
            page.release_tree()
        if not self._is_unwelcome:
            await self._allow(self._config.assets)
            await fetch_assets(self._session, sheets, images)

    def fail(self, error: Exception) -> None:
        """Reject the blog for an unexpected exception, which so costs no other blog its row."""
        logger.error("The visit to %s failed", self.outcome.seed.url, exc_info=error)
        self.outcome.rejection = Refusal.of_fault(error)

    async def _explore(self, home: Home) -> None:
        page, feeds = home.page, home.feeds
        self._seen.add(urls.identity(page.url))
        self.outcome.is_partial = bool(feeds.failure and feeds.failure.temporary)
        await fetch_comments(self._session, page, feeds)
        topics, indexes = topic_links(page, page.url), topic_indexes(page)
        page.release_tree()
        await self._sample("post", post_urls(page, feeds.main, home.at), self._config.max_posts)
        page.release_tree()
        if self._config.max_tags:
            await self._sample_topics(page, topics, indexes)
        await self._sample("blogroll", blogroll_pages(page)[:1], 1)

    async def _sample_topics(self, page: Page, topics: list[Topic], indexes: list[str]) -> None:
        await self._sample("topic index", indexes, 2)
        for document in (*self._documents["topic index"], *self._documents["post"]):
            if len(topic_urls(topics)) >= self._config.max_tags:
                break
            try:
                source = await self._session.page(document)
            except Refusal:
                continue
            topics += topic_links(source, page.url)
            source.release_tree()
        await self._sample("topic", topic_urls(topics), self._config.max_tags)

    async def _sample(self, role: str, candidates: Iterable[str], wanted: int) -> None:
        """Fetch candidates in order until there are enough. A failure costs only that page."""
        found, misses = self._documents[role], 0
        for url in islice(candidates, _MAX_CANDIDATES):
            if (
                len(found) >= wanted
                or len(found) + misses >= wanted + _SPARE_TRIES
                or self._is_unwelcome
            ):
                return
            if urls.identity(url) in self._seen:
                continue
            try:
                document = await self._session.get(url, role, within=url)
            except Refusal as refusal:
                misses += refusal.cause not in (Cause.ROBOTS, Cause.NOT_ARCHIVED)
                self._is_unwelcome = says_stop(refusal)
                continue
            key, kind = urls.identity(document.url), document.content_type.lower()
            if key in self._seen or (kind and "html" not in kind):
                misses += 1
            else:
                self._seen.add(key)
                found.append(document)

    def blog(self) -> Blog:
        """Parse what was fetched. This is left until now because parsed pages are large."""
        assert self._home and self._home.feeds.link
        feeds = self._home.feeds
        pages = self._parse_samples()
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
        )
        self.outcome.citations = citations_of_blog(blog)
        return blog

    def _parse_samples(self) -> dict[str, list[Page]]:
        """Together the samples may have as many elements as one page may."""
        pages: dict[str, list[Page]] = {role: [] for role in self._documents}
        room = self._config.markup.elements
        for role, documents in self._documents.items():
            for document in documents:
                try:
                    if room > 0:
                        pages[role].append(self._session.parse_page(document))
                        room -= pages[role][-1].html.count("<")
                except Refusal as refusal:
                    logger.info("Left out %s: %s", document.url, refusal.detail)
        return pages


def says_stop(refusal: Refusal) -> bool:
    """A challenge or a 429 is about us; a plain 403 may be about one page."""
    is_about_us = refusal.temporary or refusal.detail.startswith(CHALLENGE)
    return refusal.cause is Cause.RETRY_AFTER or (refusal.cause is Cause.BLOCKED and is_about_us)
