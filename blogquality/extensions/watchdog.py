"""Notice what Scrapy sends no signal for."""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from blogquality.crawling.downloader.engine import finish_closing, is_closing
from blogquality.spiders.base import running_spider

_SECONDS = 0.2


class Watchdog:
    """Stops the visits once Scrapy begins to close, and rejects items that were lost on the way."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider, self._setup = running_spider(crawler)
        self._timer = create_looping_call(self._check)
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        self._timer.start(_SECONDS)

    def _stop(self) -> None:
        if self._timer.running:
            self._timer.stop()

    def _check(self) -> None:
        engine = self._crawler.engine
        if is_closing(engine):
            self._setup.run.stop()
            finish_closing(engine)
        elif self._spider.flow and engine.scraper.slot and engine.scraper.slot.is_idle():
            self._spider.flow.reject_lost()
