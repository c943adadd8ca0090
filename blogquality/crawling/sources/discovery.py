"""The visits of a seed list, and then those that its links lead to."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.discovery.explorer import Explorer
from blogquality.crawling.discovery.finding import DiscoveryResult
from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSpec
from blogquality.crawling.sources.seed_list import SeedListSource
from blogquality.storage.seed import Seed


class DiscoverySource(SeedListSource):
    """Visits the seeds, and then follows links until enough blogs are found."""

    def __init__(self, seeds: Sequence[Seed], sink: CollectionSink, config: CrawlConfig) -> None:
        super().__init__(seeds, sink, retry=config.retry)
        self._committed = asyncio.Event()
        self.explorer = Explorer(config.discovery, config.visit.hosts, config.duplicates)
        self.finding_of: Callable[[Seed], Awaitable[DiscoveryResult]] = self._own_finding
        """Waits for what a visit has found. A queue in Redis replaces it, to hear all machines."""

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        self.explorer.recall(self._sink.verdicts, self.seeds)
        async for spec in super().__aiter__():
            yield VisitSpec(replace(spec.seed, is_explored=True))
        async for seed in self.explorer.visits(self.seeds, self.finding_of):
            if self.needs_visit(seed):
                self._awaited.setdefault(seed.text, False)
                yield VisitSpec(seed)

    async def _own_finding(self, seed: Seed) -> DiscoveryResult:
        await asyncio.sleep(0)
        while seed.text in self._awaited:
            self._committed.clear()
            await self._committed.wait()
        return DiscoveryResult.of(self._sink.collection.commits[seed.text])

    def done(self, receipt: CommittedVisit) -> None:
        super().done(receipt)
        self._committed.set()

    def progress(self) -> Progress:
        """A blog that is to be discovered counts as one seed."""
        done, total = super().progress()
        return Progress(done + self.explorer.found, total + self.explorer.config.blogs)
