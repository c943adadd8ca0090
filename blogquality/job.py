"""One run of a crawl on its collection: what is left to do, the commits, and how it ended."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from blogquality.collection import tables
from blogquality.collection.commits import Commit
from blogquality.collection.fetch import Fetch
from blogquality.collection.fold import Verdict, blog_holders, in_list_order, is_shortcut
from blogquality.collection.folder import Collection
from blogquality.collection.outcome import Outcome
from blogquality.collection.writer import WarcWriter
from blogquality.features.column import Column
from blogquality.options import Options
from blogquality.parsing import urls
from blogquality.parsing.seeds import Seed

logger = logging.getLogger(__name__)


class Job:
    """A failed write is kept in `failure`, and nothing is committed after it."""

    def __init__(self, out: Path, seeds: Sequence[Seed], options: Options) -> None:
        self.collection = Collection(out)
        self.seeds = seeds
        self.options = options
        self.is_resumed = bool(self.collection.manifest)
        self.pending: list[Seed] = []
        self.visited: set[str] = set()
        self.tally: Counter[str] = Counter()
        """This run's outcomes by reason, and `blogs` for the rows."""
        self.requests = 0
        self.verdicts: list[Verdict] = []
        self.failure: Exception | None = None
        self._writer = WarcWriter(out / "warc", options.user_agent, options.recorded)
        self._ranks: dict[str, int] = {}
        self._holders: dict[str, Commit] = {}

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

    def has_reached_any(self) -> bool:
        commits = self.collection.commits
        return any(seed.text in commits and commits[seed.text].was_reached for seed in self.seeds)

    def rank(self, seed: Seed) -> int:
        return self._ranks.get(seed.text, -1)

    def is_known(self, url: str, seed: Seed) -> bool:
        """Whether a seed listed before this one has been to the blog at this URL."""
        holder = self._holders.get(urls.identity(url))
        return holder is not None and self.rank(holder.seed) < self.rank(seed)

    def commit(self, outcome: Outcome, fetches: list[Fetch]) -> Commit | None:
        if self.failure:
            return None
        requests = sum(bool(fetch.response and not fetch.is_stored) for fetch in fetches)
        try:
            self._declare_new_columns(outcome)
            commit = self._writer.commit(outcome, fetches)
            is_first = outcome.seed.text not in self.collection.commits
            self.collection.add(commit)
            if is_first:
                self._append(commit, outcome)
        except OSError as error:
            self.failure = error
            return None
        identity = commit.identity
        if (
            identity
            and not is_shortcut(commit)
            and not self.is_known(commit.url or "", commit.seed)
        ):
            self._holders[identity] = commit
        self.visited.add(outcome.seed.text)
        self.tally[outcome.rejection.cause if outcome.rejection else "blogs"] += 1
        self.requests += requests
        return commit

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
        folder, label = self.collection.path, self.collection.labels[commit.seed.text]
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
        try:
            self._writer.close()
            if self.visited:
                self.verdicts = self.collection.write_tables(self.options.duplicates)
        except OSError as error:
            self.failure = self.failure or error
        finally:
            self.collection.close()
