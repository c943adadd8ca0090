"""A visit's cheap look at a blog's whole life: an API, a sitemap, an archive or the last page."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Self, TypeVar

from blogquality.crawling.visit.home import Home
from blogquality.crawling.visit.responses import Document, says_stop
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.feeds.autodiscovery import has_feed_address
from blogquality.extract.feeds.paging import oldest_page_url
from blogquality.extract.html.page import Page
from blogquality.posts.dates import is_usable
from blogquality.posts.listings import wordpress_posts
from blogquality.posts.listings.census import PostCounter, has_translations
from blogquality.posts.listings.last_page import LastPageSearch, ListingPage
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.listings.sitemaps import Sitemap, read_sitemap, sitemap_guesses, sitemap_kind
from blogquality.posts.listings.wordpress_api import api_root
from blogquality.posts.reading import post_of_page

T = TypeVar("T")
_DOCUMENTS = 5
_SITEMAP_PARTS = 2
_CUT_LISTS = (5, 6, 10, 12, 24)
"""A list of so many months may have only the latest."""
_SHORT_FEED = 30
"""Feeds are cut to any number of entries up to this, and beyond it to round numbers."""


class LifetimeLook:
    """Asks a blog's listings in turn, the surest and cheapest first, for five documents at most."""

    def __init__(self, session: Session, home: Home) -> None:
        self.is_unwelcome = False
        """Whether the site has told us to stop."""
        self._session, self._page, self._feed = session, home.page, home.feeds.main
        self._at, self._documents = home.at, 0
        self._oldest_post: str | None = None
        generator = self._feed.generator if self._feed else ""
        self._engine = session.config.platforms.recognise(home.page, generator).name or None

    @classmethod
    async def at(cls, session: Session, home: Home) -> Self:
        """Reads the home page at once, while its tree is at hand."""
        look = cls(session, home)
        await session.compute(look._read_home, home.page.size)
        return look

    async def run(self) -> Lifetime | None:
        for ask in (
            *(self._by_total, self._by_api, self._by_long_feed, self._by_month_list),
            *(self._by_sitemap, self._by_archive, self._by_pagination, self._by_short_feed),
        ):
            with suppress(Refusal):
                if (found := await ask()) and found.posts >= self._fewest_posts:
                    return await self._completed(found)
        return None

    @property
    def _fewest_posts(self) -> int:
        """Those of the feed, or half of what the home page's named pages would hold."""
        paged = ((self._first.last_number or 1) - 1) * len(self._first.posts)
        return max(len(self._census.in_feed), paged // 2)

    def _read_home(self) -> None:
        page = self._page
        census = self._census = PostCounter(page, self._feed, self._at, self._engine)
        self._api, self._months = api_root(page), census.of_month_list(page)
        self._periods = census.archived_periods(page)
        self._first = census.listing_page(page)
        self._is_translated = has_translations(page)
        self._archives = census.archives_of(page)
        own = self._session.requester.own_sitemaps(page.url)
        own = [url for url in own if sitemap_kind(url) != "other" and not has_feed_address(url)]
        self._sitemaps = list(dict.fromkeys(own)) or sitemap_guesses(page, self._engine)[:1]
        page.release_tree()

    async def _get(self, url: str, role: str = "lifetime") -> Document:
        if self.is_unwelcome or self._documents >= _DOCUMENTS:
            raise Refusal(Cause.REQUEST_LIMIT, "no request is left for the blog's lifetime")
        self._documents += 1
        try:
            return await self._session.get(url, role, within=url)
        except Refusal as refusal:
            self.is_unwelcome = says_stop(refusal) and urls.site_of(url) == urls.site_of(
                self._page.url
            )
            raise

    async def _read_page(self, url: str, read: Callable[[Page], T]) -> T:
        document = await self._get(url)
        page = await self._session.page(document)
        try:
            return await self._session.compute(lambda: read(page), document.size)
        finally:
            page.release_tree()

    async def _by_total(self) -> Lifetime | None:
        total = self._feed and self._feed.total
        if total == len(self._census.entries):
            return self._census.of_feed()
        return Lifetime("api", total) if total else None

    async def _by_api(self) -> Lifetime | None:
        if not self._api:
            return None
        document = await self._get(wordpress_posts.census_url(self._api, 1))
        posts = wordpress_posts.read_census(document.body())
        total = wordpress_posts.count_in(document.response.header("X-WP-Total"))
        if not (posts and total):
            return None
        if len(posts) < total and posts[0][0] > posts[-1][0]:  # a cache has dropped the parameters
            return Lifetime("api", total)
        if len(posts) < total <= 2 * len(posts):
            with suppress(Refusal):
                rest = await self._get(wordpress_posts.census_url(self._api, 2))
                posts += wordpress_posts.read_census(rest.body())
        dates = [date for date, _, _ in posts if is_usable(date, self._at)]
        lifetime = Lifetime("api", total, min(dates, default=None))
        if len(posts) == total:
            lifetime.note_dates(dates)
            lifetime.authors = len({author for _, author, _ in posts if author}) or None
            lifetime.topics = len({topic for _, _, own in posts for topic in own}) or None
        if total == len(self._census.entries):
            lifetime.comments = self._census.of_feed().comments
        return lifetime

    def _may_feed_be_whole(self) -> bool:
        """Whether nothing on the home page speaks of posts that the feed lacks."""
        feed, census = self._feed, self._census
        if not feed or feed.is_cut or feed.next_url or self._is_translated or not census.entries:
            return False
        size, dates = len(census.entries), census.dates_of(census.entries)
        first = min(dates, default=self._at)
        has_older = self._periods and (self._periods[0][0], self._periods[0][1] or 12) < (
            (first.year, first.month - 1) if dates else (0, 0)
        )
        paged = (self._first.last_number or 1 + bool(self._first.further)) - 1
        unknown = len(self._first.posts.keys() - census.in_feed)
        return not has_older and paged * len(self._first.posts) < size and unknown <= size // 20

    async def _by_long_feed(self) -> Lifetime | None:
        size = len(self._feed.entries) if self._feed else 0
        is_whole = size > _SHORT_FEED and size % 5 and self._may_feed_be_whole()
        return self._census.of_feed() if is_whole else None

    async def _by_short_feed(self) -> Lifetime | None:
        size = len(self._feed.entries) if self._feed else 0
        is_window = size % 5 == 0 or (self._first.further and size <= len(self._first.posts) + 1)
        return self._census.of_feed() if not is_window and self._may_feed_be_whole() else None

    async def _by_month_list(self) -> Lifetime | None:
        return None if len(self._periods) in _CUT_LISTS else self._months

    async def _by_sitemap(self) -> Lifetime | None:
        url, *others = self._sitemaps
        sitemap = await self._sitemap(url)
        # Without an index, robots.txt may be naming the parts itself.
        parts = [part for part, _ in sitemap.post_sitemaps] if sitemap.sitemaps else others
        if len(parts) > _SITEMAP_PARTS:
            return await self._by_sitemap_parts(parts) if sitemap.sitemaps else None
        posts = await self._in_sitemap(sitemap, url)
        for part in parts:
            if (further := await self._sitemap(part)).post_sitemaps:
                return None
            posts |= await self._in_sitemap(further, part)
        return self._census.of_addresses("sitemap", posts)

    async def _by_sitemap_parts(self, parts: list[str]) -> Lifetime | None:
        """All but the last of a large blog's sitemaps of posts are full."""
        if sitemap_kind(parts[0]) != "posts":
            return None
        first, last = [
            len(await self._in_sitemap(await self._sitemap(url), url))
            for url in (parts[0], parts[-1])
        ]
        is_full = first >= max(100, last) and min(first % 50, -first % 50) <= 2
        return Lifetime("sitemap", (len(parts) - 1) * first + last) if is_full else None

    async def _sitemap(self, url: str) -> Sitemap:
        document = await self._get(urls.moved_to(url, self._page.url))
        sitemap = await self._session.compute(
            lambda: read_sitemap(document.url, document.body()), document.size
        )
        if sitemap.is_cut:
            raise Refusal(Cause.NOT_FOUND, f"{url} ends early")
        return sitemap

    async def _in_sitemap(self, sitemap: Sitemap, url: str) -> dict[str, str]:
        addresses = (urls.moved_to(page, self._page.url) for page, _ in sitemap.pages)
        has_only_posts = sitemap_kind(url) == "posts"
        return await self._session.compute(
            lambda: self._census.in_sitemap(addresses, has_only_posts=has_only_posts),
            500 * len(sitemap.pages),
        )

    async def _by_archive(self) -> Lifetime | None:
        if not self._archives:
            return None

        page = await self._read_page(
            self._archives[0], lambda page: self._census.listing_page(page, is_archive=True)
        )
        if page.further:
            return await self._by_last_page("archive", page)
        whole = self._census.of_addresses("archive", page.posts)
        if whole and not whole.dates and len(page.dates) <= 1.1 * len(page.posts):
            whole.note_dates(page.dates)
        return whole

    async def _by_pagination(self) -> Lifetime | None:
        if self._first.further:
            return await self._by_last_page("pagination", self._first)
        is_whole = not self._archives and len(self._first.posts) > len(self._census.in_feed) > 0
        has_round_length = len(self._first.posts) % 5 == 0 and len(self._first.posts) <= _SHORT_FEED
        if is_whole and not has_round_length and not self._periods:
            return self._census.of_addresses("pagination", self._first.posts)
        return None

    async def _by_last_page(self, source: str, first: ListingPage) -> Lifetime | None:
        """Every page but the last is as full as the others."""

        def read(page: Page) -> ListingPage:
            return self._census.listing_page(page, is_archive=source == "archive")

        search = LastPageSearch(first)
        while url := search.next_url():
            try:
                search.add(await self._read_page(url, read))
            except Refusal as refusal:
                if refusal.cause is not Cause.NOT_FOUND:
                    raise
                search.add(None)
        if not search.last:
            return None
        self._oldest_post = list(search.last.posts.values())[-1]
        return Lifetime(source, search.posts, min(search.last.dates, default=None))

    async def _completed(self, lifetime: Lifetime) -> Lifetime:
        """With the first post's date and the active years, if other sources tell them."""
        if lifetime.posts == len(self._census.entries) and not lifetime.authors:
            return replace(self._census.of_feed(), source=lifetime.source)
        if not (lifetime.first_post_at and lifetime.source in ("api", "feed")):
            with suppress(Refusal):
                lifetime.first_post_at = await self._first_in_feed() or lifetime.first_post_at
        year = self._periods[0][0] if self._periods else 0
        with suppress(Refusal):
            lifetime.first_post_at = lifetime.first_post_at or await self._first_by_pages()
        if not lifetime.first_post_at and (months := [k for k in self._periods if k[1]]):
            is_first = months[0][0] == year and len(months) not in _CUT_LISTS
            lifetime.first_post_at = months[0].estimate if is_first else None
        if lifetime.first_post_at and not lifetime.years and lifetime.first_post_at.year == year:
            lifetime.years = {period.year for period in self._periods}
        return lifetime

    async def _first_in_feed(self) -> datetime | None:
        if not (self._feed and (url := oldest_page_url(self._feed, self._engine))):
            return None
        oldest = await self._session.feed(await self._get(url, "lifetime feed"))
        dates, newest = (self._census.dates_of(feed.entries) for feed in (oldest, self._feed))
        return min(dates) if dates and newest and min(dates) < min(newest) else None

    async def _first_by_pages(self) -> datetime | None:
        if not self._oldest_post and self._first.last_number:
            paged = await self._by_last_page("pagination", self._first)
            if paged and paged.first_post_at:
                return paged.first_post_at
        if not self._oldest_post:
            return None
        date = (await self._read_page(self._oldest_post, post_of_page)).published_at
        return date if is_usable(date, self._at) else None
