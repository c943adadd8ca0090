"""From a spider's arguments and settings to a run. Mistakes show here, before any visit."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogquality import settings as project
from blogquality.crawling.config import CrawlConfig, WatchConfig
from blogquality.crawling.fetching.replay import ReplayedWeb
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.sources.discovery import DiscoverySource
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.crawling.summary import RoundSummary
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage.archive import Archive
from blogquality.storage.folder import read_manifest, require_collection
from blogquality.storage.inputs import record_inputs
from blogquality.storage.seed import Seed, texts_of
from blogquality.tables.seeds import is_inline, read_seeds, sample_of
from blogquality.utils.options import option

if TYPE_CHECKING:
    from blogquality.crawling.distributed.channel import Channel
    from blogquality.crawling.distributed.redis_client import RedisClient
    from blogquality.storage.index.imported import ImportedWeb

logger = logging.getLogger(__name__)


def set_up_crawl(
    settings: BaseSettings, arguments: Mapping[str, Any], spider: str = "blogs"
) -> CrawlRun:
    archive = _archive(arguments.get("replay"))
    config = read_config(settings, arguments, archive.settings if archive else {})
    label = str(arguments.get("label", "")).strip()
    listed = seed_source(arguments.get("seeds"))
    if listed is not None:
        seeds = read_seeds(listed, label)
    elif archive or config.uses_redis:
        seeds = archive.seeds(label) if archive else []
    else:
        raise UserError(f"no seeds; give a file or URLs, as in {option('seeds', 'FILE')}")
    folder = out_folder(arguments.get("out"), listed, archive)
    with ExitStack() as resources:
        replayed = _replayed(archive, folder, config, resources)
        if replayed and replayed.imported and listed is None:
            seeds = _with_imported(seeds, replayed.imported, label)
        if config.sample:
            seeds = sample_of(seeds, config.sample, config.discovery.random_seed)
        if not seeds and (config.discovery.blogs or config.sample):
            raise UserError("discovery and sampling need seeds; give the same list to each machine")
        redis, start_urls = connect_redis(settings, config, resources), None
        name = str(settings["REDIS_CRAWL"] or crawl_name(seeds, config)) if redis else ""
        if redis and not seeds and not archive:
            from blogquality.crawling.distributed.redis_start_urls import StartUrls

            start_urls = StartUrls(redis, settings, spider, label)
            name = str(settings["REDIS_CRAWL"] or start_urls.name)
        sink = CollectionSink(folder, config, seeds)
        record_inputs(folder, seed_file(listed))
        commits, queue = sink.collection.commits, None
        # Seeds that came through Redis are in no list, but may need a retry all the same.
        own = [commit.seed for commit in commits.values()] if start_urls else seeds
        if config.discovery.blogs:
            source: SeedListSource = DiscoverySource(own, sink, config)
        else:
            source = SeedListSource(own, sink, retry=config.retry)
        if redis:
            from blogquality.crawling.distributed.redis_queue import RedisQueue

            # Visits that queue for a host take no slot in the pool, so hold more than fit there.
            capacity, specs = 2 * config.concurrency * config.workers, list(map(VisitSpec, seeds))
            queue = RedisQueue(redis, name, source, specs, commits, capacity, start_urls)
        run = CrawlRun(config, queue or source, sink, resources, redis, name, replayed)
    if start_urls:
        logger.warning("No seeds are given; waiting for URLs on the key %s", start_urls.name)
    run.seed_list, run.queue = source, queue
    return run


def set_up_watch(
    settings: BaseSettings, arguments: Mapping[str, Any], on_round: Callable[[RoundSummary], object]
) -> CrawlRun:
    from blogquality.crawling.sources.schedule import RecrawlSource

    if "out" not in arguments:
        raise UserError(f"no collection to watch; add {option('out', 'DIR')}")
    folder = Path(arguments["out"]).expanduser()
    inherited = require_collection(folder)["settings"]
    config = replace(read_config(settings, arguments, inherited), is_watch=True)
    rounds = WatchConfig.read(settings, arguments)
    with ExitStack() as resources:
        redis, shared = connect_redis(settings, config, resources), None
        sink = CollectionSink(folder, config)
        if redis:
            from blogquality.crawling.distributed.redis_round import SharedRound

            name = settings["REDIS_CRAWL"] or _digest(sorted(sink.collection.labels))
            shared = SharedRound(redis, f"watch-{name}", folder, rounds)
        source = RecrawlSource(sink, rounds, config.visit.requests, on_round, shared)
        return CrawlRun(config, source, sink, resources, redis)


def set_up_recheck(
    settings: BaseSettings, arguments: Mapping[str, Any], on_round: Callable[[RoundSummary], object]
) -> CrawlRun:
    """`seeds` is a file, or the seeds that were read from one."""
    from blogquality.crawling.sources.kept_list import KeptListSource

    if missing := sorted({"seeds", "out"} - arguments.keys()):
        raise UserError(f"a recheck needs a list and a folder; add {option(missing[0], '...')}")
    given, folder = arguments["seeds"], Path(arguments["out"]).expanduser()
    seeds = read_seeds(str(given)) if isinstance(given, str | os.PathLike) else given
    inherited = read_manifest(folder).get("settings", {}) if folder.is_dir() else {}
    config = read_config(settings, {}, inherited)
    config = replace(config, is_watch=True, has_quarantine=True, uses_redis=False)
    sink = CollectionSink(folder, config)
    with ExitStack() as on_failure:
        on_failure.enter_context(sink.collection)
        source = KeptListSource(seeds, sink, config.visit.requests, on_round)
        on_failure.pop_all()
    return CrawlRun(config, source, sink, ExitStack(), None)


def set_up_worker(settings: BaseSettings, channel: "Channel") -> CrawlRun:
    from blogquality.crawling.distributed.channel import WorkerSink, WorkerSource
    from blogquality.crawling.distributed.file_leases import FileHostLeases

    told = channel.worker_config
    config = CrawlConfig.read(settings, {}, told.recorded)
    config = replace(config, retry=told.is_retry, is_watch=told.is_watch)
    with ExitStack() as resources:
        redis = connect_redis(settings, config, resources, warns=False)
        replayed = _replayed(_archive(told.replay), Path(told.folder), config, resources)
        source, sink = WorkerSource(channel), WorkerSink(channel, config)
        run = CrawlRun(config, source, sink, resources, redis, told.crawl_name, replayed)
    width = config.politeness.requests_per_address
    run.leases = run.leases or FileHostLeases(told.leases_file, width)
    return run


def read_config(
    settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
) -> CrawlConfig:
    """Warns of each setting of a project that the collection's own value overrules."""
    config = CrawlConfig.read(settings, arguments, inherited)
    for name in sorted(inherited.keys() & config.recorded.keys() - {"HOST_LISTS", "PLATFORMS"}):
        value = inherited[name]
        is_projects = settings.getpriority(name) == SETTINGS_PRIORITIES["project"]
        if is_projects and settings[name] not in (value, getattr(project, name, None)):
            message = "%s is %s, as the collection was crawled; %s overrides that"
            logger.warning(message, name, value, option(name, "..."))
    return config


