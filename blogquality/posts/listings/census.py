"""Count a blog's posts in its feed, its sitemap or its pages of posts."""

import re
from collections.abc import Iterable
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.posts.dates import UrlDate, archive_date, date_in_url, is_usable
from blogquality.posts.entries import entry_url, is_post_entry, listed_posts
from blogquality.posts.identity import post_key, post_url
from blogquality.posts.listings.archives import archive_pages, next_pages
from blogquality.posts.listings.last_page import ListingPage
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.page_kinds import titled_groups
from blogquality.posts.url_kinds import (
    UrlClassifier,
    UrlKind,
    page_number,
    reads_like_post,
)

_COUNT = re.compile(r"[(\[（]\s*([0-9]{1,5})\s*[)\]）]\s*$")
_PAGE_OF = re.compile(
    r"\b(?:page|seite|p[aá]gina):? (\d{1,5}) ?(?:of|von|de|sur|di|/) ?(\d{1,5})\b", re.I
)
_KNOWN_POSTS = 30
_MAX_TIMES = 5_000
_NEARLY_ALL = 0.8


class PostCounter:
    """Tells one blog's posts among the addresses of a listing, by those in its feed."""

    def __init__(self, home: Page, feed: Feed | None, at: datetime, engine: str | None) -> None:
        self._home_url, self._at = home.url, at
        placed = [(k, entry_url(k, feed, home.url)) for k in feed.entries] if feed else []
        placed = [(entry, url) for entry, url in placed if is_post_entry(entry, url, home.url)]
        self.entries = [entry for entry, _ in placed]
        known = [post_url(url) for _, url in placed if url]
        self.in_feed = {urls.identity(url) for url in known} - {urls.identity(home.url)}
        self._dates = {post_key(url): k.date for k, url in placed if url}
        known = known[:_KNOWN_POSTS] or listed_posts(home)[:_KNOWN_POSTS]
        self._addresses = UrlClassifier(home.url, known, engine)

    def of_feed(self) -> Lifetime:
        """The blog's life, if the feed has all of it."""
        entries = self.entries
        lifetime = Lifetime("feed", len(entries))
        lifetime.note_dates(self.dates_of(entries))
        lifetime.authors = len({k.author.casefold() for k in entries if k.author}) or None
        lifetime.topics = len({name.casefold() for k in entries for name in k.categories}) or None
        if all(entry.comment_count is not None for entry in entries):
            lifetime.comments = sum(entry.comment_count or 0 for entry in entries)
        return lifetime

    def dates_of(self, entries: Iterable[Entry]) -> list[datetime]:
        return [k.date for k in entries if k.date and is_usable(k.date, self._at)]

    def of_addresses(self, source: str, posts: dict[str, str]) -> Lifetime | None:
        """For a list of all posts. None if it lacks many of the feed's, and so cannot be one."""
        if not posts or len(self.in_feed & posts.keys()) < _NEARLY_ALL * len(self.in_feed):
            return None
        lifetime = Lifetime(source, len(self.in_feed | posts.keys()))
        lifetime.note_dates(self.known_dates(dict.fromkeys(self.in_feed, "") | posts))
        return lifetime

    def known_dates(self, posts: dict[str, str]) -> list[datetime]:
        dates = (self._dates.get(key) or _date_in(url) for key, url in posts.items())
        return [date for date in dates if date and is_usable(date, self._at)]

    def in_sitemap(self, addresses: Iterable[str], *, has_only_posts: bool) -> dict[str, str]:
        """The posts by their identities. Empty if they cannot be told from other pages."""
        kinds = {url: self._kind_of(url) for url in map(post_url, addresses)}
        sure = [url for url, kind in kinds.items() if kind is UrlKind.POST]
        possible = [url for url, kind in kinds.items() if kind is UrlKind.POSSIBLE]
        if has_only_posts:
            sure += possible
        elif not self._addresses.has_telling_shape:
            if len(sure) + len(possible) < 50:  # among few, each page that is no post matters
                return {}
            sure += [url for url in possible if self._addresses.has_usual_shape(url)]
        # A blog may have changed its addresses, or file its posts in a folder for each category.
        if sum(map(reads_like_post, set(possible).difference(sure))) > max(5, len(sure) / 4):
            return {}
        return {urls.identity(url): url for url in sure}

    def listing_page(self, page: Page, *, is_archive: bool = False) -> ListingPage:
        posts, further = self._on_page(page, is_archive=is_archive), next_pages(page)
        number = page_number(page.url)[1]
        said = (int(k[2]) for k in _PAGE_OF.finditer(page.text) if int(k[1]) == number)
        named = max(next(said, 0), 0, *(page_number(url)[1] for url in further))
        is_named = further and (named > number + 1 or _PAGE_OF.search(page.text))
        dates = self._dates_on(page, posts)
        linked = _highest_linked(page)
        return ListingPage(page.url, posts, dates, further, named if is_named else None, linked)

    def archives_of(self, home: Page) -> list[str]:
        """The linked pages that may list all posts, the likeliest first."""
        whole = (url for url in archive_pages(home) if not archive_date(url))
        return [url for url in whole if self._addresses.kind_of(url) is not UrlKind.TOPIC]

    def _on_page(self, page: Page, *, is_archive: bool) -> dict[str, str]:
        """The posts that a page lists, less those in its sidebar or linked from their texts."""
        links = [k for k in page.links if k.is_internal and page.zone_of(k) is not Zone.CHROME]
        own = self._posts(link.url for link in links)
        kinds = [self._posts(group, are_titled=True) for group in titled_groups(page)]
        headed = max(kinds, key=lambda k: (len(k.keys() & own.keys()), len(k)), default={})
        return own if not headed or (is_archive and len(own) >= len(headed)) else headed

    def _posts(self, addresses: Iterable[str], *, are_titled: bool = False) -> dict[str, str]:
        kinds = ((url, self._kind_of(url)) for url in map(post_url, addresses))

        def is_usual(url: str) -> bool:
            return self._addresses.has_usual_shape(url) or (are_titled and reads_like_post(url))

        return {
            urls.identity(url): url
            for url, kind in kinds
            if kind is UrlKind.POST or (kind is UrlKind.POSSIBLE and is_usual(url))
        }

    def _kind_of(self, url: str) -> UrlKind:
        if urls.identity(url) in self.in_feed:
            return UrlKind.POST
        return self._addresses.kind_of(url)

    def _dates_on(self, page: Page, posts: dict[str, str]) -> list[datetime]:
        """Those of the posts that a page lists: by their addresses, or else by its markup."""
        known = self.known_dates(posts)
        if len(known) >= _NEARLY_ALL * len(posts):
            return known
        times = page.css("time[datetime]")[:_MAX_TIMES]
        dates = (parse_date(node.attributes["datetime"] or "") for node in times)
        usable = [date for date in dates if date and is_usable(date, self._at)]
        return usable if len(usable) >= _NEARLY_ALL * len(posts) else []

    def of_month_list(self, home: Page) -> Lifetime | None:
        """By a sidebar's archive that has a count for each year or month: "May 2020 (4)"."""
        periods: dict[UrlDate, int] = {}
        for link in home.links:
            block = home.blocks[link.anchor.block] if link.anchor.block < len(home.blocks) else None
            counted = block and len(block.text) < 60 and _COUNT.search(block.text)
            if counted and link.is_internal and (period := _period_of(link.url)):
                periods[period] = int(counted[1])
        years = {period.year: n for period, n in periods.items() if not period.month}
        total = sum(years.values()) or sum(periods.values())
        if total < max(2, len(self.in_feed)):
            return None
        lifetime = Lifetime("archive", total, years={period.year for period in periods})
        if not years:
            months = ((day, n) for k, n in periods.items() if (day := k.estimate))
            lifetime.note_dates([min(month, self._at) for month, n in months for _ in range(n)])
        return lifetime

    def archived_periods(self, home: Page) -> list[UrlDate]:
        """The years and months whose archives the home page links to."""
        return sorted(filter(None, map(_period_of, archive_pages(home))))


def _highest_linked(page: Page) -> int | None:
    listing, own = page_number(page.url)
    if own == 1:
        return None
    linked = (page_number(link.url) for link in page.links if link.is_internal)
    return max((n for of, n in linked if of == listing and n not in (1, own)), default=None)


def has_translations(home: Page) -> bool:
    """Whether the blog has home pages in other languages, whose posts its feed lacks."""
    links = home.css("link[rel=alternate][hreflang][href]:not([type*=xml])")
    others = (home.resolve(link.attributes["href"] or "") for link in links)
    site, own = urls.site_of(home.url), urls.identity(home.url)
    return any(url and urls.site_of(url) == site and urls.identity(url) != own for url in others)


def _period_of(url: str) -> UrlDate | None:
    return period if (period := archive_date(url)) and not period.day else None


def _date_in(url: str) -> datetime | None:
    return named.estimate if (named := date_in_url(url)) else None
