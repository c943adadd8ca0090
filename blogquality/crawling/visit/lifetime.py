"""Count all a blog's posts in a few requests: by an API, a sitemap, an archive or the last page."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from inspect import isawaitable

from blogquality.crawling.visit.candidates import Home
from blogquality.crawling.visit.listing_walk import COUNT_BUDGET, ListingWalk
from blogquality.crawling.visit.session import Session
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.posts.listings.apis import api_of
from blogquality.posts.listings.counting import PostCounter
from blogquality.posts.listings.home_clues import HomeClues
from blogquality.posts.listings.html import HtmlListingPage
from blogquality.posts.listings.last_page import LastPageSearch
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.listings.sitemaps import (
    SitemapPage,
    sitemap_guesses,
    sitemap_kind,
    usable_sitemaps,
)
from blogquality.posts.post import ListedPost
from blogquality.posts.reading import post_of_page
from blogquality.sites.autodiscovery import is_feed_url

_ROLE = "lifetime"
_SITEMAP_PARTS = 2
_UNCOUNTED_API_PAGES = 3
"""An API that gives no total is read this far, in the hope of its end."""


class LifetimeLook:
    """Asks a blog's listings in turn, the surest and cheapest first, until one has a good count.

    It reads the home page when it is made, while that page's tree is at hand.
    """

    def __init__(self, session: Session, home: Home) -> None:
        page, feed, platforms = home.page, home.feeds.main, session.config.platforms
        self._session, self._home_url, self._feed = session, page.url, feed
        self._walk = ListingWalk(session, page.url, COUNT_BUDGET)
        self._platform = platforms.recognise(page, feed.generator if feed else "")
        self._counter = PostCounter(page, feed, home.at, self._platform, platforms)
        self._clues = HomeClues(page, feed, home.at, self._counter)
        self._api = api_of(page, self._platform, platforms, is_for_count=True)
        site, named = urls.site_of(page.url), session.requester.named_sitemaps(page.url)
        named = [url for url in named if urls.site_of(url) == site]
        named = [url for url in named if sitemap_kind(url) != "other" and not is_feed_url(url)]
        named = usable_sitemaps(named, page, self._platform)
        self._sitemaps = list(dict.fromkeys(named)) or sitemap_guesses(page, self._platform)[:1]
        self._oldest_post: str | None = None
        page.release_tree()

    @property
    def is_unwelcome(self) -> bool:
        """Whether the site has told us to stop."""
        return self._walk.is_closed(self._home_url)

    async def run(self) -> Lifetime | None:
        clues = self._clues
        if self._platform.is_listed_by_feed_only:
            return clues.by_short_feed()
        for count in (
            clues.by_feed_total,
            self._by_api,
            clues.by_long_feed,
            clues.by_month_list,
            self._by_sitemap,
            self._by_archive,
            self._by_pagination,
            clues.by_single_page,
            clues.by_short_feed,
        ):
            with suppress(Refusal):
                found = await answer if isawaitable(answer := count()) else answer
                if found and found.posts >= clues.fewest_posts:
                    return await self._completed(found)
        return None

    async def _by_api(self) -> Lifetime | None:
        if not self._api:
            return None
        api, url = self._api
        read = partial(self._walk.api, role=_ROLE, apis=[api])
        page = await read(url)
        posts, total = list(page.posts), page.total
        dates = [post.published_at for post in posts if post.published_at]
        is_newest_first = not dates or dates[0] > dates[-1]
        if total and 0 < len(posts) < total and is_newest_first:  # the first post is out of reach
            return Lifetime("api", total)
        pages_left = _UNCOUNTED_API_PAGES - 1 if total is None else int(total <= 2 * len(posts))
        with suppress(Refusal):
            while page.next_url and pages_left and len(posts) != total:
                page, pages_left = await read(page.next_url), pages_left - 1
                posts += page.posts
        if total is None and not page.next_url:
            total = len(posts)
        return self._counter.lifetime_of_api(posts, total) if posts and total else None

    async def _by_sitemap(self) -> Lifetime | None:
        if not self._sitemaps:
            return None
        url, *others = self._sitemaps
        sitemap = await self._sitemap(url)
        # Without an index, robots.txt may be naming the parts itself.
        parts = others if sitemap.parts is None else sitemap.likely_parts
        if len(parts) > _SITEMAP_PARTS:
            return await self._by_sitemap_parts(parts) if sitemap.parts else None
        posts = await self._posts_in(sitemap)
        for part in parts:
            if (sitemap := await self._sitemap(part)).parts:
                return None
            posts += await self._posts_in(sitemap)
        return self._counter.lifetime_of("sitemap", posts)

    async def _by_sitemap_parts(self, parts: list[str]) -> Lifetime | None:
        """Count the first and the last of many parts, if the first is full, as all others are."""
        if sitemap_kind(parts[0]) != "posts":
            return None
        first = len(await self._posts_in(await self._sitemap(parts[0])))
        last = len(await self._posts_in(await self._sitemap(parts[-1])))
        is_full = first >= max(100, last) and min(first % 50, -first % 50) <= 2
        return Lifetime("sitemap", (len(parts) - 1) * first + last) if is_full else None

    async def _sitemap(self, url: str) -> SitemapPage:
        sitemap = await self._walk.sitemap(urls.moved_to(url, self._home_url), _ROLE)
        if sitemap.is_cut:
            raise Refusal(Cause.NOT_FOUND, f"{url} ends early")
        return sitemap

    async def _posts_in(self, sitemap: SitemapPage) -> list[ListedPost]:
        weight = 500 * len(sitemap.posts)
        return await self._session.compute(lambda: self._counter.in_sitemap(sitemap), weight)

    async def _by_archive(self) -> Lifetime | None:
        if not self._clues.archives:
            return None
        page = await self._listing(self._clues.archives[0], "archive")
        if page.next_url:
            return await self._by_last_page(page, "archive")
        whole = self._counter.lifetime_of("archive", page.posts)
        if whole and not whole.dates and len(page.dates) <= 1.1 * len(page.posts):
            whole.note_dates(page.dates)
        return whole

    async def _by_pagination(self) -> Lifetime | None:
        return await self._by_last_page(self._clues.first_page, "pagination")

    async def _by_last_page(self, first: HtmlListingPage, source: str) -> Lifetime | None:
        """Find the listing's last page, and take all before it to be equally full."""
        search = LastPageSearch(first)
        while url := search.next_url():
            try:
                search.add(await self._listing(url, source))
            except Refusal as refusal:
                if refusal.cause is not Cause.NOT_FOUND:
                    raise
                search.add(None)
        if not search.last:
            return None
        self._oldest_post = search.last.posts[-1].url
        return Lifetime(source, search.posts, min(search.last.dates, default=None))

    async def _listing(self, url: str, source: str) -> HtmlListingPage:
        return await self._walk.html(
            url, _ROLE, self._counter.reader, is_archive=source == "archive"
        )

    async def _completed(self, lifetime: Lifetime) -> Lifetime:
        """With the first post's date and the active years, if other sources tell them."""
        if lifetime.posts == len(self._counter.feed_posts) and not lifetime.authors:
            return self._counter.lifetime_of_feed(lifetime.source)
        if not (lifetime.first_post_at and lifetime.source in ("api", "feed")):
            with suppress(Refusal):
                lifetime.first_post_at = await self._first_date_in_feed() or lifetime.first_post_at
        with suppress(Refusal):
            lifetime.first_post_at = lifetime.first_post_at or await self._first_date_on_pages()
        self._clues.add_periods_to(lifetime)
        return lifetime

    async def _first_date_in_feed(self) -> datetime | None:
        """From the feed's oldest page, if the platform has one and it is not the newest again."""
        oldest_url = self._platform.oldest_feed_url
        if not (self._feed and oldest_url and (url := oldest_url(self._feed))):
            return None
        feeds = (await self._walk.feed(url, "lifetime feed")).feed, self._feed
        oldest, newest = (self._counter.usable(k.date for k in feed.entries) for feed in feeds)
        return min(oldest) if oldest and newest and min(oldest) < min(newest) else None

    async def _first_date_on_pages(self) -> datetime | None:
        """From the listing's last page, or else from the page of the last post on that."""
        if not self._oldest_post and self._clues.first_page.last_number:
            paged = await self._by_pagination()
            if paged and paged.first_post_at:
                return paged.first_post_at
        if not self._oldest_post:
            return None
        post = await self._walk.document(
            self._oldest_post,
            _ROLE,
            lambda document: post_of_page(self._session.parse_page(document), with_comments=False),
        )
        return min(self._counter.usable([post.published_at]), default=None)
