"""Let aiohttp read the responses that curl and browsers read.

Its parser refuses a repeated Content-Length, a space in a header's name and much else that real
servers send. So the head is read here, and aiohttp is told only how the body is framed.
"""

import asyncio
import re
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from blogquality.errors import Cause, Refusal
from blogquality.extract.headers import Headers, header_items, parse_head

NOT_HTTP = "the answer is not valid HTTP"
_MAX_HEAD_BYTES = 300 * 1024  # both as in curl
_MAX_HEADERS = 5_000
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS_LINE = re.compile(rb"HTTP/(\d(?:\.\d)?)[ \t]+([1-9]\d\d)(?!\d)", re.I)
_LENGTH = re.compile(r"\+?[0-9]{1,18}")


class LenientConnector(aiohttp.TCPConnector):
    """A connector whose connections read heads leniently. It goes with `LenientResponse`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.has_connected = False
        """Whether any server or proxy has accepted a connection."""
        self._factory = self._new_protocol  # type: ignore[assignment]

    def _new_protocol(self) -> "_Protocol":
        self.has_connected = True
        return _Protocol(asyncio.get_running_loop())


class LenientResponse(aiohttp.ClientResponse):
    """A response with the head that the server sent. `headers` has only the framing."""

    sent_head: tuple[bytes, Headers]

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        protocol = connection.protocol
        assert isinstance(protocol, _Protocol)
        await super().start(connection)
        self.sent_head = protocol.head
        return self


class _Protocol(ResponseHandler):
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(loop)
        self.head: tuple[bytes, Headers] = b"", []
        self._unread: bytearray | None = None
        """What has come of a head, while one is awaited."""
        self._head_bytes = 0
        self._body_left: int | None = None

    def set_response_params(self, **parameters: Any) -> None:
        self._unread, self._head_bytes = bytearray(), 0
        super().set_response_params(**parameters)

    def data_received(self, data: bytes) -> None:
        if self._unread is None:
            super().data_received(self._within_body(data))
            return
        try:
            framed = self._read_head(self._unread, data)
        except Refusal as refusal:
            self.abort()
            self.set_exception(refusal)
        else:
            super().data_received(framed)

    def _read_head(self, unread: bytearray, data: bytes) -> bytes:
        """What aiohttp gets to see, which is nothing until the final head is whole."""
        searched = max(0, len(unread) - 2)
        unread += data
        self._head_bytes += len(data)
        while True:
            while unread[:1].isspace():
                del unread[0]
            if not b"HTTP/".startswith(unread[:5].upper()):
                raise _invalid(NOT_HTTP)
            end = _END_OF_HEAD.search(unread, searched)
            if self._head_bytes - (len(unread) - end.end() if end else 0) > _MAX_HEAD_BYTES:
                raise _invalid(f"the headers are larger than {_MAX_HEAD_BYTES // 1024} kB")
            if not end:
                return b""
            self.head, searched = parse_head(bytes(unread[: end.start()])), 0
            del unread[: end.end()]
            if not (start := _STATUS_LINE.match(self.head[0])):
                raise _invalid(NOT_HTTP)
            if (status := int(start[2])) >= 200:  # the others are hints, before the answer
                framing, self._body_left = _framing(start[1], status, self.head[1])
                self._unread = None
                return framing + self._within_body(bytes(unread))

    def _within_body(self, data: bytes) -> bytes:
        """Bytes beyond the announced length are dropped, and the connection is not used again."""
        if self._body_left is None:
            return data
        if len(data) > self._body_left:
            data = data[: self._body_left]
            self.force_close()
        self._body_left -= len(data)
        return data


def _framing(version: bytes, status: int, headers: Headers) -> tuple[bytes, int | None]:
    """A plain head that frames the body as these headers do (RFC 9112, 6.3), and its length."""
    if len(headers) > _MAX_HEADERS:
        raise _invalid(f"there are more than {_MAX_HEADERS:,} headers")
    lines, length = [f"HTTP/1.1 {status} -"], None
    lengths = {int(n) for n in header_items(headers, "Content-Length") if _LENGTH.fullmatch(n)}
    if status in (204, 304):
        length = 0
    elif "chunked" in header_items(headers, "Transfer-Encoding"):
        lines.append("Transfer-Encoding: chunked")
    elif len(lengths) > 1:
        raise _invalid(f"{NOT_HTTP}: its Content-Length headers differ")
    elif lengths:
        length = lengths.pop()
        lines.append(f"Content-Length: {length}")
    options = header_items(headers, "Connection")
    if "close" in options or (version != b"1.1" and "keep-alive" not in options):
        lines.append("Connection: close")
    return "\r\n".join([*lines, "", ""]).encode(), length


def _invalid(detail: str) -> Refusal:
    return Refusal(Cause.UNREACHABLE, detail, temporary=True)
