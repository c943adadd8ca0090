"""One run of a crawl on its collection: what is left to do, the commits, and how it ended."""

import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from blogquality.collection import tables
from blogquality.collection.commits import Commit
from blogquality.collection.fold import Verdict, blog_holders, in_list_order, is_shortcut
from blogquality.collection.folder import Collection
from blogquality.collection.outcome import Outcome
from blogquality.features.column import Column
from blogquality.ledger import Ledger
from blogquality.options import Options
from blogquality.parsing.seeds import Seed

logger = logging.getLogger(__name__)


class SharedProgress(NamedTuple):
    """Of all the workers on one Redis."""

    done: int
    known: int
    has_reached_any: bool


class Job(Ledger):
    """The process that holds the collection."""

    def __init__(self, out: Path, seeds: Sequence[Seed], options: Options) -> None:
        super().__init__(out, options)
        self.collection = Collection(out)
        self.seeds = seeds
        self.is_resumed = bool(self.collection.manifest)
        self.pending: list[Seed] = []
        self.visited: set[str] = set()
        self.shared_progress: SharedProgress | None = None

    def begin(self, extra_columns: Iterable[Column]) -> None:
        collection = self.collection
        earlier = collection.manifest.get("settings", {})
        changed = [n for n, v in self.options.recorded.items() if earlier.get(n, v) != v]
        if changed and collection.commits:
            logger.warning("The visits so far were made with another %s", " and ".join(changed))
        collection.describe(self.options.recorded, extra_columns)
        collection.enlist(self.seeds)
        self._ranks = {text: n for n, text in enumerate(collection.labels)}
        self._holders = blog_holders(in_list_order(collection.commits.values(), collection.labels))
        retry = self.options.retry or not self.has_reached_any()
        self.pending = [seed for seed in self.seeds if self._is_pending(seed, retry)]
        self.verdicts = collection.write_tables(self.options.duplicates)

    def _is_pending(self, seed: Seed, retry: bool) -> bool:
        commit = self.collection.commits.get(seed.text)
        if commit is None or (retry and commit.is_temporary):
            return True
        # The list was reordered, and this alias now comes before the seed that it deferred to.
        return is_shortcut(commit) and not self.is_known(commit.url or "", seed)

    async def seeds_to_visit(self) -> AsyncIterator[Seed]:
        for seed in self.pending:
            yield seed

    def has_reached_any(self) -> bool:
        commits = self.collection.commits
        if self.shared_progress:
            return self.shared_progress.has_reached_any
        return any(seed.text in commits and commits[seed.text].was_reached for seed in self.seeds)

    def progress(self) -> tuple[int, int]:
        """The seeds done, and all seeds."""
        if self.shared_progress:
            return self.shared_progress.done, self.shared_progress.known
        return len(self.seeds) - len(self.pending) + len(self.visited), len(self.seeds)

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

    def _declare_new_columns(self, outcome: Outcome) -> None:
        """A value that a pipeline set without declaring it still gets its column."""
        known = set(self.collection.columns)
        new = [
            Column(name, str if isinstance(value, str) else float, "", "", lambda _: None)
            for name, value in (outcome.features or {}).items()
            if name not in known
        ]
        if new:
            self.collection.describe(self.options.recorded, new)
            self.collection.write_tables(self.options.duplicates)

    def _append(self, commit: Commit, outcome: Outcome) -> None:
        """Show the visit in its table at once. `finish` replaces both with the final ones."""
        folder, label = (
            self.collection.path,
            self.collection.labels.get(commit.seed.text, commit.seed.label),
        )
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
                self.verdicts = self.collection.write_tables(self.options.duplicates)
        except OSError as error:
            self.failure = self.failure or error
        finally:
            self.collection.close()
