"""A collection opened from Python: SQL, search and its captures. See docs/python.md."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from blogquality.analysis.changes.timeline import key_for, period_of
from blogquality.analysis.sql.database import SqlDatabase
from blogquality.api.search import SearchKeywords, SearchOptions, Time, search
from blogquality.errors import UserError
from blogquality.posts.post import Post
from blogquality.storage.capture import Capture
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

if TYPE_CHECKING:
    import pandas as pd


def open_collection(
    path: str | os.PathLike[str], functions: Iterable[Callable[..., Any]] = ()
) -> "OpenCollection":
    """Open a collection for reading. `functions` become virtual columns of the table `captures`."""
    return OpenCollection(Index(Path(path)), functions)


class OpenCollection:
    """A collection that is open for reading.

    Each call sees what a running crawl has committed by then.
    """

    def __init__(self, index: Index, functions: Iterable[Callable[..., Any]]) -> None:
        self._index, self._database = index, SqlDatabase(index, functions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._index.close()

    def query(
        self,
        sql: str,
        *,
        sample: float = 1,
        seed: int = 1,
        at: Time | None = None,
        mode: str = "recent",
    ) -> "pd.DataFrame":
        """Run SQL as `blogquality query` does, and return the result as a data frame."""
        with self._database.query(sql, sample, seed, period_of(at) if at else None, mode) as reader:
            return reader.read_pandas()

    def frame(self, table: str) -> "pd.DataFrame":
        """One of the tables that `query` knows, with its stored columns."""
        return self.query(f"FROM {table}")

    def search(
        self, words: str | Iterable[str], **options: Unpack[SearchKeywords]
    ) -> list[dict[str, Any]]:
        """Search as `blogquality search` does, and return the list that its `--json` prints.

        The keywords are the command's options, such as `site`, `since`, `in_block` and `limit`.
        Each takes the same text, or the natural value: a list of names, a year, date or datetime,
        a number, or a pair of numbers for `jump`.
        """
        text = words if isinstance(words, str) else " ".join(words)
        return [result.to_json() for result in search(self._index, text, SearchOptions(**options))]

    def posts(self, blog: str | None = None) -> Iterator[Post]:
        """The posts of all blogs, or of the one at this URL; each blog's oldest first."""
        if blog is None:
            return stored_posts(self._index)
        self._index.update_documents()
        known = [row["blog"] for row in self._index.rows("SELECT DISTINCT blog FROM documents")]
        if not (wanted := [url for url in known if url and key_of(url) == key_for(blog)]):
            raise UserError(f"{self._index.folder} has no blog at {blog}")
        return stored_posts(self._index, wanted)

    def captures(self, url: str | None = None) -> Iterator[Capture]:
        """All captures in the archive's order, or those of one URL from the oldest on."""
        self._index.update_captures()
        if url is None:
            rows = self._index.rows("FROM archived ORDER BY id")
        else:
            key = key_for(url)
            rows = self._index.rows("FROM archived WHERE key = ? ORDER BY captured_at, id", [key])
        return map(self._index.capture, rows)
