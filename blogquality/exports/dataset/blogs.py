"""The blogs of a dataset: which are suspected spam, and the rows of those with a post in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from blogquality.analysis.learning.labels import calls_spam, leaning_of
from blogquality.extract import urls
from blogquality.features.judgement.judge import SUSPECTED
from blogquality.posts.post import Post
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.named_blogs import home_title
from blogquality.storage.index.store import Index
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows

# Seeds, labels and pipelines' columns are the user's own, and a feed's URL may hold a secret.
_PUBLIC_COLUMNS = (
    *("url", "title", "description", "licence", "generator", "site_status"),
    *("judged_kind", "judged_topic"),
)
_HARVESTED = "SELECT DISTINCT url FROM outcome_heads WHERE kind = 'harvest' AND url NOTNULL"


@dataclass(slots=True)
class _Blog:
    cells: dict[str, str | None]
    is_spam: bool = False
    is_judged: bool = False
    languages: Counter[str | None] = field(default_factory=Counter)
    """Of its posts in the dataset."""
    comments: int | None = None
    days: tuple[date, date] | None = None


class DatasetBlogs:
    """The collection's blogs. An imported one has no row, and so only a URL and a title."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._harvested = {key_of(row["url"]) for row in index.rows(_HARVESTED)}
        self._measured = {key_of(blog.cells["url"] or ""): blog for blog in _measured(index)}
        self._kept: dict[str, _Blog] = {}
        self.suspected: dict[str, str] = {}
        """The URLs of the blogs for which `is_spam` has been true, by their keys."""

    def is_spam(self, post: Post) -> bool:
        key, blog = self._blog_of(post)
        if blog.is_spam:
            self.suspected[key] = blog.cells["url"] or key
        return blog.is_spam

    def add(self, post: Post) -> str | None:
        """Count a post of the dataset, and return the URL of its blog."""
        blog = self._kept.setdefault(*self._blog_of(post))
        blog.languages[post.language] += 1
        if post.comments is not None:
            blog.comments = (blog.comments or 0) + len(post.comments)
        if day := post.published_on:
            days = (day, *(blog.days or ()))
            blog.days = min(days), max(days)
        return blog.cells["url"]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Those of the blogs that a post was added to."""
        for key, blog in self._kept.items():
            first, last = blog.days or (None, None)
            url, title = blog.cells["url"], blog.cells.get("title")
            yield blog.cells | {
                "title": title or (url and home_title(self._index, url)),
                "language": next((k for k, _ in blog.languages.most_common() if k), None),
                "is_harvested": key in self._harvested,
                "post_count": blog.languages.total(),
                "comment_count": blog.comments,
                "first_post_on": first,
                "last_post_on": last,
            }

    @property
    def unharvested(self) -> int:
        return len(self._kept.keys() - self._harvested)

    @property
    def unjudged(self) -> int:
        """How many of the dataset's blogs were not checked for spam."""
        return sum(not blog.is_judged for blog in self._kept.values())

    def _blog_of(self, post: Post) -> tuple[str, _Blog]:
        """An imported post names only its site, so it goes to the blog whose folder it is in."""
        home = post.blog or urls.origin_of(post.url) + "/"
        key, parts = key_of(home), key_of(post.url).partition("?")[0].split("/")
        folders = ("/".join(parts[:n]) for n in range(len(parts), 1, -1))
        for each in (key, *(folders if urls.path_of(home) == "/" else ())):
            if each in self._measured:
                return each, self._measured[each]
        return key, _Blog({"url": home})


def _measured(index: Index) -> Iterator[_Blog]:
    """A label of praise that was given in review overrules the model's suspicion."""
    reviewed, table = ReviewLabels(index.folder), trusted_table(index.folder, FEATURES)
    for seed, written, spam, *public in read_rows(
        table, "seed", "label", "judged_spam", *_PUBLIC_COLUMNS
    ):
        url = public[0]
        label = reviewed.label(url, seed, written)
        is_cleared = reviewed.has(url) and leaning_of(label) > 0
        is_suspected = bool(spam) and float(spam) >= SUSPECTED and not is_cleared
        cells = {name: cell or None for name, cell in zip(_PUBLIC_COLUMNS, public, strict=True)}
        yield _Blog(cells, is_suspected or calls_spam(label), bool(spam) or is_cleared)
