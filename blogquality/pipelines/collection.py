"""The last pipeline."""

from typing import Self

from scrapy.crawler import Crawler

from blogquality.items import BlogItem
from blogquality.spiders.base import VisitingSpider, running_spider


class CollectionPipeline:
    """Commits each blog's row, or a post, to the collection. Later pipelines cannot change it."""

    def __init__(self, spider: VisitingSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(running_spider(crawler)[0])

    def process_item(self, item: BlogItem) -> BlogItem:
        if self._spider.flow:
            self._spider.flow.accept(item)
        return item
