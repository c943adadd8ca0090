"""One run of a crawl on its collection: what is left to do, the commits, and how it ended."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.discovery.explorer import Explorer
from blogquality.crawling.discovery.finding import Finding
from blogquality.crawling.ledger import Ledger
from blogquality.features.column import Column, unmeasured
from blogquality.storage import tables
from blogquality.storage.commits import Commit
from blogquality.storage.fold import Verdict, blog_holders, in_list_order, is_shortcut
from blogquality.storage.folder import Collection
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed
from blogquality.utils.messages import listed

logger = logging.getLogger(__name__)


class SharedProgress(NamedTuple):
    """Of all the workers on one Redis."""

    done: int
    known: int
    has_reached_any: bool


class Job(Ledger):
    """The process that holds the collection."""

    def __init__(self, out: Path, seeds: Sequence[Seed], options: CrawlConfig) -> None:
        super().__init__(out, options)
        self.collection = Collection(out)
        self.seeds = seeds
        self.is_resumed = bool(self.collection.manifest)
        self.pending: list[Seed] = []
        self.visited: set[str] = set()
        self.shared_progress: SharedProgress | None = None
        self.explorer: Explorer | None = None
        self._retry = options.retry
        self._awaited: set[str] = set()
        self._committed = asyncio.Event()

    def begin(self, extra_columns: Sequence[Column]) -> None:
        collection = self.collection
        earlier = collection.manifest.get("settings", {})
        changed = [n for n, v in self.options.recorded.items() if earlier.get(n, v) != v]
        if changed and collection.commits:
            logger.warning("The visits so far were made with another %s", " and ".join(changed))
        if idle := self._idle_columns(extra_columns):
            logger.warning(
                "No pipeline or model of this run fills %s; its rows leave that empty", listed(idle)
            )
        collection.describe(self.options.recorded, extra_columns)
        collection.enlist(self.seeds)
        self._ranks = {text: n for n, text in enumerate(collection.labels)}
        self._holders = blog_holders(in_list_order(collection.commits.values(), collection.labels))
        self._retry |= not self.has_reached_any()
        self.pending = list(filter(self._is_pending, self.seeds))
        self._awaited = {seed.text for seed in self.pending}
        self.verdicts = collection.write_tables()
        if (options := self.options).quest.blogs:
            self.explorer = Explorer(options.quest, options.plan.hosts, options.duplicates)
            self.explorer.recall(self.verdicts, self.seeds)

    def _idle_columns(self, declared: Sequence[Column]) -> list[str]:
        """Those that only earlier runs declared. A column without a meaning never was."""
        names = {column.name for column in declared}
        earlier = self.collection.manifest.get("extra_columns", {})
        return [name for name, about in earlier.items() if about["meaning"] and name not in names]

    def _is_pending(self, seed: Seed) -> bool:
        commit = self.collection.commits.get(seed.text)
        if commit is None or (self._retry and commit.is_temporary):
            return True
        # The list was reordered, and this alias now comes before the seed that it deferred to.
        return is_shortcut(commit) and not self.is_known(commit.url or "", seed)

    async def seeds_to_visit(self) -> AsyncIterator[Seed]:
        for seed in self.pending:
            yield seed
        if self.explorer:
            async for seed in self.explorer.visits(self.seeds, self._finding):
                if self._is_pending(seed):
                    self._awaited.add(seed.text)
                    yield seed

    async def _finding(self, seed: Seed) -> Finding:
        await asyncio.sleep(0)
        await self._until(lambda: seed.text not in self._awaited)
        return Finding.of(self.collection.commits[seed.text])

    async def _until(self, condition: Callable[[], bool]) -> None:
        """It is tested again after each commit."""
        while not condition():
            self._committed.clear()
            await self._committed.wait()

    def has_reached_any(self) -> bool:
        commits = self.collection.commits
        if self.shared_progress:
            return self.shared_progress.has_reached_any
        return any(seed.text in commits and commits[seed.text].was_reached for seed in self.seeds)

    def progress(self) -> tuple[int, int]:
        """The seeds done, and all seeds; a blog to discover counts as one."""
        if self.shared_progress:
            return self.shared_progress.done, self.shared_progress.known
        done = len(self.seeds) - sum(seed.text not in self.visited for seed in self.pending)
        found = self.explorer.found if self.explorer else 0
        return done + found, len(self.seeds) + self.options.quest.blogs

    def take_note(self, commit: Commit, outcome: Outcome, requests: int) -> None:
        super().take_note(commit, outcome, requests)
        self.visited.add(commit.seed.text)
        try:
            self._declare_new_columns(outcome)
            if commit.seed.text not in self.collection.commits:
                self._append(commit, outcome)
        except OSError as error:
            self.failure = error
        self.collection.commits.add(commit)
        self._awaited.discard(commit.seed.text)
        self._committed.set()

    def _declare_new_columns(self, outcome: Outcome) -> None:
        """A value that a pipeline set without declaring it still gets its column."""
        known = set(self.collection.columns)
        new = [
            unmeasured(name, str if isinstance(value, str) else float)
            for name, value in (outcome.features or {}).items()
            if name not in known
        ]
        if new:
            self.collection.describe(self.options.recorded, new)
            self.collection.write_tables()

    def _append(self, commit: Commit, outcome: Outcome) -> None:
        """Show the visit in its table at once. `finish` replaces both with the final ones."""
        folder = self.collection.path
        label = self.collection.labels.get(commit.seed.text, commit.seed.label)
        if rejection := outcome.rejection:
            verdict = Verdict(
                commit, label, rejection.cause, rejection.detail, outcome.duplicate_of or ""
            )
            tables.append_row(
                folder / tables.REJECTED, tables.REJECTED_COLUMNS, tables.rejected_row(verdict)
            )
        else:
            row = tables.feature_row(Verdict(commit, label), outcome.features or {})
            tables.append_row(folder / tables.FEATURES, self.collection.columns, row)

    def finish(self) -> None:
        super().finish()
        try:
            if self.visited:
                self.verdicts = self.collection.write_tables()
        except OSError as error:
            self.failure = self.failure or error
        finally:
            self.collection.close()
