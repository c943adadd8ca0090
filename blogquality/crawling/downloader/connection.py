"""One visit's HTTP connection, which goes only to addresses that the guard has passed."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from tempfile import SpooledTemporaryFile
from typing import Protocol

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from blogquality.crawling.downloader.lenient_http import NOT_HTTP, LenientConnector, LenientResponse
from blogquality.crawling.visit.fetcher import (
    BROKE_OFF,
    DROPPED,
    PROXY_FAILED,
    SizeLimit,
    too_large,
)
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.headers import header_value
from blogquality.storage.fetch import Fetch, Response

_KEEP_ALIVE_SECONDS = 4  # Apache hangs up after 5
_MAX_LINE_BYTES = 65_536  # of a chunk's size, or a trailer
_TIME_TO_CONNECT_SECONDS = 1  # a proxy that was given less is not blamed for a timeout
_IN_MEMORY_BYTES = 1_000_000
_KEPT_OF_REFUSED_BYTES = 1_000_000
# These are troubles of this machine, and no site must be blamed for them.
OUR_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE)
_TRUNCATED = {Cause.TOO_LARGE: "length", Cause.FILTERED: "length", Cause.TIMEOUT: "time"}


class ResponseListener(Protocol):
    """Hears of a response as it arrives. It may raise a Refusal to stop the transfer."""

    def head_received(self, response: Response, length: int | None) -> None: ...

    def bytes_received(self, data: bytes) -> None: ...

    def accepts_part(self, refusal: Refusal) -> bool:
        """Whether a body that was cut short for this cause counts as a response all the same."""


@dataclass
class Transfer:
    """One HTTP request, the way that it takes, and its bounds."""

    url: str
    method: str
    headers: list[tuple[str, str]]
    body: bytes
    addresses: list[str]
    limit: SizeLimit
    seconds: float
    timeout_detail: str
    tls: ssl.SSLContext | None
    proxy: URL | None
    proxy_headers: dict[str, str]
    bind_address: tuple[str, int] | None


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
    """A visit's one socket, which closes with the visit: idle ones would use up the file limit."""

    def __init__(self) -> None:
        self._route: object = None
        self._session: aiohttp.ClientSession | None = None
        self._connector: LenientConnector | None = None
        self._address: str | None = None

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def fetch(self, transfer: Transfer, listener: ResponseListener) -> Fetch:
        """Raises only an OSError that is this machine's fault."""
        fetch, cut_short = Fetch(transfer.url, datetime.now(UTC)), None
        session = await self._session_for(transfer)
        # A body goes to disk while it grows, or many endless ones could fill the memory.
        with SpooledTemporaryFile(_IN_MEMORY_BYTES) as body:
            try:
                async with asyncio.timeout(transfer.seconds), _send(session, transfer) as answer:
                    assert isinstance(answer, LenientResponse)
                    self._note_head(fetch, answer, None if transfer.proxy else transfer.addresses)
                    assert fetch.response
                    listener.head_received(fetch.response, answer.content_length)
                    await _read(answer, body, transfer.limit, listener)
            except (Refusal, _Dropped, aiohttp.ClientError, OSError, ValueError) as error:
                if isinstance(error, OSError) and error.errno in OUR_FAULT:
                    raise OSError(error.errno, os.strerror(error.errno)) from error
                cut_short = self._proxy_failure(error, transfer) or _refusal(error, transfer)
                if not (fetch.response and listener.accepts_part(cut_short)):
                    fetch.failure = cut_short
            if fetch.response:
                body.seek(0)
                fetch.response.body = body.read(_KEPT_OF_REFUSED_BYTES if fetch.failure else -1)
                if cut_short:
                    fetch.response.truncated = _TRUNCATED.get(cut_short.cause, "disconnect")
        return fetch

    def _proxy_failure(self, error: Exception, transfer: Transfer) -> Refusal | None:
        """None unless the error says nothing of the site, because the proxy itself has failed."""
        proxy = transfer.proxy
        if proxy is None or self._connector is None:
            return None
        if isinstance(error, aiohttp.ClientHttpProxyError) and error.status == 407:
            problem = "wants a name and password that it knows (HTTP 407)"
        elif isinstance(error, aiohttp.ClientConnectorDNSError):
            problem = "has a name that does not resolve"
        elif isinstance(error, aiohttp.ClientProxyConnectionError) or (
            isinstance(error, aiohttp.ClientConnectorError)
            and (error.host, error.port) == (proxy.raw_host, proxy.port)
        ):
            problem = f"cannot be reached ({_refusal(error, transfer).detail})"
        elif (
            isinstance(error, TimeoutError)
            and not self._connector.has_connected
            and transfer.seconds >= _TIME_TO_CONNECT_SECONDS
        ):
            problem = "cannot be reached (it accepts no connection in time)"
        else:
            return None
        detail = f"{PROXY_FAILED} {proxy.host_subcomponent}:{proxy.port} {problem}"
        return Refusal(Cause.UNREACHABLE, detail, temporary=True)

    async def _session_for(self, transfer: Transfer) -> aiohttp.ClientSession:
        route = urls.origin_of(transfer.url), transfer.proxy, transfer.bind_address
        if self._session is None or self._route != route:
            await self.close()
            self._route, self._address = route, None
            resolver = aiohttp.ThreadedResolver() if transfer.proxy else _Pinned(transfer.addresses)
            self._connector = LenientConnector(
                resolver=resolver,
                use_dns_cache=False,
                keepalive_timeout=_KEEP_ALIVE_SECONDS,
                local_addr=transfer.bind_address,
            )
            self._session = aiohttp.ClientSession(
                connector=self._connector,
                response_class=LenientResponse,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept-Encoding",),
                timeout=aiohttp.ClientTimeout(),
                max_line_size=_MAX_LINE_BYTES,
                max_field_size=_MAX_LINE_BYTES,
                middlewares=(_without_instant_retry,),
            )
        return self._session

    def _note_head(
        self, fetch: Fetch, answer: LenientResponse, addresses: list[str] | None
    ) -> None:
        sent = answer.request_info
        request_line = f"{sent.method} {sent.url.raw_path_qs} HTTP/1.1"
        lines = [request_line, *map(": ".join, sent.headers.items())]
        fetch.request = "\r\n".join(lines).encode(errors="replace") + b"\r\n\r\n"
        status_line, headers = answer.sent_head
        version, rest = status_line.split(maxsplit=1)
        # Other readers of the archive know only the standard's spelling.
        status_line = b"%s %s %s" % (version.upper(), rest[:3], b" ".join(rest[3:].split()))
        fetch.response = Response(answer.status, status_line, headers, b"")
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


