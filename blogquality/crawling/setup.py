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


def set_up_crawl(settings: BaseSettings, arguments: Mapping[str, Any]) -> RunSetup:
    archive = _archive(arguments.get("replay"))
    config = read_config(settings, arguments, archive.settings if archive else {})
    label = str(arguments.get("label", "")).strip()
    listed = seed_source(arguments.get("seeds"))
    seeds = _seeds(
        listed, archive, label, may_be_none=bool(config.redis_url and settings["REDIS_CRAWL"])
    )
    folder = out_folder(arguments.get("out"), listed, archive)
    with ExitStack() as resources:
        imported = _imported(archive, folder, resources)
        if imported and listed is None:
            seeds = _with_imported(seeds, imported, label)
        if config.sample:
            seeds = sample_of(seeds, config.sample, config.discovery.random_seed)
        if config.discovery.blogs and not seeds:
            raise UserError(
                "discovery needs the seeds on every machine; give the same list to each"
            )
        redis = connect_redis(settings, config, resources)
        name = str(settings["REDIS_CRAWL"] or crawl_name(seeds, config)) if redis else ""
        sink = CollectionSink(folder, config, seeds)
        record_inputs(folder, seed_file(listed))
        seed_list = SeedListSource(seeds, sink, retry=config.retry)
        source, explorer, queue = _sources(seed_list, sink, config, redis, name)
        setup = assemble(config, source, sink, resources, redis, name, archive, imported)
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


def _sources(
    seed_list: SeedListSource,
    sink: CollectionSink,
    config: CrawlConfig,
    redis: "RedisClient | None",
    name: str,
) -> "tuple[VisitSource, Explorer | None, RedisQueue | None]":
    """The seed list, perhaps inside discovery, perhaps inside a queue in Redis."""
    source: VisitSource = seed_list
    explorer = findings = queue = None
    if config.discovery.blogs:
        explorer = Explorer(config.discovery, config.visit.hosts, config.duplicates)
        if redis:
            from blogquality.crawling.distributed.redis_findings import SharedFindings

            findings = SharedFindings(redis, name)
        source = DiscoverySource(seed_list, sink, explorer, findings.wait_for if findings else None)
    if redis:
        from blogquality.crawling.distributed.redis_queue import RedisQueue

        # Visits that queue for a host take no slot in the pool, so hold some more than fit there.
        capacity = 2 * config.concurrency * config.workers
        listed, commits = list(map(VisitSpec, seed_list.seeds)), sink.collection.commits
        source = queue = RedisQueue(redis, name, source, listed, commits, capacity, findings)
    return source, explorer, queue


def read_config(
    settings: BaseSettings, arguments: Mapping[str, Any], inherited: Mapping[str, Any]
) -> CrawlConfig:
    """Warns of each setting of a project that the collection's own value overrules."""
    config = CrawlConfig.read(settings, arguments, inherited)
    for name in sorted(inherited.keys() & config.recorded.keys() - {"HOST_LISTS", "PLATFORMS"}):
        value, is_projects = (
            inherited[name],
            settings.getpriority(name) == SETTINGS_PRIORITIES["project"],
        )
        if is_projects and settings[name] not in (value, getattr(project, name, None)):
            message = "%s is %s, as the collection was crawled; %s overrides that"
            logger.warning(message, name, value, option(name, "..."))
    return config


def crawl_name(seeds: Sequence[Seed], config: CrawlConfig) -> str:
    """A digest of what decides the visits. Its text is part of format 1 of the Redis keys."""
    texts, how = list(texts_of(seeds)), config.discovery
    if how.blogs:  # discovery depends on the seeds' order, and on all but how far it goes
        texts.append(
            f"(Quest(blogs=0, strategy={how.strategy!r}, random_seed={how.random_seed}, "
            f"pages_per_site={how.pages_per_site}, sites_per_domain={how.sites_per_domain}), "
            f"{config.languages!r})"
        )
    else:
        texts.sort()
    return _digest(texts)


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:16]


def seed_source(given: Any) -> str | list[str] | None:
    """A program may give a path, or any iterable of addresses."""
    if given is None:
        return None
    return str(given) if isinstance(given, str | os.PathLike) else [str(each) for each in given]


def seed_file(listed: str | list[str] | None) -> list[Path]:
    """The path that the seeds are read from, or nothing if they are given as addresses."""
    is_path = isinstance(listed, str) and not is_inline(listed)
    return [Path(str(listed)).expanduser()] if is_path else []


def _seeds(
    listed: str | list[str] | None, archive: Archive | None, label: str, *, may_be_none: bool
) -> Sequence[Seed]:
    if listed is not None:
        return read_seeds(listed, label)
    if archive or may_be_none:
        return archive.seeds(label) if archive else []
    raise UserError(f"no seeds; give a file or URLs, as in {option('seeds', 'FILE')}")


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
    if not config.redis_url:
        return None
    from blogquality.crawling.distributed.redis_client import RedisClient

    client = RedisClient(settings, config.lease_seconds, config.outage_seconds)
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
