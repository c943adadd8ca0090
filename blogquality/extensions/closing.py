"""Scrapy 2.19 hangs if it begins to close while an item from `start()` is in a pipeline."""

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from blogquality.pipelines.base import JobComponent


class CloseWhenIdle(JobComponent):
    """Repeats the check that Scrapy makes only after a response has been scraped."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timer = create_looping_call(self._check)
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._timer.start(0.2)

    def _stop(self) -> None:
        if self._timer.running:
            self._timer.stop()

    def _check(self) -> None:
        scraper = self.crawler.engine.scraper
        if scraper.slot and scraper.slot.closing and not scraper.slot.closing.called:
            scraper._check_if_closing()
