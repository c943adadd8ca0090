"""Follow one request of a visit through Scrapy's downloader, and say what came of it."""

import logging
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from time import monotonic
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.exceptions import IgnoreRequest, NotSupported, StopDownload
from scrapy.http import Response

from blogquality.crawling.downloader import translation
from blogquality.crawling.downloader.connection import (
    OUR_FAULT,
    Connection,
    ResponseListener,
    Transfer,
)
from blogquality.crawling.fetching.live import LiveFetcher, Permit, failed
from blogquality.crawling.visit.fetcher import FetchRequest
from blogquality.crawling.visit.responses import note_if_cut
from blogquality.crawling.visit.revisits import note_revisit
from blogquality.errors import Cause, CrawlFailed, Refusal, Stopped
from blogquality.extract import urls
from blogquality.storage.fetch import Fetch, Origin

logger = logging.getLogger(__name__)
META_KEY = "blogquality_download"
_WEB = ("http://", "https://")
_MAX_ROBOTS_FILE = 10 * 2**20
# Decoding changes the first two, and the HTTP cache adds the third. No row depends on them.
_INCIDENTAL_HEADERS = (b"Content-Encoding", b"Content-Length", b"Date")


class _Content(NamedTuple):
    """What a row can depend on in a response."""

    url: str
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> Self:
        headers = {k: list(v) for k, v in response.headers.items() if k not in _INCIDENTAL_HEADERS}
        return cls(response.url, response.status, headers, response.body)


