"""How a run has ended. `scrapy crawl` prints this; `blogquality.crawl()` returns or raises it."""

from collections import Counter
from typing import NamedTuple

from blogquality.crawling.harvest.summary import HarvestSummary
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.discovery import DiscoverySource
from blogquality.crawling.sources.harvest import HarvestSource
from blogquality.crawling.summary import Summary
from blogquality.errors import Cause, CrawlFailed, UserError, explain
from blogquality.storage.seed import texts_of

_AGAIN = "run the same command again"


class RunResult(NamedTuple):
    """A run's summary, if it has one, and what went wrong, if anything did."""

    summary: Summary | HarvestSummary | None = None
    problem: CrawlFailed | UserError | None = None
    is_interrupted: bool = False


def ending_of(run: CrawlRun, finish_reason: str, seconds: float) -> RunResult:
    """`finish_reason` is the one for which Scrapy has closed the spider."""
    if failure := run.failure:
        if not isinstance(failure, CrawlFailed | UserError):
            failure = CrawlFailed(explain(failure))
        return RunResult(problem=failure)
    if finish_reason == "start_error":
        return RunResult(problem=CrawlFailed(f"the crawl failed; see the log, then {_AGAIN}"))
    summary = _harvest_summary(run, seconds) or _summary(run, seconds)
    if finish_reason == "memusage_exceeded":
        return RunResult(summary, CrawlFailed(f"stopped at MEMUSAGE_LIMIT_MB; {_AGAIN}"))
    if finish_reason == "finished":
        return RunResult(summary, _nothing_reached(run))
    return RunResult(summary, is_interrupted=finish_reason == "shutdown")


def _harvest_summary(run: CrawlRun, seconds: float) -> HarvestSummary | None:
    if not isinstance(run.source, HarvestSource):
        return None
    blogs, (done, total) = run.source.reports.blogs, run.source.progress()
    return HarvestSummary(
        collection=str(run.sink.folder),
        blogs=blogs,
        found=sum(blog.found or 0 for blog in blogs),
        saved=sum(blog.saved or 0 for blog in blogs),
        failed=sum(blog.failed or 0 for blog in blogs),
        fetched=run.stats.posts,
        unvisited=total - done,
        requests=run.stats.requests,
        seconds=round(seconds, 1),
        archive=run.source.archive,
    )


def _summary(run: CrawlRun, seconds: float) -> Summary | None:
    sink, stats, seed_list = run.sink, run.stats, run.seed_list
    if not (seed_list and isinstance(sink, CollectionSink)):
        return None
    verdicts = sink.verdicts
    reasons = Counter(str(verdict.reason) for verdict in verdicts if verdict.reason)
    if run.queue:
        done, total = run.queue.progress()
        unvisited = total - done
    else:
        unvisited = sum(k not in sink.collection.commits for k in texts_of(seed_list.seeds))
    found = Counter(bool(verdict.reason) for verdict in verdicts if verdict.commit.seed.depth)
    return Summary(
        collection=str(sink.folder),
        seeds=len(verdicts) + unvisited,
        blogs=len(verdicts) - reasons.total(),
        discovered=found[False],
        discovery_rejected=found[True],
        frontier_empty=isinstance(seed_list, DiscoverySource) and seed_list.explorer.is_exhausted,
        rejected=dict(reasons.most_common()),
        unvisited=unvisited,
        temporary_failures=sum(verdict.commit.is_temporary for verdict in verdicts),
        feature_failures=stats.feature_failures,
        visited=len(stats.visited),
        requests=stats.requests,
        seconds=round(seconds, 1),
    )


def _nothing_reached(run: CrawlRun) -> CrawlFailed | UserError | None:
    seed_list, queue = run.seed_list, run.queue
    if not seed_list or (queue.has_reached_any if queue else seed_list.has_reached_any()):
        return None
    if queue and not queue.is_listed:
        return None  # it has waited for start URLs, of which there may have been none
    if seed_list.seeds and not any(seed.url for seed in seed_list.seeds):
        return UserError("no seed is a URL; write one on each line")
    reasons = {verdict.reason for verdict in run.sink.verdicts} - {Cause.INVALID_URL}
    if reasons == {Cause.FILTERED}:
        return None  # the user's own middleware has ignored them all
    where = "see the log" if reasons == {Cause.ERROR} else "check the network"
    return CrawlFailed(
        f"no seed could be reached; {where}, and the same command will try them again"
    )
