"""Scrapy's `-O` and `-o`, fed with the final rows."""

from typing import Any

from scrapy import Spider
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter

from blogquality.crawling.job import Job
from blogquality.spiders.blogs import BlogsSpider
from blogquality.storage.tables import cell


class RowExporter(FeedExporter):
    """Exports when the crawl ends, since until then a row may yet turn out to be a duplicate.

    A file that is overwritten gets all rows; one that is appended to, those of this run.
    """

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if not isinstance(spider, BlogsSpider):
            super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        if isinstance(job := getattr(spider, "job", None), Job):
            wants_all = all(feed.get("overwrite") for feed in self.feeds.values())
            verdicts = (v for v in job.verdicts if wants_all or v.commit.seed.text in job.visited)
            for row in job.collection.rows(verdicts):
                super().item_scraped(row, spider)
        await super().close_spider(spider)


class SafeCsvExporter(CsvItemExporter):
    """Writes cells as features.csv has them, so that no title is run as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return cell(value)
