"""The visits of a seed list, and then those that its links lead to."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.discovery.explorer import Explorer
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.sink import CollectionSink
from blogquality.crawling.sources.base import Progress, VisitSpec
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.storage.seed import Seed


class DiscoverySource(SeedListSource):
    """Visits the seeds, and then follows links until enough blogs are found."""

    def __init__(self, seeds: Sequence[Seed], sink: CollectionSink, config: CrawlConfig) -> None:
        super().__init__(seeds, sink, retry=config.retry)
        self.explorer = Explorer(config.discovery, config.visit.hosts, config.duplicates)
        self.finding_of: Callable[[Seed], Awaitable[DiscoveryResult]] = self._own_finding
        """Waits for what a visit has found. A queue in Redis replaces it, to hear all machines."""

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        self.explorer.recall(self._sink.verdicts, self.seeds)
        async for spec in super().__aiter__():
            yield spec
        async for seed in self.explorer.visits(self.seeds, self.finding_of):
            if self.claim(seed):
                yield VisitSpec(seed)

    async def _own_finding(self, seed: Seed) -> DiscoveryResult:
        return DiscoveryResult.of(await self.commit_of(seed))

    def progress(self) -> Progress:
        """A blog that is to be discovered counts as one seed."""
        done, total = super().progress()
        return Progress(done + self.explorer.found, total + self.explorer.config.blogs)
