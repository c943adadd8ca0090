"""One visit's HTTP connection, which goes only to addresses that the guard has passed."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from tempfile import SpooledTemporaryFile

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from blogquality.crawling.visit.fetcher import DROPPED, SizeLimit, too_large
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.storage.fetch import Fetch, Response

_KEEP_ALIVE_SECONDS = 4  # Apache hangs up after 5
_MAX_HEADER_BYTES = 65_536
_IN_MEMORY_BYTES = 1_000_000
_KEPT_OF_REFUSED_BYTES = 1_000_000
# These are troubles of this machine, and no site must be blamed for them.
_OUR_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE)


@dataclass
class Order:
    """What to fetch and within which bounds; afterwards, what came of it."""

    url: str
    addresses: list[str]
    limit: SizeLimit
    seconds: float
    timeout_detail: str
    is_local: bool
    connection: "Connection"
    fetch: Fetch | None = field(default=None, init=False)


class _Dropped(Exception):
    pass


class _Pinned(AbstractResolver):
    def __init__(self, addresses: Sequence[str]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


class Connection:
    """At most one socket, which closes with the visit: idle ones would use up the file limit."""

    def __init__(self) -> None:
        self._origin = ""
        self._session: aiohttp.ClientSession | None = None
        self._address: str | None = None

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def fetch(
        self, order: Order, headers: list[tuple[str, str]], tls: ssl.SSLContext, proxy: URL | None
    ) -> Fetch:
        fetch = Fetch(order.url, datetime.now(UTC))
        session = await self._session_for(order, is_proxied=proxy is not None)
        # A body goes to disk while it grows, or many endless ones could fill the memory.
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
            try:
                async with (
                    asyncio.timeout(order.seconds),
                    session.get(
                        URL(order.url, encoded=True),
                        headers=headers,
                        allow_redirects=False,
                        ssl=tls,
                        proxy=proxy,
                    ) as answer,
                ):
                    self._note_head(fetch, answer, None if proxy else order.addresses)
                    await _read(answer, body, order.limit)
            except (Refusal, _Dropped, aiohttp.ClientError, OSError, ValueError) as error:
                if isinstance(error, OSError) and error.errno in _OUR_FAULT:
                    raise OSError(error.errno, os.strerror(error.errno)) from error
                fetch.failure = _refusal(error, order)
            if fetch.response:
                body.seek(0)
                fetch.response.body = body.read(_KEPT_OF_REFUSED_BYTES if fetch.failure else -1)
                if fetch.failure:
                    reasons = {Cause.TOO_LARGE: "length", Cause.TIMEOUT: "time"}
                    fetch.response.truncated = reasons.get(fetch.failure.cause, "disconnect")
        return fetch

    async def _session_for(self, order: Order, *, is_proxied: bool) -> aiohttp.ClientSession:
        if self._session is None or self._origin != urls.origin_of(order.url):
            await self.close()
            self._origin, self._address = urls.origin_of(order.url), None
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=aiohttp.ThreadedResolver() if is_proxied else _Pinned(order.addresses),
                    use_dns_cache=False,
                    keepalive_timeout=_KEEP_ALIVE_SECONDS,
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(),
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
                middlewares=(_without_instant_retry,),
            )
        return self._session

    def _note_head(
        self, fetch: Fetch, answer: aiohttp.ClientResponse, addresses: list[str] | None
    ) -> None:
        sent = answer.request_info
        lines = [f"GET {sent.url.raw_path_qs} HTTP/1.1", *map(": ".join, sent.headers.items())]
        kept = (line for line in lines if not line.lower().startswith("proxy-authorization"))
        fetch.request = "\r\n".join(kept).encode(errors="replace") + b"\r\n\r\n"
        major, minor = answer.version or (1, 1)
        status_line = f"HTTP/{major}.{minor} {answer.status} {answer.reason or ''}"
        fetch.response = Response(
            answer.status, status_line.encode(errors="surrogateescape"), [*answer.raw_headers], b""
        )
        # A short response has given its connection back by now.
        transport = answer.connection and answer.connection.transport
        if addresses and transport and (peer := transport.get_extra_info("peername")):
            self._address = peer[0]
        fetch.address = addresses[0] if addresses and len(addresses) == 1 else self._address


async def _without_instant_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would repeat a dropped request at once, uncounted and without the polite wait."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _Dropped from error


async def _read(
    answer: aiohttp.ClientResponse, body: "SpooledTemporaryFile[bytes]", limit: SizeLimit
) -> None:
    most = limit.of(answer.headers.get("Content-Type", ""))
    if answer.status >= 300:
        most = min(most, _KEPT_OF_REFUSED_BYTES)
    is_announced = (answer.content_length or 0) > most
    async for chunk in answer.content.iter_any():
        body.write(chunk)
        # Of a body announced as too large the start is still taken: a robots.txt's counts.
        if body.tell() > most or (is_announced and body.tell() > _KEPT_OF_REFUSED_BYTES):
            raise too_large(most)


def _refusal(error: Exception, order: Order) -> Refusal:
    if isinstance(error, Refusal):
        return error.copy()
    if isinstance(error, TimeoutError):
        return Refusal(Cause.TIMEOUT, order.timeout_detail, temporary=True)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "not trusted")
        detail = f"bad certificate: {cause} (DOWNLOAD_VERIFY_CERTIFICATES)"
    elif isinstance(error, aiohttp.ClientSSLError):
        detail = f"TLS failed: {getattr(error.os_error, 'reason', None) or error.os_error}"
    elif isinstance(error, aiohttp.ClientConnectorError):
        detail = f"cannot connect: {os.strerror(error.errno).lower() if error.errno else error}"
    elif isinstance(error, _Dropped):
        detail = f"{DROPPED} before an answer"
    elif isinstance(error, aiohttp.ClientPayloadError | OSError):
        detail = "the response broke off"
    else:
        detail = "the answer is not valid HTTP"
    return Refusal(Cause.UNREACHABLE, detail, temporary=True)