class Download:
    """One `FetchRequest` on its way through the downloader, carried in the request's meta.

    Our innermost middleware reports each exchange here: `depart`, then `arrive` or `fail`. There
    are several if a middleware tries again. `result` compares what the middlewares returned with
    the last of them, so that the WARC gets both the wire's bytes and what was measured.
    """

    def __init__(self, wanted: FetchRequest, fetcher: LiveFetcher, connection: Connection) -> None:
        self.wanted, self.fetcher = wanted, fetcher
        self.permit: Permit | None = None
        self.timeout_detail = ""
        self.held = AsyncExitStack()
        """What `release` gives back: the permit, or room for a large body."""
        self._connection = connection
        self._exchanges: list[Fetch] = []
        self._from_wire: Fetch | None = None
        self._arrived: _Content | None = None
        self._own_error: Exception | None = None
        self._fatal: Exception | None = None

    @classmethod
    def of(cls, request: Request) -> "Download | None":
        """None for a request that belongs to no visit."""
        return request.meta.get(META_KEY)

    def url_of(self, url: str) -> str:
        """The URL of one of Scrapy's requests or responses, in the visit's spelling."""
        return url if url == self.wanted.url else urls.resolve(url, "") or url

    async def depart(self, request: Request) -> None:
        """Wait for a permit for a request that no middleware has answered, and bound it."""
        url, wanted = self.url_of(request.url), self.wanted
        via = wanted.via if url == wanted.url else wanted.url
        try:
            if len(self._exchanges) >= wanted.attempts:
                detail = "the visit's requests are spent (MAX_VISIT_REQUESTS)"
                raise Refusal(Cause.REQUEST_LIMIT, detail)
            if not url.startswith(_WEB):
                raise Refusal(Cause.INVALID_URL, f"{url[:200]} is no http(s) URL")
            permit = self.fetcher.permit(url, via, is_proxied=bool(request.meta.get("proxy")))
            self.permit = await self.held.enter_async_context(permit)
        except Refusal as refusal:
            self._exchanges.append(failed(url if url.startswith(_WEB) else wanted.url, refusal))
            raise self._own(translation.scrapy_exception(refusal)) from None
        except (CrawlFailed, OSError) as error:
            raise self._end_run(error) from error
        self._bound(request, self.permit)

    def _bound(self, request: Request, permit: Permit) -> None:
        """Put the visit's limits where any download handler looks for them."""
        meta, limit = request.meta, self.wanted.limit
        if permit.is_local and meta.get("_scheme_proxy"):
            meta["proxy"] = None  # `https_proxy` and the like are for public addresses
            request.headers.pop("Proxy-Authorization", None)
        # Other handlers drop all of a body that is too large, and a robots.txt's start counts.
        most = _MAX_ROBOTS_FILE if self.wanted.role == "robots" else max(limit.html, limit.other)
        meta.setdefault("download_maxsize", most)
        seconds = meta.get("download_timeout") or permit.seconds
        self.timeout_detail = f"the request took over {seconds:g} s (DOWNLOAD_TIMEOUT)"
        if permit.seconds < seconds:
            self.timeout_detail = self.fetcher.timeout_detail
        meta["download_timeout"] = min(seconds, permit.seconds)
        meta.pop("download_latency", None)

    async def transfer(self, transfer: Transfer, listener: ResponseListener) -> Fetch:
        """For our own handler: make the exchange over the visit's connection."""
        assert self.permit
        lease, began = self.permit.lease, monotonic()
        try:
            self._from_wire = await self._connection.fetch(transfer, listener)
        except OSError as error:
            raise self._end_run(error) from error
        lease.took = monotonic() - began
        if self.wanted.role not in ("robots", "asset"):
            note_if_cut(self._from_wire)
        return self._from_wire

    def response_of(self, request: Request, fetch: Fetch, stop: StopDownload | None) -> Response:
        """For our own handler: return or raise what one of Scrapy's would."""
        if fetch.failure and not stop:
            raise self._own(translation.scrapy_exception(fetch.failure))
        response = translation.scrapy_response(request.url, fetch)
        if stop:
            response.flags.append("download_stopped")
            if stop.fail:
                stop.response = response
                raise self._own(stop)
        return response

    async def arrive(self, request: Request, response: Response) -> Response:
        """Record a response before any middleware has seen it. A 304 becomes the archived one."""
        fetch = self._from_wire or self._foreign_fetch(request, response)
        if fetch.origin is Origin.HANDLER and (refusal := await self._trespass(request, response)):
            await self._end_exchange(failed(self.url_of(request.url), refusal))
            raise self._own(translation.scrapy_exception(refusal))
        await self._end_exchange(fetch)
        if fetch.url == self.wanted.url:
            note_revisit(fetch, self.wanted.archived)
        if fetch.revisit and response.status == 304:
            response = translation.scrapy_response(request.url, fetch)
        self._arrived = _Content.of(response)
        return response

    async def fail(self, request: Request, error: Exception) -> None:
        """Record an exchange that ended in an exception."""
        if self._from_wire:
            await self._end_exchange(self._from_wire)
        elif self.permit and error is not self._own_error and not _is_our_fault(error):
            refusal = translation.handler_refusal(error, self.wanted.limit, self.timeout_detail)
            if isinstance(error, NotSupported):
                self._end_run(CrawlFailed(f"the download handler does not work: {error}"))
            elif refusal:
                self._own(error)
                await self._end_exchange(failed(self.url_of(request.url), refusal))
        await self.release()

    def note_decoded(self, coded: bytes, decoded: bytes) -> None:
        """Undoing the Content-Encoding is no change to a response."""
        if self._arrived and self._arrived.body == coded:
            self._arrived = self._arrived._replace(body=decoded)

    def undecodable(self, refusal: Refusal) -> Exception:
        """The exception for a body that cannot be decoded. The visit then judges it as it came."""
        return self._own(IgnoreRequest(refusal.detail))

    def result(self, returned: Response | Exception) -> Fetch:
        """What the visit gets. Raises Stopped if the run cannot go on."""
        if isinstance(returned, Exception) and _is_our_fault(returned):
            self._end_run(returned)
        if self._fatal:
            raise Stopped(self._fatal)
        if isinstance(returned, Response):
            is_untouched = _Content.of(returned) == self._arrived
        else:
            is_untouched = returned is self._own_error
        if is_untouched:
            *earlier, fetch = self._exchanges
            fetch.earlier = earlier
        else:
            fetch = self._conversion(returned)
        if fetch.url != self.wanted.url:
            fetch.requested = self.wanted.url
        return fetch

    async def release(self) -> None:
        self.permit = self._from_wire = None
        try:
            await self.held.aclose()
        except (CrawlFailed, OSError) as error:
            self._end_run(error)

    async def close(self) -> None:
        """Scrapy's objects refer to each other, so what they hold is freed by hand."""
        await self.release()
        self._arrived = self._own_error = None
        self._exchanges = []

    def _foreign_fetch(self, request: Request, response: Response) -> Fetch:
        at, origin = datetime.now(UTC), Origin.MIDDLEWARE
        if self.permit:
            origin = Origin.HANDLER
            self.permit.lease.took = request.meta.get("download_latency")
        elif "cached" in response.flags:
            origin = Origin.CACHE
            at = datetime.fromtimestamp(request.meta.get("cache_timestamp", at.timestamp()), UTC)
        fetch = Fetch(self._response_url(response), at, origin=origin)
        fetch.response = translation.stored_response(response)
        fetch.address = str(response.ip_address) if response.ip_address else None
        return fetch

    def _response_url(self, response: Response) -> str:
        url = self.url_of(response.url)
        return url if url.startswith(_WEB) else self.wanted.url

    async def _trespass(self, request: Request, response: Response) -> Refusal | None:
        """Another handler looks hosts up and may follow redirects, so it is checked afterwards."""
        guard, is_proxied = self.fetcher.guard, bool(request.meta.get("proxy"))
        via = urls.host_of(self.url_of(request.url))
        host = urls.host_of(self._response_url(response))
        try:
            if host != via:
                await guard.addresses(host, via=via, is_proxied=is_proxied)
            if response.ip_address and not is_proxied:
                guard.check_peer(host, str(response.ip_address))
        except Refusal as refusal:
            return refusal.copy()
        return None

    async def _end_exchange(self, fetch: Fetch) -> None:
        self._exchanges.append(fetch)
        if self.permit:
            try:
                self.fetcher.obey_retry_after(fetch)
            except OSError as error:
                self._end_run(error)
        await self.release()

    def _conversion(self, returned: Response | Exception) -> Fetch:
        if isinstance(returned, Response):
            fetch = Fetch(self._response_url(returned), datetime.now(UTC))
            fetch.response = translation.stored_response(returned)
        elif isinstance(returned, IgnoreRequest):
            detail = str(returned) or "a middleware ignored the request"
            fetch = failed(self.wanted.url, Refusal(Cause.FILTERED, detail))
        else:
            logger.error("The download of %s failed", self.wanted.url, exc_info=returned)
            fetch = failed(self.wanted.url, Refusal.of_fault(returned))
        if self._exchanges:
            fetch.origin, fetch.earlier = Origin.CONVERSION, self._exchanges
            fetch.at = self._exchanges[-1].at
        return fetch

    def _own(self, error: Exception) -> Exception:
        """Mark an exception as telling of the last exchange, which is then the result."""
        self._own_error = error
        return error

    def _end_run(self, error: Exception) -> Exception:
        self._fatal = self._fatal or error
        return self._own(IgnoreRequest("the crawl is stopping"))


def _is_our_fault(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in OUR_FAULT
