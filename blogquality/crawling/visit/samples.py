"""The pages that a visit samples: a few posts, listings, the blogroll's page and topic pages."""

import logging
from collections.abc import Iterable
from itertools import islice

from blogquality.blog.link_pages import link_pages
from blogquality.crawling.visit.candidates import Home
from blogquality.crawling.visit.lifetime import LifetimeLook
from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.route import refusal_for_detour
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.html.page import Page
from blogquality.features.sampling import SampleKind
from blogquality.posts.entries import post_urls
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.page_kinds import says_not_found
from blogquality.sites.topics import Topic, topic_indexes, topic_links, topic_urls

logger = logging.getLogger(__name__)
_ROLES = ("post", "topic index", "topic", "blogroll")
_SPARE_TRIES = 2
_MAX_PASSED_OVER = 100


class Samples:
    """A visit's sampled pages, by their roles. A failure costs only that page."""

    def __init__(self, session: Session) -> None:
        self.documents: dict[str, list[Document]] = {role: [] for role in _ROLES}
        self.is_unwelcome = False
        """Whether the site has told us to stop."""
        self.lifetime: Lifetime | None = None
        self._session = session
        self._home_url = ""
        self._asked_for: dict[str, str] = {}
        """For each page's identity, the URL that brought it."""

    async def fetch(self, home: Home) -> None:
        page, config = home.page, self._session.config
        self._home_url = page.url
        self._asked_for[urls.identity(page.url)] = ""
        topics, indexes = topic_links(page, page.url), topic_indexes(page)
        look = None
        if SampleKind.LIFETIME in config.samples and not home.feeds.is_withheld:
            look = await self._session.compute(lambda: LifetimeLook(self._session, home), page.size)
        page.release_tree()
        if SampleKind.POSTS in config.samples:
            await self._sample("post", post_urls(page, home.feeds.main, home.at), config.max_posts)
        page.release_tree()
        if look and not self.is_unwelcome:
            self.lifetime = await look.run()
            self.is_unwelcome = look.is_unwelcome
        if SampleKind.TOPICS in config.samples:
            await self._sample("blogroll", link_pages(page)[:1], 1)
            if config.max_tags:
                await self._sample_topics(topics, indexes, config.max_tags)

    def _lower_budget(self) -> None:
        requester = self._session.requester
        if limit := self._session.config.soft_requests:
            requester.budget = min(requester.budget, limit)

    async def _sample_topics(self, topics: list[Topic], indexes: list[str], wanted: int) -> None:
        await self._sample("topic index", indexes, 2)
        for document in (*self.documents["topic index"], *self.documents["post"]):
            if len(topic_urls(topics)) >= wanted:
                break
            try:
                source = await self._session.page(document)
            except Refusal:
                continue
            topics += topic_links(source, self._home_url)
            source.release_tree()
        await self._sample("topic", topic_urls(topics), wanted)

    async def _sample(self, role: str, candidates: Iterable[str], wanted: int) -> None:
        """Fetch candidates in order until there are enough."""
        found, misses = self.documents[role], 0
        for url in islice(candidates, wanted + _MAX_PASSED_OVER):
            is_spent = len(found) + misses >= wanted + _SPARE_TRIES
            if len(found) >= wanted or is_spent or self.is_unwelcome:
                return
            if urls.identity(url) in self._asked_for:
                continue
            if found or misses:
                self._lower_budget()
            try:
                document = await self._session.get(url, role, within=self._home_url)
            except Refusal as refusal:
                misses += refusal.cause not in (Cause.ROBOTS, Cause.NOT_ARCHIVED)
                self.is_unwelcome = says_stop(refusal)
                continue
            key = urls.identity(document.url)
            if key in self._asked_for:
                misses += 1
                self._drop_if_stand_in(url, document)
            elif not document.is_html or urls.site_of(document.url) != urls.site_of(self._home_url):
                misses += 1
            else:
                self._asked_for[key] = url
                found.append(document)

    def _drop_if_stand_in(self, url: str, document: Document) -> None:
        """A page to which several URLs redirect for the time being is none of them."""
        session = self._session
        for asked in (url, self._asked_for[urls.identity(document.url)]):
            if asked in session.detours:
                session.failures[asked] = refusal_for_detour(document.url)
                if asked != url:
                    for found in self.documents.values():
                        found[:] = [each for each in found if each.url != document.url]

    def parse(self, home: Page) -> dict[str, list[Page]]:
        """Together the samples may have as many elements as one page may."""
        pages: dict[str, list[Page]] = {role: [] for role in self.documents}
        room = self._session.config.markup.elements
        for role, documents in self.documents.items():
            for document in documents:
                try:
                    if room > 0:
                        page = self._session.parse_page(document)
                        room -= page.html.count("<")
                        _check_is_own(page, role, home)
                        pages[role].append(page)
                except Refusal as refusal:
                    logger.info("Left out %s: %s", document.url, refusal.detail)
        return pages


def _check_is_own(page: Page, role: str, home: Page) -> None:
    """Some servers answer any URL, with an apology or with the home page."""
    if says_not_found(page):
        raise Refusal(Cause.NOT_FOUND, "it says that it was not found")
    if role == "post" and page.html == home.html:
        raise Refusal(Cause.NOT_FOUND, "it is the home page")
