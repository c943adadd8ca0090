"""Scrapy's `-O` and `-o`, fed with the final rows."""

import json
from collections.abc import Iterable
from datetime import date
from typing import Any

from scrapy import Spider
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FeedExporter

from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.harvest import HarvestSource
from blogquality.extract.text.words import squeeze
from blogquality.items import BlogItem, PostItem
from blogquality.spiders.base import VisitingSpider
from blogquality.storage.tables import cell


class RowExporter(FeedExporter):
    """A feed exporter that waits for the run's end, when no row can turn out a duplicate any more.

    A file that is overwritten gets all rows; one that is appended to, those of this run.
    The rows of a harvest are its posts.
    """

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if isinstance(item, PostItem):
            return
        if not isinstance(item, BlogItem):
            super().item_scraped(item, spider)
        elif isinstance(spider, VisitingSpider) and not spider.run:  # `scrapy parse`
            super().item_scraped(item.features, spider)

    async def close_spider(self, spider: Spider) -> None:
        if isinstance(spider, VisitingSpider) and spider.run:
            await spider.close_run()
            wants_all = all(feed.get("overwrite") for feed in self.feeds.values())
            for row in _rows_of(spider.run, wants_all=wants_all):
                super().item_scraped(row, spider)
        await super().close_spider(spider)


def _rows_of(run: CrawlRun, *, wants_all: bool) -> Iterable[dict[str, Any]]:
    sink, source = run.sink, run.source
    if isinstance(source, HarvestSource):
        from blogquality.storage.index.posts import harvested_posts

        blogs = [blog.url for blog in source.reports.blogs]
        posts = harvested_posts(sink.folder, blogs, None if wants_all else source.began_at)
        return (_as_json_data(post.to_row()) for post in posts)
    if not isinstance(sink, CollectionSink):
        return ()
    verdicts = (v for v in sink.verdicts if wants_all or v.commit.seed.text in run.stats.visited)
    return sink.collection.rows(verdicts)


def _as_json_data(row: dict[str, Any]) -> dict[str, Any]:
    comments = row["comments"] and [comment.to_json() for comment in row["comments"]]
    cells = {k: v.isoformat() if isinstance(v, date) else v for k, v in row.items()}
    return cells | {"comments": comments}


class SafeCsvExporter(CsvItemExporter):
    """A CSV exporter that writes cells as features.csv does, so no title is run as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return cell(
            json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        )


class SafeXmlExporter(XmlItemExporter):
    """An XML exporter that leaves an unknown value empty, and writes no control character."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self.serialize_field(field, name, each) for each in value]
        if isinstance(value, dict):
            return {key: self.serialize_field(field, key, each) for key, each in value.items()}
        if isinstance(value, str) and not value.isprintable():
            return squeeze(value)
        return "" if value is None else value
