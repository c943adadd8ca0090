"""From a seed, which may be any page of a blog, its feed or its site, to the blog's home page."""

from collections.abc import Callable

from blogquality.crawling.visit.candidates import (
    Home,
    about,
    fetch_candidate,
    read_candidate,
    sent_away,
)
from blogquality.crawling.visit.feed_home import HomeSearch
from blogquality.crawling.visit.feeds import find_feeds
from blogquality.crawling.visit.moved_feed import homes_of_dead_feed, is_gone
from blogquality.crawling.visit.posts_page import is_posts_page, posts_page
from blogquality.crawling.visit.responses import Document, may_pass
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.fields import not_a_feed
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.parking import parking_signs
from blogquality.posts.entries import is_post_of, listed_posts
from blogquality.sites.autodiscovery import (
    FeedLink,
    has_main_feed,
    main_alternate,
    may_be_feed_url,
)
from blogquality.sites.blog_links import blog_links
from blogquality.sites.owners import (
    have_one_owner,
    is_personal,
    is_sent_to_platform,
    leaves_owner,
    lies_above,
    names_in,
)
from blogquality.sites.placeholder_hosts import is_placeholder
from blogquality.storage.seed import Seed

_MAX_BLOG_LINKS = 2
_GONE = (Cause.NOT_FOUND, Cause.UNREACHABLE)
_WITHHELD = (Cause.BLOCKED, Cause.ROBOTS, Cause.CRAWL_DELAY, Cause.TOO_LARGE, Cause.TOO_DEEP)


class AlreadyKnown(Exception):
    """An earlier seed has led to this home page."""

    def __init__(self, url: str) -> None:
        self.url = url


