"""Join what a post's page, its feed entry and its harvest say into one post."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from blogquality.posts.post import Completeness, ListedPost, Post
from blogquality.posts.reading import without_protected
from blogquality.posts.versions import Version

_MAX_EXCERPT_CHARS = 600


class Harvested(NamedTuple):
    """What a harvest has stored of a post besides its page."""

    listed: ListedPost
    """From an engine's API or a pipeline, and so the most trusted."""
    edits: Mapping[str, Any]
    """Further fields of the post, such as a text that a pipeline has changed."""
    is_dropped: bool


class JoinedPost(NamedTuple):
    """A post, with the versions that it was joined from."""

    post: Post
    body: Version | None
    """The one that gave its text."""
    page: Version | None
    entry: Version | None
    edits: Mapping[str, Any] = {}


@dataclass
class Place:
    """All that leads to one URL: its own pages and entries, and those that redirect to it."""

    key: str
    pages: list[Version] = field(default_factory=list)
    entries: list[Version] = field(default_factory=list)
    harvested: dict[str, Harvested] = field(default_factory=dict)

    def posts(self) -> Iterator[JoinedPost]:
        """One as a rule. Entries that all link to one page stand alone."""
        versions, harvested = [*self.pages, *self.entries], self.harvested.get(self.key)
        is_post_here = harvested or any(k.key == self.key and k.is_writing for k in versions)
        if not is_post_here and any(k.key != self.key for k in versions):
            yield from (post for place in self._split() for post in place.posts())
            return
        pages = [k for k in self.pages if harvested or k.is_post is not None]
        page = max(pages, key=lambda k: (k.key == self.key, k.id), default=None)
        if len(self.entries) > 1:
            yield from (joined(None, entry) for entry in self.entries if entry.is_post)
            return
        entry = self.entries[0] if self.entries else None
        if not (first := entry or page):
            return
        if harvested is None:
            if first.is_post:
                yield joined(page, entry)
        elif not harvested.is_dropped:
            found = joined(page, entry, harvested.listed)
            yield found._replace(post=replace(found.post, **harvested.edits), edits=harvested.edits)

    def _split(self) -> list["Place"]:
        """A deleted post may redirect to the home page or another site. It stays where it was."""
        places = defaultdict[str, Place](lambda: Place("", harvested=self.harvested))
        for page in self.pages:
            places[page.key].pages.append(page)
        for entry in self.entries:
            places[entry.key].entries.append(entry)
        return [replace(place, key=key) for key, place in places.items()]


def joined(
    page: Version | None, entry: Version | None, listed: ListedPost | None = None
) -> JoinedPost:
    """The best of each field: the API's, or else the feed's, or else the page's."""
    on_page, in_feed = (each.post if each else Post("") for each in (page, entry))
    body, completeness = _fuller(page, entry)
    post = replace(
        body.post if body else Post(""),
        url=on_page.url if page and (not entry or entry.key != page.key) else in_feed.url,
        title=in_feed.title or on_page.title,
        published_at=_with_own_offset(in_feed.published_at, on_page.published_at),
        author=in_feed.author or on_page.author,
        authors=list(in_feed.authors or on_page.authors),
        tags=list(in_feed.tags or on_page.tags),
        blog=in_feed.blog or on_page.blog,
        feed_url=in_feed.feed_url,
        completeness=completeness,
        captured_at=max(filter(None, (on_page.captured_at, in_feed.captured_at)), default=None),
    )
    post = listed.over(post) if listed else post
    post.language = post.language or in_feed.language
    if on_page.is_protected:
        post.title = without_protected(post.title)
    return JoinedPost(post, body, page, entry)


def _fuller(
    page: Version | None, entry: Version | None
) -> tuple[Version | None, Completeness | None]:
    """The one that gives the text, and how complete that is.

    It is the page, unless the feed has over twice as much. A feed may give a teaser without saying
    so, and a little longer than the page's. Only far more text shows that it has the whole post.
    """
    on_page = page.post.completeness if page else None
    if page and (page.post.is_protected or (on_page == "teaser" and not entry)):
        return page, on_page
    if page and page.post.text_source and 2 * page.chars >= (entry.chars if entry else 0):
        return page, on_page
    if not (page and entry):
        return entry, entry and entry.post.completeness
    in_feed = entry.post.completeness
    if on_page != "teaser":
        return entry, in_feed or on_page
    is_whole = in_feed != "summary" and entry.chars > 2 * page.chars + _MAX_EXCERPT_CHARS
    return entry if entry.post.text_source else page, "whole" if is_whole else "teaser"


def _with_own_offset(in_feed: datetime | None, on_page: datetime | None) -> datetime | None:
    """Many feeds give UTC, where the page gives the same moment in the blog's own zone."""
    if in_feed is None or on_page is None:
        return in_feed or on_page
    is_same = abs(in_feed - on_page) < timedelta(minutes=1)
    return on_page if is_same and not in_feed.utcoffset() else in_feed
