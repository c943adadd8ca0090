"""What the item pipelines receive."""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, TypeVar

from itemadapter.adapter import DictAdapter, ItemAdapter

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.blog.blog import Blog
from blogquality.features.column import Value
from blogquality.posts.comment import Comment
from blogquality.posts.post import Post
from blogquality.storage.seed import Seed

T = TypeVar("T")


@dataclass(eq=False, repr=False)
class BlogItem(MutableMapping[str, Value]):
    """A blog on its way to a row. Seeds that turn out to be no blog never become items.

    As a mapping, and to ItemAdapter and Scrapy's exporters, it is that row: `item["title"]`.
    """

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

    def __getitem__(self, name: str) -> Value:
        return self.features[name]

    def __setitem__(self, name: str, value: Value) -> None:
        self.features[name] = value

    def __delitem__(self, name: str) -> None:
        del self.features[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def __hash__(self) -> int:
        return hash(self.seed.text)

    def __repr__(self) -> str:
        return f"<BlogItem {self.blog.url}>"


class _BlogItemAdapter(DictAdapter):
    """Shows Scrapy the row, and not the dataclass, whose parsed pages cannot be serialised."""

    @classmethod
    def is_item(cls, item: Any) -> bool:
        return isinstance(item, BlogItem)

    @classmethod
    def is_item_class(cls, item_class: type) -> bool:
        return issubclass(item_class, BlogItem)

    def __getitem__(self, name: str) -> Any:
        return getattr(self.item, name) if name in ("blog", "features") else self.item[name]


ItemAdapter.ADAPTER_CLASSES.appendleft(_BlogItemAdapter)  # type: ignore[attr-defined]
_ISO_8601 = {"serializer": lambda time: time and time.isoformat()}
_AS_JSON_DATA = {"serializer": lambda comments: comments and [k.to_json() for k in comments]}


@dataclass(repr=False)
class PostItem(Post):
    """A harvested post on its way through the pipelines."""

    published_at: datetime | None = field(default=None, metadata=_ISO_8601)
    captured_at: datetime | None = field(default=None, metadata=_ISO_8601)
    comments: list[Comment] | None = field(default=None, metadata=_AS_JSON_DATA)

    def __repr__(self) -> str:
        return f"<PostItem {self.url}>"
