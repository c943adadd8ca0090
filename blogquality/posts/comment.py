"""A comment on a post."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self
from urllib.parse import unquote

_EMAIL = r"(?<![\w.+@-])(?:mailto:)?[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\[email\sprotected\]"
_IP = (
    r"(?<![\w.])(?:IP:? ?)?(?:\d{1,3}\.){2}(?:\d{1,3}|[*x]+)\.(?:\d{1,3}|[*x]+)(?![\w.])"
    r"|(?<![\w:])(?=[\da-f:]*(?:::|(?::[\da-f]+){7}))[\da-f]{4}(?::[\da-f]{0,4}){2,7}(?![\w:])"
)
_ADDRESS = re.compile(rf"[(<\[]?(?:{_EMAIL}|{_IP})[)>\]]?", re.I)
_WEB_URL = re.compile(r"https?://[^\s/@\[]+(?:[/?#]\S*)?", re.I)


@dataclass
class Comment:
    """What a reader wrote under a post, or another site's notice of a link to it.

    An e-mail or IP address is never kept as the author's name or URL.
    """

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

    def __post_init__(self) -> None:
        if self.author and _ADDRESS.search(self.author):
            self.author = " ".join(_ADDRESS.sub("", self.author).split()).strip(" ,|-")
        self.author = self.author or None
        url = self.author_url or ""
        if not _WEB_URL.fullmatch(url) or _ADDRESS.search(unquote(url)) or "/cdn-cgi/l/" in url:
            self.author_url = None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"published_at": self.published_at and self.published_at.isoformat()}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        at = data["published_at"]
        return cls(**{**data, "published_at": at and datetime.fromisoformat(at)})
