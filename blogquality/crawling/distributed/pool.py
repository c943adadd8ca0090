"""`--workers`: partition the visits by host among processes, as Atrax does (Heydon and Najork)."""

import asyncio
import json
import logging
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_intdigest

from blogquality.crawling.distributed.worker_config import WorkerConfig
from blogquality.crawling.executor import MAX_WAITING
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CommittedVisit
from blogquality.crawling.sources.base import VisitSpec
from blogquality.errors import CrawlFailed, Stopped
from blogquality.extract import urls
from blogquality.storage.commits import Commit, load_outcome
from blogquality.storage.seed import Seed

logger = logging.getLogger(__name__)
_GRACE_SECONDS = 15
_MAX_DEATHS_IN_A_ROW = 2


def worker_of(seed: Seed, workers: int) -> int:
    return xxh3_64_intdigest(urls.site_of(seed.url).encode() if seed.url else b"") % workers


class _Worker:
    """One of the pool's places: its process, and the visits that it was dealt and has not made."""

    process: asyncio.subprocess.Process
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def __init__(self) -> None:
        self.dealt: dict[str, VisitSpec] = {}

    async def start(self, worker_config: WorkerConfig) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", f"{__package__}.worker", str(theirs.fileno())),
                pass_fds=(theirs.fileno(), worker_config.leases_file),
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for this process, which then stops them
            )
        self.reader, self.writer = await asyncio.open_connection(sock=ours)
        self.send(**vars(worker_config))
        for spec in self.dealt.values():
            self.send(spec=spec.to_json())

    def send(self, **message: object) -> None:
        if not self.writer.is_closing():  # its listener tells why it has gone
            self.writer.write(json.dumps(message).encode() + b"\n")


class WorkerPool:
    """An executor that deals the visits of any source out to worker processes.

    Each worker writes WARC files of its own into the collection, and reports each commit. This
    process holds the lock and keeps the tables. `worker_config` is called once the sink is open,
    with the descriptor of the file that has the leases on hosts.

    A worker of `watch` that is killed gets a successor, which makes the checks that it left.
    """

    def __init__(self, worker_config: Callable[[int], WorkerConfig]) -> None:
        self._worker_config = worker_config
        self._workers: list[_Worker] = []
        self._listeners: list[asyncio.Task[None]] = []
        self._room = asyncio.Semaphore(MAX_WAITING)
        self._is_dealt = self._is_dismissed = False

    async def __call__(self, run: CrawlRun) -> None:
        dealers: list[asyncio.Task[None]] = []
        with tempfile.TemporaryFile(dir=run.sink.folder) as leases:
            try:
                worker_config = self._worker_config(leases.fileno())
                for _ in range(run.config.workers):
                    await (worker := _Worker()).start(worker_config)
                    self._workers.append(worker)
                    self._listeners.append(
                        asyncio.create_task(self._attend(run, worker, worker_config))
                    )
                dealers.append(asyncio.create_task(self._deal(run)))
                done, _ = await asyncio.wait(
                    [*dealers, *self._listeners], return_when=asyncio.FIRST_EXCEPTION
                )
                for task in done:
                    task.result()
            finally:
                for dealer in dealers:
                    dealer.cancel()
                await self._dismiss()
                await asyncio.gather(*dealers, return_exceptions=True)

    async def _deal(self, run: CrawlRun) -> None:
        async for spec in run.source:
            await self._room.acquire()
            worker = self._workers[worker_of(spec.seed, len(self._workers))]
            ranked = worker.dealt[spec.seed.text] = spec.ranked(run.sink.known.rank(spec.seed))
            worker.send(spec=ranked.to_json())
            await asyncio.sleep(0)
        self._is_dealt = True
        for worker in self._workers:
            worker.send(spec=None)

    async def _attend(self, run: CrawlRun, worker: _Worker, worker_config: WorkerConfig) -> None:
        deaths = 0
        while True:
            has_committed = await self._listen(run, worker)
            if not (status := await worker.process.wait()):
                return
            deaths = 1 if has_committed else deaths + 1
            if self._is_dismissed or not run.config.is_watch or deaths > _MAX_DEATHS_IN_A_ROW:
                raise CrawlFailed(
                    f"a worker ended with status {status}; run the same command again"
                )
            logger.warning("A worker ended with status %d; another takes over its checks", status)
            worker.writer.close()
            await worker.start(replace(worker_config, is_resumed=True))
            if self._is_dismissed:
                worker.process.kill()
            elif self._is_dealt:
                worker.send(spec=None)

    async def _listen(self, run: CrawlRun, worker: _Worker) -> bool:
        """Until the worker has gone. Says whether it has committed anything."""
        has_committed = False
        with suppress(ConnectionError):
            while (line := await worker.reader.readline()).endswith(b"\n"):
                report = json.loads(line)
                if "failure" in report:
                    raise CrawlFailed(report["failure"])
                if "closed" in report:
                    raise Stopped(reason=report["closed"])
                if "wanted" in report:
                    seed = Seed(**report["seed"])
                    granted = await run.source.grant(seed, report["wanted"])
                    worker.send(granted=granted, seed=seed.text)
                else:
                    receipt, has_committed = _receipt(report), True
                    worker.dealt.pop(receipt.commit.seed.text, None)
                    self._room.release()
                    run.add(receipt)
        return has_committed

    async def _dismiss(self) -> None:
        """Listen to the last, so that the tables have all that was committed."""
        self._is_dismissed = True
        try:
            self._signal("terminate")
            if self._listeners:
                await asyncio.wait(self._listeners, timeout=_GRACE_SECONDS)
        finally:
            self._signal("kill")
            endings = (worker.process.wait() for worker in self._workers)
            await asyncio.gather(*self._listeners, *endings, return_exceptions=True)
            for worker in self._workers:
                worker.writer.close()

    def _signal(self, method: str) -> None:
        for worker in self._workers:
            with suppress(ProcessLookupError):
                getattr(worker.process, method)()


def _receipt(report: dict[str, Any]) -> CommittedVisit:
    path, offset = Path(report["path"]), report["offset"]
    outcome = load_outcome(path, offset)
    commit = Commit.of(outcome, path, offset)
    return CommittedVisit(commit, outcome, report["requests"], report["feature_failures"])
