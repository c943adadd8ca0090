"""`scrapy crawl watch`: the same visits and pipelines, on the blogs that a collection has."""

from blogquality.crawling.config import WATCH_ARGUMENTS
from blogquality.crawling.setup import RunSetup, set_up_watch
from blogquality.crawling.summary import RoundSummary
from blogquality.spiders.base import VisitingSpider

ROUND_ENDED = object()
"""A signal, with the argument `result`."""


class WatchSpider(VisitingSpider):
    """The spider that keeps a collection fresh. docs/watching.md describes its rounds."""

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

    def new_setup(self) -> RunSetup:
        return set_up_watch(self.settings, self.arguments, self._round_ended)

    def _round_ended(self, result: RoundSummary) -> None:
        if not self.crawler.signals.send_catch_log(ROUND_ENDED, result=result):
            self.logger.info("%s", result.text())
