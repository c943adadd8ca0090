"""The add-on that our spiders bring with them."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from blogquality.spiders.base import VisitingSpider


class SetUpRun:
    """The last add-on. It has the spider set up its run, once all settings are final."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if isinstance(self._crawler.spider, VisitingSpider):
            self._crawler.spider.set_up()
