"""How a platform describes the API or the feed that lists its comments."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from blogquality.extract.html.page import Page
from blogquality.platforms.api import ApiReply
from blogquality.posts.post import ListedPost


class ListedComment(NamedTuple):
    """A comment as an API or a feed gives it."""

    id: str
    html: str | None
    """None if the reply only names the comment."""
    post_url: str | None = None
    """Needed in a listing of the whole blog's comments."""
    parent_id: str | None = None
    author: str | None = None
    author_url: str | None = None
    published_at: datetime | None = None
    is_pingback: bool = False


@dataclass
class CommentsPage:
    """One reply of an API of comments."""

    comments: list[ListedComment]
    next_urls: list[str] = field(default_factory=list)
    """Its next page, and the replies that it has left out."""
    total: int | None = None
    """How many comments all its pages have together, if it says so."""


@dataclass(frozen=True)
class CommentsApi:
    """An API or a feed of comments. It names URLs and reads replies, and fetches nothing."""

    url_pattern: str
    """A regular expression that is found in each of its URLs, by which its replies are known."""
    read: Callable[[ApiReply], CommentsPage]
    """For a reply of the wrong shape, it need only raise the error that reading it causes."""
    blog_url: Callable[[Page], str | None] | None = None
    """Given the home page: where all the blog's comments are listed, the newest first."""
    post_url: Callable[[Page | None, ListedPost], str | None] | None = None
    """Where one post's comments are, given its page, if that was fetched, and its listing."""
    news_url: Callable[[Page], str | None] | None = None
    """In place of `blog_url`: a listing, in any order, that only names the blog's comments."""
    is_partial: bool = False
    """Whether it gives only a post's newest comments, so that its pages are the better source."""

    def has_url(self, url: str) -> bool:
        return bool(re.search(self.url_pattern, url))
