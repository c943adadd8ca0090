"""One HTTP exchange, or the failure to have one, and its WARC records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self
from urllib.parse import quote

from blogquality.errors import Cause, Refusal
from blogquality.storage import warc
from blogquality.storage.redaction import public_request, public_response

NOT_MODIFIED = "X-Crawler-Response"
SOURCE = "X-Crawler-Source"
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_LINE_BREAK = re.compile(rb"[\r\n]+")


@dataclass(slots=True)
class Response:
    """An HTTP response as the archive keeps it, with its headers as they were sent."""

    status: int
    status_line: bytes
    headers: list[tuple[bytes, bytes]]
    body: bytes
    """As it was sent: still compressed, but without the framing of chunks."""
    truncated: str | None = None
    """Why the body is not whole, in WARC's words: `length`, `time` or `disconnect`."""

    def header(self, name: str) -> str:
        wanted = name.lower().encode()
        values = (value for key, value in self.headers if key.lower() == wanted)
        return next(values, b"").decode(errors="surrogateescape").strip()

    def head(self, size: int | None = None) -> bytes:
        """Headers that describe the stored bytes. Those that no longer do are kept, renamed."""
        length = str(len(self.body) if size is None else size).encode()
        lines, has_length = [self.status_line], False
        for name, value in self.headers:
            is_length = name.lower() == b"content-length"
            if name.lower() == b"transfer-encoding" or (is_length and value != length):
                name = b"X-Crawler-" + name
            else:
                has_length |= is_length
            lines.append(_LINE_BREAK.sub(b" ", name + b": " + value))
        if not has_length and self.status != 304:
            lines.append(b"Content-Length: " + length)
        return b"\r\n".join(lines) + b"\r\n\r\n"

    @classmethod
    def parse(cls, block: bytes, truncated: str | None) -> Self:
        """Of a block that `warc.holds_http`. Other tools' archives have bare line feeds too."""
        head, *body = _END_OF_HEAD.split(block.lstrip(), maxsplit=1)
        status_line, *lines = head.splitlines()
        pairs = (line.partition(b":") for line in lines)
        headers = [(name, value.removeprefix(b" ")) for name, colon, value in pairs if colon]
        return cls(int(status_line.split()[1][:3]), status_line, headers, b"".join(body), truncated)


@dataclass(frozen=True, slots=True)
class Revisit:
    """A response whose content the archive already has, to be stored as a `revisit` record."""

    original: Mapping[str, str]
    """The fields of the record that has the content."""
    answer: Response
    """The server's own, without a body."""
    length: int

    def record(self, fields: Mapping[str, str | None], request: bytes) -> bytes:
        why = "server-not-modified" if self.answer.status == 304 else "identical-payload-digest"
        own = {
            "WARC-Type": "revisit",
            "WARC-Profile": f"http://netpreserve.org/warc/1.1/revisits/{why}",
            "WARC-Refers-To": self.original.get("WARC-Record-ID"),
            "WARC-Refers-To-Target-URI": self.original.get("WARC-Target-URI"),
            "WARC-Refers-To-Date": self.original.get("WARC-Date"),
            "WARC-Payload-Digest": self.original.get("WARC-Payload-Digest"),
        }
        if self.answer.status != 304:
            return warc.pack(
                {**fields, **own}, public_response(self.answer.head(self.length), request)
            )
        # pywb would replay a block with a 304 as it is, and show no page.
        head = quote(public_response(self.answer.head(), request), safe=' :/",;=')
        return warc.pack({**fields, **own, NOT_MODIFIED: head}, b"")


class Origin(StrEnum):
    """Where a response came from, if our download handler did not read it off the wire."""

    CACHE = "cache"
    HANDLER = "handler"
    """Another download handler, such as a browser."""
    MIDDLEWARE = "middleware"
    """A downloader middleware answered in place of the site."""
    CONVERSION = "conversion"
    """Downloader middlewares changed or refused the response of the last earlier exchange."""


class Retrieval(NamedTuple):
    """Where and when we got a capture that a web archive had made."""

    url: str
    at: datetime


