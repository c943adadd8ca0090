"""A post, and the little that a listing says of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, Self

from blogquality.extract.article.published import Published
from blogquality.extract.dates import parse_local_date
from blogquality.extract.text.names import with_co_authors
from blogquality.posts.comment import Comment
from blogquality.posts.dates import joined_date, own_day

Completeness = Literal["whole", "teaser", "summary", "protected"]
_MAYBE_EMPTY = ("comment_count", "licence", "feed_capture")
_FLAGS = ("has_more_tags", "gives_text")


@dataclass
class Post:
    """One post of a blog. What is not known is None or empty."""

    url: str
    title: str | None = None
    published_at: datetime | None = None
    """With the blog's own offset. A date without a time or a zone is midnight in UTC."""
    author: str | None = None
    """The first of `authors`."""
    tags: list[str] = field(default_factory=list)
    """Its tags and categories."""
    text: str = ""
    markdown: str = ""
    text_source: str | None = None
    """`page`, `feed` or `api`; None if there is no text."""
    language: str | None = None
    is_protected: bool = False
    """Whether a password prompt stands in for the text."""
    blog: str | None = None
    """The home page of its blog."""
    extra: dict[str, Any] = field(default_factory=dict)
    """What pipelines have added: any JSON data, which is stored with the post."""
    feed_url: str | None = None
    captured_at: datetime | None = None
    """When the later of its page and its feed entry was fetched."""
    id: str | None = None
    """Unique in its collection, and the same after a move."""
    authors: list[str] = field(default_factory=list)
    completeness: Completeness | None = None
    """A `teaser` has the rest for members, and a `summary` is a feed's excerpt."""
    former_urls: list[str] = field(default_factory=list)
    comments: list[Comment] | None = None
    """Oldest first. None if it is unknown whether there are any."""
    record_id: str | None = None
    """The WARC record that the text came from."""
    shown_on: date | None = None
    """The day that its page shows, if `published_at` falls on another, as it may in UTC."""
    licence: str | None = None
    """An SPDX id such as `CC-BY-SA-4.0`, or else the URL of the terms."""
    reservations: list[str] = field(default_factory=list)
    """What its owner forbids, sorted: `noai`, `noarchive`, `noindex` and `tdm`."""

    @property
    def published_on(self) -> date | None:
        """The blog's own calendar day."""
        return own_day(self.published_at, self.url, self.shown_on) if self.published_at else None

    def to_row(self) -> dict[str, Any]:
        """The fields that an export has."""
        row = vars(self) | {"published_on": self.published_on}
        return {name: value for name, value in row.items() if name not in ("feed_url", "shown_on")}


class ListedPost(NamedTuple):
    """A post as an API, a feed, a sitemap or a page of posts lists it. None is "not said"."""

    url: str
    title: str | None = None
    published_at: datetime | None = None
    author: str | None = None
    tags: Sequence[str] | None = None
    version: str | None = None
    """Changes when the listing says that the post has: a time of update, or a digest."""
    co_authors: Sequence[str] = ()
    """Those after `author`."""
    id: str | None = None
    """What its platform calls it, as in the URLs and replies of an API of comments."""
    comment_count: int | None = None
    html: str | None = None
    """Its whole text, never an excerpt. A harvest of texts then needs no page."""
    gate: Literal["teaser", "protected"] | None = None
    """Whether it is for members, or behind a password. Its `html` is then not used."""
    has_more_tags: bool = False
    """Whether `tags` are only some of them."""
    gives_text: bool = False
    """Whether a harvest has taken its text from a listing, and not from its page."""
    licence: str | None = None
    """The one that its entry in a feed states."""
    feed_capture: str | None = None
    """In a web archive, the capture of a feed that has its whole text: `URL#timestamp`."""

    @classmethod
    def from_json(cls, url: str, said: Mapping[str, Any]) -> Self:
        """A field that a pipeline has removed is null there, and empty here."""
        title, author = (str(said[k] or "") if k in said else None for k in ("title", "author"))
        tags = [str(tag) for tag in said["tags"] or ()] if "tags" in said else None
        at = parse_local_date(str(said.get("published_at") or ""))
        more = {name: said[name] for name in (*_MAYBE_EMPTY, "id", *_FLAGS) if name in said}
        return cls(url, title, at, author, tags, None, said.get("co_authors") or (), **more)

    def to_json(self) -> dict[str, Any]:
        """What it says besides its URL, version and text, as an outcome stores that."""
        at, tags = self.published_at and self.published_at.isoformat(), list(self.tags or ())
        said = {"title": self.title, "published_at": at, "author": self.author, "tags": tags}
        said |= {"co_authors": list(self.co_authors), "id": self.id}
        said |= {name: getattr(self, name) for name in _FLAGS}
        known = {k: getattr(self, k) for k in _MAYBE_EMPTY if getattr(self, k) is not None}
        return {name: value for name, value in said.items() if value} | known

    def over(self, post: Post) -> Post:
        """The post, with what this says in place of its own fields."""
        authors = post.authors if self.author is None else []
        if self.author:
            authors = with_co_authors([self.author, *self.co_authors], post.authors)
        at, shown_on = joined_date(self.published_at, Published(post.published_at, post.shown_on))
        tags = post.tags if self.tags is None else self.tags
        return replace(
            post,
            title=post.title if self.title is None else self.title or None,
            published_at=at,
            shown_on=shown_on,
            author=post.author if self.author is None else next(iter(authors), None),
            authors=list(authors),
            tags=list(dict.fromkeys([*tags, *post.tags]) if self.has_more_tags else tags),
        )
