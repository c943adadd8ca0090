"""A worker's source and sink: both are its socket to the leading process, with JSON lines."""

import asyncio
import ctypes
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from dataclasses import asdict
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.distributed.worker_config import WorkerConfig
from blogquality.crawling.fetching.outage import ProbeHost
from blogquality.crawling.known_blogs import KnownBlogs
from blogquality.crawling.sink import CommittedVisit, OutcomeSink
from blogquality.crawling.sources.base import VisitSource, VisitSpec
from blogquality.storage.seed import Seed

_PR_SET_PDEATHSIG = 1
_POLL_SECONDS = 0.02


class Channel:
    """A worker's end of the socket.

    It ends the process when the leader's ends: an orphan would write to a folder that is unlocked.
    """

    def __init__(self, descriptor: int) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(True)
        self._lines = self._socket.makefile("rb")
        first = self._lines.readline()
        if not first.endswith(b"\n"):
            os._exit(1)
        self.worker_config = WorkerConfig(**json.loads(first))
        self.specs: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
        self.grants: dict[str, Future[int]] = {}
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        try:
            for message in map(json.loads, self._lines):
                if "spec" in message:
                    self.specs.put(message["spec"])
                elif (grant := self.grants.pop(message["seed"])).set_running_or_notify_cancel():
                    grant.set_result(message["granted"])
        finally:
            os._exit(1)

    def send(self, **report: object) -> None:
        self._socket.sendall(json.dumps(report).encode() + b"\n")


class WorkerSource(VisitSource):
    """The visits that the leading process deals to this worker."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        while True:
            if self._channel.specs.empty():
                await asyncio.sleep(_POLL_SECONDS)
            elif data := self._channel.specs.get():
                yield VisitSpec.from_json(data)
            else:
                return

    async def grant(self, seed: Seed, requests: int) -> int:
        """The budget is the leader's, so that all workers keep within one."""
        answer = self._channel.grants[seed.text] = Future()
        self._channel.send(wanted=requests, seed=asdict(seed))
        return await asyncio.wrap_future(answer)


class WorkerSink(OutcomeSink):
    """A sink that appends to WARC files of its own, and tells the leader where each commit lies."""

    def __init__(self, channel: Channel, config: CrawlConfig) -> None:
        self._channel, told = channel, channel.worker_config
        super().__init__(Path(told.folder), config)
        self.is_resumed = told.is_resumed
        self.known = KnownBlogs(ranks=told.known_blogs)
        self.probe_hosts = [ProbeHost(*each) for each in told.probe_hosts]

    def add(self, receipt: CommittedVisit) -> None:
        self.known.add(receipt.commit)
        self._channel.send(
            path=str(receipt.commit.path),
            offset=receipt.commit.offset,
            requests=receipt.requests,
            feature_failures=receipt.feature_failures,
        )
