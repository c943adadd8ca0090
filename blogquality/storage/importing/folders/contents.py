"""Read a saved file: its type and, of a text, what it was before a tool added to it."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from blogquality.errors import Refusal
from blogquality.extract.compression import decompress
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.storage.file_types import MEDIA_TYPES, type_by_content
from blogquality.storage.importing.folders import httrack, wayback

HTML, CSS, XML = "text/html", "text/css", "application/xml"
_MAX_TEXT_BYTES = 32 * 2**20
"""A longer text is stored as it is."""
_START_BYTES = 4_096
_MARKUP = re.compile(
    r"(?:\xef\xbb\xbf)?(?:\s|<!--.*?-->|<\?[^>]*>)*+"
    r"<(?:!--|!doctype html|html|head|body|meta|title|script|link|div|table|center|h1|p)\b",
    re.I | re.S,
)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SUFFIX = re.compile(r"(?:\?|@[^/]*=).*|(?:\.\d+)+$", re.S)
_NAMED_AS_PAGE = re.compile(r"(?:^|/)[^./]*$|\.(?:[sx]?html?|php\d?|aspx?|cgi|cfm|jsp)$", re.I)
_DECLARED = re.compile(r"[\w.+-]+/[\w.+-]+", re.A)
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass
class Content:
    """What a file holds."""

    mime: str
    text: str | None = None
    """Of a page, a style sheet or XML: a character for each byte. UTF-16 is first made UTF-8."""
    wide: str | None = None
    """The codec, if it was UTF-16."""
    notes: httrack.Notes = httrack.Notes()  # noqa: RUF009
    replay: wayback.Replay = wayback.Replay()  # noqa: RUF009
    is_changed: bool = False

    def encoded(self, text: str) -> bytes:
        data = text.encode("latin-1")
        return data.decode(errors="replace").encode(self.wide) if self.wide else data


def read_content(
    file: BinaryIO, name: str, declared: str = "", stamp: str | None = None
) -> Content:
    """`declared` is the type in a tool's log, and `stamp` the timestamp in the file's path."""
    data, name = file.read(_START_BYTES), _SUFFIX.sub("", name)
    # The Wayback Machine hands a body out as it was sent, and some downloaders leave it so.
    is_packed = data.startswith(b"\x1f\x8b") and _type_by_name(name) in (HTML, CSS, XML)
    mime = HTML if is_packed else _type_of(data, name, declared)
    if mime not in (HTML, CSS, XML):
        return Content(mime)
    data += file.read(_MAX_TEXT_BYTES)
    if is_packed:
        try:
            data = decompress(data, "gzip", _MAX_TEXT_BYTES)
        except Refusal:
            return Content("application/gzip")
        mime = _type_of(data[:_START_BYTES], name, declared)
    if len(data) > _MAX_TEXT_BYTES or mime not in (HTML, CSS, XML):
        return Content("application/gzip" if is_packed else mime)
    content = Content(mime)
    if wide := _WIDE.get(data[:2]):
        with suppress(UnicodeError):
            data, content.wide = data.decode(wide).encode(), wide
    text, content.notes = httrack.without_notes(data.decode("latin-1"))
    content.text, content.replay = wayback.without_replay(text, stamp)
    content.is_changed = is_packed or len(content.text) != len(data)
    return content


def _type_of(start: bytes, name: str, declared: str) -> str:
    """The content goes first, since a feed or an image may be called `index.html`."""
    if mime := type_by_content(start):
        return mime
    if _JSON.match(text := start.decode("latin-1")):
        return "application/json"
    if looks_like_feed(start):
        return XML
    named = declared if _DECLARED.fullmatch(declared) else _type_by_name(name)
    if _MARKUP.match(text) and named != "text/plain":
        return HTML
    if text.startswith("<?xml") or named.endswith(("/xml", "rss+xml", "atom+xml")):
        return XML
    is_unlike_page = b"<" not in start or (b"\0" in start and start[:2] not in _WIDE)
    if named == HTML and is_unlike_page and not name.endswith((".html", ".htm")):
        return (
            CSS if re.search(r"@(?:font-face|import|media)", text) else "application/octet-stream"
        )
    return named


def _type_by_name(name: str) -> str:
    if _NAMED_AS_PAGE.search(name):
        return HTML
    mime, packing = MEDIA_TYPES.guess_type(f"file.{name.rpartition('.')[2]}")
    return XML if mime == "text/xml" else (not packing and mime) or "application/octet-stream"
