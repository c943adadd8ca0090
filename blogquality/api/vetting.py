"""Visit blogs that are proposed for a list, and judge them by a curator's rules."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from scrapy import signals

from blogquality.analysis.curation.listed import ListIndex
from blogquality.analysis.curation.rules import read_rules
from blogquality.analysis.curation.vetting import Vetting, vetting_of
from blogquality.api.crawling import added_columns, run_spider
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.vetting import MemorySink
from blogquality.errors import Cause, CrawlFailed, Refusal, UserError
from blogquality.spiders.vetting import VettingSpider
from blogquality.storage.outcome import Outcome
from blogquality.tables.seeds import read_seeds


def vet(
    urls: Sequence[str],
    rules_file: Path | None = None,
    list_file: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    allow_local: bool = False,
) -> list[Vetting]:
    """An answer for each distinct URL, in their order. Both files are read before any request.

    A mistake raises UserError, and a fault of ours CrawlFailed.
    """
    if not any(url.strip() for url in urls):
        raise UserError("name a blog or a feed, as in blogquality vet https://example.org/")
    seeds, rules = read_seeds(list(urls)), read_rules(rules_file, added=added_columns(settings))
    listed = ListIndex(list_file) if list_file else None
    given = {**(settings or {}), "ALLOW_LOCAL": allow_local}
    run = _finished_run({"seeds": seeds, "columns": [rule.column for rule in rules]}, given)
    assert isinstance(run.sink, MemorySink)
    why = str(run.failure or "the run ended before this visit did")
    unvisited = Refusal(Cause.UNREACHABLE, why, temporary=True)
    return [
        vetting_of(visit.outcome, rules, listed, has_faults=bool(visit.feature_failures))
        if (visit := run.sink.visits.get(seed.text))
        else vetting_of(Outcome(seed, datetime.now(UTC), rejection=unvisited), rules, listed)
        for seed in seeds
    ]


def _finished_run(arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> CrawlRun:
    """The run may have stopped early because the user's network or proxy is down."""
    runs: list[CrawlRun | None] = []

    def on_closed(spider: VettingSpider) -> None:
        runs.append(spider.run)

    ending = run_spider(VettingSpider, arguments, settings, {signals.spider_closed: on_closed})
    run = runs[0]
    assert run
    if ending.problem and not isinstance(run.failure, CrawlFailed):
        raise ending.problem
    return run
