"""What a blog's home page and feed tell of the number of its posts, with no further request."""

from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.posts.listings.archives import counts_by_period, period_of
from blogquality.posts.listings.counting import PostCounter
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.periods import archive_date
from blogquality.posts.url_kinds import UrlKind

_CUT_LISTS = (5, 6, 10, 12, 24)
"""A list of so many months may have only the latest."""
_SHORT_FEED = 30
"""Feeds are cut to any number of entries up to this, and beyond it to round numbers."""


class HomeClues:
    """Reads the home page once. Each `by_` method gives a lifetime, or None if it cannot tell."""

    def __init__(self, home: Page, feed: Feed | None, at: datetime, counter: PostCounter) -> None:
        self._feed, self._at, self._counter = feed, at, counter
        self.first_page = counter.reader.read(home, at)
        linked = self.first_page.archives
        self.archives = [
            url
            for url in linked
            if not archive_date(url) and counter.classifier.kind_of(url) is not UrlKind.TOPIC
        ]
        """The linked pages that may list all posts, the likeliest first."""
        self._periods = sorted(filter(None, map(period_of, linked)))
        self._counts = counts_by_period(home)
        self._is_translated = _has_translations(home)

    @property
    def fewest_posts(self) -> int:
        """A lower count is wrong: the feed's posts, or half of what the pager's pages hold."""
        paged = ((self.first_page.last_number or 1) - 1) * len(self.first_page.posts)
        return max(len(self._counter.in_feed), paged // 2)

    def by_feed_total(self) -> Lifetime | None:
        total = self._feed and self._feed.total
        if total == len(self._counter.feed_posts):
            return self._counter.lifetime_of_feed()
        return Lifetime("api", total) if total else None

    def by_long_feed(self) -> Lifetime | None:
        size = len(self._feed.entries) if self._feed else 0
        return self._by_whole_feed() if size > _SHORT_FEED and size % 5 else None

    def by_short_feed(self) -> Lifetime | None:
        size, first = len(self._feed.entries) if self._feed else 0, self.first_page
        is_window = size % 5 == 0 or (first.next_url and size <= len(first.posts) + 1)
        return None if is_window else self._by_whole_feed()

    def _by_whole_feed(self) -> Lifetime | None:
        """None if anything on the home page speaks of posts that the feed lacks."""
        feed, counter, first = self._feed, self._counter, self.first_page
        size, dates = len(counter.feed_posts), counter.dates_of(counter.feed_posts)
        if not feed or feed.is_cut or feed.next_url or self._is_translated or not size:
            return None
        if self._periods and dates:
            linked, oldest = self._periods[0], min(dates)
            if (linked.year, linked.month or 12) < (oldest.year, oldest.month - 1):
                return None
        full_pages = (first.last_number or 1 + bool(first.next_url)) - 1
        beyond_feed = first.keys.difference(counter.in_feed)
        if full_pages * len(first.posts) >= size or len(beyond_feed) > size // 20:
            return None
        return counter.lifetime_of_feed()

    def by_month_list(self) -> Lifetime | None:
        """From a sidebar's archive that has a count for each year or month."""
        years = [n for period, n in self._counts.items() if not period.month]
        total = sum(years) or sum(self._counts.values())
        if len(self._periods) in _CUT_LISTS or total < max(2, len(self._counter.in_feed)):
            return None
        lifetime = Lifetime("archive", total, years={period.year for period in self._counts})
        if not years:
            months = ((day, n) for k, n in self._counts.items() if (day := k.estimate))
            lifetime.note_dates([min(month, self._at) for month, n in months for _ in range(n)])
        return lifetime

    def by_single_page(self) -> Lifetime | None:
        """From a home page that lists every post, and links to no other listing."""
        first, size = self.first_page, len(self.first_page.posts)
        has_other_listing = first.next_url or self.archives or self._periods
        is_window = size % 5 == 0 and size <= _SHORT_FEED
        if has_other_listing or is_window or not size > len(self._counter.in_feed) > 0:
            return None
        return self._counter.lifetime_of("pagination", first.posts)

    def add_periods_to(self, lifetime: Lifetime) -> None:
        """Fill in a missing first date and active years from the linked years and months."""
        year = self._periods[0].year if self._periods else 0
        if not lifetime.first_post_at and (months := [k for k in self._periods if k.month]):
            is_first = months[0].year == year and len(months) not in _CUT_LISTS
            lifetime.first_post_at = months[0].estimate if is_first else None
        if lifetime.first_post_at and not lifetime.years and lifetime.first_post_at.year == year:
            lifetime.years = {period.year for period in self._periods}


def _has_translations(home: Page) -> bool:
    """Whether the blog has home pages in other languages, whose posts its feed lacks."""
    others = home.urls_at("link[rel=alternate][hreflang][href]:not([type*=xml])")
    site, own = urls.site_of(home.url), urls.identity(home.url)
    return any(urls.site_of(url) == site and urls.identity(url) != own for url in others)
