"""Captures as the CDXJ index that pywb and other replay tools read."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pyarrow as pa

from blogquality.errors import UserError
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.extract import urls
from blogquality.storage.files import replacing
from blogquality.storage.index.excerpt import captures_of
from blogquality.storage.index.store import Index
from blogquality.utils.progress import tracked

_SAFE = bytes(range(0x21, 0x7F)).translate(None, b"#%")
_SESSION = re.compile(r"(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}")
_BATCH = 20_000


def surt(text: str) -> str:
    """The key under which those tools look a URL up: `org,example)/path?a=1&b=2`."""
    url = urls.resolve(text, "")
    if url is None:
        return _canonical(text)
    site, path, query = url_parts(url)
    path = re.sub("/+", "/", "/" + _canonical(path))
    pairs = (pair for pair in _canonical(query).split("&") if not _SESSION.fullmatch(pair))
    query = "&".join(sorted(pairs, key=lambda pair: pair.split("=", 1)))
    return f"{site}){path.removesuffix('/') or '/'}{f'?{query}' if query else ''}"


def url_parts(url: str) -> tuple[str, str, str]:
    """The reversed host with its port, the path less its first slash, and the query."""
    authority, _, target = url.partition("//")[2].partition("/")
    port = authority.rpartition("]")[2].partition(":")[2]
    labels = re.sub(r"^www\d*\.", "", urls.host_of(url).strip(".")).split(".")
    path, _, query = target.partition("?")
    return ",".join(reversed(labels)) + (f":{port}" if port else ""), path, query


def _canonical(text: str) -> str:
    data = text.encode(errors="replace")
    while (plain := unquote_to_bytes(data)) != data:
        data = plain
    return quote_from_bytes(data, _SAFE).lower()


def write(selection: Selection, path: Path) -> ExportSummary:
    """File names in the index are those in the collection's `warc` folder."""
    index, count = selection.index, 0
    index.update_captures()
    rows = index.rows("FROM records WHERE site NOTNULL")
    if selection.blogs is not None:
        if not (wanted := {row["id"] for row in captures_of(index, selection.blogs)}):
            raise UserError("the archive has no captures of the chosen blogs")
        rows = (row for row in rows if row["id"] in wanted)
    with replacing(path) as file:
        for line in sorted_lines(index, map(_line, rows)):
            file.write(line)
            count += 1
    return ExportSummary.of_rows(count, path)


def sorted_lines(index: Index, lines: Iterator[str]) -> Iterator[str]:
    """Sort lines in DuckDB, so that they need not fit in memory."""
    lines = tracked(lines, "Indexing captures", index.value("SELECT count(*) FROM records"))
    with index.db.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE lines (line TEXT)")
        while some := list(islice(lines, _BATCH)):
            cursor.from_arrow(pa.table({"line": some})).insert_into("lines")
        for batch in index.memory.batches(cursor, "FROM lines ORDER BY line", _BATCH):
            yield from batch["line"].to_pylist()


def _line(row: dict[str, Any]) -> str:
    status = None if row["type"] == "revisit" else row["status"]
    fields = json_block(row, status, (row["digest"] or "").rpartition(":")[2] or None)
    return f"{surt(row['url'])} {row['captured_at']:%Y%m%d%H%M%S} {fields}\n"


def json_block(row: dict[str, Any], status: int | None, digest: str | None) -> str:
    """The JSON part of a capture's line."""
    about = {
        "url": row["url"],
        "mime": "warc/revisit" if row["type"] == "revisit" else row["mime"],
        "status": status,
        "digest": digest,
        "length": row["stored_bytes"],
        "offset": row["offset"],
        "filename": row["file"],
    }
    return json.dumps({name: str(value) for name, value in about.items() if value is not None})
