"""A collection's index, brought up to date and opened in DuckDB."""

import errno
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa
from filelock import FileLock

from blogquality.extract.compression import zstd
from blogquality.extract.text.language import load_language_model
from blogquality.storage.capture import Capture
from blogquality.storage.commits import forget_catalogue, warc_files
from blogquality.storage.files import NO_ROOM
from blogquality.storage.folder import require_collection
from blogquality.storage.harvests import TDM_ROLE
from blogquality.storage.index import captures, documents, versions
from blogquality.storage.index.memory import LEAST_BYTES, MemoryBound, Parameters
from blogquality.storage.index.parallel import mapped, processes_for
from blogquality.storage.index.parsing import CaptureParser, version_of
from blogquality.storage.index.post_ids import PostIds
from blogquality.storage.index.stage import Stage
from blogquality.storage.index.state_file import STATE, distrust
from blogquality.utils.process import release_memory
from blogquality.utils.progress import progress

_ROWS_AT_ONCE = 2_048
_PAGES_A_PROCESS = 300
_PAGES_A_PROCESS_IF_FRUGAL = 5_000
_MANY_PAGES = 100
"""Parsing fewer leaves too little garbage to be worth a full collection."""
# A revisit takes its content from the record with its digest; or else, as after a 304 from a tool
# that gives none, from the one that it names, or from the last before it.
_REVISITS = """
CREATE OR REPLACE TABLE revisits AS
WITH originals AS (SELECT * FROM records WHERE type <> 'revisit' AND status IS DISTINCT FROM 304),
again AS (SELECT * FROM records WHERE type = 'revisit'),
by_digest AS (
    SELECT r.id, arg_min(o.id, (o.key <> r.refers_to_key, o.status <> 200, o.id)) AS original
    FROM again r JOIN (SELECT digest, key, status, min(id) AS id FROM originals
                       WHERE digest IN (SELECT digest FROM again) AND bytes > 0 GROUP BY ALL) o
    USING (digest) GROUP BY r.id),
by_time AS (
    SELECT r.id, arg_max(o.id, o.captured_at) AS original
    FROM again r JOIN originals o ON o.key = r.refers_to_key
     AND date_trunc('second', o.captured_at) <= coalesce(r.refers_to_at, r.captured_at)
    WHERE r.id NOT IN (SELECT id FROM by_digest)
      AND (r.status = 304 AND o.status = 200 OR r.digest IS NULL OR r.digest = o.digest)
    GROUP BY r.id)
SELECT r.* REPLACE (
        CASE WHEN coalesce(r.status, 304) = 304 THEN coalesce(o.status, r.status)
             ELSE r.status END AS status,
        coalesce(o.mime, nullif(r.mime, 'application/http')) AS mime,
        o.bytes AS bytes, coalesce(o.digest, r.digest) AS digest,
        coalesce(r.location, o.location) AS location,
        coalesce(r.location_key, o.location_key) AS location_key),
    o.file AS content_file, o."offset" AS content_offset
FROM again r LEFT JOIN (FROM by_digest UNION ALL FROM by_time) USING (id)
LEFT JOIN originals o ON o.id = original;
"""
_ARCHIVED = """
CREATE OR REPLACE VIEW archived AS
SELECT *, file AS content_file, "offset" AS content_offset FROM records WHERE type <> 'revisit'
"""
# Each mention of `outcomes` in a query costs a union of hundreds of columns over all its files.
_OUTCOME_HEADS = """
CREATE OR REPLACE VIEW outcome_heads AS
SELECT id, kind, visited_at, seed, url, reason, site_owner, disowns, web_archive
FROM read_parquet({}, hive_partitioning = false)
"""
PARSABLE = f"""
FROM archived WHERE status = 200 AND site NOTNULL AND content_file NOTNULL
AND coalesce(role, '') NOT IN ('robots', '{TDM_ROLE}')
AND coalesce(regexp_matches(mime, 'html|xml|json|rss|atom|plain|octet'), true)
"""
_OWNER = "coalesce(blog, site)"
_KNOWN_POSTS = f"""
SELECT owner, post, arg_max(mark, d.id) AS mark
FROM documents d JOIN (SELECT id, {_OWNER} AS owner FROM archived) c ON c.id = d.capture
WHERE mark NOTNULL AND owner IN ({{}}) GROUP BY ALL ORDER BY min(d.id)
"""


class IndexFailed(OSError):
    """The index cannot be written or read. The message is one line."""


def _is_about_files(error: BaseException) -> bool:
    """Whether a library has met a full disk or a damaged file, which each says in its own way."""
    kinds = (duckdb.IOException, duckdb.InvalidInputException, pa.ArrowException, zstd.ZstdError)
    return isinstance(error, kinds) or type(error) is duckdb.Error


