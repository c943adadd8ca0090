"""What our spiders share: each is the Scrapy face of one run."""

import asyncio
import warnings
from collections.abc import AsyncIterator, Sequence
from time import monotonic
from typing import Any, ClassVar, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogquality.crawling.distributed.worker_config import (
    GivenSettings,
    WorkerConfig,
    given_settings,
    handed_down,
)
from blogquality.crawling.downloader.engine import live_web
from blogquality.crawling.ending import ending_of
from blogquality.crawling.fetching.live import LiveWeb
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.setup import set_up_worker
from blogquality.errors import UserError
from blogquality.extract.text.language import load_language_model
from blogquality.items import BlogItem, PostItem
from blogquality.spiders import scrapy_settings
from blogquality.spiders.defaults import COMPONENTS, apply_defaults
from blogquality.spiders.feed_files import check_feed_files
from blogquality.spiders.heavy_blogs import HeavyBlogs
from blogquality.spiders.item_flow import ItemFlow

RUN_ENDED = object()
"""A signal, with the argument `ending`. If nothing receives it, the ending is logged."""

_LONG_LIST = 1_000


class VisitingSpider(Spider):
    """A spider whose work is a run's visits. A subclass says how that run is set up.

    Visits are tasks that call the downloader directly, so the scheduler stays empty, and the
    blogs that they find are yielded from `start`.
    """

    known_arguments: ClassVar[tuple[str, ...]]
    run: CrawlRun | None = None
    """None under `scrapy shell`, `fetch` and `parse`, which make no run."""
    flow: ItemFlow | None = None

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        # Those with an underscore are Scrapyd's, such as `_job`, and our own.
        given = {k: v for k, v in arguments.items() if not k.startswith("_") and _has_value(v)}
        if unknown := sorted(given.keys() - self.known_arguments):
            known = ", ".join(self.known_arguments)
            raise UserError(f"no argument {unknown[0]}; the spider takes {known}")
        super().__init__(name, **arguments)
        self.arguments = given
        self._channel = arguments.get("_channel")
        self._uses_workers = bool(arguments.get("_needs_worker"))
        self._given: GivenSettings = {}
        self._began = monotonic()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        apply_defaults(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if not crawler.settings.frozen:
            apply_defaults(crawler.settings)  # a runner has reset them if it was given the crawler
            for attribute, name in scrapy_settings.REDIS_ATTRIBUTES.items():
                if _has_value(value := getattr(spider, attribute, None)):
                    crawler.settings.set(name, value, "cmdline")
        spider._given = given_settings(crawler.settings)
        crawler.signals.connect(spider._end, signals.spider_closed)
        return spider

    def new_run(self) -> CrawlRun:
        raise NotImplementedError

    def set_up(self) -> None:
        """Check the settings and take the collection. Our add-on calls this, after all others."""
        settings = self.settings
        scrapy_settings.check_settings(settings)
        # Scrapy calls RedisPipeline's interface outdated, which no user can mend.
        warnings.filterwarnings("ignore", r"[\w.]*\bRedisPipeline\.process_item")
        if scrapy_settings.replace_redis_scheduler(settings) and not self._channel:
            self.logger.warning(
                "In place of scrapy-redis's SCHEDULER and DUPEFILTER_CLASS, this spider shares a "
                "queue of its own in that Redis, which loses no work to a kill"
            )
        if not self._channel:
            check_feed_files(settings, self.name, self.arguments)
            scrapy_settings.warn_of_settings(settings, self.name)
        scrapy_settings.follow_disabled_middlewares(settings)
        if type(self).start.__module__.startswith("scrapy.commands"):
            return  # `scrapy parse` and `scrapy fetch` put a request of their own in its place
        self.run = set_up_worker(settings, self._channel) if self._channel else self.new_run()
        scrapy_settings.align_with(self.run.config, settings)
        self._uses_workers |= self.run.config.workers > 1
        if self._uses_workers:  # this process then downloads nothing, and sees no item
            settings.set("CLOSESPIDER_TIMEOUT_NO_ITEM", 0, "cmdline")
            settings.set("DOWNLOAD_HANDLERS", COMPONENTS["DOWNLOAD_HANDLERS"], "cmdline")

    async def start(self) -> AsyncIterator[BlogItem | PostItem]:
        run = self.run
        assert run
        try:
            schema = RowSchema(self._pipelines)
            if not self._uses_workers:
                load_language_model()  # now, so that a full disk stops the run and costs no blog
        except (UserError, OSError) as error:
            run.fail(error)
        else:
            if self._uses_workers:
                from blogquality.crawling.distributed.pool import WorkerPool

                pool = WorkerPool(self._worker_config)
                await asyncio.wait([run.start(pool, schema.extra_columns)])
            else:
                async for item in await self._items(run, schema):
                    yield item
                    del item
        if run.is_complete:  # now, so that the tables are final when the pipelines close
            await run.close()
        if reason := "failed" if run.failure else run.stop_reason:
            raise CloseSpider(reason)

    async def _items(self, run: CrawlRun, schema: RowSchema) -> AsyncIterator[BlogItem | PostItem]:
        """The items of a run whose visits are made in this process."""
        crawler = self.crawler
        web = run.replayed or live_web(crawler, run.config, run.sink, run.leases)
        # A replay has no requests that a heavy blog could keep waiting.
        heavy = HeavyBlogs(self._pipelines, web.heavy_work) if isinstance(web, LiveWeb) else None
        if heavy and run.source.progress().total >= _LONG_LIST:
            await heavy.load()  # for a moment that takes much memory, which is free now
        width = max(1, self.settings.getint("CONCURRENT_ITEMS"))
        flow = self.flow = ItemFlow(run, schema, width, heavy)
        crawler.signals.connect(flow.accept, signals.item_scraped)
        crawler.signals.connect(flow.dropped, signals.item_dropped)
        crawler.signals.connect(flow.failed, signals.item_error)
        aside = {
            kind: ItemPipelineManager(*pipelines, crawler=crawler).process_item_async
            for kind, pipelines in self._aside().items()
        }
        return flow.items(web, aside)

    def _aside(self) -> dict[type, list[Any]]:
        """The class of items that the spider stores but does not yield, and their pipelines."""
        return {}

    async def close_run(self) -> None:
        if self.run:
            await self.run.close()

    @property
    def _pipelines(self) -> Sequence[Any]:
        pipelines: Sequence[Any] = self.crawler.engine.scraper.itemproc.middlewares
        return pipelines

    def _worker_config(self, leases_file: int) -> WorkerConfig:
        assert self.run
        config, sink = self.run.config, self.run.sink
        settings, from_module = handed_down(self._given)
        share = max(1, config.politeness.visits_per_address // config.workers)
        own = {"CONCURRENT_VISITS_PER_ADDRESS": share, "LOG_FILE_APPEND": True}
        settings |= {name: (value, SETTINGS_PRIORITIES["cmdline"]) for name, value in own.items()}
        ours = next(cls for cls in type(self).__mro__ if "known_arguments" in vars(cls))
        return WorkerConfig(
            spider=f"{ours.__module__}.{ours.__qualname__}",
            settings=settings,
            from_module=from_module,
            recorded=config.recorded,
            folder=str(sink.folder),
            replay=str(self.arguments["replay"]) if "replay" in self.arguments else None,
            is_resumed=sink.is_resumed,
            crawl_name=self.run.crawl_name,
            known_blogs=sink.known.ranks,
            is_watch=config.is_watch,
            is_retry=config.retry,
            probe_hosts=sink.probe_hosts,
            leases_file=leases_file,
        )

    async def _end(self, reason: str) -> None:
        await self.close_run()
        if self.run and not self._channel:
            ending = ending_of(self.run, reason, monotonic() - self._began)
            if not self.crawler.signals.send_catch_log(RUN_ENDED, ending=ending):
                if ending.summary:
                    self.logger.info("%s", ending.summary)
                if ending.problem:
                    self.logger.error("%s", ending.problem)


class RunComponent:
    """The base of pipelines and extensions that need a run. They stay off where there is none."""

    def __init__(self, spider: VisitingSpider, run: CrawlRun) -> None:
        self.spider, self.run = spider, run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = crawler.spider
        if not (isinstance(spider, VisitingSpider) and spider.run):
            raise NotConfigured
        return cls(spider, spider.run)


def _has_value(argument: Any) -> bool:
    return argument is not None and not (isinstance(argument, str) and not argument)
