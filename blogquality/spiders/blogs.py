"""`scrapy crawl blogs`: a bounded set of visits, whose blogs go to the item pipelines."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from blogquality.crawling.fetching.live import LiveWeb, Stopped
from blogquality.crawling.fetching.pool import Slot, VisitPool
from blogquality.crawling.fetching.replay import ReplayedWeb
from blogquality.crawling.job import Job
from blogquality.crawling.ledger import Ledger
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import CrawlFailed, UserError
from blogquality.items import BlogItem
from blogquality.spiders.setup import Setup, set_up
from blogquality.storage.seed import Seed

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_queue import VisitQueue

Finished = tuple[Visit, asyncio.Event]


class BlogsSpider(Spider):
    """Visits are tasks that call the downloader directly, so the scheduler stays empty."""

    name = "blogs"
    setup: Setup
    job: Ledger
    _web: LiveWeb | ReplayedWeb
    _working: asyncio.Task[None] | None = None
    _queue: "VisitQueue | None" = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider.setup = spider._set_up(crawler.settings, kwargs)
        spider.job = spider.setup.job
        return spider

    def _set_up(self, settings: BaseSettings, arguments: dict[str, Any]) -> Setup:
        return set_up(settings, arguments)

    def _new_visit(self, seed: Seed, line: Any) -> Visit:
        return Visit(seed, line, self.job.options.plan)

    async def start(self) -> AsyncIterator[BlogItem]:
        job, archive = self.job, self.setup.archive
        self._web = (
            ReplayedWeb(archive, self.setup.imported, job.options.plan.agent)
            if archive
            else LiveWeb(self.crawler, job.options, self.setup.turns, is_resumed=job.is_resumed)
        )
        self._finished: asyncio.Queue[Finished | None] = asyncio.Queue()
        self._working = asyncio.create_task(self._work())
        try:
            while not job.failure and (arrival := await self._finished.get()):
                await self._web.let_responses_in()
                if item := self._item(*arrival):
                    yield item
                del arrival, item
        finally:
            await self._stop_work()
        if job.failure:
            raise CloseSpider("failed")

    async def wind_up(self) -> None:
        """Abandon the visits under way. They are uncommitted, so the next run makes them again."""
        await self._stop_work()
        if self._queue is not None:
            await self._queue.leave()
        if self.setup.redis:
            self.setup.redis.close()
        self.job.finish()

    async def _stop_work(self) -> None:
        if self._working:
            if not self._working.cancelling():
                self._working.cancel()
            await asyncio.wait([self._working])

    def _item(self, visit: Visit, settled: asyncio.Event) -> BlogItem | None:
        """The visit's blog; or None, once a rejection or a mere check is committed."""
        seed = visit.outcome.seed
        if visit.outcome.rejection is None and visit.outcome.kind == "full":
            try:
                row: dict[str, Any] = {"seed": seed.text, "label": seed.label or None}
                return BlogItem(visit.blog(), row, visit, settled)
            except Exception as error:
                visit.fail(error)
        self.job.commit(visit.outcome, visit.fetches)
        settled.set()
        return None

    async def _work(self) -> None:
        job = self.job
        try:
            if isinstance(job, Job) and job.options.workers > 1:
                from blogquality.crawling.distributed.pool import WorkerPool

                await WorkerPool(job, self.settings, self.setup.arguments).run(self._seeds())
            else:
                await self._visit_all(self._seeds())
        except* Stopped as stops:
            causes = (stop.error for stop in stops.exceptions if isinstance(stop, Stopped))
            job.failure = job.failure or next(filter(None, causes), None)
        except* (CrawlFailed, OSError, UserError) as errors:
            job.failure = job.failure or errors.exceptions[0]
        except* Exception as errors:
            self.logger.exception("The crawl failed")
            job.failure = errors.exceptions[0]
        finally:
            self._web.close()
            self._finished.put_nowait(None)

    def _seeds(self) -> AsyncIterator[Seed]:
        if not (self.setup.redis and isinstance(self.job, Job)):
            return self.job.seeds_to_visit()
        from blogquality.crawling.distributed.redis_queue import VisitQueue

        self._queue = VisitQueue(self.setup.redis, self, self.job)
        return self._queue.leases()

    async def _visit_all(self, seeds: AsyncIterator[Seed]) -> None:
        options = self.job.options
        pool = VisitPool(1 if self.setup.archive else options.visits, options.held_bytes)
        in_pipelines = asyncio.Semaphore(max(1, self.settings.getint("CONCURRENT_ITEMS")))
        async with asyncio.TaskGroup() as visits:
            async for seed in seeds:
                visits.create_task(self._visit(seed, await pool.enter(), in_pipelines))

    async def _visit(self, seed: Seed, place: Slot, in_pipelines: asyncio.Semaphore) -> None:
        try:
            async with self._web.line(seed, place) as line:
                visit, settled = self._new_visit(seed, line), asyncio.Event()
                await visit.run(partial(self.job.is_known, seed=seed))
                await line.hang_up()
                async with in_pipelines:
                    self._finished.put_nowait((visit, settled))
                    await settled.wait()
            if self.job.failure:
                raise Stopped
        finally:
            place.leave()
