"""What an outcome keeps of a harvest's search for comments. docs/collection.md gives the format."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

COMMENTS_ROLE, COMMENTS_PAGE_ROLE = "listed comments", "comments page"
"""The roles of the fetches of an API or feed of comments, and of a further page of comments."""


class CommentSource(StrEnum):
    """What a URL is asked for."""

    HOME = "home"
    """The home page, which names the next three."""
    ALL = "all"
    """All the blog's comments, the newest first."""
    NEWS = "news"
    """The ids of all the blog's comments."""
    RECENT = "recent"
    """A feed of the blog's newest comments."""
    API = "api"
    """One post's comments, from an API or a feed."""
    POST = "post"
    """A post's own page, or its entry in a listing."""
    PAGE = "page"
    """A further page of a post's comments."""


@dataclass
class CommentStep:
    """What one response has shown of comments. Their texts stay in the response."""

    url: str
    source: CommentSource
    post: str = ""
    """The URL of the post, unless the step is about the whole blog."""
    failure: str = ""
    ids: dict[str, list[str]] = field(default_factory=dict)
    """Of the comments that it has, by the URL of their post."""
    leads: list[tuple[CommentSource, str]] = field(default_factory=list)
    total: int | None = None
    """How many comments it says that the post has, or the blog."""
    is_page: bool = False
    """Whether the post's own page was read."""
    is_elsewhere: bool = False
    """Whether the post's comments are with a service, or behind its password."""
    comments: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """As JSON, if only the code of a user's platform can read the response."""

    def to_json(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v or (k == "total" and v == 0)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        leads = [(CommentSource(source), url) for source, url in data.get("leads", ())]
        return replace(cls(**data), source=CommentSource(data["source"]), leads=leads)
