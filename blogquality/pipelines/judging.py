"""Pipelines that read a blog's writing, and judge it."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler

from blogquality.features import JUDGEMENT
from blogquality.features.judgement.topics import Topics, own_topics
from blogquality.features.writing.columns import WRITING
from blogquality.features.writing.reading import reading_of
from blogquality.items import BlogItem
from blogquality.pipelines.features import FeaturePipeline
from blogquality.tables.user_files import read_bytes, text_of


class WritingPipeline(FeaturePipeline):
    """The columns on the blog's writing."""

    columns = WRITING.columns


class JudgementPipeline(FeaturePipeline):
    """The `judged_*` columns. The setting TOPICS may name a file of the user's own topics."""

    columns = JUDGEMENT.columns
    _topics: Topics | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = super().from_crawler(crawler)
        if name := crawler.settings["TOPICS"]:
            text = text_of(read_bytes(Path(name).expanduser(), "topics file"))
            pipeline._topics = own_topics(text, str(name))
        return pipeline

    def process_item(self, item: BlogItem) -> BlogItem:
        super().process_item(item)
        if self._topics and isinstance(item, BlogItem):
            item.features["judged_topic"] = self._topics.of(reading_of(item.blog))
        return item
