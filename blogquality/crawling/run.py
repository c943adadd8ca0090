"""A run: one execution of a crawl or of `watch`, from its first visit to its last table."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.duplicates import DuplicateFilter
from blogquality.crawling.fetching.politeness import HostLeases
from blogquality.crawling.fetching.replay import ReplayedWeb
from blogquality.crawling.sink import CollectionSink, CommittedVisit, OutcomeSink
from blogquality.crawling.sources.base import VisitSource
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.crawling.visit.visit import Visit
from blogquality.errors import CrawlFailed, Stopped, UserError
from blogquality.features.column import Column
from blogquality.features.status import SITE_STATUS
from blogquality.storage.outcome import Outcome

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_client import RedisClient
    from blogquality.crawling.distributed.redis_queue import RedisQueue

logger = logging.getLogger(__name__)
Executor = Callable[["CrawlRun"], Awaitable[None]]
"""Makes all the visits of a run's source: in this process, or in workers."""


@dataclass
class RunStats:
    """What one run has done so far, its workers included."""

    blogs: int = 0
    posts: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    requests: int = 0
    feature_failures: int = 0
    visited: set[str] = field(default_factory=set)
    """The texts of the seeds that got a full visit."""


class CrawlRun:
    """The owner of a run: it opens and closes the sink, and alone records why the run failed.

    Visits go from `source` to an executor, and their outcomes through `commit` to `sink`. After a
    failure nothing more is committed. It takes over `resources`, and closes them after the sink.
    `replayed` stands in for the web, if given. With `redis`, the run shares its hosts' waits and
    its fingerprints with the other machines of the crawl `crawl_name`.
    """

    def __init__(
        self,
        config: CrawlConfig,
        source: VisitSource,
        sink: OutcomeSink,
        resources: ExitStack,
        redis: "RedisClient | None",
        crawl_name: str = "",
        replayed: ReplayedWeb | None = None,
    ) -> None:
        self.config, self.source, self.sink = config, source, sink
        self.crawl_name, self.replayed = crawl_name, replayed
        self.leases: HostLeases | None = None
        fingerprints = None
        if redis:
            from blogquality.crawling.distributed.redis_index import RedisDuplicateIndex
            from blogquality.crawling.distributed.redis_leases import RedisHostLeases

            self.leases = RedisHostLeases(redis, config.politeness.requests_per_address)
            if not config.is_watch:  # which measures too few blogs to fill a shared index
                fingerprints = RedisDuplicateIndex(redis, crawl_name, config.duplicates)
        self.duplicates = DuplicateFilter(config.duplicates, sink, fingerprints)
        self.seed_list: SeedListSource | None = None
        self.queue: RedisQueue | None = None
        """These two are the parts of `source` that the summary asks, where it has them."""
        self.stats = RunStats()
        self.is_complete = False
        """Whether every visit of the source was made."""
        self.failure: BaseException | None = None
        self.stop_reason: str | None = None
        """Why a worker has ended the run early, in Scrapy's words."""
        self._visiting: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._resources = resources.pop_all()

    def fail(self, error: BaseException) -> None:
        """End the run for this cause, unless it has failed already."""
        self.failure = self.failure or error
        self.stop()

    def start(self, executor: Executor, extra_columns: Sequence[Column] = ()) -> asyncio.Task[None]:
        """Open the sink and begin the visits. The task ends with them, and raises nothing."""
        self._visiting = asyncio.create_task(self._visit_all(executor, extra_columns))
        return self._visiting

    async def _visit_all(self, executor: Executor, extra_columns: Sequence[Column]) -> None:
        try:
            self.sink.open(extra_columns)
            await executor(self)
            await self._carry_harvests()
            self.is_complete = True
        except (Exception, Stopped, BaseExceptionGroup) as error:
            self._visiting = None
            self._end_for(error)

    async def _carry_harvests(self) -> None:
        """A replay measures each blog again, and takes its harvest over as it is."""
        if not (self.replayed and isinstance(self.sink, CollectionSink)):
            return
        archive, commits = self.replayed.archive, self.sink.collection.commits
        if archive.folder == self.sink.folder.resolve():
            return
        had = {batch.id for batches in commits.batches_by_seed().values() for batch in batches}
        for commit in list(commits.values()):
            for outcome, fetches in archive.batches_of(commit.seed, had):
                self.sink.add(self.sink.write(outcome, fetches))
                await asyncio.sleep(0)

    def _end_for(self, error: BaseException) -> None:
        if isinstance(error, BaseExceptionGroup):
            for each in error.exceptions:
                self._end_for(each)
        elif isinstance(error, Stopped):
            self.stop_reason = self.stop_reason or error.reason
            if error.failure:
                self.fail(error.failure)
        else:
            if not isinstance(error, CrawlFailed | OSError | UserError):
                logger.error("The crawl failed", exc_info=error)
            self.fail(error)

    def commit(self, visit: Visit, feature_failures: int = 0) -> None:
        """Write a visit that this process has made, and any that the source has held for it."""
        for each in self.source.admit(visit):
            if not self.failure and not self._closing:
                with self._failing_on_disk_errors():
                    each.conclude()
                    self._carry_status(each.outcome)
                    receipt = self.sink.write(each.outcome, each.fetches)
                    self.add(receipt._replace(feature_failures=feature_failures * (each is visit)))

    def _carry_status(self, outcome: Outcome) -> None:
        """A replay repeats a blog's last good visit, but the site may have ended since then."""
        status = self.replayed and outcome.url and self.replayed.archive.site_status(outcome.url)
        if status and outcome.features:
            outcome.features[SITE_STATUS.name] = status

    def add(self, receipt: CommittedVisit) -> None:
        """Take note of a commit, whether this process wrote it or one of its workers."""
        stats, outcome = self.stats, receipt.outcome
        stats.requests += receipt.requests
        stats.feature_failures += receipt.feature_failures
        if outcome.harvest:
            stats.posts += len(outcome.harvest.posts)
        elif outcome.rejection:
            stats.rejected[outcome.rejection.cause] += 1
        else:
            stats.blogs += 1
        if outcome.kind == "full":
            stats.visited.add(outcome.seed.text)
        with self._failing_on_disk_errors():
            self.sink.add(receipt)
        self.source.done(receipt)

    def stop(self) -> None:
        """Abandon the visits under way. They are uncommitted, so the next run makes them again."""
        if self._visiting and not self._visiting.cancelling():
            self._visiting.cancel()

    async def close(self) -> None:
        """Stop, write the tables and free the collection. Every caller waits until that is done."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        self.stop()
        self.duplicates.forget()
        if self._visiting:
            await asyncio.wait([self._visiting])
        with self._resources, self._failing_on_disk_errors():
            try:
                await self.source.close()
            finally:
                self.sink.close()

    @contextmanager
    def _failing_on_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UserError) as error:
            self.fail(error)
