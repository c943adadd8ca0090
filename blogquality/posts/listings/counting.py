"""Pick out a blog's posts among the URLs in a sitemap or on a page, so that they can be counted."""

from collections.abc import Iterable
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Zone
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.posts.dates import date_in_url, is_usable
from blogquality.posts.entries import entry_url, is_post_entry, listed_posts
from blogquality.posts.identity import post_key, post_url
from blogquality.posts.listings.feeds import listed_entry
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.listings.pagination import HtmlListingPage, read_html_listing
from blogquality.posts.listings.sitemaps import SitemapPage
from blogquality.posts.page_kinds import titled_groups
from blogquality.posts.post import ListedPost
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, reads_like_post

_KNOWN_POSTS = 30
_MAX_TIMES = 5_000
_NEARLY_ALL = 0.8


class PostCounter:
    """Recognises one blog's posts by their URLs alone, having learnt from those in its feed."""

    def __init__(
        self, home: Page, feed: Feed | None, at: datetime, platform: Platform, platforms: Platforms
    ) -> None:
        self._at, self._platforms = at, platforms
        placed = [(k, entry_url(k, feed, home.url)) for k in feed.entries] if feed else []
        placed = [(entry, url) for entry, url in placed if is_post_entry(entry, url, home.url)]
        self.feed_posts = [listed_entry(entry, url or "", at) for entry, url in placed]
        """One for each entry that is a post. The URL is empty if it links off the site."""
        self._comment_counts = [entry.comment_count for entry, _ in placed]
        self._feed_dates = {post_key(url): entry.date for entry, url in placed if url}
        self.in_feed = self._feed_dates.keys() - {urls.identity(home.url)}
        """The identities of the feed's posts."""
        known = [post_url(url) for _, url in placed if url] or listed_posts(home)
        self.classifier = UrlClassifier(home.url, known[:_KNOWN_POSTS], platform)

    def lifetime_of_feed(self, source: str = "feed") -> Lifetime:
        """The blog's life, for when the feed is known to have all its posts."""
        lifetime = Lifetime(source, len(self.feed_posts))
        lifetime.note_dates(self.dates_of(self.feed_posts))
        lifetime.note_authors_and_topics(self.feed_posts)
        if None not in self._comment_counts:
            lifetime.comments = sum(filter(None, self._comment_counts))
        return lifetime

    def lifetime_of(self, source: str, posts: list[ListedPost]) -> Lifetime | None:
        """From a list of all posts. None if it lacks many of the feed's, and so cannot be one."""
        dates = {urls.identity(post.url): post.published_at for post in posts}
        if not dates or len(self.in_feed & dates.keys()) < _NEARLY_ALL * len(self.in_feed):
            return None
        dates = {key: self._feed_dates[key] for key in self.in_feed} | dates
        lifetime = Lifetime(source, len(dates))
        lifetime.note_dates(self.usable(dates.values()))
        return lifetime

    def lifetime_of_api(self, posts: list[ListedPost], total: int) -> Lifetime:
        """From all the posts that an API counts, or from the oldest of them."""
        dates = self.dates_of(posts)
        lifetime = Lifetime("api", total, min(dates, default=None))
        if len(posts) == total:
            lifetime.note_dates(dates)
            lifetime.note_authors_and_topics(posts)
        if total == len(self.feed_posts):
            lifetime.comments = self.lifetime_of_feed().comments
        return lifetime

    def dates_of(self, posts: Iterable[ListedPost]) -> list[datetime]:
        return self.usable(post.published_at for post in posts)

    def usable(self, dates: Iterable[datetime | None]) -> list[datetime]:
        """Those that are known, and can be a post's."""
        return [date for date in dates if date and is_usable(date, self._at)]

    def in_sitemap(self, sitemap: SitemapPage) -> list[ListedPost]:
        """The sitemap's posts. Empty if they cannot be told from its other pages."""
        kinds = {url: self._kind_of(url) for url in (post_url(k.url) for k in sitemap.posts)}
        sure = [url for url, kind in kinds.items() if kind is UrlKind.POST]
        possible = [url for url, kind in kinds.items() if kind is UrlKind.POSSIBLE]
        if sitemap.has_only_posts:
            sure += possible
        elif not self.classifier.has_telling_shape:
            if len(sure) + len(possible) < 50:  # among few, each page that is no post matters
                return []
            sure += filter(self.classifier.has_usual_shape, possible)
        # A blog may have changed its URLs, or file its posts in a folder for each category.
        if sum(map(reads_like_post, set(possible).difference(sure))) > max(5, len(sure) / 4):
            return []
        return self._dated({urls.identity(url): url for url in sure})

    def read_page(self, page: Page, *, is_archive: bool = False) -> HtmlListingPage:
        """A page's posts, less those in its sidebar or linked from their texts, and their dates."""
        links = [k for k in page.links if k.is_internal and page.zone_of(k) is not Zone.CHROME]
        own = self._posts_among(link.url for link in links)
        groups = [self._posts_among(group, are_titled=True) for group in titled_groups(page)]
        titled = max(groups, key=lambda k: (len(k.keys() & own.keys()), len(k)), default={})
        posts = self._dated(
            own if not titled or (is_archive and len(own) >= len(titled)) else titled
        )
        listing, enough = read_html_listing(page, posts, self._platforms), _NEARLY_ALL * len(posts)
        dates = self.dates_of(posts)
        if len(dates) < enough:
            times = page.css("time[datetime]")[:_MAX_TIMES]
            dates = self.usable(parse_date(node.attributes["datetime"] or "") for node in times)
        listing.dates = dates if len(dates) >= enough else []
        return listing

    def _posts_among(self, links: Iterable[str], *, are_titled: bool = False) -> dict[str, str]:
        """The URLs that are posts, by their identities."""

        def is_post(url: str) -> bool:
            if (kind := self._kind_of(url)) is not UrlKind.POSSIBLE:
                return kind is UrlKind.POST
            return self.classifier.has_usual_shape(url) or (are_titled and reads_like_post(url))

        return {urls.identity(url): url for url in map(post_url, links) if is_post(url)}

    def _kind_of(self, url: str) -> UrlKind:
        return UrlKind.POST if urls.identity(url) in self.in_feed else self.classifier.kind_of(url)

    def _dated(self, posts: dict[str, str]) -> list[ListedPost]:
        """Each with its date in the feed, or else in its URL."""
        return [
            ListedPost(url, published_at=self._feed_dates.get(key) or _date_in(url))
            for key, url in posts.items()
        ]


def _date_in(url: str) -> datetime | None:
    return named.estimate if (named := date_in_url(url)) else None
