"""Render a visit's pages in a browser, if scrapy-playwright is the download handler."""

from functools import partial
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.misc import load_object

from blogquality.crawling.downloader.download import Download
from blogquality.crawling.web_archive.client import ArchiveClient
from blogquality.errors import Refusal
from blogquality.extract import urls
from blogquality.spiders.scrapy_settings import is_built_on

_NOT_PAGES = ("robots", "feed", "comments feed", "asset")
_NOT_NEEDED = ("image", "media", "font")
_IS_NO_PAGE = "blogquality_is_no_page"
_PAGE_INIT = "playwright_page_init_callback"


class BrowserMiddleware:
    """Sends pages to the browser and all else past it, and guards what their scripts ask for."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        handlers = crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        if not any(is_built_on(handlers[name], "scrapy_playwright") for name in ("http", "https")):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        download, meta = Download.of(request), request.meta
        if download is None:
            return
        # A browser would fetch an archived page's scripts from the live web.
        is_archived = isinstance(download.fetcher, ArchiveClient)
        if download.wanted.role in _NOT_PAGES or meta.get(_IS_NO_PAGE) or is_archived:
            meta["playwright"] = False
        if meta.setdefault("playwright", True):
            for condition in download.wanted.conditions:  # a browser has no page to show for a 304
                request.headers.pop(condition, None)
            users = meta.setdefault("blogquality_page_init", meta.get(_PAGE_INIT))
            meta[_PAGE_INIT] = partial(_prepare_page, download, users)
            meta.setdefault("playwright_page_goto_kwargs", {"wait_until": "networkidle"})

    def process_response(self, request: Request, response: Response) -> Request | Response:
        """A seed may turn out to be a feed, of which a browser gives only its own display."""
        kind = (response.headers.get("Content-Type") or b"html").lower()
        is_rendered = Download.of(request) and "playwright" in response.flags
        if is_rendered and response.status == 200 and b"html" not in kind:
            return request.replace(meta=request.meta | {_IS_NO_PAGE: True})
        return response


async def _prepare_page(download: Download, users: Any, page: Any, request: Request) -> None:
    await page.route("**", partial(_guard, download, request))
    if users:
        await load_object(users)(page, request)


async def _guard(download: Download, request: Request, route: Any) -> None:
    asked, page_host = route.request, urls.host_of(download.url_of(request.url))
    is_allowed = asked.resource_type not in _NOT_NEEDED
    if is_allowed and (url := urls.resolve(asked.url, "")):
        guard, is_proxied = download.fetcher.guard, bool(request.meta.get("proxy"))
        try:
            await guard.addresses(urls.host_of(url), via=page_host, is_proxied=is_proxied)
        except Refusal:
            is_allowed = False
    await (route.fallback() if is_allowed else route.abort())