@dataclass(slots=True)
class Fetch:
    """What came of asking for one URL: a response, a failure, or both if it broke off."""

    url: str
    at: datetime
    request: bytes = b""
    """As it was sent. Its record leaves the credentials out."""
    response: Response | None = None
    failure: Refusal | None = None
    address: str | None = None
    record_id: str = field(default_factory=warc.new_id)
    is_stored: bool = False
    """A robots.txt serves many visits, and is written with the first of them to commit."""
    revisit: Revisit | None = None
    """If nothing has changed. `response` then has the archived content."""
    origin: Origin | None = None
    requested: str | None = None
    """The URL that the visit asked for, if a middleware or a browser went on to `url`."""
    earlier: list["Fetch"] = field(default_factory=list)
    """The exchanges that a middleware repeated, changed or refused on the way to this result."""
    leads_to: str | None = None
    """Where its redirect or meta refresh points."""
    is_feed: bool | None = None
    """Whether it brought a feed; None unless it brought a document that might have been one."""
    provenance: Retrieval | None = None
    """Set if a web archive gave the response. `url` and `at` are then those of its capture."""
    archive_requests: int | None = None
    """How many requests a web archive answered for this, which may be none or several."""

    @property
    def exchanges(self) -> list["Fetch"]:
        """One for each request that was made."""
        return self.earlier if self.origin is Origin.CONVERSION else [*self.earlier, self]

    @property
    def answered_requests(self) -> int:
        """How many of them a server answered."""
        if self.archive_requests is not None:
            return self.archive_requests
        return sum(bool(k.response) and k.origin in (None, Origin.HANDLER) for k in self.exchanges)

    @property
    def is_unchanged(self) -> bool:
        """Whether the site sent what the archive already has."""
        return self.exchanges[-1].revisit is not None

    @property
    def is_not_modified(self) -> bool:
        """Whether the site merely said so, with a 304."""
        revisit = self.exchanges[-1].revisit
        return revisit is not None and revisit.answer.status == 304

    def mark_stored(self) -> None:
        """Free the bodies, which are now in the WARC."""
        for fetch in (*self.earlier, self):
            fetch.is_stored = True
            if fetch.response:
                fetch.response.body = b""

    def records(self, warcinfo_id: str) -> bytes:
        """The request and response records of each exchange that had a response."""
        return b"".join(fetch._own_records(warcinfo_id) for fetch in (*self.earlier, self))

    def _own_records(self, warcinfo_id: str) -> bytes:
        if self.response is None:
            return b""
        original = self.earlier[-1] if self.origin is Origin.CONVERSION else None
        shared = {
            "WARC-Date": warc.format_time(self.at),
            "WARC-Target-URI": self.url,
            "WARC-Warcinfo-ID": warcinfo_id,
            "WARC-IP-Address": self.address,
        }
        response = {
            "WARC-Type": "conversion" if original else "response",
            "WARC-Record-ID": self.record_id,
            "WARC-Refers-To": original.record_id if original and original.response else None,
            SOURCE: None if original else self.origin,
            **shared,
            "WARC-Source-URI": self.provenance.url if self.provenance else None,
            "WARC-Creation-Date": warc.format_time(self.provenance.at) if self.provenance else None,
            "WARC-Truncated": self.response.truncated,
            # Readers differ on what the payload of a conversion record is.
            "WARC-Payload-Digest": None if original else warc.digest(self.response.body),
            "Content-Type": "application/http; msgtype=response",
        }
        request = {
            "WARC-Type": "request",
            "WARC-Record-ID": warc.new_id(),
            **shared,
            "WARC-Concurrent-To": self.record_id,
            "Content-Type": "application/http; msgtype=request",
        }
        # An import has no request.
        asked = warc.pack(request, public_request(self.request)) if self.request else b""
        if self.revisit:
            return asked + self.revisit.record(response, self.request)
        level = 0 if self.response.header("Content-Encoding") else 4
        block = public_response(self.response.head(), self.request) + self.response.body
        return asked + warc.pack(response, block, level=level)

    def to_json(self, role: str) -> dict[str, Any]:
        data: dict[str, Any] = {"url": self.url, "role": role, "at": warc.format_time(self.at)}
        if self.response:
            data |= {"record_id": self.record_id, "status": self.response.status}
        if self.revisit:
            data["refers_to"] = self.revisit.original.get("WARC-Record-ID")
        if self.failure:
            data["failure"] = refusal_to_json(self.failure)
        if self.origin:
            data["source"] = self.origin.value
        if self.provenance:
            data["retrieved_from"] = self.provenance.url
            data["retrieved_at"] = warc.format_time(self.provenance.at)
        if self.archive_requests is not None:
            data["requests"] = self.archive_requests
        if self.requested:
            data["requested"] = self.requested
        if self.leads_to:
            data["leads_to"] = self.leads_to
        if self.is_feed is not None:
            data["is_feed"] = self.is_feed
        if self.earlier:
            data["earlier"] = [fetch.to_json(role) for fetch in self.earlier]
        return data


def refusal_to_json(refusal: Refusal) -> dict[str, Any]:
    return {"reason": refusal.cause.value, "detail": refusal.detail, "temporary": refusal.temporary}


def refusal_from_json(data: dict[str, Any] | None) -> Refusal | None:
    if data is None:
        return None
    return Refusal(Cause(data["reason"]), data["detail"], temporary=data["temporary"])
