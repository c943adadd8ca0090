"""Make a run's visits in this process, many at once."""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Protocol

from blogquality.crawling.fetching.live import LiveWeb
from blogquality.crawling.fetching.pool import Crowded, Slot, VisitPool
from blogquality.crawling.harvest.batch import HarvestVisit
from blogquality.crawling.harvest.recovery.batch import RecoveryBatch
from blogquality.crawling.harvest.recovery.visits import ArchivedVisit, SurveyVisit
from blogquality.crawling.recrawl.quarantine import Probe
from blogquality.crawling.recrawl.recrawl import Recrawl
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.visit import Visit
from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.crawling.web_archive.fetcher import ArchivedWeb, ArchiveFetcher
from blogquality.storage.seed import Seed

Measure = Callable[[Visit], Awaitable[None]]
"""Fills the row of a visit that has found a blog, and commits it."""
MAX_WAITING = 100_000
"""While so many visits are under way or waiting, the source is not asked for more."""


class FetcherFactory(Protocol):
    """What the visits of one run fetch from: the live web, or an archive."""

    @property
    def capacity(self) -> int:
        """How many visits it takes at once."""

    def fetcher(self, seed: Seed, slot: Slot) -> AbstractAsyncContextManager[Fetcher]: ...

    async def let_responses_in(self) -> None:
        """Call before heavy work. If that ran back to back, hosts would seem slow."""

    def close(self) -> None: ...


class LocalExecutor:
    """Runs each visit as a task. Scrapy's scheduler is bypassed, so a pool bounds them.

    Behind the first few that queue for one host or address, as on a blog platform, the others wait
    as plain data. A few tasks, its *lanes*, work each such queue off.
    """

    def __init__(self, web: FetcherFactory, measure: Measure, deliver: Measure) -> None:
        """`deliver` takes a harvest's batch, and commits it once its posts have been seen."""
        self._web, self._measure, self._deliver = web, measure, deliver
        self._archives: dict[str, ArchivedWeb] = {}

    async def __call__(self, run: CrawlRun) -> None:
        pool = VisitPool(self._web.capacity, run.config.held_bytes)
        parked, room = dict[Hashable, deque[VisitSpec]](), asyncio.Semaphore(MAX_WAITING)

        async def begin(spec: VisitSpec, slot: Slot) -> None:
            try:
                await self._visit(run, spec, slot)
            except Crowded as crowd:
                queue = parked.setdefault(crowd.key, deque())
                queue.append(spec)
                if lanes[crowd.key] < crowd.width:
                    lanes[crowd.key] += 1
                    visits.create_task(work_off(crowd.key, queue))
            else:
                room.release()

        async def work_off(key: Hashable, queue: deque[VisitSpec]) -> None:
            while queue:
                spec, slot = queue.popleft(), await pool.enter()
                slot.has_waited = True
                await self._visit(run, spec, slot)
                room.release()
            lanes[key] -= 1
            if not lanes[key]:
                del lanes[key], parked[key]

        lanes = Counter[Hashable]()
        try:
            async with asyncio.TaskGroup() as visits:
                async for spec in run.source:
                    await room.acquire()
                    visits.create_task(begin(spec, await pool.enter()))
        finally:
            self._web.close()

    async def _visit(self, run: CrawlRun, spec: VisitSpec, slot: Slot) -> None:
        try:
            async with self._fetcher(spec, slot) as fetcher:
                visit = _visit_for(spec, fetcher, run)
                await visit.run(partial(run.sink.known.has_earlier, seed=spec.seed))
                if visit.has_blog:
                    await self._measure(visit)
                elif isinstance(visit, HarvestVisit):
                    await self._deliver(visit)
                else:
                    run.commit(visit)
        finally:
            slot.leave()

    def _fetcher(self, spec: VisitSpec, slot: Slot) -> AbstractAsyncContextManager[Fetcher]:
        name = spec.details.get("archive")
        if not (name and isinstance(self._web, LiveWeb)):
            return self._web.fetcher(spec.seed, slot)
        if name not in self._archives:
            self._archives[name] = ArchivedWeb(self._web, WebArchive.named(name))
        return self._archives[name].fetcher(slot)


def _visit_for(spec: VisitSpec, fetcher: Fetcher, run: CrawlRun) -> Visit:
    """The one place that knows the kinds of visit."""
    if isinstance(fetcher, ArchiveFetcher):
        kind = {"survey": SurveyVisit, "harvest": RecoveryBatch}.get(spec.kind, ArchivedVisit)
        visit: Visit = kind(spec, fetcher, run.config.visit, run.sink.folder)
        return visit
    grant = partial(run.source.grant, spec.seed)
    if spec.kind == "recrawl":
        return Recrawl(spec, fetcher, run.config.visit, run.sink.folder, grant)
    if spec.kind == "probe":
        return Probe(spec.seed, fetcher, run.config.visit)
    if spec.kind == "harvest":
        ration = grant if run.config.is_watch else None
        return HarvestVisit(spec, fetcher, run.config.visit, run.sink.folder, ration)
    return Visit(spec.seed, fetcher, run.config.visit)
