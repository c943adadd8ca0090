"""The visits of a seed list."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from blogquality.crawling.sink import CollectionSink, Receipt
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.storage.commits import Commit
from blogquality.storage.fold import is_shortcut
from blogquality.storage.seed import Seed


class SeedListSource(VisitSource):
    """The seeds that the collection has no outcome for; with `retry`, its passing failures too."""

    def __init__(self, seeds: Sequence[Seed], sink: CollectionSink, *, retry: bool) -> None:
        self.seeds = seeds
        self._sink = sink
        self._retry = retry or not self.has_reached_any()
        self._awaited: set[str] = set()
        self._open_seeds = {seed.text for seed in seeds}
        self._committed = asyncio.Event()

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        pending = [seed for seed in self.seeds if self.claim(seed)]
        self._open_seeds = {seed.text for seed in pending}
        for seed in pending:
            yield VisitSpec(seed)

    def claim(self, seed: Seed) -> bool:
        """Whether the seed needs a visit. If so, `commit_of` waits for that visit."""
        commit = self._sink.collection.commits.get(seed.text)
        is_pending = (
            commit is None
            or (self._retry and (commit.is_temporary or commit.is_detour))
            # The list was reordered, and this alias now comes before the seed that it deferred to.
            or (is_shortcut(commit) and not self._sink.known.has_earlier(commit.url or "", seed))
        )
        if is_pending:
            self._awaited.add(seed.text)
        return is_pending

    async def commit_of(self, seed: Seed) -> Commit:
        await asyncio.sleep(0)
        while seed.text in self._awaited:
            self._committed.clear()
            await self._committed.wait()
        return self._sink.collection.commits[seed.text]

    def done(self, receipt: Receipt) -> None:
        seed = receipt.commit.seed
        self._open_seeds.discard(seed.text)
        self._awaited.discard(seed.text)
        self._committed.set()

    def progress(self) -> Progress:
        return Progress(len(self.seeds) - len(self._open_seeds), len(self.seeds))

    def has_reached_any(self) -> bool:
        """Whether any seed's site has ever answered. If none has, the fault is likely ours."""
        commits = self._sink.collection.commits
        return any(seed.text in commits and commits[seed.text].was_reached for seed in self.seeds)