class Index:
    """A collection's folder `index/`, with a DuckDB connection to query it.

    After `update_captures` SQL can use `archived`, `outcomes` and `outcome_heads` (a few of its
    columns, at less cost); after `update_documents` also `documents`, `current_documents` (the
    version of each that counts), `mentions` (their links), `sightings` (the entries of each version
    of a feed), `reverts`, and what does not count: `outlasted` and `passed_entries`.
    """

    def __init__(self, folder: Path, *, is_frugal: bool = False) -> None:
        """`is_frugal` saves memory at the cost of time. It starts worker processes, of about 200 MB
        each, only for a very large archive, writes smaller batches, and unloads the language model.
        """
        require_collection(folder)
        self.folder, self._is_frugal = folder, is_frugal
        self._scratch = tempfile.TemporaryDirectory(prefix="blogquality-")
        self.home = folder / "index"
        if not os.access(self.home if self.home.exists() else folder, os.W_OK):
            self.home = Path(self._scratch.name)  # of a collection that is only for reading
        self.home.mkdir(exist_ok=True)
        self._lock = FileLock(self.home / ".lock")
        settings = {
            "memory_limit": f"{LEAST_BYTES}B",
            "temp_directory": str(Path(self._scratch.name, "spill")),
            "threads": min(4, os.cpu_count() or 1),
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        self.db = duckdb.connect(config=settings)  # type: ignore[arg-type]
        self.db.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL parquet_metadata_cache = true")
        self._attached: dict[str, list[str]] = {}
        self.memory = MemoryBound(self.db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if error and _is_about_files(error):
            raise self.failure(error) from error

    @contextmanager
    def building(self) -> Iterator[None]:
        """Hold the index's lock. A failure to write or read its files becomes an IndexFailed."""
        try:
            with nullcontext() if self._lock.is_locked else progress("Indexing"), self._lock:
                yield
        except IndexFailed:
            raise
        except Exception as error:
            if not (isinstance(error, OSError) or _is_about_files(error)):
                raise
            raise self.failure(error) from error

    def is_to_blame(self, error: BaseException) -> bool:
        """Whether the error of a user's query is about the index's files, or a full disk."""
        signs = (
            f"{self.home}{os.sep}",
            self._scratch.name,
            "TProtocolException",
            "ZSTD Decompression",
        )
        return any(sign in str(error) for sign in (*signs, *map(os.strerror, NO_ROOM)))

    def failure(self, error: BaseException) -> IndexFailed:
        """Word a library's error for the user, and have the index checked before its next use."""
        distrust(self.home)
        said = " ".join(str(error).split())
        code = next((n for n in NO_ROOM if os.strerror(n) in said), None)
        if code:
            return IndexFailed(
                code,
                f"cannot build {self.home}: {os.strerror(code).lower()}; make room, also for "
                "temporary files, and run the command again",
            )
        return IndexFailed(
            getattr(error, "errno", None) or errno.EIO,
            f"cannot use {self.home}: {said[:200]}; run the command again, which mends the index",
        )

    def close(self) -> None:
        self.db.close()
        self._scratch.cleanup()

    def rows(
        self, sql: str, parameters: Parameters = (), **tables: Any
    ) -> Iterator[dict[str, Any]]:
        """Stream a query's rows, on a cursor of their own, so that other queries may go between.

        `tables` are Arrow tables that stand in for those of their names.
        """
        with self.db.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            self.memory.run(cursor, sql, parameters)
            names = [column[0] for column in cursor.description]
            while batch := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from (dict(zip(names, row, strict=True)) for row in batch)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first cell of the result, if there is one."""
        with self.db.cursor() as cursor:
            return (self.memory.run(cursor, sql, parameters).fetchone() or [None])[0]

    def capture(self, row: dict[str, Any]) -> Capture:
        """The capture for a row of `archived`."""
        file = row["content_file"]
        place = (self.folder / "warc" / file, row["content_offset"]) if file else None
        at = row["captured_at"].replace(tzinfo=UTC)
        return Capture(row["url"], at, row["status"], row["mime"], place, self.forget_captures)

    def forget_captures(self) -> None:
        """A record was damaged after it was listed, so the next update lists them all anew."""
        with suppress(OSError):
            (self.home / "captures" / STATE).unlink()
        for name in warc_files(self.folder / "warc"):
            forget_catalogue(self.folder / "warc" / name)

    def update_captures(self) -> Stage:
        """List the captures and visits that were committed since the last call."""
        with self.building(), progress("Listing captures") as advance:
            stage = Stage(self.home / "captures", captures.SCHEMAS)
            captures.extend_captures(stage, self.folder / "warc", advance)
            if self.attach(stage, "outcomes"):
                self.execute(_OUTCOME_HEADS.format(_list_literal(stage.files("outcomes"))))
            for table in ("forwarded", "comment_notes"):
                self.attach(stage, table)
            if self.attach(stage, "harvested"):
                self.execute(versions.OWN_HARVESTED)
            if self.attach(stage, "records"):
                self._define_archived()
        return stage

    def _define_archived(self) -> None:
        """Only an archive that has revisits pays for the joins that find their originals."""
        if self.value("SELECT true FROM records WHERE type = 'revisit' LIMIT 1"):
            self.execute(f"{_REVISITS} {_ARCHIVED} UNION ALL BY NAME FROM revisits")
        else:
            self.execute(_ARCHIVED)

    def update_documents(self) -> Stage:
        """Parse the pages and feeds that were committed since the last call."""
        with self.building():
            basis = self.update_captures()
            stage = Stage(self.home / "documents", documents.SCHEMAS, basis.token)
            self.attach(stage, "documents")
            start, end = stage.cursor.get("captures", 0), basis.count("records")
            if start < end:
                self._read_documents(stage, start, end)
            self.attach(stage, "documents")
            for table in ("sightings", "threads", "feed_licences"):
                self.attach(stage, table)
            self._update_versions(f"{stage.token} {end} {basis.count('outcomes')}")
            if self.attach(stage, "mentions"):
                current = versions.documents_sql()
                self.execute(f"CREATE OR REPLACE VIEW current_documents AS {current}")
        return stage

    def _update_versions(self, basis: str) -> None:
        """Choose the versions that count. The choice is kept until the collection grows."""
        stage = Stage(self.home / "versions", versions.SCHEMAS, basis)
        if not stage.cursor:
            found = list(self.rows(versions.REVERTS))
            reverts = pa.Table.from_pylist(found, versions.SCHEMAS["reverts"])
            passed_over = versions.not_counted(self.rows(versions.HISTORIES, reverts=reverts))
            stage.add({"reverts": reverts, **passed_over}, {"is_whole": True})
        changed = [table for table in versions.SCHEMAS if self.attach(stage, table)]
        if changed:
            has_any = stage.count("outlasted") or stage.count("passed_entries")
            self.execute(versions.OVERRULED if has_any else "DELETE FROM overruled")

    def _read_documents(self, stage: Stage, start: int, end: int) -> None:
        new = f"{PARSABLE} AND id >= ?"
        known = self.rows(
            f"SELECT key, digest FROM documents WHERE site IN (SELECT site {new})", [start]
        )
        seen = {version_of(**row) for row in known}
        parse = CaptureParser(self.folder / "warc", seen)
        rows = documents.DocumentRows(seen, self._post_ids(new, start), stage.count("documents"))
        total = self.value(f"SELECT count(DISTINCT (key, digest)) {new}", [start])
        captures = self.rows(f"{new} ORDER BY id", [start])
        wanted = (row for row in captures if rows.is_new(row["key"], row["digest"]))
        pages_each = _PAGES_A_PROCESS_IF_FRUGAL if self._is_frugal else _PAGES_A_PROCESS
        parsing = mapped(parse, wanted, processes_for(total, pages_each))
        with progress("Reading pages") as advance, closing(parsing):
            for row, parsed in parsing:
                if parsed.get("is_damaged"):
                    self.forget_captures()
                rows.add(row, parsed)
                advance(1, total)
                if rows.is_full(is_frugal=self._is_frugal):
                    stage.add(rows.take(), {"captures": row["id"] + 1})
                    if self._is_frugal:
                        release_memory()
        stage.add(rows.take(), {"captures": end})
        if total >= _MANY_PAGES:
            if self._is_frugal:
                load_language_model.cache_clear()
            release_memory()

    def _post_ids(self, new: str, start: int) -> PostIds:
        feeds = f"{new} AND role IS DISTINCT FROM 'post'"
        last = self.rows(f"SELECT {_OWNER} AS owner, max(id) AS id {feeds} GROUP BY ALL", [start])
        known = self.rows(_KNOWN_POSTS.format(f"SELECT {_OWNER} {feeds}"), [start])
        return PostIds(
            {row["owner"]: row["id"] for row in last},
            ((row["owner"], row["post"], row["mark"]) for row in known),
        )

    def execute(self, sql: str, **tables: Any) -> None:
        with self.db.cursor() as cursor:
            for name, table in tables.items():
                cursor.register(name, table)
            self.memory.run(cursor, sql)

    def attach(self, stage: Stage, table: str) -> bool:
        """Give SQL a stage's table as it is now, and say whether it has changed."""
        files = stage.files(table)
        if self._attached.get(table) == files:
            return False
        self.execute(
            f"CREATE OR REPLACE VIEW {table} AS FROM read_parquet({_list_literal(files)}, "
            f"union_by_name = {table == 'outcomes'}, hive_partitioning = false)"
        )
        self._attached[table] = files
        self.memory.count(table, stage.count(table))
        return True


def _list_literal(paths: Sequence[str]) -> str:
    return f"[{', '.join(map(_path_literal, paths))}]"


def _path_literal(path: str) -> str:
    """Quote a path for DuckDB, which would take it for a glob."""
    return "'" + re.sub(r"[\[*?]", r"[\g<0>]", path).replace("'", "''") + "'"
