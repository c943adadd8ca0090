"""Score each blog during the crawl, if the setting MODEL names a model."""

import logging
from pathlib import Path
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from blogquality.features.column import unmeasured
from blogquality.features.reputation import OUTSIDE, REPUTATION
from blogquality.items import BlogItem

logger = logging.getLogger(__name__)


class ScorePipeline:
    """Fills `score` and `score_reasons`, after users' pipelines, whose columns it may need."""

    columns = (
        unmeasured("score", float, "0 to 1", "The probability of the model's positive class."),
        unmeasured("score_reasons", str, "", "The features that moved it most."),
    )

    def __init__(self, path: Path) -> None:
        from blogquality.analysis.learning.model import Model

        self._model = Model.load(path)
        self.model_columns = [attribute.name for attribute in self._model.attributes]
        later = {column.name for column in (*REPUTATION.columns, *OUTSIDE.columns)}
        if lacking := [name for name in self.model_columns if name in later]:
            logger.warning(
                "The model uses %s and %d more columns that are empty until the crawl ends. For "
                "full scores run blogquality score then, or train with --drop 'reputation_*'",
                *(lacking[0], len(lacking) - 1),
            )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings["MODEL"]:
            raise NotConfigured
        return cls(Path(crawler.settings["MODEL"]).expanduser())

    def process_item(self, item: BlogItem) -> BlogItem:
        if isinstance(item, BlogItem):
            item["score"], item["score_reasons"] = self._model.score_one(item.features)
        return item
