"""The visits of a seed list, and then those that its links lead to."""

from collections.abc import AsyncIterator, Awaitable, Callable

from blogquality.crawling.discovery.explorer import Explorer
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.storage.seed import Seed


class DiscoverySource(VisitSource):
    """Follows links until enough blogs are found."""

    def __init__(self, seed_list: SeedListSource, sink: CollectionSink, explorer: Explorer) -> None:
        self._seed_list, self._sink, self._explorer = seed_list, sink, explorer
        self.finding_of: Callable[[Seed], Awaitable[DiscoveryResult]] = self._own_finding
        """Waits for what a visit has found. A queue in Redis replaces it, to hear all machines."""

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        seeds = self._seed_list.seeds
        self._explorer.recall(self._sink.verdicts, seeds)
        async for spec in self._seed_list:
            yield spec
        async for seed in self._explorer.visits(seeds, self.finding_of):
            if self._seed_list.claim(seed):
                yield VisitSpec(seed)

    async def _own_finding(self, seed: Seed) -> DiscoveryResult:
        return DiscoveryResult.of(await self._seed_list.commit_of(seed))

    def done(self, receipt: CommittedVisit) -> None:
        self._seed_list.done(receipt)

    def progress(self) -> Progress:
        """A blog that is to be discovered counts as one seed."""
        done, total = self._seed_list.progress()
        return Progress(done + self._explorer.found, total + self._explorer.config.blogs)
