"""Give the middlewares above a decoded response, as stock Scrapy does."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from blogquality.crawling.downloader.download import Download
from blogquality.crawling.visit.fetcher import too_large
from blogquality.errors import Refusal
from blogquality.extract.compression import decompress

_LARGE_BYTES = 2**20
_LARGE_AT_ONCE = 2


class DecompressionMiddleware:
    """Undoes a Content-Encoding just before Scrapy's HttpCompressionMiddleware would.

    Unlike that, it keeps to the visit's size limits, and reads a body whose header is wrong.
    """

    def __init__(self) -> None:
        self._large_bodies = asyncio.Semaphore(_LARGE_AT_ONCE)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COMPRESSION_ENABLED"):
            raise NotConfigured
        return cls()

    async def process_response(self, request: Request, response: Response) -> Response:
        download = Download.of(request)
        if not (download and "Content-Encoding" in response.headers):
            return response
        try:
            body = await self._decoded(response, download)
        except Refusal as refusal:
            raise download.undecodable(refusal) from None
        download.note_decoded(response.body, body)
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        kind = responsetypes.from_args(headers, response.url, body=body)
        return kind(
            response.url,
            response.status,
            headers,
            body,
            response.flags,
            certificate=response.certificate,
            ip_address=response.ip_address,
            protocol=response.protocol,
        )

    async def _decoded(self, response: Response, download: Download) -> bytes:
        coding = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1")
        limit = download.wanted.limit
        most = limit.of((response.headers.get("Content-Type") or b"").decode("latin-1"))
        body = decompress(response.body, coding, min(most, _LARGE_BYTES))
        if min(len(body), most) > _LARGE_BYTES:
            # Hundreds of responses may arrive together, each a small file that unpacks to a large.
            await download.held.enter_async_context(self._large_bodies)
            body = decompress(response.body, coding, most)
        if len(body) > most:
            raise too_large(most, limit.settings)
        return body
