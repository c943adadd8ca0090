"""Scrapy's `-O` and `-o`, fed with the final rows."""

from typing import Any

from scrapy import Spider
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FeedExporter

from blogquality.crawling.sink import CollectionSink
from blogquality.extract.text.words import squeeze
from blogquality.items import BlogItem
from blogquality.spiders.base import VisitingSpider
from blogquality.storage.tables import cell


class RowExporter(FeedExporter):
    """A feed exporter that waits for the run's end, when no row can turn out a duplicate any more.

    A file that is overwritten gets all rows; one that is appended to, those of this run.
    """

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if not isinstance(item, BlogItem):
            super().item_scraped(item, spider)
        elif isinstance(spider, VisitingSpider) and not spider.setup:  # `scrapy parse`
            super().item_scraped(item.features, spider)

    async def close_spider(self, spider: Spider) -> None:
        if isinstance(spider, VisitingSpider) and spider.setup:
            await spider.close_run()
            sink, visited = spider.setup.run.sink, spider.setup.run.stats.visited
            if isinstance(sink, CollectionSink):
                wants_all = all(feed.get("overwrite") for feed in self.feeds.values())
                verdicts = (v for v in sink.verdicts if wants_all or v.commit.seed.text in visited)
                for row in sink.collection.rows(verdicts):
                    super().item_scraped(row, spider)
        await super().close_spider(spider)


class SafeCsvExporter(CsvItemExporter):
    """A CSV exporter that writes cells as features.csv does, so no title is run as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return cell(value)


class SafeXmlExporter(XmlItemExporter):
    """An XML exporter that leaves an unknown value empty, and writes no control character."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, str) and not value.isprintable():
            return squeeze(value)
        return "" if value is None else value