class SeedSearch:
    """The search for one seed's blog.

    `last_home` is where the seed has led before. It counts if the seed now leads nowhere.
    """

    def __init__(
        self, session: Session, seed: Seed, is_known: Callable[[str], bool], last_home: str | None
    ) -> None:
        self._session, self._seed, self._is_known = session, seed, is_known
        is_seed = last_home and seed.url and urls.identity(last_home) == urls.identity(seed.url)
        self._last_home = None if is_seed else last_home

    async def run(self) -> Home:
        seed = self._seed
        if seed.feed_url and seed.feed_url != seed.url:
            home = await self._from_subscription(seed.feed_url)
        else:
            home = await self._from_url()
        self._check_known(home.page.url)
        return home

    async def _from_url(self) -> Home:
        url = self._seed.url
        is_feed = bool(url and (self._seed.feed_url or may_be_feed_url(url)))
        try:
            document = await self._open()
        except Refusal as refusal:
            is_down = refusal.cause in (*_GONE, Cause.TIMEOUT)
            if url and is_feed and is_gone(refusal) and (home := await self._after_move(url)):
                return home
            if (is_down or is_gone(refusal)) and (home := await self._from_last_home()):
                return home
            raise
        if url and is_feed and await self._stands_in_for_feed(url, document):
            landing = None if may_be_feed_url(document.url) else document.url
            if home := await self._after_move(url, landing):
                return home
            raise not_a_feed(url) if landing is None else sent_away(self._session, url, landing)
        return await self._from_document(document)

    async def _stands_in_for_feed(self, url: str, document: Document) -> bool:
        """Whether a feed's URL gave something else of its own site, such as a soft 404."""
        if looks_like_feed(document.body()) or urls.site_of(document.url) != urls.site_of(url):
            return False
        if urls.identity(document.url) != urls.identity(url):
            return True
        try:
            link = main_alternate(await self._session.page(document))
        except Refusal:
            return True
        # A blog may live in a folder called `/atom/`.
        return not (link and urls.identity(link.url).startswith(urls.identity(url) + "/"))

    async def _after_move(self, feed_url: str, landing: str | None = None) -> Home | None:
        """The blog of a feed that is gone, if its home page can be told and has a feed."""
        session = self._session
        home = await self._from_last_home() or await self._beside_dead_feed(feed_url, landing)
        if home and home.feeds.main:
            session.detours.pop(feed_url, None)  # or `watch` would ask there for the home page
        return home

    async def _beside_dead_feed(self, feed_url: str, landing: str | None) -> Home | None:
        async for found in homes_of_dead_feed(self._session, feed_url, landing):
            try:
                return await self._from_candidate(found, found.page.url)
            except Refusal as refusal:
                if may_pass(refusal):
                    raise
        return None

    async def _from_last_home(self) -> Home | None:
        if self._last_home is None:
            return None
        try:
            document = await self._get(self._last_home, "home")
            self._check_stays(self._last_home, document.url)
            return await self._from_document(document)
        except Refusal as refusal:
            if may_pass(refusal):
                raise
            return None

    def _check_known(self, url: str) -> None:
        if self._is_known(url):
            raise AlreadyKnown(url)

    async def _open(self) -> Document:
        session, seed = self._session, self._seed
        if seed.url is None:
            raise Refusal(Cause.INVALID_URL, f"line {seed.line}: not an http(s) URL or a host name")
        try:
            return await self._get(seed.url, "seed")
        except Refusal as refusal:
            # A bare host name did not choose plain HTTP, and some sites have closed that port.
            has_answered = any(fetch.response for _, fetch in session.fetches)
            if "://" in seed.text or "refused" not in refusal.detail or has_answered:
                raise
            try:
                return await self._get(seed.url.replace("http:", "https:", 1), "seed")
            except Refusal as second:
                raise (refusal if second.cause is Cause.UNREACHABLE else second) from None

    async def _get(self, url: str, role: str) -> Document:
        document = await self._session.get(url, role)
        if is_sent_to_platform(url, document.url):
            raise sent_away(self._session, url, document.url)
        return document

    def _check_stays(self, asked: str, reached: str) -> None:
        if leaves_owner(asked, reached):
            raise sent_away(self._session, asked, reached)

    async def _from_document(self, document: Document) -> Home:
        if looks_like_feed(document.body()):
            return await self._from_feed(await self._session.feed(document), self._seed.url)
        found = await read_candidate(self._session, document)
        self._check_known(found.page.url)
        found.feeds = await find_feeds(self._session, found.page)
        return await self._from_candidate(found, self._seed.url or found.page.url)

    async def _from_candidate(self, found: Home, asked: str) -> Home:
        if found.feeds.link is None:
            found = await self._one_click_from(found.page, asked)
        return await self._from_page(found)

    async def _from_feed(self, feed: Feed, url: str | None, listed: str | None = None) -> Home:
        link = FeedLink(url or feed.url, "seed")
        found = await HomeSearch(self._session, feed, link, listed).run()
        if listed:  # it may be a post
            return await self._from_page(found)
        return await posts_page(self._session, found, found.page, self._check_known)

    async def _from_subscription(self, feed_url: str) -> Home:
        """An OPML outline's feed says which blog is meant. Its site counts if the feed is dead."""
        site: Document | Refusal
        try:
            site = await self._open()
            if (url := self._seed.url) and names_in(url) & names_in(feed_url):
                self._check_stays(url, site.url)
        except Refusal as refusal:
            site = refusal.copy()
        try:
            feed = await self._session.feed(await self._get(feed_url, "feed"))
        except Refusal as refusal:
            if self._seed.url and is_placeholder(feed_url, self._seed.url):
                self._session.failures.pop(feed_url, None)  # it was copied from the page's link
            # A site that is gone too, or lies above the feed's folder, is not the best witness.
            is_vague = (
                not may_pass(site) if isinstance(site, Refusal) else lies_above(site.url, feed_url)
            )
            if is_vague and is_gone(refusal) and (home := await self._after_move(feed_url)):
                return home
            return await self._without_feed(site, feed_url, refusal.copy())
        listed = None if isinstance(site, Refusal) else site.url
        try:
            return await self._from_feed(feed, feed_url, listed)
        except Refusal as refusal:
            if isinstance(site, Refusal):
                raise max(refusal, site, key=may_pass) from None
            is_lost = refusal.cause in _GONE and not refusal.temporary
            if is_lost and not have_one_owner(site.url, feed.home_url or feed.url):
                return await self._without_feed(site, feed_url, refusal.copy())
            raise

    async def _without_feed(self, site: Document | Refusal, feed_url: str, why: Refusal) -> Home:
        failure = about("the subscribed feed", why)
        if isinstance(site, Refusal):
            raise max(site, failure, key=may_pass)
        is_unknown = why.cause is Cause.NOT_ARCHIVED
        if is_personal(feed_url) and lies_above(site.url, feed_url) and not is_unknown:
            home = await read_candidate(self._session, site)
            if not has_main_feed(home.page, feed_url):
                raise failure
        try:
            return await self._from_document(site)
        except Refusal as refusal:
            is_withheld = why.temporary or why.cause in _WITHHELD
            if refusal.cause is Cause.NOT_A_BLOG and is_withheld and not is_unknown:
                raise failure from None
            raise

    async def _one_click_from(self, page: Page, asked: str) -> Home:
        """The blog that a page without a feed links to as its own. The URL `asked` led to it."""
        session = self._session
        if signs := parking_signs(page, session.config.hosts):
            raise Refusal(Cause.NOT_A_BLOG, f"a parked domain: it {signs[0]}")
        if session.config.strict:
            raise Refusal(Cause.NOT_A_BLOG, "no alternate link to a feed")
        # A seed that was sent on to its platform has no part in that platform's blog.
        links = [] if leaves_owner(asked, page.url) else blog_links(page)
        tried = "and none among its links or at the usual paths"
        failure = Refusal(Cause.NOT_A_BLOG, f"no alternate link to a feed, {tried}")
        for url in links[:_MAX_BLOG_LINKS]:
            try:
                if found := await self._own_blog(page, url):
                    return found
            except Refusal as refusal:
                if may_pass(refusal):
                    raise about(f"its blog at {url}", refusal) from None
                if refusal.cause in _WITHHELD:
                    failure = about(f"its blog at {url}", refusal)
            if session.requester.spare == 0:
                break
        raise failure

    async def _own_blog(self, front: Page, url: str) -> Home | None:
        """The blog at this link of the front page, unless it is none or someone else's."""
        found = await fetch_candidate(self._session, url)
        page = found.page
        is_users = is_personal(page.url) and not is_personal(url)
        if is_users or leaves_owner(url, page.url) or not have_one_owner(front.url, page.url):
            return None
        self._check_known(page.url)
        spare = self._session.requester.spare
        guesses = 0 if len(listed_posts(page)) < 2 else 1 if spare == 0 else spare
        found.feeds = await find_feeds(self._session, page, max_guesses=guesses)
        return found if found.feeds.link and not _is_strangers(found.feeds.main, page) else None

    async def _from_page(self, found: Home) -> Home:
        page, feed, link = found.page, found.feeds.main, found.feeds.link
        site = self._session.config.platforms.structure_of(page)
        # Nobody chose a discovered URL as a home page, so its feed has the last word.
        is_in_doubt = (
            self._seed.depth
            and urls.identity(page.url) != urls.site_of(page.url)
            and not (site and is_posts_page(site, page))
        )
        if feed and link and (is_in_doubt or is_post_of(page, feed)):
            try:
                home = await HomeSearch(self._session, feed, link).run()
            except Refusal:
                return found  # the post is all that can be had of its blog
            # A user's page may name only the platform's feed.
            if is_personal(home.page.url) or not is_personal(page.url):
                found = home
        return await posts_page(self._session, found, page, self._check_known)


def _is_strangers(feed: Feed | None, page: Page) -> bool:
    """Whether the feed lies elsewhere, and names a home page elsewhere too."""
    if feed is None or feed.home_url is None:
        return False
    return not any(have_one_owner(page.url, url) for url in (feed.url, feed.home_url))
