"""The spider behind `blogquality vet`."""

from typing import Any

from scrapy.settings import BaseSettings

from blogquality.crawling.run import CrawlRun
from blogquality.crawling.vetting import set_up_vetting
from blogquality.spiders.base import VisitingSpider


class VettingSpider(VisitingSpider):
    """Visits its `seeds` for its `samples`, and keeps no collection.

    The class has no name, so that `scrapy list` does not offer it.
    """

    known_arguments = ("seeds", "samples")

    def __init__(self, name: str | None = "vet", **arguments: Any) -> None:
        super().__init__(name, **arguments)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        changes = {
            "blogquality.pipelines.duplicates.DuplicatesPipeline": None,
            "blogquality.pipelines.feeds.OwnFeedsPipeline": 35,
        }
        settings["ITEM_PIPELINES"].update(changes, "spider")

    def new_run(self) -> CrawlRun:
        return set_up_vetting(self.settings, self.arguments["seeds"], self.arguments["samples"])
