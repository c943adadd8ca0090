"""The download handler for a visit's requests.

Scrapy's own handlers re-case headers, look hosts up a second time, keep idle connections open and
lose a response that breaks off. An archive and an address guard can afford none of that.
"""

import base64
import ssl
from functools import cached_property
from typing import Self

import certifi
from scrapy import Request
from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.misc import build_from_crawler, load_object
from yarl import URL

from blogquality.crawling.fetching.connection import Order

ORDER = "blogquality_order"


class RecordingHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._standard: DownloadHandlerProtocol | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        order: Order | None = request.meta.get(ORDER)
        if order is None:  # a request of a user's component, or of `scrapy shell`
            return await self._standard_handler().download_request(request)
        headers = [(n, v) for n, v in request.headers.to_tuple_list() if n != "Proxy-Authorization"]
        proxy = None if order.is_local else _proxy(request)
        order.fetch = await order.connection.fetch(order, headers, self._tls, proxy)
        if order.fetch.response is None:
            assert order.fetch.failure
            raise order.fetch.failure.copy()
        answer = order.fetch.response
        return Response(request.url, answer.status, answer.headers, answer.body)

    async def close(self) -> None:
        if self._standard:
            await self._standard.close()

    def _standard_handler(self) -> DownloadHandlerProtocol:
        if self._standard is None:
            path = self._crawler.settings["DOWNLOAD_HANDLERS_BASE"]["https"]
            self._standard = build_from_crawler(load_object(path), self._crawler)
        return self._standard

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers are not that strict
        if not context.cert_store_stats()["x509_ca"]:
            context.load_verify_locations(certifi.where())
        if not self._crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context


def _proxy(request: Request) -> URL | None:
    if not (address := request.meta.get("proxy")):
        return None
    proxy = URL(address if "://" in address else f"http://{address}")
    if credentials := request.headers.get("Proxy-Authorization"):
        user, _, password = (
            base64.b64decode(credentials.split()[-1]).decode("latin-1").partition(":")
        )
        return proxy.with_user(user).with_password(password)
    return proxy
