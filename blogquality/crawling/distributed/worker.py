"""One process of `--workers`. It gets its seeds from its team, and reports its commits there."""

import asyncio
import ctypes
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.ledger import Ledger
from blogquality.storage.commits import Commit
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed

_PR_SET_PDEATHSIG = 1


class Channel:
    """Ends the process when the team's does: an orphan would write to a folder that is unlocked."""

    def __init__(self, descriptor: int) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(True)
        self._lines = self._socket.makefile("rb")
        self.briefing: dict[str, Any] = json.loads(self._lines.readline() or os._exit(1))
        self.inbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        try:
            for line in self._lines:
                self.inbox.put(line)
        finally:
            os._exit(1)

    def send(self, **report: object) -> None:
        self._socket.sendall(json.dumps(report).encode() + b"\n")


class WorkerLedger(Ledger):
    def __init__(self, channel: Channel, options: CrawlConfig) -> None:
        super().__init__(Path(channel.briefing["out"]), options)
        self.channel = channel
        self.is_resumed = channel.briefing["is_resumed"]
        self.crawl_name = channel.briefing["crawl"]

    async def seeds_to_visit(self) -> AsyncIterator[Seed]:
        while True:
            if self.channel.inbox.empty():
                await asyncio.sleep(0.02)
            elif fields := json.loads(self.channel.inbox.get()):
                yield Seed(**fields)
            else:
                return

    def take_note(self, commit: Commit, outcome: Outcome, requests: int) -> None:
        super().take_note(commit, outcome, requests)
        failures, self.feature_failures = self.feature_failures, 0
        self.channel.send(
            path=str(commit.path),
            offset=commit.offset,
            requests=requests,
            feature_failures=failures,
        )


def main() -> int:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.utils.project import get_project_settings

    from blogquality.errors import explain

    channel = Channel(int(sys.argv[1]))
    settings = get_project_settings()
    settings.setdict(channel.briefing["settings"], "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("blogs")
    crawling = process.crawl(crawler, _channel=channel)
    process.start()
    failure = crawling.exception() or crawler.spider.job.failure  # type: ignore[union-attr]
    if failure:
        channel.send(failure=explain(failure))
    return int(bool(failure) or crawler.stats.get_value("finish_reason") != "finished")


if __name__ == "__main__":
    sys.exit(main())
