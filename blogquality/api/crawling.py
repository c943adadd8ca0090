"""Crawl or harvest from a script or a notebook. See docs/python.md."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils import log
from scrapy.utils.misc import load_object
from scrapy.utils.reactor import is_reactor_installed

from blogquality.crawling.ending import RunResult
from blogquality.crawling.harvest.summary import HarvestSummary
from blogquality.crawling.settings_reader import is_given
from blogquality.crawling.summary import RoundSummary, Summary
from blogquality.errors import CrawlFailed, UserError, explain
from blogquality.features.column import Column
from blogquality.pipelines.scoring import ScorePipeline
from blogquality.spiders.base import RUN_ENDED, VisitingSpider
from blogquality.spiders.blogs import BlogsSpider
from blogquality.spiders.posts import PostsSpider
from blogquality.spiders.recheck import RecheckSpider
from blogquality.spiders.scrapy_settings import check_settings, is_built_on
from blogquality.spiders.watch import ROUND_ENDED
from blogquality.storage.seed import Seed
from blogquality.utils.options import SETTING_OPTIONS

PathLike = str | os.PathLike[str]
_POLL_SECONDS = 0.1
_TWISTED_HANDLERS = [f"scrapy.core.downloader.handlers.{name}" for name in ("http11", "http2")]
_REACTORLESS_HANDLER = "scrapy.core.downloader.handlers._aiohttp.AiohttpDownloadHandler"


def crawl(
    seeds: PathLike | Iterable[str] | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Summary:
    """Crawl as `blogquality crawl` does, and return its summary. It may be called again and again.

    `seeds` is a file, or URLs. `settings` are given as `-s` gives them, and `arguments` are
    the spider's, such as `label` or `discover`. A mistake raises UserError; a crawl that cannot go
    on, or that reaches no seed, raises CrawlFailed.
    """
    if isinstance(arguments.get("language"), list | tuple):
        arguments["language"] = ",".join(arguments["language"])
    if "seed" in arguments:
        arguments["random_seed"] = arguments.pop("seed")
    summary = _summary_of(BlogsSpider, {"seeds": seeds, "out": out, **arguments}, settings)
    assert isinstance(summary, Summary)
    return summary


def harvest(
    seeds: PathLike | Iterable[str] | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> HarvestSummary:
    """Harvest as `blogquality harvest` does, and return its summary.

    It is called as `crawl` is. `seeds` may also be a collection, and `arguments` are those of the
    spider `posts`, such as `text_only` or `max_posts`.
    """
    given = {name: value for name, value in {"out": out, **arguments}.items() if value is not None}
    summary = _summary_of(PostsSpider, {"seeds": seeds, **given}, settings)
    assert isinstance(summary, HarvestSummary)
    return summary


def recheck(
    seeds: Sequence[Seed], out: PathLike, settings: Mapping[str, Any] | None = None
) -> RoundSummary:
    """Bring a collection up to date with a list: the crawl of `blogquality tend`.

    It raises CrawlFailed if the network seems to be down, and then nothing counts against a blog.
    """
    rounds: list[RoundSummary] = []

    def on_round(result: RoundSummary) -> None:
        rounds.append(result)

    arguments = {"seeds": seeds, "out": out}
    ending = run_spider(RecheckSpider, arguments, settings or {}, {ROUND_ENDED: on_round})
    if ending.problem or not rounds:
        raise ending.problem or CrawlFailed("the check was cut short; run the same command again")
    return rounds[0]


def added_columns(given: Mapping[str, Any] | None) -> list[Column]:
    """The columns that a crawl with these settings has besides the built-in ones."""
    settings, _ = _without_reactor(given or {})
    check_settings(settings)
    enabled = (k for k, order in settings.getdict("ITEM_PIPELINES").items() if order is not None)
    pipelines = [*map(load_object, enabled), *([ScorePipeline] if settings["MODEL"] else [])]
    listed = (column for pipeline in pipelines for column in getattr(pipeline, "columns", ()))
    return [column for column in listed if isinstance(column, Column)]


def _summary_of(
    spider: type[VisitingSpider], arguments: dict[str, Any], given: Mapping[str, Any] | None
) -> object:
    settings = dict(given or {})
    for option, name in SETTING_OPTIONS.items():
        if value := arguments.pop(option, None):
            settings[name] = os.fspath(value)
    ending = run_spider(spider, arguments, settings)
    if ending.problem:
        raise ending.problem
    return ending.summary


def run_spider(
    spider: type[VisitingSpider],
    arguments: Mapping[str, Any],
    settings: Mapping[str, Any],
    receivers: Mapping[object, Callable[..., object]] | None = None,
) -> RunResult:
    """Run one of our spiders to its end, with `receivers` connected to their signals.

    Twisted's reactor can be started only once, and a notebook has an event loop running already.
    So the spider runs without a reactor, on a loop of its own in another thread.
    """
    full, needs_reactor = _without_reactor(settings)
    interrupted = threading.Event()

    def run() -> RunResult:
        crawler = Crawler(spider, full)
        for signal, receiver in (receivers or {}).items():
            crawler.signals.connect(receiver, signal)
        with _logging(crawler.settings), asyncio.Runner(loop_factory=_new_loop) as runner:
            given = {**arguments, "_needs_worker": needs_reactor}
            return runner.run(_run_crawler(crawler, given, interrupted))

    with ThreadPoolExecutor(1, "crawl") as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            interrupted.set()  # and the tables are written before it is raised
            raise
        except OSError as error:
            raise CrawlFailed(explain(error)) from error


async def _run_crawler(
    crawler: Crawler, arguments: Mapping[str, Any], interrupted: threading.Event
) -> RunResult:
    endings: list[RunResult] = []

    def on_ending(ending: RunResult) -> None:
        endings.append(ending)

    crawler.signals.connect(on_ending, RUN_ENDED)
    crawling = asyncio.create_task(crawler.crawl_async(**arguments))
    try:
        while not (await asyncio.wait([crawling], timeout=_POLL_SECONDS))[0]:
            if interrupted.is_set() and crawler.engine.running:
                await crawler.stop_async()
        crawling.result()
    finally:
        if isinstance(crawler.spider, VisitingSpider):
            await crawler.spider.close_run()  # frees the collection if a component failed to load
    return endings[0]


def _without_reactor(given: Mapping[str, Any]) -> tuple[Settings, bool]:
    """The settings, and whether they need a reactor, which a worker process then has."""
    settings = Settings()
    if module := os.environ.get("SCRAPY_SETTINGS_MODULE"):
        settings.setmodule(module, "project")
    for name, value in given.items():
        try:
            settings.set(name, value, "cmdline")
        except ValueError as error:
            raise UserError(f'{name} takes JSON, such as {{"my.Class": 500}}') from error
    handlers, pipelines = settings["DOWNLOAD_HANDLERS"].values(), settings.getdict("ITEM_PIPELINES")
    needs_reactor = any(is_built_on(handler, *_TWISTED_HANDLERS) for handler in handlers)
    # RedisPipeline works in the reactor's threads.
    needs_reactor |= any(is_built_on(pipeline, "scrapy_redis.") for pipeline in pipelines)
    needs_reactor |= is_given(settings, "TWISTED_REACTOR_ENABLED") and settings.getbool(
        "TWISTED_REACTOR_ENABLED"
    )
    # Scrapy refuses to go without a reactor if one is installed, so there it is merely left idle.
    for name, value in (
        ("TWISTED_REACTOR_ENABLED", is_reactor_installed()),
        ("TWISTED_REACTOR", None),
    ):
        del settings[name]
        settings.set(name, value, "default")
    for scheme in ("http", "https"):
        settings["DOWNLOAD_HANDLERS_BASE"][scheme] = _REACTORLESS_HANDLER
    return settings, needs_reactor


def _new_loop() -> asyncio.AbstractEventLoop:
    name = "uvloop" if find_spec("uvloop") else "asyncio"
    loop: asyncio.AbstractEventLoop = load_object(f"{name}.new_event_loop")()
    return loop


@contextmanager
def _logging(settings: Settings) -> Iterator[None]:
    """Logging is the program's own affair, unless it gives one of Scrapy's LOG_* settings."""
    is_wanted = any(name.startswith("LOG_") and is_given(settings, name) for name in settings)
    if not is_wanted or log.get_scrapy_root_handler():
        yield
        return
    level = logging.root.level
    log.install_scrapy_root_handler(settings)
    try:
        yield
    finally:
        log._uninstall_scrapy_root_handler()
        logging.root.setLevel(level)
