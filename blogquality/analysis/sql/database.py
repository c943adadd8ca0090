"""SQL over a collection, after Myriad: stored and virtual columns, and repeatable samples."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from blogquality.analysis.changes.timeline import Timeline
from blogquality.analysis.sql.operators import MACROS, register_operators
from blogquality.analysis.sql.virtual_columns import PAGE, VirtualColumns
from blogquality.errors import UserError
from blogquality.storage.index.cells import naive
from blogquality.storage.index.comments import comments_at, update_comments
from blogquality.storage.index.posts import WITH_TEXTS, heads_at, update_posts
from blogquality.storage.index.store import Index
from blogquality.storage.index.tables import Tables
from blogquality.storage.index.versions import documents_sql
from blogquality.utils.periods import Period

# For each table, its rows, and the text by which one is drawn into a sample.
_TABLES = {
    "blogs": ("FROM feature_rows", "url"),
    "rejected": ("FROM rejected_rows", "seed"),
    "visits": (
        'SELECT * EXCLUDE (file, "offset", post_times, pending, is_stale, alerts, has_entries, '
        "site_owner, disowns) FROM outcomes",
        "id",
    ),
    "alerts": (
        "SELECT visited_at, url, seed, unnest(alerts, max_depth := 2) FROM outcomes",
        "url || kind",
    ),
    "captures": (
        "SELECT url, captured_at, status, mime, bytes, digest, type, location, site, blog, role, "
        f'visit, file, "offset", {PAGE} AS page, id FROM captures_then',
        "url || epoch_us(captured_at)",
    ),
    "posts": ("FROM posts_then", "url"),
    "comments": ("FROM comments_then", "post_id || id"),
    "links": (
        "SELECT source, target, anchor, kind, rel, votes, blog, d.site AS source_site, "
        "regexp_extract(target_key, '^[^/?]*') AS target_site, found_in, captured_at "
        "FROM mentions JOIN documents_then d ON d.id = document",
        "source || ' ' || target",
    ),
}
_PARSED = {"posts", "comments", "links"}
_WORD = re.compile(r"'(?:[^']|'')*'|--.*|(\w+)")
_BATCH = 2_048


class SqlDatabase:
    """A collection as SQL tables in DuckDB.

    Only the tables and columns that a query names are brought up to date or computed.
    """

    def __init__(self, index: Index, functions: Iterable[Callable[..., Any]] = ()) -> None:
        self._index = index
        self._tables = Tables(index)
        self._virtual = VirtualColumns(index, functions)
        register_operators(index, self._virtual.register)

    @contextmanager
    def query(
        self,
        sql: str,
        sample: float = 1,
        seed: int = 1,
        at: Period | None = None,
        mode: str = "recent",
    ) -> Iterator[Any]:
        """Run a query on a sample of the tables as of a time, and yield an Arrow reader of it."""
        if not 0 < sample <= 1:
            raise UserError(f"a sample of {sample:g} will not do; give a share, as 0.01 for 1%")
        words = {word.lower() for word in _WORD.findall(sql)}
        is_about_all = not words.isdisjoint(("tables", "information_schema", "duckdb_views"))
        macros = sorted(words & MACROS.keys())
        words |= {"captures"} if "page_at" in macros else set()
        wanted = [name for name in _TABLES if name in words or is_about_all]
        is_parsed = bool(macros or _PARSED & {*wanted} or (at and mode == "coherent"))
        self._update(wanted, is_parsed=is_parsed)
        with self._index.db.cursor() as cursor:
            try:
                if is_parsed or "captures" in wanted:
                    self._define_sources(cursor, at, mode, wanted)
                for name in wanted:
                    view = self._view(cursor, name, words, sample, seed)
                    if name == "captures":
                        cursor.execute(f"CREATE TEMP VIEW numbered_captures AS {view}")
                        view = "SELECT * EXCLUDE (id) FROM numbered_captures"
                    cursor.execute(f"CREATE TEMP VIEW {name} AS {view}")
                for name in macros:
                    cursor.execute(f"CREATE TEMP MACRO {name}{MACROS[name]}")
                result = cursor.sql(sql)
                if result is None:
                    raise UserError("that gives no rows; write a query, as in SELECT * FROM blogs")
                yield result.to_arrow_reader(_BATCH)
            except (duckdb.Error, pa.ArrowException, OSError) as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                if not self._virtual.failure and self._index.is_to_blame(error):
                    raise self._index.failure(error) from error
                raise self._virtual.failure or UserError(_explained(error)) from error

    def _define_sources(self, cursor: Any, at: Period | None, mode: str, wanted: list[str]) -> None:
        """Define the captures, documents and posts behind the tables: all, or those of a time."""
        captures, documents, heads = "FROM archived", "FROM current_documents", "post_heads"
        if at:
            ids = [row["id"] for row in Timeline(self._index, mode).pages(at)]
            cursor.register("ids_then", then := pa.table({"id": pa.array(ids, pa.int64())}))
            captures += " WHERE id IN (FROM ids_then)"
            documents = documents_sql(captures, f"captured_at <= '{naive(at.last)}'")
        cursor.execute(f"CREATE TEMP VIEW captures_then AS {captures}")
        if "links" in wanted:
            cursor.execute(f"CREATE TEMP VIEW documents_then AS {documents}")
        if "posts" in wanted or "comments" in wanted:
            if at:
                found = heads_at(self._index, documents, naive(at.last), ids_then=then)
                cursor.register(heads := "heads_then", found)
            else:
                update_posts(self._index)
            cursor.execute(f"CREATE TEMP VIEW posts_then AS {WITH_TEXTS.format(heads)}")
        if "comments" in wanted and at:
            cursor.register("comments_then", comments_at(self._index, found, at.last))
        elif "comments" in wanted:
            update_comments(self._index, update_posts(self._index))
            cursor.execute("CREATE TEMP VIEW comments_then AS FROM post_comments")

    def _update(self, wanted: list[str], *, is_parsed: bool) -> None:
        if is_parsed:
            self._index.update_documents()
            self._index.memory.lift()
        elif {"captures", "visits", "alerts"}.intersection(wanted):
            self._index.update_captures()
        if {"blogs", "rejected"}.intersection(wanted):
            self._tables.update()

    def _view(self, cursor: Any, name: str, words: set[str], sample: float, seed: int) -> str:
        rows, key = _TABLES[name]
        if sample < 1:
            limit = f"{int(sample * 2**64):016x}"
            rows = f"FROM ({rows}) WHERE md5('{int(seed)} ' || {key}) < '{limit}'"
        if name == "captures":
            added = self._virtual.expressions(words, cursor.sql(f"SELECT page FROM ({rows})"))
            stored = "*" if "page" in words else "* EXCLUDE (page)"
            return f"SELECT {', '.join([stored, *added])} FROM ({rows})"
        if name == "blogs" and "keywords" in words:
            cursor.register("blog_keywords", self._keywords())
            return f"FROM ({rows}) LEFT JOIN blog_keywords USING (url)"
        return rows

    def _keywords(self) -> Any:
        from blogquality.analysis.topics.vectors import TermVectors
        from blogquality.storage.index.directory import BlogDirectory

        directory = BlogDirectory(self._index.folder)
        vectors = TermVectors(self._index, directory)
        rows = [
            {"url": directory.nodes.names[n], "keywords": vectors.keywords(n)}
            for n in directory.blogs
        ]
        schema = pa.schema({"url": pa.string(), "keywords": pa.list_(pa.string())})
        return pa.Table.from_pylist(rows, schema)


def _explained(error: Exception) -> str:
    said = " ".join(str(error).partition("\n\nLINE")[0].split())[:400]
    if "Table with name" in said:
        return f"{said.partition('!')[0]}; there are {', '.join(_TABLES)}"
    return f"{said.rstrip('.!')}; DESCRIBE and a table's name lists its columns"
