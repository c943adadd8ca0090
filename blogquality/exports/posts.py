"""The posts that a format of posts writes, with their near-duplicates marked."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.grouping import TIGHT_BANDS, groups
from blogquality.blog.blog import MAX_TEXT_CHARS
from blogquality.errors import UserError
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.extract.text.words import words
from blogquality.posts.post import Post
from blogquality.settings import DUPLICATE_MIN_WORDS, DUPLICATE_THRESHOLD
from blogquality.storage.index.posts import stored_heads, stored_posts
from blogquality.utils.messages import counted
from blogquality.utils.process import release_memory
from blogquality.utils.progress import tracked

_TEXT, _TIME = pa.string(), pa.timestamp("us", "UTC")
_COMMENT = pa.struct(
    {
        **dict.fromkeys(("id", "parent_id", "kind", "author", "author_url"), _TEXT),
        "published_at": _TIME,
        **dict.fromkeys(("text", "markdown"), _TEXT),
    }
)
SCHEMA = pa.schema(
    {
        "url": _TEXT,
        "blog": _TEXT,
        "title": _TEXT,
        "published_at": _TIME,
        "published_on": pa.date32(),
        "author": _TEXT,
        "tags": pa.list_(_TEXT),
        "language": _TEXT,
        "text": _TEXT,
        "markdown": _TEXT,
        "text_source": _TEXT,
        "is_protected": pa.bool_(),
        "captured_at": _TIME,
        "duplicate_of": _TEXT,
        "extra": _TEXT,
        "id": _TEXT,
        "authors": pa.list_(_TEXT),
        "completeness": _TEXT,
        "former_urls": pa.list_(_TEXT),
        "record_id": _TEXT,
        "comments": pa.list_(_COMMENT),
        "licence": _TEXT,
        "reservations": pa.list_(_TEXT),
    }
)
"""The fields of an exported post, in their order."""
_LINE_BREAKING = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass
class ExportedPost(Post):
    """A post, and the URL of the earlier post that it repeats, if there is one."""

    duplicate_of: str | None = None

    def to_row(self) -> dict[str, Any]:
        comments = None if self.comments is None else [vars(each) for each in self.comments]
        return {name: getattr(self, name) for name in SCHEMA.names} | {"comments": comments}


class SelectedPosts:
    """The posts of a selection, blog by blog and oldest first. Raises a UserError if it has none.

    They are read once to be compared, and then again, so that only one is in memory at a time.
    """

    def __init__(
        self,
        selection: Selection,
        *,
        compare: bool = True,
        among: Callable[[Post], bool] = lambda _: True,
    ) -> None:
        """Without `compare`, no post is marked as a near-duplicate.

        A post for which `among` is false is neither marked nor taken for another's original.
        """
        self._index, self._blogs = selection.index, selection.blogs
        self._total = sum(1 for _ in stored_heads(self._index, self._blogs))
        if not self._total and self._blogs is None:
            raise UserError(f"{self._index.folder} has no posts; crawl or harvest some blogs first")
        if not self._total:
            raise UserError("the archive has no posts of the chosen blogs")
        self._originals: dict[int, str] = {}
        if compare:
            posts = tracked(stored_posts(self._index, self._blogs), "Comparing posts", self._total)
            self._originals = _near_duplicates(posts, among)
            release_memory()

    def __iter__(self) -> Iterator[ExportedPost]:
        posts = tracked(stored_posts(self._index, self._blogs), "Writing posts", self._total)
        for n, post in enumerate(posts):
            yield ExportedPost(**vars(post), duplicate_of=self._originals.get(n))

    def summary(self, path: Path, unwritten: int = 0) -> ExportSummary:
        duplicates = len(self._originals)
        marked = f"; near-duplicates marked: {duplicates:,}" if duplicates else ""
        line = f"Wrote {counted(self._total - unwritten, 'post')} to {path}{marked}."
        return ExportSummary({"rows": self._total, "duplicates": duplicates}, [line])


def _near_duplicates(posts: Iterator[Post], among: Callable[[Post], bool]) -> dict[int, str]:
    """By the position of each post that repeats an earlier published one, that one's URL."""
    sketches, about = list[Fingerprint](), list[tuple[bool, Any, int, str]]()
    for n, post in enumerate(posts):
        if among(post) and len(found := words(post.text[:MAX_TEXT_CHARS])) >= DUPLICATE_MIN_WORDS:
            sketches.append(Fingerprint.of([found]))
            about.append((not post.published_at, post.published_at, n, post.url))
    originals: dict[int, str] = {}
    alike = groups(
        sketches,
        lambda a, b: sketches[a].similarity(sketches[b]) >= DUPLICATE_THRESHOLD,
        TIGHT_BANDS,
    )
    for group in alike:
        (*_, url), *later = sorted(about[n] for n in group)
        originals |= {position: url for _, _, position, _ in later}
    return originals


def as_json(value: object) -> str:
    """JSON that is one line for any reader, and valid as YAML too."""
    text = json.dumps(value, ensure_ascii=False, default=lambda moment: moment.isoformat())
    return _LINE_BREAKING.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
