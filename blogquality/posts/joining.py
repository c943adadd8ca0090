"""Join what a post's page, its feed entry and its harvest say into one post."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from blogquality.extract.article.published import Published
from blogquality.extract.text.names import with_co_authors
from blogquality.posts.dates import joined_date
from blogquality.posts.post import Completeness, ListedPost, Post
from blogquality.posts.reading import without_protected
from blogquality.posts.versions import Version

_MAX_EXCERPT_CHARS = 600


class JoinedPost(NamedTuple):
    """A post, with the versions that it was joined from."""

    post: Post
    body: Version | None
    """The one that gave its text."""
    page: Version | None
    entry: Version | None
    edits: Mapping[str, Any] = {}


def joined(
    page: Version | None, entry: Version | None, listed: ListedPost | None = None
) -> JoinedPost:
    """The best of each field: the API's, or else the feed's, or else the page's."""
    on_page, in_feed = (each.post if each else Post("") for each in (page, entry))
    body, completeness = _fuller(page, entry)
    at, shown_on = joined_date(
        in_feed.published_at, Published(on_page.published_at, on_page.shown_on)
    )
    authors = with_co_authors(in_feed.authors, on_page.authors)
    post = replace(
        body.post if body else Post(""),
        url=on_page.url if page and (not entry or entry.key != page.key) else in_feed.url,
        title=in_feed.title or on_page.title,
        published_at=at,
        shown_on=shown_on,
        author=next(iter(authors), in_feed.author or on_page.author),
        authors=authors,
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
        return entry, entry.post.completeness if entry else None
    in_feed = entry.post.completeness
    if on_page != "teaser":
        return entry, in_feed or on_page
    is_whole = in_feed != "summary" and entry.chars > 2 * page.chars + _MAX_EXCERPT_CHARS
    return entry if entry.post.text_source else page, "whole" if is_whole else "teaser"
