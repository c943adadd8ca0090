"""Make a run's visits in this process, many at once."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Protocol

from blogquality.crawling.fetching.pool import Slot, VisitPool
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.visit.fetcher import Fetcher
from blogquality.crawling.visit.visit import Visit
from blogquality.storage.seed import Seed

Measure = Callable[[Visit], Awaitable[None]]
"""Fills the row of a visit that has found a blog, and commits it."""


class Web(Protocol):
    """What the visits of one run fetch from: the live web, or an archive."""

    @property
    def capacity(self) -> int:
        """How many visits it takes at once."""

    def fetcher(self, seed: Seed, slot: Slot) -> AbstractAsyncContextManager[Fetcher]: ...

    async def let_responses_in(self) -> None:
        """Call before heavy work. If that ran back to back, hosts would seem slow."""

    def close(self) -> None: ...


class LocalExecutor:
    """Runs each visit as a task. Scrapy's scheduler is bypassed, so a pool bounds them."""

    def __init__(self, web: Web, measure: Measure, deliver: Measure | None = None) -> None:
        """`deliver` takes a harvest's batch, and commits it once its posts have been seen."""
        self._web, self._measure, self._deliver = web, measure, deliver

    async def __call__(self, run: CrawlRun) -> None:
        pool = VisitPool(self._web.capacity, run.config.held_bytes)
        try:
            async with asyncio.TaskGroup() as visits:
                async for spec in run.source:
                    visits.create_task(self._visit(run, spec, await pool.enter()))
        finally:
            self._web.close()

    async def _visit(self, run: CrawlRun, spec: VisitSpec, slot: Slot) -> None:
        try:
            async with self._web.fetcher(spec.seed, slot) as fetcher:
                visit = _visit_for(spec, fetcher, run)
                await visit.run(partial(run.sink.known.has_earlier, seed=spec.seed))
                if visit.has_blog:
                    await self._measure(visit)
                elif self._deliver and visit.outcome.harvest:
                    await self._deliver(visit)
                else:
                    run.commit(visit)
        finally:
            slot.leave()


def _visit_for(spec: VisitSpec, fetcher: Fetcher, run: CrawlRun) -> Visit:
    """The one place that knows the kinds of visit."""
    if spec.kind == "recrawl":
        from blogquality.crawling.recrawl.recrawl import Recrawl

        grant = partial(run.source.grant, spec.seed)
        return Recrawl(spec, fetcher, run.config.visit, run.sink.folder, grant)
    if spec.kind == "harvest":
        from blogquality.crawling.harvest.batch import Harvest

        ration = partial(run.source.grant, spec.seed) if run.config.is_watch else None
        return Harvest(spec, fetcher, run.config.visit, run.sink.folder, ration)
    return Visit(spec.seed, fetcher, run.config.visit)
