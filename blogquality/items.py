"""What the item pipelines receive."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.blog import Blog
from blogquality.features.column import Value
from blogquality.posts.post import Post
from blogquality.storage.seed import Seed

T = TypeVar("T")


@dataclass(eq=False, repr=False)
class BlogItem:
    """A blog on its way to a row. Seeds that turn out to be no blog never become items."""

    blog: Blog
    features: dict[str, Value]
    """The row so far, by column name."""
    seed: Seed
    evidence: dict[str, list[str]] = field(default_factory=dict)
    """For some columns, the findings that the value rests on."""
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)
    failed_pipelines: list[str] = field(default_factory=list)
    """Those that left a cell empty because its column raised an exception."""

    def __post_init__(self) -> None:
        self._ahead: dict[object, tuple[list[object], Any]] = {}

    def compute_ahead(self, work: Callable[[Blog], object]) -> None:
        """Keep the result of some work on the blog, or its exception, for `compute`."""
        try:
            result = work(self.blog)
        except Exception as error:
            result = error
        self._ahead[work] = self._parts(), result

    def compute(self, work: Callable[[Blog], T]) -> T:
        """The result of work on the blog: the kept one, unless a pipeline has changed the blog."""
        if work not in self._ahead:
            return work(self.blog)
        parts, result = self._ahead.pop(work)
        if parts != self._parts():
            return work(self.blog)
        if isinstance(result, Exception):
            raise result
        kept: T = result
        return kept

    def _parts(self) -> list[object]:
        parts = (getattr(self.blog, each.name) for each in fields(self.blog))
        return [list(part) if isinstance(part, list) else part for part in parts]

    def __repr__(self) -> str:
        return f"<BlogItem {self.blog.url}>"


@dataclass(repr=False)
class PostItem(Post):
    """A harvested post on its way through the pipelines."""

    def __repr__(self) -> str:
        return f"<PostItem {self.url}>"
