"""The visits of `watch`: rounds of recrawls, each round within a budget of requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import quote

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.search.weights import blog_scores, of_rank, of_score
from blogquality.crawling.config import WatchConfig
from blogquality.crawling.harvest.upkeep import HarvestUpkeep, harvested_blogs
from blogquality.crawling.recrawl.history import VisitHistory, by_urgency, histories_of
from blogquality.crawling.recrawl.last_captures import last_captures
from blogquality.crawling.recrawl.recrawl import REQUESTS
from blogquality.crawling.sink import CollectionSink, CommittedVisit
from blogquality.crawling.sources.base import Progress, VisitSource, VisitSpec
from blogquality.crawling.summary import RoundSummary
from blogquality.errors import UserError, harmless
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.index.store import Index
from blogquality.storage.seed import Seed
from blogquality.storage.tables import FEATURES, read_rows

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_round import SharedRound

logger = logging.getLogger(__name__)
_BUSY_SECONDS = 1


class RecrawlSource(VisitSource):
    """The blogs that are due, the most urgent first, round after round.

    Each recrawl is granted the `visit_requests` of a full visit, and what it has not used goes
    back to the round's budget. In a `shared` round, requests are drawn from its budget as they are
    needed, and a blog that another machine has claimed is left to it for as long as that lives.
    """

    def __init__(
        self,
        sink: CollectionSink,
        config: WatchConfig,
        visit_requests: int,
        on_round: Callable[[RoundSummary], object],
        shared: "SharedRound | None" = None,
    ) -> None:
        self._shared = shared
        self._sink, self._config, self._on_round = sink, config, on_round
        self._folder = sink.collection.path
        self._visit_requests = visit_requests
        self._round = RoundSummary(str(self._folder), 0, 0)
        self._budget = 0
        self._granted: dict[str, int] = {}
        """To each recrawl that is under way, by its seed."""
        self._committed = asyncio.Event()
        self._upkeep: HarvestUpkeep | None = None

    async def __aiter__(self) -> AsyncIterator[VisitSpec]:
        collection, verdicts = self._sink.collection, self._sink.verdicts
        has_row = not all(verdict.reason for verdict in verdicts)
        if not (has_row or self._lost_seeds() or harvested_blogs(collection, verdicts)):
            raise UserError(f"{self._folder} has no blog to watch; crawl or replay into it")
        clock = asyncio.get_running_loop().time
        with Index(self._folder) as index:
            while True:
                began = clock()
                async for spec in self._one_round(index):
                    yield spec
                if self._shared:
                    await self._shared.leave(self._budget)
                self._on_round(self._round)
                if self._config.once:
                    return
                await asyncio.sleep(began + self._config.interval - clock())

    async def _one_round(self, index: Index) -> AsyncIterator[VisitSpec]:
        due = self._due(index)
        self._budget = 0 if self._shared else self._config.budget
        if self._shared:
            await self._shared.join()
        lost = self._lost_seeds()
        self._round.blogs, self._round.due = self._round.blogs + len(lost), len(due) + len(lost)
        for seed in lost:
            await self._until_affordable()
            if self._budget >= self._visit_requests:
                logger.warning("The archive has lost %s; it is visited again", harmless(seed.text))
                await self.grant(seed, self._visit_requests)
                yield VisitSpec(seed)
        while True:
            busy: list[VisitHistory] = []
            async for spec in self._recrawls(index, due, busy):
                yield spec
            await self._until(lambda: not self._granted)
            if not (due := busy):
                break
            await asyncio.sleep(_BUSY_SECONDS)
        async for spec in self._sweeps(index):
            yield spec

    async def _recrawls(
        self, index: Index, due: list[VisitHistory], busy: list[VisitHistory]
    ) -> AsyncIterator[VisitSpec]:
        """As far as the budget goes. Those that another machine is checking are added to `busy`."""
        for history, spec in zip(due, recrawl_specs(index, due), strict=True):
            await self._until_affordable()
            if self._budget < REQUESTS:
                return
            seed = history.commit.seed
            claim = await self._shared.claim(_name_of(seed)) if self._shared else "ours"
            if claim == "ours":
                requests = await self.grant(seed, self._visit_requests)
                yield replace(spec, details={**spec.details, "requests": requests})
            elif claim == "busy":
                busy.append(history)
            else:
                self._round.due -= 1

    async def _sweeps(self, index: Index) -> AsyncIterator[VisitSpec]:
        """The batches that keep harvested blogs complete, from what the checks have left."""
        self._sink.update_tables()
        collection, everyone = self._sink.collection, self._config.everyone
        blogs = harvested_blogs(collection, self._sink.verdicts)
        upkeep = HarvestUpkeep(collection, index, blogs, datetime.now(UTC), everyone=everyone)
        with closing(upkeep):
            self._upkeep = upkeep
            while True:
                while await self._has(self._visit_requests) and (spec := upkeep.next_spec()):
                    requests = await self.grant(spec.seed, self._visit_requests)
                    yield replace(spec, details={**spec.details, "requests": requests})
                if not upkeep.is_busy:
                    break
                self._committed.clear()
                await self._committed.wait()
            self._round.has_posts_left = upkeep.next_spec() is not None

    def _lost_seeds(self) -> list[Seed]:
        """The seeds that damage to the WARC files has left without any visit."""
        commits, labels = self._sink.collection.commits, self._sink.collection.labels
        if not commits.damage.is_found:
            return []
        listed = {
            text: Seed(text, typed_url(text), label, position, 0)
            for position, (text, label) in enumerate(labels.items())
            if text not in commits
        }
        seeds = listed | commits.damage.seeds
        return [seed for text, seed in seeds.items() if text not in commits]

    def _due(self, index: Index) -> list[VisitHistory]:
        rows = (verdict.commit for verdict in self._sink.verdicts if verdict.reason is None)
        index.update_captures()
        statuses = self._sink.collection.commits.statuses()
        histories, now = list(histories_of(index, rows, statuses)), days(datetime.now(UTC))
        due = by_urgency(histories, self._weights(), now, everyone=self._config.everyone)
        self._round = RoundSummary(str(self._folder), len(histories), len(due))
        return due

    def _weights(self) -> dict[str, float]:
        if self._config.weight == "score":
            scores = blog_scores(self._folder, self._config.model)
            return {url: of_score(score) for url, score in scores.items()}
        if self._config.weight == "quality":
            judged = read_rows(self._folder / FEATURES, "url", "judged_quality")
            return {url: of_score(float(quality or 0.5)) for url, quality in judged}
        if self._config.weight == "rank":
            ranks = read_rows(self._folder / FEATURES, "url", "reputation_pagerank")
            return {url: of_rank(float(rank or 1)) for url, rank in ranks}
        return {}

    async def _until_affordable(self) -> None:
        """Until the budget has a full visit's requests, or no visit is left to give any back."""
        if not await self._has(self._visit_requests):
            await self._until(lambda: self._budget >= self._visit_requests or not self._granted)

    async def _has(self, requests: int) -> bool:
        if self._shared and self._budget < requests:
            taken = await self._shared.take(requests - self._budget)
            self._budget += taken
        return self._budget >= requests

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._committed.clear()
            await self._committed.wait()

    async def grant(self, seed: Seed, requests: int) -> int:
        await self._has(requests)
        granted = min(requests, self._budget)
        self._budget -= granted
        self._granted[seed.text] = self._granted.get(seed.text, 0) + granted
        return granted

    def done(self, receipt: CommittedVisit) -> None:
        self._budget += self._granted.pop(receipt.commit.seed.text) - receipt.outcome.requests
        self._round.add(receipt)
        if self._shared and not receipt.outcome.harvest:
            self._shared.note_done(_name_of(receipt.commit.seed))
        if self._upkeep and receipt.outcome.harvest:
            self._upkeep.add(receipt.outcome)
        self._committed.set()

    def progress(self) -> Progress:
        return Progress(self._round.checked, self._round.due)


def recrawl_specs(index: Index, histories: Sequence[VisitHistory]) -> Iterator[VisitSpec]:
    """A recrawl of each blog, as yet without the number of its `requests`."""
    pasts = last_captures(index, histories)
    for history, (standing, captures, site) in zip(histories, pasts, strict=True):
        details = {"state": vars(history.state(standing)), "captures": captures, "site": site}
        yield VisitSpec(history.commit.seed, "recrawl", details)


def _name_of(seed: Seed) -> str:
    """The seed's text in a form that Redis and its JSON both keep as it is."""
    return quote(seed.text, safe="/:", errors="replace")
