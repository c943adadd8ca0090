"""Send a visit's requests through Scrapy's engine, past its scheduler.

This module has all that we use of the engine's private parts. The project pins Scrapy's minor
version for them.
"""

import asyncio

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import load_object

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.downloader.connection import Connection
from blogquality.crawling.downloader.download import META_KEY, Download
from blogquality.crawling.fetching.live import LiveFetcher, LiveWeb
from blogquality.crawling.fetching.politeness import HostLeases
from blogquality.crawling.settings_reader import is_given
from blogquality.crawling.sink import OutcomeSink
from blogquality.crawling.visit.fetcher import FetchRequest
from blogquality.errors import Stopped
from blogquality.storage.fetch import Fetch

_MAX_REPLACEMENTS = 100
_PAUSE_SECONDS = 0.2
# Some servers refuse a request that does not name HTML at all.
_ACCEPT_FEED = (
    "application/rss+xml,application/atom+xml,application/feed+json,"
    "application/xml;q=0.9,text/xml;q=0.9,text/html;q=0.2,*/*;q=0.1"
)
# The visit follows redirects and reads robots.txt itself, to count and record them.
_LEFT_TO_THE_VISIT = {"dont_redirect": True, "dont_obey_robotstxt": True}


def live_web(
    crawler: Crawler,
    config: CrawlConfig,
    sink: OutcomeSink | None = None,
    leases: HostLeases | None = None,
) -> LiveWeb:
    resolver = load_object(crawler.settings["ADDRESS_RESOLVER"])(config.lookup_seconds)
    return LiveWeb(config, lambda: EngineDownloader(crawler), resolver, sink, leases)


def is_closing(engine: ExecutionEngine) -> bool:
    """Scrapy sends no signal for this until all requests and items have ended."""
    return engine._stopping or engine._slot is None or engine._slot.closing is not None


def finish_closing(engine: ExecutionEngine) -> None:
    """Scrapy 2.19 hangs if it begins to close while an item from `start()` is in a pipeline.

    This repeats the check that it makes only after a response has been scraped.
    """
    slot = engine.scraper.slot
    if slot and slot.closing and not slot.closing.called:
        engine.scraper._check_if_closing()


class EngineDownloader:
    """One visit's downloader: Scrapy's middlewares and handlers, with a cookie jar of its own."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._connection = Connection()
        self._cookie_jar = f"visit {id(self)}"
        self._has_own_accept = not is_given(crawler.settings, "DEFAULT_REQUEST_HEADERS")

    async def download(self, request: FetchRequest, fetcher: LiveFetcher) -> Fetch:
        download = Download(request, fetcher, self._connection)
        try:
            response = await self._final_response(self._request(request), download)
        except Exception as error:
            return download.result(error)
        else:
            return download.result(response)
        finally:
            await download.close()

    def _request(self, wanted: FetchRequest) -> Request:
        meta = {
            "blogquality_role": wanted.role,
            "cookiejar": self._cookie_jar,
            "verbatim_url": True,
        }
        request = Request(wanted.url, headers=dict(wanted.conditions), meta=meta)
        if wanted.wants_feed and self._has_own_accept:
            request.headers["Accept"] = _ACCEPT_FEED
        if (wanted.seconds or 0) > self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"):
            request.meta["download_timeout"] = wanted.seconds
        if wanted.attempts <= self._crawler.settings.getint("RETRY_TIMES"):
            request.meta["max_retry_times"] = wanted.attempts - 1
        return request

    async def _final_response(self, request: Request, download: Download) -> Response:
        """As `engine.download_async`, but a middleware's new request stays the visit's."""
        engine = self._crawler.engine
        for _ in range(_MAX_REPLACEMENTS):
            while engine.paused and not is_closing(engine):
                await asyncio.sleep(_PAUSE_SECONDS)
            if is_closing(engine):
                raise Stopped
            request.meta.update({META_KEY: download, **_LEFT_TO_THE_VISIT})
            slot = engine._slot
            assert slot
            try:
                result = await maybe_deferred_to_future(engine._download(request))
            finally:
                slot.remove_request(request)
            if isinstance(result, Response):
                return result
            await download.release()
            request = result
        raise RuntimeError(f"downloader middlewares replaced the request {_MAX_REPLACEMENTS} times")

    async def disconnect(self) -> None:
        await self._connection.close()

    async def close(self) -> None:
        if cookies := self._crawler.get_downloader_middleware(CookiesMiddleware):
            cookies.jars.pop(self._cookie_jar, None)
        await self.disconnect()
