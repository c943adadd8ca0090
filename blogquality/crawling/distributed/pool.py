"""`--workers`: partition the visits by host among processes, as Atrax does (Heydon and Najork)."""

import asyncio
import json
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from blogquality.crawling.distributed.briefing import Briefing
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import Receipt
from blogquality.errors import CrawlFailed, Stopped
from blogquality.extract import urls
from blogquality.storage.commits import Commit, load_outcome
from blogquality.storage.seed import Seed

_GRACE_SECONDS = 15


def worker_of(seed: Seed, workers: int) -> int:
    return xxh3_64_intdigest(urls.site_of(seed.url).encode() if seed.url else b"") % workers


class _Worker(NamedTuple):
    process: asyncio.subprocess.Process
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send(self, **message: object) -> None:
        if not self.writer.is_closing():  # its listener tells why it has gone
            self.writer.write(json.dumps(message).encode() + b"\n")


class WorkerPool:
    """An executor that deals the visits of any source out to worker processes.

    Each worker writes WARC files of its own into the collection, and reports each commit. This
    process holds the lock and keeps the tables. `briefing` is called once the sink is open.
    """

    def __init__(self, briefing: Callable[[], Briefing]) -> None:
        self._briefing = briefing
        self._workers: list[_Worker] = []
        self._listeners: list[asyncio.Task[None]] = []

    async def __call__(self, run: CrawlRun) -> None:
        dealers: list[asyncio.Task[None]] = []
        try:
            with tempfile.TemporaryFile(dir=run.sink.folder) as leases:
                briefing = replace(
                    self._briefing(),
                    is_watch=run.config.is_watch,
                    is_retry=run.config.retry,
                    witnesses=run.sink.witnesses,
                    leases_file=leases.fileno(),
                )
                for _ in range(run.config.workers):
                    await self._start(run, briefing)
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

    async def _start(self, run: CrawlRun, briefing: Briefing) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", f"{__package__}.worker", str(theirs.fileno())),
                pass_fds=(theirs.fileno(), briefing.leases_file),
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for this process, which then stops them
            )
        worker = _Worker(process, *await asyncio.open_connection(sock=ours))
        worker.send(**vars(briefing))
        self._workers.append(worker)
        self._listeners.append(asyncio.create_task(self._listen(run, worker)))

    async def _deal(self, run: CrawlRun) -> None:
        async for spec in run.source:
            ranked = spec.ranked(run.sink.known.rank(spec.seed))
            self._workers[worker_of(spec.seed, len(self._workers))].send(spec=ranked.to_json())
        for worker in self._workers:
            worker.send(spec=None)

    async def _listen(self, run: CrawlRun, worker: _Worker) -> None:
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
                    run.add(_receipt(report))
        if status := await worker.process.wait():
            raise CrawlFailed(f"a worker ended with status {status}; run the same command again")

    async def _dismiss(self) -> None:
        """Listen to the last, so that the tables have all that was committed."""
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


def _receipt(report: dict[str, Any]) -> Receipt:
    path, offset = Path(report["path"]), report["offset"]
    outcome = load_outcome(path, offset)
    commit = Commit.of(outcome, path, offset)
    return Receipt(commit, outcome, report["requests"], report["feature_failures"])
