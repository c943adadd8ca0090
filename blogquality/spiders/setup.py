"""From the spider's arguments to all that it works with. Mistakes show here, before a visit."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings

from blogquality.crawling.config import ARGUMENTS, CrawlConfig
from blogquality.crawling.fetching.politeness import HostLeases
from blogquality.crawling.job import Job
from blogquality.crawling.ledger import Ledger
from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage.archive import Archive
from blogquality.storage.seed import Seed
from blogquality.tables.seeds import is_inline, read_seeds, sample_of

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_client import RedisClient
    from blogquality.crawling.distributed.worker import Channel
    from blogquality.storage.index.imported import ImportedWeb


@dataclass
class Setup:
    job: Ledger
    arguments: dict[str, Any]
    archive: Archive | None
    redis: "RedisClient | None"
    turns: HostLeases | None
    imported: "ImportedWeb | None"


def checked_arguments(arguments: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    # Scrapyd adds arguments of its own, such as `_job`.
    given = {k: v for k, v in arguments.items() if not k.startswith("_") and v not in (None, "")}
    if unknown := sorted(given.keys() - known):
        raise UserError(f"no argument {unknown[0]}; the spider takes {', '.join(known)}")
    return given


def set_up(settings: BaseSettings, arguments: dict[str, Any]) -> Setup:
    if channel := arguments.get("_channel"):
        return _as_worker(settings, channel)
    given = checked_arguments(arguments, ARGUMENTS)
    archive = _archive(given.get("replay"))
    options = CrawlConfig.read(settings, given, archive.settings if archive else {})
    settings.set("USER_AGENT", options.user_agent, "cmdline")
    may_be_none = bool(settings["REDIS_URL"] and settings["REDIS_CRAWL"])
    seeds = _seeds(given, archive, may_be_none=may_be_none)
    out = _folder(given, archive)
    imported = _imported(archive, out)
    if imported and "seeds" not in given:
        seeds = _with_imported(seeds, imported, str(given.get("label", "")).strip())
    if options.sample:
        seeds = sample_of(seeds, options.sample, options.quest.random_seed)
    if options.quest.blogs and not seeds:
        raise UserError("discovery needs the seeds on every machine; give the same list to each")
    redis, turns = _redis(settings, options)
    job = Job(out, seeds, options)
    texts = [seed.text for seed in seeds]
    # Discovery depends on the order of the seeds, and on all but how far it goes.
    quest = [str((replace(options.quest, blogs=0), options.languages))]
    named = "\n".join(texts + quest if options.quest.blogs else sorted(texts))
    digest = hashlib.sha256(named.encode(errors="replace"))
    job.crawl_name = settings["REDIS_CRAWL"] or digest.hexdigest()[:16]
    return Setup(job, given, archive, redis, turns, imported)


def _as_worker(settings: BaseSettings, channel: "Channel") -> Setup:
    from blogquality.crawling.distributed.file_leases import FileHostLeases
    from blogquality.crawling.distributed.worker import WorkerLedger

    options = CrawlConfig.read(settings, {}, channel.briefing["recorded"])
    redis, turns = _redis(settings, options)
    turns = turns or FileHostLeases(channel.briefing["turns"], options.manners.requests_per_address)
    archive = _archive(channel.briefing["replay"])
    imported = _imported(archive, Path(channel.briefing["out"]))
    return Setup(WorkerLedger(channel, options), {}, archive, redis, turns, imported)


def _imported(archive: Archive | None, out: Path) -> "ImportedWeb | None":
    if not (archive and archive.has_imports):
        return None
    from blogquality.storage.index.imported import ImportedWeb
    from blogquality.storage.index.store import Index

    return ImportedWeb(Index(archive.folder), in_place=out.resolve() == archive.folder)


def _with_imported(seeds: list[Seed], imported: "ImportedWeb", label: str) -> list[Seed]:
    homes = imported.home_pages({urls.site_of(seed.url) for seed in seeds if seed.url})
    seeds = seeds + [Seed(url, url, label, n, 0) for n, url in enumerate(homes, len(seeds))]
    if not seeds:
        raise UserError("no imported page names a feed; name the blogs as seeds, if it has any")
    return seeds


def _archive(path: str | None) -> Archive | None:
    return Archive(Path(path).expanduser()) if path else None


def _redis(
    settings: BaseSettings, options: CrawlConfig
) -> "tuple[RedisClient | None, HostLeases | None]":
    if not settings["REDIS_URL"]:
        return None, None
    from blogquality.crawling.distributed.redis_client import RedisClient
    from blogquality.crawling.distributed.redis_leases import RedisHostLeases

    link = RedisClient(settings, options.lease_seconds, options.outage_seconds)
    return link, RedisHostLeases(link, options.manners.requests_per_address)


def _seeds(given: dict[str, Any], archive: Archive | None, *, may_be_none: bool) -> list[Seed]:
    label = str(given.get("label", "")).strip()
    if "seeds" in given:
        return read_seeds(str(given["seeds"]), label)
    if archive or may_be_none:
        return archive.seeds(label) if archive else []
    raise UserError("no seeds; give a file or URLs, as in -a seeds=FILE or blogquality crawl FILE")


def _folder(given: dict[str, Any], archive: Archive | None) -> Path:
    source = str(given.get("seeds", ""))
    if "out" in given:
        out = Path(given["out"]).expanduser()
        if archive and out.resolve() == archive.folder and not archive.has_imports:
            raise UserError("a replay cannot write to the collection it reads; give another out")
        return out
    if archive or not source or is_inline(source):
        what = "a replay" if archive else "a crawl without a seed file"
        raise UserError(f"{what} needs a folder; add -a out=DIR (--out DIR for blogquality crawl)")
    return Path("output", Path(source.removesuffix(".gz").removesuffix(".xz")).stem)
