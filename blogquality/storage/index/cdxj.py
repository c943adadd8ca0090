"""The index that pywb and other replay tools read."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pyarrow as pa

from blogquality.extract import urls
from blogquality.storage.files import replacing
from blogquality.storage.index.excerpt import captures_of
from blogquality.storage.index.store import Index

FILE = "captures.cdxj"
_SAFE = bytes(range(0x21, 0x7F)).translate(None, b"#%")
_SESSION = re.compile(r"(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}")
_BATCH = 20_000
# ReplayWeb.page shows an empty page for a revisit that does not name its original, as wget's do
# not. Without that line it shows the nearest capture.
_REPLAYABLE = """
FROM archived WHERE site NOTNULL
AND (type <> 'revisit' OR refers_to_at NOTNULL AND content_file NOTNULL)
"""


def surt(address: str) -> str:
    """The key under which those tools look a URL up: `org,example)/path?a=1&b=2`."""
    url = urls.resolve(address, "")
    if url is None:
        return _canonical(address)
    site, path, query = _parts(url)
    path = re.sub("/+", "/", "/" + _canonical(path))
    pairs = (pair for pair in _canonical(query).split("&") if not _SESSION.fullmatch(pair))
    query = "&".join(sorted(pairs, key=lambda pair: pair.split("=", 1)))
    return f"{site}){path.removesuffix('/') or '/'}{f'?{query}' if query else ''}"


def wacz_key(address: str) -> str:
    """The key under which ReplayWeb.page looks a URL up. It keeps escapes and a final slash."""
    site, path, query = _parts((urls.resolve(address, "") or address).lower())
    return f"{site})/{path}" + ("?" + "&".join(sorted(query.split("&"))) if query else "")


def _parts(url: str) -> tuple[str, str, str]:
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


def write_cdxj(index: Index, path: Path, blogs: Sequence[str] | None = None) -> int:
    """Write the CDXJ index of a collection or of some of its blogs, and count its lines.

    File names in it are those in the collection's `warc` folder.
    """
    index.update_captures()
    count, rows = 0, index.rows("FROM records WHERE site NOTNULL")
    if blogs is not None:
        wanted = {row["id"] for row in captures_of(index, blogs)}
        rows = (row for row in rows if row["id"] in wanted)
    with replacing(path) as file:
        for line in _sorted(index, map(_line, rows)):
            file.write(line)
            count += 1
    return count


def wacz_lines(index: Index) -> Iterator[str]:
    """The sorted lines of the index in a WACZ file."""
    return _sorted(index, map(_wacz_line, index.rows(_REPLAYABLE)))


def _sorted(index: Index, lines: Iterator[str]) -> Iterator[str]:
    with index.db.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE lines (line TEXT)")
        while some := list(islice(lines, _BATCH)):
            cursor.from_arrow(pa.table({"line": some})).insert_into("lines")
        for batch in index.memory.batches(cursor, "FROM lines ORDER BY line", _BATCH):
            yield from batch["line"].to_pylist()


def _line(row: dict[str, Any]) -> str:
    status = None if row["type"] == "revisit" else row["status"]
    fields = _fields(row, status, (row["digest"] or "").rpartition(":")[2] or None)
    return f"{surt(row['url'])} {row['captured_at']:%Y%m%d%H%M%S} {fields}\n"


def _wacz_line(row: dict[str, Any]) -> str:
    """With milliseconds, since ReplayWeb.page keeps one capture of a URL for each timestamp."""
    stamp = f"{row['captured_at']:%Y%m%d%H%M%S%f}"[:-3]
    return f"{wacz_key(row['url'])} {stamp} {_fields(row, row['status'], row['digest'])}\n"


def _fields(row: dict[str, Any], status: int | None, digest: str | None) -> str:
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
