"""`--workers`: partition the seeds by host among processes, as Atrax does (Heydon and Najork).

Each worker writes WARC files of its own into the collection, and reports each commit. This process
holds the lock and keeps the tables.
"""

import asyncio
import json
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from xxhash import xxh3_64_intdigest

from blogquality.crawling.job import Job
from blogquality.errors import CrawlFailed
from blogquality.extract import urls
from blogquality.storage.commits import Commit, load_outcome
from blogquality.storage.seed import Seed

_GRACE_SECONDS = 15
_NOT_HANDED_DOWN = ("FEEDS", "JOBDIR", "CLOSESPIDER_TIMEOUT")


def worker_of(seed: Seed, workers: int) -> int:
    return xxh3_64_intdigest(urls.site_of(seed.url).encode() if seed.url else b"") % workers


class WorkerPool:
    def __init__(self, job: Job, settings: BaseSettings, arguments: dict[str, Any]) -> None:
        self._job = job
        given = (
            n for n in settings if (settings.getpriority(n) or 0) >= SETTINGS_PRIORITIES["spider"]
        )
        plain = settings.copy_to_dict()
        handed_down = {name: plain[name] for name in given if name not in _NOT_HANDED_DOWN}
        share = max(1, job.options.manners.visits_per_address // job.options.workers)
        self._briefing = {
            "settings": handed_down
            | {"CONCURRENT_VISITS_PER_ADDRESS": share, "LOG_FILE_APPEND": True},
            "recorded": job.options.recorded,
            "out": str(job.collection.path),
            "replay": arguments.get("replay"),
            "is_resumed": job.is_resumed,
            "crawl": job.crawl_name,
        }
        self._processes: list[asyncio.subprocess.Process] = []

    async def run(self, seeds: AsyncIterator[Seed]) -> None:
        with tempfile.TemporaryFile(dir=self._job.collection.path) as turns:
            channels = [await self._start(turns.fileno()) for _ in range(self._job.options.workers)]
        readers, writers = zip(*channels, strict=True)
        listeners = list(map(asyncio.create_task, map(self._listen, readers, self._processes)))
        dealer = asyncio.create_task(self._deal(seeds, list(writers)))
        try:
            done, _ = await asyncio.wait([dealer, *listeners], return_when=asyncio.FIRST_EXCEPTION)
            for task in done:
                task.result()
        finally:
            dealer.cancel()
            await self._dismiss(listeners)
            await asyncio.gather(dealer, return_exceptions=True)
            for writer in writers:
                writer.close()

    async def _start(self, turns: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(
                    sys.executable,
                    "-m",
                    "blogquality.crawling.distributed.worker",
                    str(theirs.fileno()),
                ),
                pass_fds=(theirs.fileno(), turns),
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for this process, which then stops them
            )
        self._processes.append(process)
        reader, writer = await asyncio.open_connection(sock=ours)
        writer.write(_line(self._briefing | {"turns": turns}))
        return reader, writer

    async def _deal(self, seeds: AsyncIterator[Seed], writers: list[asyncio.StreamWriter]) -> None:
        async for seed in seeds:
            ranked = replace(seed, position=self._job.rank(seed))
            writers[worker_of(seed, len(writers))].write(_line(asdict(ranked)))
        for writer in writers:
            writer.write(_line(None))

    async def _listen(
        self, reader: asyncio.StreamReader, process: asyncio.subprocess.Process
    ) -> None:
        with suppress(ConnectionError):
            while (line := await reader.readline()).endswith(b"\n"):
                report = json.loads(line)
                if "failure" in report:
                    raise CrawlFailed(report["failure"])
                path, offset = Path(report["path"]), report["offset"]
                outcome = load_outcome(path, offset)
                self._job.take_note(Commit.of(outcome, path, offset), outcome, report["requests"])
                self._job.feature_failures += report["feature_failures"]
                if self._job.failure:
                    raise self._job.failure
        if status := await process.wait():
            raise CrawlFailed(f"a worker ended with status {status}; run the same command again")

    async def _dismiss(self, listeners: list[asyncio.Task[None]]) -> None:
        """Listen to the last, so that the tables have all that was committed."""
        for stop in ("terminate", "kill"):
            for process in self._processes:
                with suppress(ProcessLookupError):
                    getattr(process, stop)()
            await asyncio.wait(listeners, timeout=_GRACE_SECONDS)
        await asyncio.gather(
            *listeners, *(p.wait() for p in self._processes), return_exceptions=True
        )


def _line(data: object) -> bytes:
    return json.dumps(data, default=str).encode() + b"\n"
