"""The index that pywb and other replay tools read."""

import json
import re
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

import pyarrow as pa

from blogquality.extract import urls
from blogquality.storage.files import replacing
from blogquality.storage.index.store import Index

FILE = "captures.cdxj"
_SAFE = bytes(range(0x21, 0x7F)).translate(None, b"#%")
_SESSION = re.compile(r"(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}")


def surt(address: str) -> str:
    """The key under which those tools look a URL up: `org,example)/path?a=1&b=2`."""
    url = urls.resolve(address, "")
    if url is None:
        return _canonical(address)
    authority, _, target = url.partition("//")[2].partition("/")
    host = urls.host_of(url)
    port = authority.rpartition("]")[2].partition(":")[2]
    labels = re.sub(r"^www\d*\.", "", host.strip(".")).split(".")
    path, _, query = target.partition("?")
    path = re.sub("/+", "/", "/" + _canonical(path))
    pairs = (pair for pair in _canonical(query).split("&") if not _SESSION.fullmatch(pair))
    query = "&".join(sorted(pairs, key=lambda pair: pair.split("=", 1)))
    return (
        f"{','.join(reversed(labels))}{f':{port}' if port else ''})"
        f"{path.removesuffix('/') or '/'}{f'?{query}' if query else ''}"
    )


def _canonical(text: str) -> str:
    data = text.encode(errors="replace")
    while (plain := unquote_to_bytes(data)) != data:
        data = plain
    return quote_from_bytes(data, _SAFE).lower()


def write_cdxj(index: Index, path: Path) -> int:
    """Write a collection's CDXJ index, and return the number of lines.

    File names in it are those in the collection's `warc` folder.
    """
    index.update_captures()
    with index.db.cursor() as cursor:
        cursor.execute("CREATE TEMP TABLE lines (line TEXT)")
        rows = index.rows("FROM records WHERE site NOTNULL")
        while lines := [_line(row) for _, row in zip(range(20_000), rows, strict=False)]:
            cursor.from_arrow(pa.table({"line": lines})).insert_into("lines")
        count = 0
        with replacing(path) as file:
            for batch in cursor.sql("FROM lines ORDER BY line").to_arrow_reader(20_000):
                file.writelines(batch["line"].to_pylist())
                count += len(batch)
    return count


def _line(row: dict[str, object]) -> str:
    is_revisit = row["type"] == "revisit"
    about = {
        "url": row["url"],
        "mime": "warc/revisit" if is_revisit else row["mime"],
        "status": None if is_revisit else row["status"],
        "digest": str(row["digest"] or "").rpartition(":")[2] or None,
        "length": row["stored_bytes"],
        "offset": row["offset"],
        "filename": row["file"],
    }
    given = {name: str(value) for name, value in about.items() if value is not None}
    return f"{surt(str(row['url']))} {row['captured_at']:%Y%m%d%H%M%S} {json.dumps(given)}\n"
