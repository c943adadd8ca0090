"""A comment on a post."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self


@dataclass
class Comment:
    """What a reader wrote under a post, or another site's notice of a link to it."""

    id: str
    """Unique within the post, and the same whether a page, a feed or an API gave the comment."""
    parent_id: str | None = None
    """The `id` of the comment that it answers."""
    kind: Literal["comment", "pingback"] = "comment"
    author: str | None = None
    author_url: str | None = None
    published_at: datetime | None = None
    text: str = ""
    markdown: str = ""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"published_at": self.published_at and self.published_at.isoformat()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        at = data["published_at"]
        return cls(**{**data, "published_at": at and datetime.fromisoformat(at)})
