"""Myriad's virtual columns: functions of a stored page, called as a query needs them."""

import inspect
import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any

from selectolax.lexbor import SelectolaxError

from blogquality.analysis.sql.functions import declared_type, type_of
from blogquality.errors import UserError
from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.segments import segments_of
from blogquality.extract.text.words import squeeze
from blogquality.storage.capture import Capture
from blogquality.storage.index.store import Index

PAGE = (
    "content_file || ' ' || concat_ws(' ', content_offset, epoch_us(captured_at), "
    "coalesce(status, 0), coalesce(mime, ''), url)"
)
"""All that is needed to open a capture, as one value."""
BUILT_IN = ("title", "text", "main_text", "language", "html")
"""The attributes of a `Page` that are columns."""
_VECTOR = 2_048
_PROBES = 50


class VirtualColumns:
    """The columns of `captures` that are computed from the page, as functions in DuckDB.

    They are the built-in ones such as `title`, the CSS selectors, and a user's own functions.
    """

    def __init__(self, index: Index, functions: Iterable[Callable[..., Any]] = ()) -> None:
        self._index = index
        self.own = {function.__name__: function for function in functions}
        self.failure: UserError | None = None
        self._named: tuple[str, ...] = ()
        self._lock = threading.Lock()
        self._registered: set[str] = set()
        self._capture = lru_cache(16)(self._open)
        # DuckDB computes a column at a time, so a page's columns are taken while it is parsed.
        self._built_ins = lru_cache(2 * _VECTOR)(self._all_built_ins)
        self.register("built_in", self._built_in, ["VARCHAR"] * 2, "VARCHAR")
        self.register("in_block", self._in_block, ["VARCHAR"] * 2, "VARCHAR")
        self.register("css", self._first, ["VARCHAR"] * 2, "VARCHAR")
        self.register("css_all", self._texts, ["VARCHAR"] * 2, "VARCHAR[]")
        self.register("css_attr", self._attributes, ["VARCHAR"] * 3, "VARCHAR[]")

    def expressions(self, words: set[str], pages: Any) -> list[str]:
        """SQL for the columns among a query's words. `pages` is a relation of its sample."""
        self._named = tuple(name for name in BUILT_IN if name in words and name not in self.own)
        self._built_ins.cache_clear()
        self.failure = None
        found = [f"built_in(page, '{name}') AS {name}" for name in self._named]
        for name in (name for name in self.own if name.lower() in words):
            if name not in self._registered:
                self._register_own(name, pages)
            found.append(f'"own_{name}"(page) AS "{name}"')
        return found

    def _open(self, page: str) -> Capture:
        try:
            file, offset, micros, status, mime, url = page.split(" ", 5)
            at = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=int(micros))
            place = self._index.folder / "warc" / Path(file).name, int(offset)
        except ValueError:
            raise UserError("give the column page first, as in css(page, 'h1')") from None
        return Capture(
            url, at, int(status) or None, mime or None, place, self._index.forget_captures
        )

    def _all_built_ins(self, page: str) -> dict[str, str | None]:
        parsed = self._capture(page).page
        return {name: getattr(parsed, name) for name in self._named} if parsed else {}

    def _built_in(self, page: str, name: str) -> str | None:
        if len(self._named) > 1:
            return self._built_ins(page).get(name)
        return self._all_built_ins(page).get(name)

    def _in_block(self, page: str, label: str) -> str | None:
        if label not in tuple(Label):
            raise UserError(f"no block {label}; there are {', '.join(Label)}")
        parsed = self._capture(page).page
        if parsed is None:
            return None
        return "\n".join(k.text for k in segments_of(parsed) if k.label == label)

    def _select(self, page: str, selector: str) -> list[Any] | None:
        parsed = self._capture(page).page
        try:
            return parsed.css(selector) if parsed else None
        except SelectolaxError:
            raise UserError(f"{selector} is no CSS selector; mend it") from None

    def _first(self, page: str, selector: str) -> str | None:
        nodes = self._select(page, selector)
        return squeeze(nodes[0].text()) if nodes else None

    def _texts(self, page: str, selector: str) -> list[str] | None:
        nodes = self._select(page, selector)
        return None if nodes is None else [squeeze(node.text()) for node in nodes]

    def _attributes(self, page: str, selector: str, name: str) -> list[str] | None:
        nodes = self._select(page, selector)
        return nodes and [node.attributes[name] or "" for node in nodes if name in node.attributes]

    def _register_own(self, name: str, pages: Any) -> None:
        function = self.own[name]
        wants_page = next(iter(inspect.signature(function).parameters)) == "page"

        @lru_cache(_PROBES)
        def call(page: str) -> Any:
            capture = self._capture(page)
            try:
                argument = capture.page if wants_page else capture
                return argument and function(argument)
            except Exception as error:
                raise UserError(f"{name} failed on {capture.url}: {error!r}; mend it") from error

        kind = declared_type(function) or type_of(
            call(page) for (page,) in pages.limit(_PROBES).fetchall() if page
        )
        self.register(f"own_{name}", call, ["VARCHAR"], kind)
        self._registered.add(name)

    def register(
        self, name: str, function: Callable[..., Any], takes: list[str], gives: str
    ) -> None:
        """Make a Python function callable from SQL. A UserError from it is kept in `failure`."""

        def guarded(*arguments: Any) -> Any:
            try:
                with self._lock:
                    return None if None in arguments else function(*arguments)
            except UserError as error:
                self.failure = error
                raise

        guarded.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        # With side effects it is called once a row, and only after the filters on stored columns.
        create: Any = self._index.db.create_function
        create(name, guarded, takes, gives, null_handling="special", side_effects=True)