def _send(
    session: aiohttp.ClientSession, transfer: Transfer
) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
    is_tunnel = transfer.url.startswith("https:")
    return session.request(
        transfer.method,
        URL(transfer.url, encoded=True),
        headers=transfer.headers + ([] if is_tunnel else [*transfer.proxy_headers.items()]),
        data=transfer.body or None,
        allow_redirects=False,
        ssl=transfer.tls or True,
        proxy=transfer.proxy,
        proxy_headers=transfer.proxy_headers if is_tunnel else None,
    )


async def _read(
    answer: LenientResponse,
    body: "SpooledTemporaryFile[bytes]",
    limit: SizeLimit,
    listener: ResponseListener,
) -> None:
    most = limit.of(header_value(answer.sent_head[1], "Content-Type"))
    if answer.status >= 300:
        most = min(most, _KEPT_OF_REFUSED_BYTES)
    is_announced = (answer.content_length or 0) > most
    async for chunk in answer.content.iter_any():
        body.write(chunk)
        listener.bytes_received(chunk)
        # Of a body announced as too large the start is still taken: a robots.txt's counts.
        if body.tell() > most or (is_announced and body.tell() > _KEPT_OF_REFUSED_BYTES):
            raise too_large(most, limit.settings)


def _refusal(error: Exception, transfer: Transfer) -> Refusal:
    if isinstance(error, Refusal):
        return error.copy()
    if isinstance(error, TimeoutError):
        return Refusal(Cause.TIMEOUT, transfer.timeout_detail, temporary=True)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "not trusted")
        detail = f"bad certificate: {cause} (DOWNLOAD_VERIFY_CERTIFICATES)"
    elif isinstance(error, aiohttp.ClientSSLError):
        detail = f"TLS failed: {getattr(error.os_error, 'reason', None) or error.os_error}"
    elif isinstance(error, aiohttp.ClientHttpProxyError):
        detail = f"no tunnel to the site: HTTP {error.status} from the proxy"
    elif isinstance(error, aiohttp.ClientConnectorError):
        detail = f"cannot connect: {os.strerror(error.errno).lower() if error.errno else error}"
    elif isinstance(error, _Dropped):
        detail = f"{DROPPED} before an answer"
    elif isinstance(error, aiohttp.ClientPayloadError | OSError):
        detail = BROKE_OFF
    else:
        detail = NOT_HTTP
    return Refusal(Cause.UNREACHABLE, detail, temporary=True)
