"""`scrapy crawl watch`: the same visits and pipelines, on the blogs that a collection has."""

from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from blogquality.crawling.config import WATCH_ARGUMENTS, CrawlConfig, WatchConfig
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import UserError
from blogquality.spiders import blogs
from blogquality.spiders.setup import Setup, checked_arguments
from blogquality.storage.folder import require_collection
from blogquality.storage.seed import Seed

ROUND_ENDED = object()
"""A signal, with the argument `result`."""


class WatchSpider(blogs.BlogsSpider):
    name = "watch"

    def _set_up(self, settings: BaseSettings, arguments: dict[str, Any]) -> Setup:
        from blogquality.crawling.watching import Watch

        given = checked_arguments(arguments, WATCH_ARGUMENTS)
        if "out" not in given:
            raise UserError("no collection to watch; add -a out=DIR")
        out = Path(given["out"]).expanduser()
        options = CrawlConfig.read(settings, given, require_collection(out)["settings"])
        settings.set("USER_AGENT", options.user_agent, "cmdline")
        model = Path(settings["MODEL"]).expanduser() if settings["MODEL"] else None
        self._watch = Watch(out, options, WatchConfig.read(settings, given), model)
        send = self.crawler.signals.send_catch_log
        self._watch.on_round.append(lambda result: send(ROUND_ENDED, result=result))  # type: ignore[arg-type]
        return Setup(self._watch, given, None, None, None, None)

    def _new_visit(self, seed: Seed, line: Any) -> Visit:
        return self._watch.check(seed, line)
