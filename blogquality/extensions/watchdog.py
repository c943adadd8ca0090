"""Notice what Scrapy sends no signal for."""

from scrapy import signals
from scrapy.utils.asyncio import create_looping_call

from blogquality.crawling.downloader.engine import finish_closing, is_closing
from blogquality.crawling.run import CrawlRun
from blogquality.spiders.base import RunComponent, VisitingSpider

_SECONDS = 0.2


class Watchdog(RunComponent):
    """Stops the visits once Scrapy begins to close, and rejects items that were lost on the way."""

    def __init__(self, spider: VisitingSpider, run: CrawlRun) -> None:
        super().__init__(spider, run)
        self._timer = create_looping_call(self._check)
        spider.crawler.signals.connect(self._start, signals.spider_opened)
        spider.crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._timer.start(_SECONDS)

    def _stop(self) -> None:
        if self._timer.running:
            self._timer.stop()

    def _check(self) -> None:
        engine = self.spider.crawler.engine
        if is_closing(engine):
            self.run.stop()
            finish_closing(engine)
        elif self.spider.flow and engine.scraper.slot and engine.scraper.slot.is_idle():
            self.spider.flow.reject_lost()
