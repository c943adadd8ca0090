"""The download handler for a visit's requests.

Scrapy's own handlers re-case headers, look hosts up a second time, keep idle connections open and
lose a response that breaks off. An archive and an address guard can afford none of that.
"""

import logging
import ssl
from functools import cached_property
from time import monotonic
from typing import Any, Self

from scrapy import Request, signals
from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.misc import build_from_crawler, load_object
from scrapy.utils.url import add_http_if_no_scheme
from twisted.python.failure import Failure
from yarl import URL

from blogquality.crawling.downloader.connection import Transfer
from blogquality.crawling.downloader.download import Download
from blogquality.crawling.downloader.tls import tls_context
from blogquality.crawling.downloader.translation import STOPPED
from blogquality.crawling.visit.fetcher import BROKE_OFF, SizeLimit
from blogquality.errors import Cause, Refusal
from blogquality.storage import fetch as stored

logger = logging.getLogger(__name__)


class RecordingHandler:
    """A download handler that keeps the wire's bytes, and connects only to checked addresses.

    A request that belongs to no visit, such as a media pipeline's, goes to Scrapy's own handler.
    """

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self._standard: DownloadHandlerProtocol | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        download = Download.of(request)
        if download is None:
            return await self._standard_handler().download_request(request)
        listener = _Signals(self._crawler, request, may_lose_data=download.wanted.role != "robots")
        fetch = await download.transfer(self._transfer(request, download), listener)
        most = int(request.meta.get("download_warnsize", self._settings["DOWNLOAD_WARNSIZE"]) or 0)
        if fetch.response and 0 < most < len(fetch.response.body):
            logger.warning("%s is larger than %d bytes (DOWNLOAD_WARNSIZE)", fetch.url, most)
        return download.response_of(request, fetch, listener.stop)

    async def close(self) -> None:
        if self._standard:
            await self._standard.close()

    def _transfer(self, request: Request, download: Download) -> Transfer:
        assert download.permit
        url, meta = download.url_of(request.url), request.meta
        pairs = request.headers.to_tuple_list()
        proxy = URL(add_http_if_no_scheme(meta["proxy"])) if meta.get("proxy") else None
        bind = meta.get("bindaddress") or self._settings["DOWNLOAD_BIND_ADDRESS"]
        bind = (bind, 0) if isinstance(bind, str) and bind else bind
        needs_tls = url.startswith("https:") or (proxy and proxy.scheme == "https")
        return Transfer(
            url=url,
            method=request.method,
            headers=[(name, value) for name, value in pairs if name != "Proxy-Authorization"],
            body=request.body,
            addresses=download.permit.addresses,
            limit=_limit(download.wanted.limit, meta["download_maxsize"]),
            seconds=meta["download_timeout"],
            timeout_detail=download.timeout_detail,
            tls=self._tls if needs_tls else None,
            proxy=proxy,
            proxy_headers={n: v for n, v in pairs if proxy and n == "Proxy-Authorization"},
            bind_address=(bind[0], bind[1]) if bind else None,
        )

    def _standard_handler(self) -> DownloadHandlerProtocol:
        if self._standard is None:
            path = self._settings["DOWNLOAD_HANDLERS_BASE"]["https"]
            self._standard = build_from_crawler(load_object(path), self._crawler)
        return self._standard

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(self._settings)


def _limit(limit: SizeLimit, most: int) -> SizeLimit:
    """The visit's limit, or a lower one that a middleware has put in the request's meta."""
    if not most or most >= max(limit.html, limit.other):
        return limit
    return SizeLimit(min(limit.html, most), min(limit.other, most), "download_maxsize")


class _Signals:
    """Sends `headers_received` and `bytes_received`, whose receivers may stop the download."""

    def __init__(self, crawler: Crawler, request: Request, *, may_lose_data: bool) -> None:
        self._crawler, self._request, self._may_lose_data = crawler, request, may_lose_data
        self._began = monotonic()
        self.stop: StopDownload | None = None

    def head_received(self, response: stored.Response, length: int | None) -> None:
        self._request.meta["download_latency"] = monotonic() - self._began
        self._send(signals.headers_received, headers=Headers(response.headers), body_length=length)

    def bytes_received(self, data: bytes) -> None:
        self._send(signals.bytes_received, data=data)

    def accepts_part(self, refusal: Refusal) -> bool:
        if self.stop:
            return not self.stop.fail
        usual = self._crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS")
        fails = self._request.meta.get("download_fail_on_dataloss", usual)
        return refusal.detail == BROKE_OFF and self._may_lose_data and not fails

    def _send(self, signal: object, **arguments: Any) -> None:
        results = self._crawler.signals.send_catch_log(
            signal, request=self._request, spider=self._crawler.spider, **arguments
        )
        errors = (result.value for _, result in results if isinstance(result, Failure))
        self.stop = next((error for error in errors if isinstance(error, StopDownload)), None)
        if self.stop:
            raise Refusal(Cause.FILTERED, STOPPED)
