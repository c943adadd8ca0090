"""Give a batch's posts their licence and reservations, as the index will, for the pipelines."""

from collections.abc import Mapping
from typing import Any

from blogquality.crawling.harvest.saving import REQUESTS_A_STEP
from blogquality.crawling.visit.responses import Document
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.extract.rights.licences import strictest
from blogquality.extract.rights.reservations import (
    TDM_PATH,
    Directives,
    directives_in,
    directives_on,
    overruling,
    read_tdm_rules,
)
from blogquality.extract.rights.statements import Statement, statement_on
from blogquality.platforms.base import Platform
from blogquality.posts.post import Post
from blogquality.posts.wishes import SiteRules, post_licence, reservations_of
from blogquality.storage.harvests import TDM_ROLE


class WishReader:
    """Collects what one batch's responses say. `known` is the `for_blog` of earlier batches."""

    def __init__(self, session: Session, known: Mapping[str, Any]) -> None:
        self.for_blog: dict[str, Any] = {}
        """What this batch has learnt that holds for all posts, as JSON data."""
        self._session, self._known = session, known
        self._pages: dict[str, tuple[Statement, Directives]] = {}

    def read_home(self, page: Page, document: Document) -> None:
        self.for_blog["home_licence"] = statement_on(page, is_home=True).of_blog
        self.for_blog["home"] = sorted(_directives_of(page, document))

    def read_feed(self, feed: Feed) -> None:
        self.for_blog["feed_licence"] = feed.licence
        self.read_listing("feed")

    def read_listing(self, source: str) -> None:
        """Note the headers of the last response with this role: `feed` or `api`."""
        responses = (k.response for role, k in reversed(self._session.fetches) if role == source)
        if response := next(responses, None):
            self.for_blog[source] = sorted(directives_in(response.headers))

    def read_post(self, page: Page, document: Document) -> None:
        stated = statement_on(page)
        self._pages[page.url] = stated, _directives_of(page, document)
        if stated.of_blog:
            self.for_blog["posts_licence"] = stated.of_blog

    async def fetch_tdm_rules(self, home_url: str, platform: Platform) -> None:
        """Ask for the site's tdmrep.json, unless its host objects to requests for unknown URLs."""
        if platform.banned_paths or platform.is_listed_by_feed_only:
            return
        session, url = self._session, urls.origin_of(home_url) + TDM_PATH
        await session.requester.allow(REQUESTS_A_STEP)
        try:
            document = await session.get(url, TDM_ROLE, within=home_url)
            self.for_blog["tdm"] = read_tdm_rules(document.body())
        except Refusal as refusal:
            if refusal.cause is Cause.NOT_FOUND:
                self.for_blog["tdm"] = []

    def fill(self, post: Post) -> None:
        """The post comes with the licence that its entry in a feed or an API states."""
        said = {**self._known, **self.for_blog}
        page = self._pages.get(post.url)
        stated, of_page = page or (Statement(), frozenset())
        for_blog = (said.get(name) for name in ("home_licence", "feed_licence", "posts_licence"))
        post.licence = post_licence(stated, post.licence, strictest(for_blog))
        rules = SiteRules(self._session.requester.robots_of(post.url), said.get("tdm", ()))
        sources = ("home", post.text_source or "")
        of_home, of_listing = (frozenset(() if page else said.get(k, ())) for k in sources)
        post.reservations = reservations_of(rules.at(post.url), of_home, of_listing, of_page)


def _directives_of(page: Page, document: Document) -> Directives:
    return overruling(directives_in(document.response.headers), directives_on(page))
