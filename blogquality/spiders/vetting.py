"""The spider behind `blogquality vet`."""

from typing import Any

from scrapy.settings import BaseSettings

from blogquality.analysis.curation.vetting import COLUMNS_READ
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.vetting import set_up_vetting
from blogquality.spiders.base import VisitingSpider

_PIPELINES = {
    "blogquality.pipelines.duplicates.DuplicatesPipeline": None,
    "blogquality.pipelines.feeds.OwnFeedsPipeline": 35,
}


class VettingSpider(VisitingSpider):
    """Visits its `seeds` for what its `columns` rest on, and keeps no collection.

    The class has no name, so that `scrapy list` does not offer it.
    """

    known_arguments = ("seeds", "columns")
    only_columns: frozenset[str] | None = None
    """If set, the pipelines measure no others."""

    def __init__(self, name: str | None = "vet", **arguments: Any) -> None:
        super().__init__(name, **arguments)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings["ITEM_PIPELINES"].update(_PIPELINES, "spider")

    def new_run(self) -> CrawlRun:
        columns, pipelines = self.arguments["columns"], self.settings.getdict("ITEM_PIPELINES")
        # A user's pipeline or model may read any column.
        if pipelines == _PIPELINES and not self.settings["MODEL"]:
            self.only_columns = frozenset((*columns, *COLUMNS_READ))
        return set_up_vetting(self.settings, self.arguments["seeds"], columns)
