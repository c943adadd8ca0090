"""The images and attachments that a collection has, by the URLs that posts give for them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from sqlite3 import Connection, Row
from typing import Any
from urllib.parse import unquote

from py_svg_hush import filter_svg
from xxhash import xxh3_64_hexdigest

from blogquality.exports.names import safe_name
from blogquality.exports.rendering.sizes import unsized
from blogquality.extract import urls
from blogquality.extract.article.attachments import is_attachment
from blogquality.storage.capture import Capture
from blogquality.storage.file_types import MEDIA_TYPES, asset_type
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.store import Index
from blogquality.storage.warc import DamagedRecord
from blogquality.utils.scratch import scratch_database

_CAPTURES = """
SELECT key, location_key AS target, url, captured_at::TEXT AS seen, mime, content_file,
    content_offset
FROM archived WHERE status = 200 AND content_file NOTNULL
    AND (coalesce(mime, '') NOT LIKE '%html%' OR lower(key) SIMILAR TO '.*[.](jpe?g|png|gif|webp)')
    OR location_key <> key
"""
_REDIRECTS = 5
_PLAYED = re.compile(r"\.(?:m4[abv]|mp4|mov|3gp|og[gav]|opus|flac|aac|wm[av]|mkv|avi|flv|midi?)$")
_ENDING = re.compile(r"(?:\.tar)?\.[a-z0-9]{1,7}$")


@dataclass(frozen=True)
class SavedFile:
    """A file from the archive."""

    name: str
    """Safe on any file system and in a URL's path once quoted. It ends as befits the content, and
    is the same for the same file in every export."""
    mime: str
    body: bytes = field(repr=False)

    @property
    def is_image(self) -> bool:
        return self.mime.startswith("image/")


class SavedFiles:
    """Finds the first whole capture of a URL, since a later one may be a new owner's."""

    def __init__(self, index: Index, captures: Connection) -> None:
        self._folder, self._captures = index.folder / "warc", captures

    def find(self, url: str) -> SavedFile | None:
        """If the URL itself was not saved, another spelling of it will do, or the widest size."""
        key = key_of(url)
        if found := self._at(key, url):
            return found
        sql = "SELECT key FROM captures WHERE shared = ? AND key <> ? ORDER BY width DESC"
        others = self._captures.execute(sql, [unsized(key)[0], key]).fetchall()
        return next(filter(None, (self._at(other["key"], url) for other in others)), None)

    def _at(self, key: str | None, url: str) -> SavedFile | None:
        # A key ignores parameters such as `ref`, by which a script may choose the picture.
        query = url.partition("#")[0].partition("?")[2]
        for _ in range(1 + _REDIRECTS):
            rows = self._captures.execute("SELECT * FROM captures WHERE key = ?", [key]).fetchall()
            rows.sort(key=lambda row: (row["url"].partition("?")[2] != query, row["seen"]))
            whole = map(partial(self._file, url), (row for row in rows if not row["target"]))
            if found := next(filter(None, whole), None):
                return found
            if not (key := next((row["target"] for row in rows if row["target"]), None)):
                break
        return None

    def _file(self, url: str, row: Any) -> SavedFile | None:
        place = self._folder / row["content_file"], row["content_offset"]
        capture = Capture(row["url"], datetime.fromisoformat(row["seen"]), 200, row["mime"], place)
        try:
            if not capture.body or (capture.response and capture.response.truncated):
                return None
        except DamagedRecord:
            return None
        name = PurePosixPath(unquote(urls.path_of(url))).name.lower()
        own_ending = found[0] if (found := _ENDING.search(name)) else ""
        mime = asset_type(capture)
        if mime and mime.startswith(("image/", "audio/", "video/")):
            is_right = MEDIA_TYPES.guess_type(name)[0] == mime
            # One container holds sound or film, and servers have many names for its type.
            is_right |= not mime.startswith("image/") and bool(_PLAYED.search(name))
            ending = own_ending if is_right else MEDIA_TYPES.guess_extension(mime) or ".bin"
        elif capture.mime and "html" in capture.mime:
            return None
        else:
            # Any other ending might be that of a page or a program, which a click would run.
            is_inert = is_attachment(url) and not own_ending.startswith(".svg")
            mime, ending = "application/octet-stream", own_ending if is_inert else ".bin"
        body = capture.body
        if mime == "image/svg+xml":
            try:  # Opened by itself, it could run a script or load from elsewhere.
                body = filter_svg(body, {"image": ["png", "jpeg", "gif", "webp"]})
            except ValueError:
                return None
        stem = safe_name(name.removesuffix(own_ending)[:40], otherwise="file")
        digest = xxh3_64_hexdigest(capture.body)[:10]
        return SavedFile(f"{stem}-{digest}{ending}", mime, body)


@contextmanager
def saved_files(index: Index) -> Iterator[SavedFiles]:
    index.update_captures()
    with scratch_database("the list of saved files") as captures:
        captures.row_factory = Row
        names = "key", "target", "url", "seen", "mime", "content_file", "content_offset"
        captures.execute(f"CREATE TABLE captures ({', '.join(names)}, shared, width)")
        rows = ((*map(row.get, names), *unsized(row["key"])) for row in index.rows(_CAPTURES))
        captures.executemany(f"INSERT INTO captures VALUES ({'?, ' * len(names)}?, ?)", rows)
        captures.execute("CREATE INDEX by_shared ON captures (shared)")
        captures.execute("CREATE INDEX by_key ON captures (key)")
        yield SavedFiles(index, captures)
