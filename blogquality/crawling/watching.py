"""A run of `watch` on its collection: rounds of checks, each within a budget of requests."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.search.weights import blog_scores, of_rank, of_score
from blogquality.crawling.config import CrawlConfig, WatchConfig
from blogquality.crawling.fetching.live import LiveFetcher
from blogquality.crawling.fetching.revalidation import RevalidatingLine
from blogquality.crawling.job import Job
from blogquality.crawling.recrawl.alerts import alerts_of
from blogquality.crawling.recrawl.history import VisitHistory, by_urgency, pasts_of
from blogquality.crawling.recrawl.recrawl import REQUESTS, Recrawl
from blogquality.crawling.recrawl.revisits import RevisitCache
from blogquality.errors import UserError, harmless
from blogquality.extract import urls
from blogquality.storage.commits import Commit
from blogquality.storage.fetch import Fetch
from blogquality.storage.index.store import Index
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.storage.tables import FEATURES, read_rows
from blogquality.utils.messages import counted

_REMEMBERED_AT_ONCE = 500


@dataclass
class Round:
    collection: str
    blogs: int
    due: int
    checked: int = 0
    measured: int = 0
    failed: int = 0
    new_posts: int = 0
    requests: int = 0
    alerts: list[dict[str, Any]] = field(default_factory=list)

    def text(self) -> str:
        lines = [
            f"Checked {self.checked:,} of {counted(self.blogs, 'blog')} with "
            f"{counted(self.requests, 'request')}: {counted(self.new_posts, 'new post')}, "
            f"{self.measured:,} measured again, {self.failed:,} failed.",
            *(harmless(f"  {k['kind']:<12}{k['url']}  {k['detail']}") for k in self.alerts),
        ]
        if self.checked < self.due:
            lines.append(f"The budget leaves {counted(self.due - self.checked, 'blog')} for later.")
        elif self.blogs and not self.due:
            lines.append("None is due yet; --all checks them all the same.")
        return "\n".join(lines)


class Watch(Job):
    def __init__(
        self, out: Path, options: CrawlConfig, routine: WatchConfig, model: Path | None
    ) -> None:
        super().__init__(out, [], options)
        self.routine, self._model = routine, model
        self.on_round: list[Callable[[Round], None]] = []
        self.round = Round(str(out), 0, 0)
        self._left = 0
        self._open: dict[str, tuple[VisitHistory, RevisitCache, int]] = {}
        self._checks: dict[str, Recrawl] = {}

    def progress(self) -> tuple[int, int]:
        return self.round.checked, self.round.due

    async def seeds_to_visit(self) -> AsyncIterator[Seed]:
        if all(verdict.reason for verdict in self.verdicts):
            raise UserError(f"{self.collection.path} has no blog to watch; crawl or replay into it")
        with Index(self.collection.path) as index:
            while True:
                began = asyncio.get_running_loop().time()
                async for seed in self._one_round(index):
                    yield seed
                if self.visited:
                    self.verdicts = self.collection.write_tables()
                    self.visited.clear()
                for listener in self.on_round:
                    listener(self.round)
                if self.routine.once:
                    return
                await asyncio.sleep(
                    began + self.routine.interval - asyncio.get_running_loop().time()
                )

    async def _one_round(self, index: Index) -> AsyncIterator[Seed]:
        pasts = list(pasts_of(index, (v.commit for v in self.verdicts if v.reason is None)))
        due = by_urgency(
            pasts, self._weights(), days(datetime.now(UTC)), everyone=self.routine.everyone
        )
        self.round = Round(self.round.collection, len(pasts), len(due))
        self._left = self.routine.budget
        whole = self.options.plan.requests
        for n, past in enumerate(due):
            if n % _REMEMBERED_AT_ONCE == 0:
                memory = RevisitCache(index, _sites(due[n : n + _REMEMBERED_AT_ONCE]))
            # Each check is given enough for a full visit, and hands back what it has not used.
            await self._until(lambda: self._left >= whole or not self._open)
            if self._left < REQUESTS:
                break
            self._open[past.commit.seed.text] = past, memory, self._grant(whole)
            yield past.commit.seed
        await self._until(lambda: not self._open)

    def _grant(self, wanted: int) -> int:
        granted = min(wanted, self._left)
        self._left -= granted
        return granted

    def _weights(self) -> dict[str, float]:
        folder = self.collection.path
        if self.routine.weight == "score":
            scores = blog_scores(folder, self._model)
            return {url: of_score(score) for url, score in scores.items()}
        ranks = (
            read_rows(folder / FEATURES, "url", "reputation_pagerank")
            if self.routine.weight == "rank"
            else ()
        )
        return {url: of_rank(float(rank or 1)) for url, rank in ranks}

    def check(self, seed: Seed, line: LiveFetcher) -> Recrawl:
        past, memory, allowed = self._open[seed.text]
        wrapped = RevalidatingLine(line, memory)
        self._checks[seed.text] = Recrawl(
            past, memory, wrapped, self.options.plan, allowed, self._grant
        )
        return self._checks[seed.text]

    def commit(self, outcome: Outcome, fetches: list[Fetch]) -> None:
        past, _, _ = self._open.pop(outcome.seed.text)
        self._left += self._checks.pop(outcome.seed.text).unspent
        outcome.alerts += list(alerts_of(past, outcome))
        if any(alert.kind == "moved" for alert in outcome.alerts):
            ReviewLabels(self.collection.path).follow(past.commit.url or "", outcome.url or "")
        super().commit(outcome, fetches)
        self._committed.set()

    def take_note(self, commit: Commit, outcome: Outcome, requests: int) -> None:
        if outcome.kind == "full":
            super().take_note(commit, outcome, requests)
        else:
            self._count(outcome)
        self.round.checked += 1
        self.round.measured += commit.is_measured
        self.round.failed += bool(outcome.rejection and not commit.is_measured)
        self.round.new_posts += outcome.new_posts
        self.round.requests += requests
        self.round.alerts += [{"url": outcome.url, **alert._asdict()} for alert in outcome.alerts]


def _sites(pasts: list[VisitHistory]) -> set[str]:
    """Those that the blogs' last full visits went to."""
    return {urls.site_of(k["url"]) for past in pasts for k in past.commit.load().fetches}
