"""Copy some blogs' captures out of a collection, as they are stored."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from blogquality.extract import urls
from blogquality.storage import warc
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.posts import lies_in
from blogquality.storage.index.store import Index

_NEAR = """
FROM archived WHERE site NOTNULL
  AND (blog IN (FROM unnest($1)) OR blog ISNULL AND site IN (FROM unnest($2))) ORDER BY id
"""


def captures_of(index: Index, blogs: Sequence[str]) -> Iterator[dict[str, Any]]:
    """The rows of `archived` that were fetched for some blogs, or that lie within them."""
    index.update_captures()
    keys, sites = set(map(key_of, blogs)), {urls.site_of(url) for url in blogs}
    known = index.rows("SELECT DISTINCT blog FROM archived WHERE blog NOTNULL")
    spellings = [row["blog"] for row in known if key_of(row["blog"]) in keys]
    rows = index.rows(_NEAR, [[*spellings, ""], [*sites, ""]])
    return (row for row in rows if row["blog"] or lies_in(row["key"], keys))


def write_excerpt(index: Index, blogs: Sequence[str], path: Path) -> int:
    """Write a WARC file of those captures, with the originals of revisits. Returns their number."""
    places: dict[tuple[str, int], None] = {}
    for row in captures_of(index, blogs):
        if row["content_file"]:
            places[row["content_file"], row["content_offset"]] = None
        places[row["file"], row["offset"]] = None
    with path.open("wb") as out:
        for name, offset in places:
            with (index.folder / "warc" / name).open("rb") as file:
                end = warc.read_at(file, offset).end
                file.seek(offset)
                out.write(file.read(end - offset))
    return len(places)
