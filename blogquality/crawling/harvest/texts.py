"""Take whole posts from an API's reply or a feed, so that their pages need not be fetched."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from blogquality.crawling.harvest.frontier import key_of
from blogquality.extract.feeds.feed import MAX_ENTRY_CHARS, Entry
from blogquality.extract.html.marks import Marks
from blogquality.extract.rights.statements import licence_of_entry
from blogquality.posts.entries import entry_url
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.identity import post_url
from blogquality.posts.listings.api_texts import ApiTexts
from blogquality.posts.listings.feeds import FeedPage
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.reading import post_of_entry
from blogquality.storage.harvests import LeadKind, LeadSource


class ListedText(NamedTuple):
    """A whole post from a listing, and the HTML that it was read from."""

    post: Post
    listed: ListedPost
    html: str
    source: LeadSource


class TextTaker:
    """Chooses one batch's posts that a listing has whole, and that are new or changed.

    `wanted` comes from `batch_details.wanted_texts`.
    """

    def __init__(self, home_url: str, marks: Marks, wanted: Mapping[str, Any]) -> None:
        self._home_url, self._marks = home_url, marks
        self._settled: Mapping[str, str | None] = wanted["settled"]
        self._room: int | None = wanted["room"]
        self.lacks_posts: bool = wanted["lacks_posts"]
        """Whether some posts wait, so that a feed must be read though it has not changed."""
        self.has_page: Callable[[str], bool] = lambda _: False
        """Which posts, by their URLs, are left to their pages."""
        self._taken: set[str] = set()

    def from_api(self, posts: Iterable[ListedPost], at: datetime) -> Iterator[ListedText]:
        """A post whose tags are cut short is left to its page, which may show the rest."""
        for listed, entry in (texts := ApiTexts(posts, self._home_url, self._marks)):
            if self._is_wanted(listed) and not listed.has_more_tags:
                tree = entry.tree()
                licence = licence_of_entry(entry, tree, listed.url)
                post = replace(texts.read(entry, tree, at), licence=licence)
                yield from self._take(post, listed, entry, LeadSource.API, at)

    def from_feed(self, page: FeedPage, at: datetime) -> Iterator[ListedText]:
        """The last entry of a feed that is cut short may be so too."""
        feed, texts = page.feed, FeedTexts(page.feed)
        entries = feed.entries[:-1] if feed.is_cut else feed.entries
        own = {post_url(entry_url(k, feed, self._home_url) or ""): k for k in reversed(entries)}
        for listed in page.posts:
            if (entry := own.get(listed.url)) and self._is_wanted(listed):
                tree = entry.tree()
                licence = licence_of_entry(entry, tree, listed.url)
                post = post_of_entry(entry, tree, listed.url, at, texts, self._marks)
                post.feed_url, post.licence = feed.url, licence
                yield from self._take(post, listed, entry, LeadSource.FEED, at)

    def _is_wanted(self, listed: ListedPost) -> bool:
        key = key_of(listed.url, LeadKind.NAMED)
        if key in self._taken or self.has_page(listed.url):
            return False
        if key not in self._settled:
            return self._room is None or self._room > 0
        was = self._settled[key]
        return bool(was and listed.version and was != listed.version)

    def _take(
        self, post: Post, listed: ListedPost, entry: Entry, source: LeadSource, at: datetime
    ) -> Iterator[ListedText]:
        is_whole = post.completeness == "whole" and len(entry.html) <= MAX_ENTRY_CHARS
        if post.is_protected or (post.markdown and is_whole):
            self._taken.add(key := key_of(listed.url, LeadKind.NAMED))
            if self._room is not None and key not in self._settled:
                self._room -= 1
            post.blog, post.captured_at = self._home_url, at
            yield ListedText(post, listed, entry.html, source)
