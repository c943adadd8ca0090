"""Read the posts that an API gives with their texts, in the way that a feed's entries are read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from selectolax.lexbor import LexborHTMLParser

from blogquality.extract import urls
from blogquality.extract.feeds.feed import Entry, Feed
from blogquality.extract.html.marks import Marks
from blogquality.platforms.recognition import with_shipped
from blogquality.posts.feed_completeness import FeedTexts
from blogquality.posts.post import ListedPost, Post
from blogquality.posts.reading import post_of_entry


class ApiTexts:
    """The posts of one reply that have a text, and lie on the blog's site. `marks` are a user's."""

    def __init__(self, posts: Iterable[ListedPost], home_url: str, marks: Marks) -> None:
        site, self._marks = urls.site_of(home_url), marks
        self._posts = {
            k.url: k for k in posts if k.html is not None and urls.site_of(k.url) == site
        }
        entries = list(map(_entry_of, self._posts.values()))
        self.feed = Feed(home_url, "api", sum(len(k.html) for k in entries), False, entries)
        self._texts = FeedTexts(self.feed)

    def __iter__(self) -> Iterator[tuple[ListedPost, Entry]]:
        return zip(self._posts.values(), self.feed.entries, strict=True)

    def read(self, entry: Entry, tree: LexborHTMLParser | None, at: datetime) -> Post:
        """`tree` is the entry's. A plug-in may put its wall, or "Read more", into a reply too."""
        listed = self._posts[entry.link]
        post = listed.over(post_of_entry(entry, tree, listed.url, at, self._texts, self._marks))
        if listed.gate == "protected":
            return replace(post, is_protected=True, completeness="protected")
        if tree and tree.css_first(with_shipped(self._marks).teaser):
            post.completeness = "teaser"
        return replace(post, text_source=post.text_source and "api")


def _entry_of(listed: ListedPost) -> Entry:
    title, tags, html = listed.title or "", tuple(listed.tags or ()), listed.html or ""
    entry = Entry(title, listed.url, listed.published_at, listed.author or "", tags, html)
    return replace(entry, co_authors=tuple(listed.co_authors), has_content=True)