def crawl_name(seeds: Sequence[Seed], config: CrawlConfig) -> str:
    """The name in Redis of a crawl that was given none: a digest of what decides its visits."""
    texts, how = list(texts_of(seeds)), config.discovery
    if how.blogs:  # discovery depends on the seeds' order, and on all but how far it goes
        limits = how.pages_per_site, how.sites_per_domain
        texts += map(str, (how.strategy, how.random_seed, *limits, *config.languages))
    else:
        texts.sort()
    return _digest(texts)


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:16]


def seed_source(given: Any) -> str | list[str] | None:
    """A program may give a path, or any iterable of URLs."""
    if given is None:
        return None
    return str(given) if isinstance(given, str | os.PathLike) else [str(each) for each in given]


def seed_file(listed: str | list[str] | None) -> list[Path]:
    """The path that the seeds are read from, or nothing if they are given as URLs."""
    is_path = isinstance(listed, str) and not is_inline(listed)
    return [Path(str(listed)).expanduser()] if is_path else []


def _archive(path: Any) -> Archive | None:
    return Archive(Path(path).expanduser()) if path else None


def _replayed(
    archive: Archive | None, out: Path, config: CrawlConfig, resources: ExitStack
) -> ReplayedWeb | None:
    imported = None
    if archive and archive.has_imports:
        from blogquality.storage.index.imported import ImportedWeb
        from blogquality.storage.index.store import Index

        index = resources.enter_context(Index(archive.folder))
        imported = ImportedWeb(index, in_place=out.resolve() == archive.folder)
    return ReplayedWeb(archive, config.visit.agent, imported) if archive else None


def _with_imported(seeds: Sequence[Seed], imported: "ImportedWeb", label: str) -> list[Seed]:
    homes = imported.home_pages({urls.site_of(seed.url) for seed in seeds if seed.url})
    seeds = [*seeds, *(Seed(url, url, label, n, 0) for n, url in enumerate(homes, len(seeds)))]
    if not seeds:
        raise UserError("no imported page names a feed; name the blogs as seeds, if it has any")
    return seeds


def connect_redis(
    settings: BaseSettings, config: CrawlConfig, resources: ExitStack, *, warns: bool = True
) -> "RedisClient | None":
    if not config.uses_redis:
        return None
    from blogquality.crawling.distributed.redis_client import RedisClient

    client = RedisClient(settings)
    resources.callback(client.close)
    if warns:
        client.warn_of_eviction()
    return client


def out_folder(given: Any, seeds: str | list[str] | None, archive: Archive | None) -> Path:
    if given is not None:
        out = Path(given).expanduser()
        if archive and out.resolve() == archive.folder and not archive.has_imports:
            raise UserError("a replay cannot write to the collection it reads; name another")
        return out
    if archive or seeds is None:
        what = "a replay" if archive else "a crawl without seeds"
        raise UserError(f"{what} needs a folder; add {option('out', 'DIR')}")
    if not isinstance(seeds, str) or is_inline(seeds):
        return Path("output", _folder_name(read_seeds(seeds)))
    return Path("output", Path(seeds.removesuffix(".gz").removesuffix(".xz")).stem)


def _folder_name(seeds: Sequence[Seed]) -> str:
    """A name such as `example.org-blog`. The same URLs give the same name, in any order."""
    first, *others = sorted({urls.identity(seed.url) for seed in seeds if seed.url} or {"seeds"})
    name = re.sub(r"[^a-zA-Z0-9.]+", "-", first)[:80].strip("-.")
    return f"{name}-and-{len(others)}-more" if others else name
