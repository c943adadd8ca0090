"""The Python interface to archives, collections and pairs of pages. See docs/python.md."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from blogquality.analysis.changes.timeline import key_for
from blogquality.analysis.similarity.pages import (
    TEMPLATE_METHODS,
    TEXT_METHODS,
    Similarity,
    SimilarityMethod,
)
from blogquality.analysis.sql.database import SqlDatabase
from blogquality.errors import Refusal, UserError
from blogquality.extract.html.page import Page
from blogquality.storage.capture import Capture
from blogquality.storage.importing.intake import captures_in
from blogquality.storage.index.store import Index
from blogquality.tables.user_files import read_bytes
from blogquality.utils.periods import period

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)
Place = str | os.PathLike[str]
Markup = str | bytes | Path | Page | Capture


def read_archive(path: Place) -> Iterator[Capture]:
    """The captures of a WARC or ARC file, streamed. Damage is logged as a warning, and skipped."""
    return captures_in(Path(path), lambda damage: logger.warning("%s", damage))


def open_collection(path: Place, functions: Iterable[Callable[..., Any]] = ()) -> "OpenCollection":
    """`functions` become virtual columns of the table `captures`."""
    return OpenCollection(Index(Path(path)), functions)


class OpenCollection:
    """Only reads, and sees what a running crawl has committed by the time of each call."""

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
        at: str | None = None,
        mode: str = "recent",
    ) -> "pd.DataFrame":
        with self._database.query(sql, sample, seed, period(at) if at else None, mode) as reader:
            return reader.read_pandas()

    def frame(self, table: str) -> "pd.DataFrame":
        """One of the tables that `query` knows, with its stored columns."""
        return self.query(f"FROM {table}")

    def captures(self, url: str | None = None) -> Iterator[Capture]:
        """All of them in the archive's order, or those of one address by time."""
        self._index.update_captures()
        if url is None:
            rows = self._index.rows("FROM archived ORDER BY id")
        else:
            key = key_for(url)
            rows = self._index.rows("FROM archived WHERE key = ? ORDER BY captured_at, id", [key])
        return map(self._index.capture, rows)


def near_duplicate(
    one: Markup, other: Markup, method: str = "shingles", threshold: float | None = None
) -> Similarity:
    """Whether two pages have nearly the same main text, by `shingles` or by `fingerprint`."""
    return _method(TEXT_METHODS, method)(page_of(one), page_of(other), threshold)


def same_template(
    one: Markup, other: Markup, method: str = "paths", threshold: float | None = None
) -> Similarity:
    """Whether two pages are built alike, by tag `paths` or by `tree` edit distance."""
    return _method(TEMPLATE_METHODS, method)(page_of(one), page_of(other), threshold)


def _method(methods: Mapping[str, SimilarityMethod], name: str) -> SimilarityMethod:
    if name not in methods:
        raise UserError(f"no method {name}; there are {' and '.join(methods)}")
    return methods[name]


def page_of(given: Markup) -> Page:
    """A string is HTML, and a Path names a file."""
    if isinstance(given, Page):
        return given
    if isinstance(given, Capture):
        if given.page is None:
            raise UserError(f"the capture of {given.url} is no HTML page; name another")
        return given.page
    try:
        if isinstance(given, str):
            return Page(
                "http://page.invalid/", given.encode(errors="replace"), "text/html; charset=utf-8"
            )
        return Page(
            "http://page.invalid/", read_bytes(given, "page") if isinstance(given, Path) else given
        )
    except Refusal as refusal:
        name = given if isinstance(given, Path) else "the page"
        raise UserError(f"cannot parse {name}: {refusal.detail}") from refusal
