"""From the arguments of the spider `posts` to a run."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from blogquality.crawling import setup as parts
from blogquality.crawling.config import uses_redis
from blogquality.crawling.harvest.plan import HarvestOptions, home_of
from blogquality.crawling.harvest.recovery.survey import Recovery
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.settings_reader import SettingsReader
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.base import VisitSpec
from blogquality.crawling.sources.harvest import BlogList, HarvestSource
from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.errors import UserError
from blogquality.storage.commits import Commit
from blogquality.storage.folder import read_manifest, read_verdicts
from blogquality.storage.inputs import record_inputs
from blogquality.storage.labels import ReviewLabels, label_key
from blogquality.storage.seed import Seed
from blogquality.storage.sightings import status_of_failure
from blogquality.tables.seeds import read_seeds
from blogquality.utils.messages import listed as in_words
from blogquality.utils.options import option
from blogquality.utils.periods import period


def set_up_harvest(settings: BaseSettings, arguments: Mapping[str, Any]) -> CrawlRun:
    options = _options(settings, arguments)
    given = parts.seed_source(arguments.get("seeds"))
    collection = _collection_at(given if given is not None else arguments.get("out"))
    label = str(arguments.get("label", "")).strip()
    if collection:
        seeds = _blogs_of(collection, with_gone=bool(options.recovery))
    elif given is not None:
        seeds = list(read_seeds(given, label))
    elif uses_redis(settings) and settings["REDIS_CRAWL"]:
        seeds = []
    else:
        example = option("seeds", "FILE")
        raise UserError(f"no seeds; give a file, URLs or a collection, as in {example}")
    seeds = _only(seeds, str(arguments.get("only", "")))
    folder = parts.out_folder(arguments.get("out", collection), given, None)
    inherited = read_manifest(folder).get("settings", {})
    own = {name: value for name, value in arguments.items() if name == "workers"}
    config = parts.read_config(settings, own, inherited)
    is_in_place = collection and collection.resolve() == folder.resolve()
    with ExitStack() as resources:
        redis = parts.connect_redis(settings, config, resources)
        name = "posts-" + str(settings["REDIS_CRAWL"] or parts.crawl_name(seeds, config))
        sink = CollectionSink(folder, config, () if is_in_place else seeds)
        record_inputs(folder, parts.seed_file(given))
        blogs, capacity, queue = BlogList(seeds), config.concurrency * config.workers, None
        if redis:
            from blogquality.crawling.distributed.redis_queue import RedisQueue

            commits, specs = sink.collection.commits, list(map(VisitSpec, seeds))
            begun = {
                text
                for text, each in commits.items()
                if commits.batches_of(home_of(each), each.seed.text)
            }
            queue = RedisQueue(redis, name, blogs, specs, blogs.finished, capacity, again=begun)
        source = HarvestSource(seeds, queue or blogs, sink, options, capacity)
        run = CrawlRun(config, source, sink, resources, redis, name)
    run.seed_list, run.queue = None if options.recovery else source.first_visits, queue
    return run


def _options(settings: BaseSettings, arguments: Mapping[str, Any]) -> HarvestOptions:
    get = SettingsReader(settings, arguments, {})
    return HarvestOptions(
        assets=get.flag("assets") if "assets" in arguments else None,
        max_posts=get.whole("max_posts") if "max_posts" in arguments else None,
        text_only="text_only" in arguments and get.flag("text_only"),
        recovery=_recovery(arguments),
    )


def _recovery(arguments: Mapping[str, Any]) -> Recovery | None:
    until = arguments.get("until")
    if "archive" not in arguments:
        if until is not None:
            remedy = option("archive", "wayback")
            raise UserError(f"{option('until')} is for a harvest from an archive; add {remedy}")
        return None
    archive = WebArchive.named(str(arguments["archive"]))
    try:
        return Recovery(archive, None if until is None else period(str(until)).last)
    except ValueError:
        forms = "2020, 2020-03 or 2020-03-15"
        raise UserError(f"{option('until', until)} is no date; write {forms}") from None


def _collection_at(given: object) -> Path | None:
    if not isinstance(given, str | Path):
        return None
    path = Path(given).expanduser()
    try:
        return path if path.is_dir() and read_manifest(path) else None
    except OSError:  # a list of URLs may be too long for a path
        return None


def _is_gone(commit: Commit) -> bool:
    """Whether a seed was down at its first visit, or has been sought in an archive."""
    rejection = commit.rejection
    return bool(rejection and (status_of_failure(rejection) or commit.load().archive))


def _blogs_of(collection: Path, *, with_gone: bool) -> list[Seed]:
    reviewed = ReviewLabels(collection)
    verdicts = read_verdicts(collection)
    rows = [k for k in verdicts if k.reason is None or (with_gone and _is_gone(k.commit))]
    if not rows:
        raise UserError(f"{collection} has no blog to harvest; crawl into it, or give seeds")
    return [
        replace(seed, position=n, label=reviewed.label(row.commit.url or "", seed.text, row.label))
        for n, row in enumerate(rows)
        for seed in [row.commit.seed]
    ]


def _only(seeds: list[Seed], only: str) -> list[Seed]:
    labels = {seed.label for seed in seeds} - {""}
    known = set(map(label_key, labels))
    wanted = [k.strip() for k in ([only] if label_key(only) in known else only.split(","))]
    keys = {label_key(label) for label in wanted if label}
    if unknown := [label for label in wanted if label and label_key(label) not in known]:
        there = f"there are {in_words(sorted(labels))}" if labels else "none has a label"
        raise UserError(f"no blog has the label {unknown[0]}; {there}")
    return [seed for seed in seeds if label_key(seed.label) in keys] if keys else seeds
