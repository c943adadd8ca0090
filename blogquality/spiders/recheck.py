"""The crawl of `blogquality tend`: one round over the blogs of a list."""

from typing import Any

from blogquality.crawling.run import CrawlRun
from blogquality.crawling.setup import set_up_recheck
from blogquality.errors import UserError
from blogquality.spiders.watch import WatchSpider


class RecheckSpider(WatchSpider):
    """Brings the collection `out` up to date with the list `seeds`.

    The class has no name, so that `scrapy list` does not offer it.
    """

    name = ""
    known_arguments = ("seeds", "out")

    def __init__(self, name: str | None = "tend", **arguments: Any) -> None:
        super().__init__(name, **arguments)

    def new_run(self) -> CrawlRun:
        if self._uses_workers:  # in which nothing would hold the news of an outage back
            raise UserError(
                "tend cannot use components that need Twisted's reactor; leave them out"
            )
        return set_up_recheck(self.settings, self.arguments, self._round_ended)
