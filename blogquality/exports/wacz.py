"""Write a collection as a WACZ 1.1.1 file, which ReplayWeb.page opens."""

import gzip
import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from blogquality import __version__
from blogquality.errors import UserError
from blogquality.exports.cdxj import json_block, sorted_lines, url_parts
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.extract import urls
from blogquality.storage.commits import SOFTWARE
from blogquality.storage.files import replacing_path, scratch_folder
from blogquality.storage.importing.intake import import_archives
from blogquality.storage.index.excerpt import write_excerpt
from blogquality.storage.index.store import Index
from blogquality.storage.redaction import redacted_copy
from blogquality.utils.messages import counted
from blogquality.utils.progress import Advance, progress, tracked

_BLOCK_LINES = 1_000
_CDX = "index.cdx.gz"
# Imported captures have no role, so each of their pages is listed.
_PAGES = """
FROM archived
WHERE status = 200 AND site NOTNULL AND content_file NOTNULL AND mime LIKE '%html%'
  AND (coalesce(role IN ('seed', 'home', 'post', 'new post'), true)
       OR key IN (SELECT key FROM harvested))
  AND id NOT IN (SELECT capture FROM outlasted)
QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id DESC) = 1
ORDER BY site, key
"""
# ReplayWeb.page shows an empty page for a revisit that does not name its original, as wget's do
# not. Without that line it shows the nearest capture.
_REPLAYABLE = """
FROM archived WHERE site NOTNULL
AND (type <> 'revisit' OR refers_to_at NOTNULL AND content_file NOTNULL)
"""


def write(selection: Selection, path: Path) -> ExportSummary:
    """Some blogs' captures are first copied into a collection of their own."""
    if selection.blogs is None:
        return _package(selection.index, path)
    with scratch_folder(selection.index.home) as scratch:
        excerpt = Path(scratch, "excerpt.warc.gz")
        if not write_excerpt(selection.index, selection.blogs, excerpt):
            raise UserError("the archive has no captures of the chosen blogs")
        own = Path(scratch, "collection", selection.index.folder.resolve().name)
        import_archives([excerpt], own)
        with Index(own) as part:
            return _package(part, path)


def _package(index: Index, path: Path) -> ExportSummary:
    """Package a collection's WARC files, as far as they are committed, with an index and pages."""
    with index.building():
        index.update_documents()
        ends = {name: end for name, end in sorted(index.update_captures().cursor.items()) if end}
    if not index.value("SELECT 1 FROM archived WHERE site NOTNULL LIMIT 1"):
        raise UserError(f"{index.folder} has no captures; crawl or import some first")
    captures, pages = (index.value(f"SELECT count(*) FROM ({k})") for k in (_REPLAYABLE, _PAGES))
    blocks, total = list[bytes](), sum(ends.values())
    with replacing_path(path) as partial, zipfile.ZipFile(partial, "w") as package:
        with progress("Packing") as advance:
            resources = []
            for name, end in ends.items():
                chunks = _start_of(index.folder / "warc" / name, end, advance, total)
                resources.append(_add(package, f"archive/{name}", chunks, end))
        resources += [
            _add(package, f"indexes/{_CDX}", _index_blocks(index, blocks), total // 20),
            _add(package, "indexes/index.idx", blocks),
            _add(package, "pages/pages.jsonl", _pages(index, pages)),
        ]
        description = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "title": index.folder.resolve().name,
            "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "software": f"{SOFTWARE} {__version__}",
            "resources": resources,
        }
        written = _add(package, "datapackage.json", [_json_line(description)])
        digest = {name: written[name] for name in ("path", "hash")}
        _add(package, "datapackage-digest.json", [_json_line(digest)])
    held = f"{counted(captures, 'capture')} and a list of {counted(pages, 'page')}"
    line = f"Wrote {held} to {path}. Open it in ReplayWeb.page."
    return ExportSummary({"captures": captures, "pages": pages}, [line])


def _add(
    package: zipfile.ZipFile, path: str, chunks: Iterable[bytes], most_bytes: int = 0
) -> dict[str, Any]:
    """Write a member, and describe it. Those that readers seek in are not compressed again.

    Only a member that may need it gets ZIP64's header: ReplayWeb.page reads a small one as empty.
    """
    member = zipfile.ZipInfo(path, datetime.now(UTC).timetuple()[:6])
    member.external_attr = 0o644 << 16
    member.compress_type = zipfile.ZIP_STORED if path.endswith(".gz") else zipfile.ZIP_DEFLATED
    digest = hashlib.sha256()
    member.file_size = most_bytes
    with package.open(member, "w") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return {
        "name": path.rpartition("/")[2].lower(),
        "path": path,
        "type": "file",  # or validators would read the list of pages as a table
        "hash": f"sha256:{digest.hexdigest()}",
        "bytes": member.file_size,
    }


def _start_of(path: Path, size: int, advance: Advance, total: int) -> Iterator[bytes]:
    for chunk in redacted_copy(path, size):
        advance(len(chunk), total)
        yield chunk


def _index_blocks(index: Index, listing: list[bytes]) -> Iterator[bytes]:
    """The CDXJ index in gzip members. `listing` gets the lines by which a reader finds each."""
    listing.append(b"!meta 0 " + _json_line({"format": "cdxj-gzip-1.0", "filename": _CDX}))
    lines, offset = sorted_lines(index, map(_line, index.rows(_REPLAYABLE))), 0
    while block := list(islice(lines, _BLOCK_LINES)):
        packed = gzip.compress("".join(block).encode(), 6, mtime=0)
        place = {"offset": offset, "length": len(packed)}
        digest = {"digest": f"sha256:{hashlib.sha256(packed).hexdigest()}"}
        listing.append(f"{block[0].partition(' {')[0]} ".encode() + _json_line(place | digest))
        offset += len(packed)
        yield packed


def wacz_key(text: str) -> str:
    """The key under which ReplayWeb.page looks a URL up. It keeps escapes and a final slash."""
    site, path, query = url_parts((urls.resolve(text, "") or text).lower())
    return f"{site})/{path}" + ("?" + "&".join(sorted(query.split("&"))) if query else "")


def _line(row: dict[str, Any]) -> str:
    """With milliseconds, since ReplayWeb.page keeps one capture of a URL for each timestamp."""
    stamp = f"{row['captured_at']:%Y%m%d%H%M%S%f}"[:-3]
    return f"{wacz_key(row['url'])} {stamp} {json_block(row, row['status'], row['digest'])}\n"


def _pages(index: Index, total: int) -> Iterator[bytes]:
    yield _json_line({"format": "json-pages-1.0", "id": "pages", "title": "All Pages"})
    for row in tracked(index.rows(_PAGES), "Listing pages", total):
        page = index.capture(row).page
        at = row["captured_at"].isoformat(timespec="milliseconds") + "Z"
        title = {"title": page.title} if page and page.title else {}
        yield _json_line({"id": str(row["id"]), "url": row["url"], "ts": at} | title)


def _json_line(data: dict[str, Any]) -> bytes:
    return json.dumps(data).encode() + b"\n"
