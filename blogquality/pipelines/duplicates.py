"""Drop the blogs that an earlier-listed seed has already brought."""

from typing import Self

from scrapy.crawler import Crawler

from blogquality.crawling.setup import RunSetup
from blogquality.errors import CrawlFailed
from blogquality.features.column import Measure
from blogquality.items import BlogItem
from blogquality.spiders.base import running_spider
from blogquality.spiders.item_flow import DropCopy


class DuplicatesPipeline:
    """Fingerprints each blog's writing, and drops aliases and near-duplicates."""

    def __init__(self, setup: RunSetup) -> None:
        self._run, self._duplicates = setup.run, setup.duplicates

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(running_spider(crawler)[1])

    def work_ahead(self) -> list[Measure]:
        return [self._duplicates.fingerprints]

    async def process_item(self, item: BlogItem) -> BlogItem:
        if not isinstance(item, BlogItem):
            return item
        own = item.compute(self._duplicates.fingerprints)
        item.fingerprints = {**own, **self._duplicates.recorded_fingerprints(item.seed)}
        try:
            original = await self._duplicates.original_of(
                item.seed, item.blog.url, item.fingerprints
            )
        except CrawlFailed as error:  # Redis is gone, which is no fault of this blog's
            self._run.fail(error)
            return item
        if original:
            raise DropCopy(original)
        return item
