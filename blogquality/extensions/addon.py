"""The add-on that our spiders bring with them."""

import logging
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from blogquality.extensions.log_filter import filter_handlers, hide_credentials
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
            # Scrapy next logs the settings, and then replaces its handler.
            logging.getLogger("scrapy.crawler").addFilter(hide_credentials)
            self._crawler.signals.connect(filter_handlers, signals.spider_opened)
            self._crawler.spider.set_up()
