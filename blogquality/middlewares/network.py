"""The last stop before the download handler."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from blogquality.crawling.downloader.download import Download


class NetworkMiddleware:
    """Applies the address guard and politeness, and records each response for the WARC.

    It is the innermost middleware. So a cache hit or a middleware's own answer waits for nothing,
    every retry waits its turn, and a response is recorded before anything has changed it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if download := Download.of(request):
            await download.depart(request)

    async def process_response(self, request: Request, response: Response) -> Response:
        if download := Download.of(request):
            self._take_slot_delay(request, download)
            return await download.arrive(request, response)
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if download := Download.of(request):
            self._take_slot_delay(request, download)
            await download.fail(request, exception)

    def _take_slot_delay(self, request: Request, download: Download) -> None:
        """AutoThrottle and DOWNLOAD_SLOTS set a host's delay on its slot in Scrapy's downloader."""
        slot = self._crawler.engine.downloader.slots.get(request.meta.get("download_slot", ""))
        if slot and download.permit:
            download.permit.lease.delay = slot.delay
