"""`scrapy crawl watch`: the same visits and pipelines, on the blogs that a collection has."""

from pathlib import Path
from typing import Any

from blogquality.crawling.config import WATCH_ARGUMENTS
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.setup import set_up_watch
from blogquality.crawling.summary import RoundSummary
from blogquality.items import PostItem
from blogquality.spiders.base import VisitingSpider

ROUND_ENDED = object()
"""A signal, with the argument `result`."""


class WatchSpider(VisitingSpider):
    """The spider that keeps a collection fresh. docs/watching.md describes its rounds.

    Its items are blogs. The posts that it saves go to each PostPipeline, and to no other.
    """

    name = "watch"
    known_arguments = WATCH_ARGUMENTS

    def set_up(self) -> None:
        super().set_up()
        if self.settings.getbool("HTTPCACHE_ENABLED"):
            if not self._channel:
                self.logger.warning(
                    "HTTPCACHE_ENABLED has no effect on the spider watch: a cache would hide "
                    "changes, and the collection serves as one"
                )
            self.settings.set("HTTPCACHE_ENABLED", False, "cmdline")

    def new_run(self) -> CrawlRun:
        return set_up_watch(self.settings, self.arguments, self._round_ended)

    @property
    def _post_pipelines(self) -> list[Any]:
        return [pipeline for pipeline in self._pipelines if hasattr(pipeline, "process_post")]

    def _aside(self) -> dict[type, list[Any]]:
        return {PostItem: self._post_pipelines}

    def _round_ended(self, result: RoundSummary) -> None:
        from blogquality.storage.index.posts import has_work_of_pipelines

        is_unprocessed = result.harvested_posts and not self._post_pipelines
        if is_unprocessed and has_work_of_pipelines(Path(result.collection)):
            self.logger.warning(
                "Pipelines have dropped or added to this collection's posts, but this run has no "
                "PostPipeline: its posts are stored as they were found"
            )
        if not self.crawler.signals.send_catch_log(ROUND_ENDED, result=result):
            self.logger.info("%s", result.text())
