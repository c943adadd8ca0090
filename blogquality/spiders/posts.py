"""`scrapy crawl posts`: harvest every post of some blogs."""

from typing import Any

from blogquality.crawling.config import HARVEST_ARGUMENTS
from blogquality.crawling.harvest.setup import set_up_harvest
from blogquality.crawling.run import CrawlRun
from blogquality.items import BlogItem
from blogquality.spiders.base import VisitingSpider


class PostsSpider(VisitingSpider):
    """The spider whose items are posts. docs/harvesting.md describes it.

    A blog that has no row yet gets one, from our own pipelines and those that declare columns.
    """

    name = "posts"
    known_arguments = HARVEST_ARGUMENTS

    def new_run(self) -> CrawlRun:
        own_seeds = {"seeds": self.start_urls} if self.start_urls else {}
        return set_up_harvest(self.settings, own_seeds | self.arguments)

    def _aside(self) -> dict[type, list[Any]]:
        return {BlogItem: list(filter(_is_for_blogs, self._pipelines))}


def _is_for_blogs(pipeline: object) -> bool:
    return type(pipeline).__module__.startswith("blogquality.") or hasattr(pipeline, "columns")
