"""A blog as one visit saw it: the input of every column."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from blogquality.blog.blogroll import Blogroll, blogroll_of
from blogquality.extract import urls
from blogquality.extract.article.reader import Article, prose_blocks
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.hosts import HostLists, shipped_lists
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Block
from blogquality.extract.text.language import detect_language
from blogquality.extract.text.words import words
from blogquality.platforms.base import Platform
from blogquality.platforms.recognition import Platforms, marks_for
from blogquality.posts.dates import is_usable
from blogquality.posts.entries import entry_url, is_post_entry, newest_first
from blogquality.posts.listings.lifetime import Lifetime
from blogquality.utils.caching import cached_property

T = TypeVar("T")
RECENT_ENTRIES = 25
"""How many entries have their text read. Counts, dates and titles come from all of them."""
MAX_TEXT_CHARS = 200_000
"""How much of a post or topic page is read for its words."""
_VOTERS, _LEAST_VOTES, _VOTE_CHARS = 15, 3, 80


class _ArticleFacts(NamedTuple):
    prose: list[Block] | None
    authors: list[str]
    is_teaser: bool
    title: str | None


@dataclass
class Blog:
    """The parsed pages and feeds that one visit fetched from a blog, and the time of the visit.

    Columns are pure functions of it, so a crawl and a replay give the same row.
    """

    home: Page
    captured_at: datetime
    feed: Feed | None = None
    feed_url: str | None = None
    feed_source: str | None = None
    feed_status: str | None = None
    comments_feed: Feed | None = None
    comments_feed_url: str | None = None
    posts: list[Page] = field(default_factory=list)
    topic_pages: list[Page] = field(default_factory=list)
    topic_indexes: list[Page] = field(default_factory=list)
    blogroll_pages: list[Page] = field(default_factory=list)
    hosts: HostLists = field(default_factory=shipped_lists)
    lifetime: Lifetime | None = None
    platforms: Platforms = field(default_factory=Platforms)

    def __post_init__(self) -> None:
        self._derived: dict[object, Any] = {}  # no field, since Scrapy prints and copies those

    @property
    def url(self) -> str:
        return self.home.url

    @property
    def pages(self) -> list[Page]:
        """The home page, the sampled posts, the topic pages and the pages that list topics."""
        return [self.home, *self.posts, *self.topic_pages, *self.topic_indexes]

    @cached_property
    def platform(self) -> Platform:
        return self.platforms.recognise(self.home, self.feed.generator if self.feed else "")

    @property
    def generator(self) -> str | None:
        """The lower-case name of the software that made the blog."""
        return self.platform.name or None

    @cached_property
    def blogroll(self) -> Blogroll:
        return blogroll_of(self.home)

    @cached_property
    def entries(self) -> list[Entry]:
        """The main feed's entries, newest first."""
        return newest_first(self.feed, self.captured_at) if self.feed else []

    @property
    def recent_entries(self) -> list[Entry]:
        return self.entries[:RECENT_ENTRIES]

    @cached_property
    def post_dates(self) -> list[datetime]:
        """The entries' dates in UTC, oldest first, less those before 1994 or in the future."""
        dates = (entry.date for entry in reversed(self.entries))
        return [
            date.astimezone(UTC) for date in dates if date and is_usable(date, self.captured_at)
        ]

    @cached_property
    def post_entries(self) -> list[Entry]:
        """The entries less the About, search and archive pages that some feeds list."""
        feed, home = self.feed, self.url
        return [
            k for k in self.entries if feed and is_post_entry(k, entry_url(k, feed, home), home)
        ]

    def key_of(self, entry: Entry) -> str:
        """The `urls.identity` of an entry's post, by which its page is found; empty if unknown."""
        url = entry_url(entry, self.feed, self.url) if self.feed else None
        return urls.identity(url) if url else ""

    def age_in_days(self, date: datetime) -> float:
        """The time from a date to the visit; 0 for a later date."""
        return max(0.0, (self.captured_at - date) / timedelta(days=1))

    @cached_property
    def _articles(self) -> list[_ArticleFacts]:
        """Of each sampled post. All are read at once, since an `Article` is too large to keep."""
        articles = ((post, Article(post, marks_for(post))) for post in self.posts)
        return [
            _ArticleFacts(
                prose_blocks(post, article),
                article.authors,
                bool(article.preview),
                article.stated_title,
            )
            for post, article in articles
        ]

    @property
    def post_authors(self) -> list[list[str]]:
        """The names in each sampled post's byline."""
        return [article.authors for article in self._articles]

    @property
    def post_titles(self) -> list[str | None]:
        """Each sampled post's title, less the site's name."""
        return [article.title for article in self._articles]

    @property
    def post_is_teaser(self) -> list[bool]:
        """For each sampled post, whether the rest of its text is behind a wall."""
        return [article.is_teaser for article in self._articles]

    @cached_property
    def post_blocks(self) -> list[list[Block]]:
        """The prose of each sampled post, less the blocks that all posts share."""
        seen = Counter(text for post in self.posts for text in {b.text for b in post.blocks})
        shared = max(2, len(self.posts))

        def own(post: Page, prose: list[Block] | None) -> list[Block]:
            if prose is None:
                return []
            found, main = (
                [b for b in k if seen[b.text] < shared] for k in (prose, post.main_blocks)
            )
            # From one page alone, a long text of the theme may pass for the post.
            is_missed = 3 * sum(b.prose_chars for b in found) < sum(b.prose_chars for b in main)
            return main if is_missed else found

        read = zip(self.posts, self._articles, strict=True)
        return [own(post, article.prose) for post, article in read]

    @cached_property
    def post_texts(self) -> list[str]:
        return ["\n".join(b.text for b in blocks)[:MAX_TEXT_CHARS] for blocks in self.post_blocks]

    @cached_property
    def post_words(self) -> list[list[str]]:
        return [words(text) for text in self.post_texts]

    @cached_property
    def language(self) -> str | None:
        """The language of most of the blog's posts, which is often not that of its theme."""
        entries, declared = self.post_entries, self.home.declared_language
        spread = entries[:: max(1, math.ceil(len(entries) / _VOTERS))]
        texts = [f"{entry.title}\n{entry.text[:600]}" for entry in spread]
        texts += [text[:600] for text in self.post_texts]
        voters = [text for text in texts if len(text) >= _VOTE_CHARS]
        if 2 * len(voters) >= len(texts) and (elected := _elected_language(voters, declared)):
            return elected
        text = "\n".join(texts)
        if len(text) < 200:
            return self.home.language or detect_language(text, declared)
        return detect_language(text, declared)


def _elected_language(texts: list[str], declared: str | None) -> str | None:
    """The commonest language, unless too few are told. Texts are read until it is certain."""
    votes = Counter[str]()
    for text in texts:
        if language := detect_language(text, declared):
            votes[language] += 1
            if votes[language] >= _LEAST_VOTES and 2 * votes[language] > len(texts):
                break
    return votes.most_common(1)[0][0] if votes.total() >= _LEAST_VOTES else None


def once_per_blog(derive: Callable[[Blog], T]) -> Callable[[Blog], T]:
    """Keep a function's result with the blog, so that several columns can share the work."""

    @wraps(derive)
    def remembered(blog: Blog) -> T:
        if derive not in blog._derived:
            blog._derived[derive] = derive(blog)
        result: T = blog._derived[derive]
        return result

    return remembered
