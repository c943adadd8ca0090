"""Score each blog during the crawl, if the setting MODEL names a model."""

from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from blogquality.features.column import Column
from blogquality.items import BlogItem


class ScorePipeline:
    """Runs after users' pipelines, whose columns the model may need."""

    columns = (
        Column(
            "score", float, "0 to 1", "The chance of the model's positive class.", lambda _: None
        ),
        Column("score_reasons", str, "", "The features that moved it most.", lambda _: None),
    )

    def __init__(self, path: Path) -> None:
        from blogquality.learning.model import Model

        self._model = Model.load(path)
        self.needs = [attribute.name for attribute in self._model.attributes]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["MODEL"]:
            raise NotConfigured
        return cls(Path(crawler.settings["MODEL"]).expanduser())

    def process_item(self, item: BlogItem) -> BlogItem:
        item.features["score"], item.features["score_reasons"] = self._model.score_one(
            item.features
        )
        return item
