"""The visits of a seed list."""

from collections.abc import AsyncIterator, Sequence
from itertools import compress, count

from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.storage.fold import is_shortcut
from blogquality.storage.seed import Seed, texts_of


class SeedListSource(VisitSource):
    """The seeds that the collection has no outcome for; with `retry`, its passing failures too."""

    def __init__(self, seeds: Sequence[Seed], sink: CollectionSink, *, retry: bool) -> None:
        self.seeds = seeds
        self._sink = sink
        self._retry = retry or not self.has_reached_any()
        self._awaited: dict[str, bool] = {}
        """For each seed whose visit is to come, whether it is one of the list's own."""
        self._settled = 0

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        commits = self._sink.collection.commits
        is_pending = bytes(
            text not in commits or self.needs_visit(self.seeds[n])
            for n, text in enumerate(texts_of(self.seeds))
        )
        self._settled = is_pending.count(0)
        for n in compress(count(), is_pending):
            seed = self.seeds[n]
            self._awaited[seed.text] = True
            yield VisitSpec(seed)

    def needs_visit(self, seed: Seed) -> bool:
        commit = self._sink.collection.commits.get(seed.text)
        return (
            commit is None
            or (commit.seed.url is None and seed.url is not None)  # its password was in the way
            or (self._retry and (commit.is_temporary or commit.is_detour))
            # The list was reordered, and this alias now comes before the seed that it deferred to.
            or (is_shortcut(commit) and not self._sink.known.has_earlier(commit.url or "", seed))
        )

    def done(self, receipt: CommittedVisit) -> None:
        self._settled += self._awaited.pop(receipt.commit.seed.text, False)

    def progress(self) -> Progress:
        return Progress(self._settled, len(self.seeds))

    def has_reached_any(self) -> bool:
        """Whether any seed's site has ever answered. If none has, the fault is likely ours."""
        commits = self._sink.collection.commits
        return any(k in commits and commits[k].was_reached for k in texts_of(self.seeds))
