"""Show how far a crawl is: a bar on a terminal or a line now and then, and a file for the app."""

import logging
import math
import sys
import time
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.exceptions import NotConfigured
from scrapy.utils.asyncio import create_looping_call

from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.harvest import HarvestSource
from blogquality.spiders.base import RunComponent, VisitingSpider
from blogquality.storage.heartbeat import end_heartbeat, write_heartbeat

if TYPE_CHECKING:
    import rich.progress

_BAR_SECONDS = 0.25
_FILE_SECONDS = 1
_LINE_SECONDS = 60


class ProgressReporter(RunComponent):
    """Shows the progress of the process that holds the collection. Workers show none."""

    def __init__(self, spider: VisitingSpider, run: CrawlRun) -> None:
        super().__init__(spider, run)
        if not isinstance(run.sink, CollectionSink):
            raise NotConfigured
        self._told = {"line": time.monotonic(), "file": -math.inf}
        self._bar: rich.progress.Progress | None = None
        self._handlers: list[logging.StreamHandler] = []  # type: ignore[type-arg]
        self._timer = create_looping_call(self._show)
        spider.crawler.signals.connect(self._start, signals.spider_opened)
        spider.crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        if sys.stderr.isatty():
            self._start_bar()
        self._timer.start(_BAR_SECONDS if self._bar else _FILE_SECONDS)

    def _start_bar(self) -> None:
        from rich import console, progress

        self._handlers = [
            handler
            for handler in logging.root.handlers
            if isinstance(handler, logging.StreamHandler) and handler.stream is sys.stderr
        ]
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=16),
            progress.MofNCompleteColumn(),
            progress.TextColumn("{task.description}"),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=300,
        )
        self._bar.add_task("", total=None)
        self._bar.start()
        self._follow_stderr()

    def _follow_stderr(self) -> None:
        """While the bar is shown, `sys.stderr` is a stand-in that prints above it."""
        for handler in self._handlers:
            handler.setStream(sys.stderr)

    def _show(self) -> None:
        stats, (done, total) = self.run.stats, self.run.source.progress()
        requests = self.spider.crawler.stats.get_value("downloader/request_count", stats.requests)
        text = f"{stats.blogs:,} blogs, {stats.rejected.total():,} rejected, {requests:,} requests"
        steps, all_steps, label = done, total, text
        if isinstance(self.run.source, HarvestSource):
            steps, all_steps = self.run.source.post_progress()
            text = f"{steps:,} of {all_steps:,} posts, {requests:,} requests"
            label = f"posts, {done:,} of {total:,} blogs, {requests:,} requests"
        if self._is_time_for("file", _FILE_SECONDS / 2):
            said = {"spider": self.spider.name, "done": done, "total": total, "text": text}
            write_heartbeat(self.run.sink.folder, said)
        if self._bar:
            (task,) = self._bar.task_ids
            self._bar.update(task, completed=steps, total=all_steps, description=label)
            self._bar.refresh()
        elif self._is_time_for("line", _LINE_SECONDS):
            print(f"{done:,} of {total:,} seeds: {text}", file=sys.stderr, flush=True)

    def _is_time_for(self, what: str, seconds: float) -> bool:
        is_time = time.monotonic() - self._told[what] >= seconds
        if is_time:
            self._told[what] = time.monotonic()
        return is_time

    def _stop(self) -> None:
        end_heartbeat(self.run.sink.folder)
        if self._timer.running:
            self._timer.stop()
        if self._bar:
            self._bar.stop()
            self._follow_stderr()
