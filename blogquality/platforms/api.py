"""How a platform describes the API that lists its posts."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from blogquality.extract.html.page import Page
from blogquality.posts.listings.page import ListingPage

WRONG_SHAPE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What a reader raises for a reply that is not what it expects."""


@dataclass(frozen=True)
class ApiReply:
    """A successful response of an API."""

    url: str
    """The URL that was asked for."""
    body: bytes
    header: Callable[[str], str]
    """Gives the value of a response header, or an empty string."""

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class PostsApi:
    """An API that lists all a blog's posts, page by page. It names URLs and reads replies."""

    first_url: Callable[[Page], str | None]
    """Given the blog's home page: the URL of the first page, or None if this blog has no API."""
    read: Callable[[ApiReply], ListingPage]
    """Its URLs may be relative. For a reply of the wrong shape, it need only raise the ValueError,
    TypeError, LookupError or AttributeError that reading it causes."""
    is_linked: bool = False
    """Whether `first_url` looks for a link to the API, and so can be tried on any blog."""
    text_url: Callable[[Page], str | None] | None = None
    """In place of `first_url` in a harvest of texts, if only another query gives each post's
    `html`. `read` gets its replies too."""
    smaller_url: Callable[[str], str | None] | None = None
    """Given the URL of a page that was too much for the server, or for us: that of a shorter page
    that begins with the same post. None for another API's URL."""
