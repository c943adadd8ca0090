"""From a spider's arguments and settings to a run. Mistakes show here, before any visit."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogquality import settings as project
from blogquality.crawling.config import CrawlConfig, WatchConfig
from blogquality.crawling.discovery.explorer import Explorer
from blogquality.crawling.duplicates import DuplicateFilter
from blogquality.crawling.fetching.politeness import HostLeases
from blogquality.crawling.fetching.replay import ReplayedWeb
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CollectionSink, OutcomeSink
from blogquality.crawling.sources.base import VisitSource, VisitSpec
from blogquality.crawling.sources.discovery import DiscoverySource
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.crawling.summary import RoundSummary
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage.archive import Archive
from blogquality.storage.folder import require_collection
from blogquality.storage.inputs import record_inputs
from blogquality.storage.seed import Seed, texts_of
from blogquality.tables.seeds import is_inline, read_seeds, sample_of
from blogquality.utils.options import option

if TYPE_CHECKING:
    from blogquality.crawling.distributed.channel import Channel
    from blogquality.crawling.distributed.redis_client import RedisClient
    from blogquality.crawling.distributed.redis_queue import RedisQueue
    from blogquality.storage.index.imported import ImportedWeb

logger = logging.getLogger(__name__)


@dataclass
class RunSetup:
    """A run that is ready to start, and the parts that its spider and its summary need."""

    run: CrawlRun
    duplicates: DuplicateFilter
    replayed: ReplayedWeb | None = None
    leases: HostLeases | None = None
    crawl_name: str = ""
    """Under which the crawl is known in Redis."""
    seed_list: SeedListSource | None = None
    explorer: Explorer | None = None
    queue: "RedisQueue | None" = None


def set_up_crawl(
    settings: BaseSettings, arguments: Mapping[str, Any], spider: str = "blogs"
) -> RunSetup:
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
        imported = _imported(archive, folder, resources)
        if imported and listed is None:
            seeds = _with_imported(seeds, imported, label)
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
        commits, explorer, queue = sink.collection.commits, None, None
        # Seeds that came through Redis are in no list, but may need a retry all the same.
        own = [commit.seed for commit in commits.values()] if start_urls else seeds
        source: VisitSource = (seed_list := SeedListSource(own, sink, retry=config.retry))
        if config.discovery.blogs:
            explorer = Explorer(config.discovery, config.visit.hosts, config.duplicates)
            source = DiscoverySource(seed_list, sink, explorer)
        if redis:
            from blogquality.crawling.distributed.redis_queue import RedisQueue

            # Visits that queue for a host take no slot in the pool, so hold more than fit there.
            capacity, specs = 2 * config.concurrency * config.workers, list(map(VisitSpec, seeds))
            source = queue = RedisQueue(redis, name, source, specs, commits, capacity, start_urls)
        setup = assemble(config, source, sink, resources, redis, name, archive, imported)
    if start_urls:
        logger.warning("No seeds are given; waiting for URLs on the key %s", start_urls.name)
    setup.seed_list, setup.explorer, setup.queue = seed_list, explorer, queue
    return setup


def set_up_watch(
    settings: BaseSettings, arguments: Mapping[str, Any], on_round: Callable[[RoundSummary], object]
) -> RunSetup:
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
        return assemble(config, source, sink, resources, redis)


def set_up_worker(settings: BaseSettings, channel: "Channel") -> RunSetup:
    from blogquality.crawling.distributed.channel import WorkerSink, WorkerSource
    from blogquality.crawling.distributed.file_leases import FileHostLeases

    worker_config = channel.worker_config
    config = replace(
        CrawlConfig.read(settings, {}, worker_config.recorded),
        retry=worker_config.is_retry,
        is_watch=worker_config.is_watch,
    )
    with ExitStack() as resources:
        redis = connect_redis(settings, config, resources, warns=False)
        archive = _archive(worker_config.replay)
        imported = _imported(archive, Path(worker_config.folder), resources)
        source, sink = WorkerSource(channel), WorkerSink(channel, config)
        setup = assemble(
            config, source, sink, resources, redis, worker_config.crawl_name, archive, imported
        )
    width = config.politeness.requests_per_address
    setup.leases = setup.leases or FileHostLeases(worker_config.leases_file, width)
    return setup


def assemble(
    config: CrawlConfig,
    source: VisitSource,
    sink: OutcomeSink,
    resources: ExitStack,
    redis: "RedisClient | None" = None,
    name: str = "",
    archive: Archive | None = None,
    imported: "ImportedWeb | None" = None,
) -> RunSetup:
    """The run takes over the resources."""
    leases = fingerprints = None
    if redis:
        from blogquality.crawling.distributed.redis_index import RedisDuplicateIndex
        from blogquality.crawling.distributed.redis_leases import RedisHostLeases

        leases = RedisHostLeases(redis, config.politeness.requests_per_address)
        if not config.is_watch:  # which measures too few blogs to fill a shared index
            fingerprints = RedisDuplicateIndex(redis, name, config.duplicates)
    return RunSetup(
        run=CrawlRun(config, source, sink, resources.pop_all(), archive),
        duplicates=DuplicateFilter(config, sink, archive, fingerprints),
        replayed=ReplayedWeb(archive, imported, config.visit.agent) if archive else None,
        leases=leases,
        crawl_name=name,
    )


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


def _imported(archive: Archive | None, out: Path, resources: ExitStack) -> "ImportedWeb | None":
    if not (archive and archive.has_imports):
        return None
    from blogquality.storage.index.imported import ImportedWeb
    from blogquality.storage.index.store import Index

    index = resources.enter_context(Index(archive.folder))
    return ImportedWeb(index, in_place=out.resolve() == archive.folder)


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
