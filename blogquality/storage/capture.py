"""One archived response, whoever recorded it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import unquote_to_bytes

from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.extract.compression import decompress
from blogquality.extract.headers import header_value
from blogquality.extract.html.marks import NO_MARKS
from blogquality.extract.html.page import Page
from blogquality.storage import warc
from blogquality.storage.fetch import NOT_MODIFIED, Response
from blogquality.storage.own_platforms import extra_marks_of

TYPES = ("response", "revisit", "resource")
METHOD = "X-Request-Method"
"""The field that an imported response gets if its request was no GET."""
BLOG, ROLE = "X-Blog", "X-Role"
"""The fields of a record that was made from a saved file: its blog's home page, and a `SavedAs`."""
_CHUNK_HEAD = re.compile(rb"([0-9a-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
_CHUNK_END = re.compile(rb"\r?\n")
_MARKUP = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.I)


class SavedAs(StrEnum):
    """The role of a file from a folder of saved pages, by its URL and the blog's listings."""

    LISTED_POST = "saved post"
    LIKELY_POST = "saved likely post"
    """Its URL has a shape that only posts have."""
    PAGE = "saved page"
    """Only the page can tell whether it is a post."""
    FILE = "saved file"
    """It is no post's page."""


def is_capture(fields: Mapping[str, str]) -> bool:
    """Whether a record shows what its URL holds. The answer to a POST does not."""
    return fields.get("WARC-Type") in TYPES and METHOD not in fields


def response_of(record: warc.Record) -> Response | None:
    """None for a record that holds no HTTP, such as a DNS answer or a `resource`."""
    block = record.block or unquote_to_bytes(record.fields.get(NOT_MODIFIED, ""))
    if record.fields.get("WARC-Type") == "resource" or not warc.holds_http(block):
        return None
    return Response.parse(block, record.fields.get("WARC-Truncated"))


def mime_of(content_type: str) -> str | None:
    return re.split(r"[;, ]", content_type.strip().lower(), maxsplit=1)[0] or None


def unchunked(body: bytes) -> bytes:
    """Some archivers take the framing off and leave the header, so what is none stays as it is."""
    chunks, at = list[bytes](), 0
    while head := _CHUNK_HEAD.match(body, at):
        end = head.end() + int(head[1], 16)
        after = _CHUNK_END.match(body, end)
        if end == head.end() or (not after and end < len(body)):
            return b"".join(chunks) if chunks or end == head.end() else body
        chunks.append(body[head.end() : end])
        at = after.end() if after else len(body)
    return b"".join(chunks) if chunks else body


@dataclass
class Capture:
    """One archived response for one URL at one time.

    A revisit has the content of the capture that it refers to, if the archive has that.
    """

    url: str
    captured_at: datetime
    status: int | None
    mime: str | None
    _place: tuple[Path, int] | warc.Record | None = field(repr=False)
    _on_damage: Callable[[], None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def record(self) -> warc.Record | None:
        if not isinstance(self._place, tuple):
            return self._place
        try:
            with self._place[0].open("rb") as file:
                return warc.read_at(file, self._place[1])
        except warc.DamagedRecord:
            if self._on_damage:
                self._on_damage()
            raise

    @cached_property
    def response(self) -> Response | None:
        """With its body free of chunk framing."""
        response = response_of(self.record) if self.record else None
        if response and "chunked" in response.header("Transfer-Encoding").lower():
            response.body = unchunked(response.body)
        return response

    @property
    def record_id(self) -> str:
        """Of the record that has the content."""
        return self.record.fields.get("WARC-Record-ID", "") if self.record else ""

    @property
    def headers(self) -> dict[str, str]:
        """By lower-case name."""
        pairs = self.response.headers if self.response else []
        return {k.decode("latin-1").lower(): v.decode(errors="replace").strip() for k, v in pairs}

    @property
    def content_type(self) -> str:
        if self.response:
            return self.response.header("Content-Type")
        return self.record.fields.get("Content-Type", "") if self.record else ""

    @cached_property
    def body(self) -> bytes:
        """Decompressed as far as it goes; or as it was stored, if its header is wrong."""
        if self.response is None:
            return self.record.block if self.record else b""
        encoding = header_value(self.response.headers, "Content-Encoding")
        try:
            # A .tar.gz that was sent as it is stays packed; a page or a feed never should.
            if encoding or re.search(r"html|xml|json|^text/", self.mime or ""):
                return decompress(self.response.body, encoding, warc.MAX_BLOCK_BYTES, partial=True)
        except Refusal:
            pass
        return self.response.body

    @cached_property
    def page(self) -> Page | None:
        """None if it is no HTML, or beyond the limits of the parser."""
        url = urls.resolve(self.url, "")
        if not url or not ("html" in self.mime if self.mime else _MARKUP.match(self.body)):
            return None
        marks = extra_marks_of(self._place[0]) if isinstance(self._place, tuple) else NO_MARKS
        try:
            return Page(url, self.body, self.content_type, extra_marks=marks)
        except Refusal:
            return None

    @classmethod
    def of_record(cls, record: warc.Record) -> Self:
        at = datetime.fromisoformat(record.fields["WARC-Date"])
        capture = cls(record.fields.get("WARC-Target-URI", ""), at, None, None, record)
        capture.status = capture.response.status if capture.response else None
        capture.mime = mime_of(capture.content_type)
        return capture
