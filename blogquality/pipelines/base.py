"""What the components that work on the crawl's job share."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from blogquality.crawling.ledger import Ledger
from blogquality.spiders.blogs import BlogsSpider


class JobComponent:
    """Stays off for any other spider, such as that of `scrapy shell`."""

    def __init__(self, crawler: Crawler) -> None:
        if not isinstance(crawler.spider, BlogsSpider):
            raise NotConfigured
        self.crawler = crawler
        self.spider = crawler.spider
        self.job: Ledger = crawler.spider.job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
