"""What an outcome keeps of one batch of a harvest. docs/collection.md gives the format."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self


class SavedPost(NamedTuple):
    """A page that a harvest has found to be a post, and what its listing said of it."""

    url: str
    """Of the capture that has the page."""
    listed: dict[str, Any]
    """Any of `title`, `published_at` (ISO 8601), `author` and `tags`, from an engine's API."""
    extra: dict[str, Any]
    """What users' pipelines have added."""
    is_dropped: bool = False
    """Whether a pipeline has dropped it."""


@dataclass
class HarvestBatch:
    """The addresses that a batch has dealt with, and the further ones that it has come upon."""

    posts: list[SavedPost] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {"posts": self.posts}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls([SavedPost(*post) for post in data["posts"]])
