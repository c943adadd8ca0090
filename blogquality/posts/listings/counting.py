"""Count a blog's posts from what its listings give."""

from collections.abc import Iterable
from datetime import datetime

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.html.page import Page
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms
from blogquality.posts.dates import is_usable
from blogquality.posts.entries import entry_url, is_post_entry, listed_posts
from blogquality.posts.identity import post_key, post_url
from blogquality.posts.listings.feeds import listed_entry
from blogquality.posts.listings.html import NEARLY_ALL, HtmlListingReader
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.posts.listings.sitemaps import SitemapPage
from blogquality.posts.post import ListedPost
from blogquality.posts.url_kinds import UrlClassifier, UrlKind, reads_like_post

_KNOWN_POSTS = 30


class PostCounter:
    """Recognises one blog's posts by their URLs alone, having learnt from those in its feed."""

    def __init__(
        self, home: Page, feed: Feed | None, at: datetime, platform: Platform, platforms: Platforms
    ) -> None:
        self._at = at
        placed = [(k, entry_url(k, feed, home.url)) for k in feed.entries] if feed else []
        placed = [(entry, url) for entry, url in placed if is_post_entry(entry, url, home.url)]
        self.feed_posts = [listed_entry(entry, url or "", at) for entry, url in placed]
        """One for each entry that is a post. The URL is empty if it links off the site."""
        self._comment_counts = [entry.comment_count for entry, _ in placed]
        self.in_feed = {post_key(url): entry.date for entry, url in placed if url}
        """The identities of the feed's posts, with their dates."""
        self.in_feed.pop(urls.identity(home.url), None)
        known = [post_url(url) for _, url in placed if url] or listed_posts(home)
        self.classifier = UrlClassifier(home.url, known[:_KNOWN_POSTS], platform)
        self.reader = HtmlListingReader(self.classifier, platforms, self.in_feed)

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
        if not dates or len(self.in_feed.keys() & dates.keys()) < NEARLY_ALL * len(self.in_feed):
            return None
        dates = self.in_feed | dates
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
        kinds = {url: self.reader.kind_of(url) for url in (post_url(k.url) for k in sitemap.posts)}
        sure = [url for url, kind in kinds.items() if kind is UrlKind.POST]
        possible = [url for url, kind in kinds.items() if kind is UrlKind.POSSIBLE]
        if sitemap.name_says == "posts":
            sure += possible
        elif not self.classifier.has_telling_shape:
            if len(sure) + len(possible) < 50:  # among few, each page that is no post matters
                return []
            sure += filter(self.classifier.has_usual_shape, possible)
        # A blog may have changed its URLs, or file its posts in a folder for each category.
        if sum(map(reads_like_post, set(possible).difference(sure))) > max(5, len(sure) / 4):
            return []
        return self.reader.dated({urls.identity(url): url for url in sure})
