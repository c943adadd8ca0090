"""`scrapy crawl blogs`: a bounded set of visits, whose blogs go to the item pipelines."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from blogquality.collection.archive import Archive
from blogquality.errors import UserError
from blogquality.items import BlogItem
from blogquality.job import Job
from blogquality.middlewares.live import LiveWeb, Stopped
from blogquality.middlewares.pool import Place, Pool
from blogquality.middlewares.replay import ReplayedWeb
from blogquality.options import ARGUMENTS, Options
from blogquality.parsing.seeds import Seed, is_inline, read_seeds
from blogquality.visiting.visit import Visit

Finished = tuple[Visit, asyncio.Event]


class BlogsSpider(Spider):
    """Visits are tasks that call the downloader directly, so the scheduler stays empty."""

    name = "blogs"
    job: Job
    _archive: Archive | None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        # Scrapyd adds arguments of its own, such as `_job`.
        given = {k: v for k, v in kwargs.items() if not k.startswith("_") and v not in (None, "")}
        if unknown := sorted(given.keys() - ARGUMENTS):
            raise UserError(f"no argument {unknown[0]}; the spider takes {', '.join(ARGUMENTS)}")
        spider = super().from_crawler(crawler, *args)
        source, label = str(given.get("seeds", "")), str(given.get("label", "")).strip()
        archive = spider._archive = (
            Archive(Path(given["replay"]).expanduser()) if "replay" in given else None
        )
        options = Options.read(crawler.settings, given, archive.settings if archive else {})
        if source:
            seeds = read_seeds(source, label)
        elif archive:
            seeds = archive.seeds(label)
        else:
            raise UserError("no seeds; give a file or URLs, as in -a seeds=blogs.txt")
        crawler.settings.set("USER_AGENT", options.user_agent, "cmdline")
        spider.job = Job(_folder(given, source, archive), seeds, options)
        return spider

    async def start(self) -> AsyncIterator[BlogItem]:
        job = self.job
        web = (
            ReplayedWeb(self._archive, job.options.plan.agent)
            if self._archive
            else LiveWeb(self.crawler, job.options, is_resumed=job.is_resumed)
        )
        finished: asyncio.Queue[Finished | None] = asyncio.Queue()
        self._visiting = asyncio.create_task(self._visit_all(web, finished))
        try:
            while not job.failure and (arrival := await finished.get()):
                await web.let_responses_in()
                if item := self._item(*arrival):
                    yield item
                del arrival, item
        finally:
            await self.stop_visits()
        if job.failure:
            raise CloseSpider("failed")

    async def stop_visits(self) -> None:
        """Abandon the visits under way. They are uncommitted, so the next run makes them again."""
        if visiting := getattr(self, "_visiting", None):
            visiting.cancel()
            await asyncio.wait([visiting])

    def _item(self, visit: Visit, settled: asyncio.Event) -> BlogItem | None:
        """The visit's blog; or None, once its rejection is committed."""
        seed = visit.outcome.seed
        if visit.outcome.rejection is None:
            try:
                return BlogItem(
                    visit.blog(), {"seed": seed.text, "label": seed.label or None}, visit, settled
                )
            except Exception as error:
                visit.fail(error)
        self.job.commit(visit.outcome, visit.fetches)
        settled.set()
        return None

    async def _visit_all(
        self, web: LiveWeb | ReplayedWeb, finished: "asyncio.Queue[Finished | None]"
    ) -> None:
        options = self.job.options
        pool = Pool(1 if self._archive else options.visits, options.held_bytes)
        in_pipelines = asyncio.Semaphore(max(1, self.settings.getint("CONCURRENT_ITEMS")))

        async def visit_one(seed: Seed, place: Place) -> None:
            try:
                async with web.line(seed, place) as line:
                    visit, settled = Visit(seed, line, options.plan), asyncio.Event()
                    await visit.run(partial(self.job.is_known, seed=seed))
                    await line.hang_up()
                    async with in_pipelines:
                        finished.put_nowait((visit, settled))
                        await settled.wait()
                if self.job.failure:
                    raise Stopped
            finally:
                place.leave()

        try:
            async with asyncio.TaskGroup() as visits:
                for seed in self.job.pending:
                    visits.create_task(visit_one(seed, await pool.enter()))
        except* Stopped as stops:
            errors = (stop.error for stop in stops.exceptions if isinstance(stop, Stopped))
            self.job.failure = self.job.failure or next(filter(None, errors), None)
        except* Exception as errors:
            self.logger.exception("The crawl failed")
            self.job.failure = errors.exceptions[0]
        finally:
            web.close()
            finished.put_nowait(None)


def _folder(given: dict[str, Any], source: str, archive: Archive | None) -> Path:
    if "out" in given:
        out = Path(given["out"]).expanduser()
        if archive and out.resolve() == archive.folder:
            raise UserError("a replay cannot write to the collection it reads; give another out")
        return out
    if archive or is_inline(source):
        what = "a replay needs" if archive else "inline seeds need"
        raise UserError(f"{what} a folder; add -a out=DIR (--out DIR for blogquality crawl)")
    return Path("output", Path(source.removesuffix(".gz").removesuffix(".xz")).stem)
