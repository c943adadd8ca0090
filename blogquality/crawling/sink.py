"""Where a run's outcomes go: into the WARC files, and from there into the tables."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.fetching.outage import ProbeHost, probe_hosts_among
from blogquality.crawling.known_blogs import KnownBlogs
from blogquality.errors import harmless
from blogquality.features.column import Column, unmeasured
from blogquality.storage import tables
from blogquality.storage.commits import Commit
from blogquality.storage.fetch import Fetch
from blogquality.storage.fold import Verdict
from blogquality.storage.folder import Collection, undeclared_columns
from blogquality.storage.outcome import Outcome
from blogquality.storage.seed import Seed, SeedList
from blogquality.storage.writer import WarcWriter
from blogquality.utils.messages import listed

logger = logging.getLogger(__name__)


class CommittedVisit(NamedTuple):
    """A visit that is in the WARC, as the run and its source hear of it."""

    commit: Commit
    outcome: Outcome
    requests: int
    """Those that a server answered for this visit, and not a cache or an earlier visit."""
    feature_failures: int = 0


class OutcomeSink(ABC):
    """The writing end of a run. Each method may raise an OSError, which ends the run."""

    is_resumed: bool
    """Whether an earlier run has written to the folder."""
    known: KnownBlogs
    probe_hosts: list[ProbeHost]
    """Some sites that have answered earlier runs."""

    def __init__(self, folder: Path, config: CrawlConfig) -> None:
        self.folder = folder
        self.verdicts: list[Verdict] = []
        """What the tables said when they were last written; nothing, in a worker."""
        self._writer = WarcWriter(folder / "warc", config.user_agent, config.recorded)

    def open(self, extra_columns: Sequence[Column]) -> None:  # noqa: B027
        """Get ready for rows with these further columns. A worker leaves that to its leader."""

    def write(self, outcome: Outcome, fetches: Sequence[Fetch]) -> CommittedVisit:
        """Commit a visit that this process has made."""
        requests = sum(fetch.answered_requests for fetch in fetches if not fetch.is_stored)
        return CommittedVisit(self._writer.commit(outcome, fetches), outcome, requests)

    @abstractmethod
    def add(self, receipt: CommittedVisit) -> None:
        """Take note of a commit, whether this process wrote it or one of its workers."""

    def close(self) -> None:
        self._writer.close()


class CollectionSink(OutcomeSink):
    """The sink of the process that holds a collection's lock, which alone keeps the tables.

    Making one takes the lock. `seeds` join the collection's list when the sink is opened.
    """

    def __init__(self, folder: Path, config: CrawlConfig, seeds: Sequence[Seed] = ()) -> None:
        self.collection = Collection(folder)
        super().__init__(folder, config)
        self.is_resumed = bool(self.collection.manifest)
        self.known = KnownBlogs()
        self.probe_hosts = probe_hosts_among(self.collection.commits.values())
        self._config, self.seeds = config, seeds
        self._has_new_rows = False
        self._unfilled: set[str] = set()

    def open(self, extra_columns: Sequence[Column]) -> None:
        collection = self.collection
        self._warn_of_changes(extra_columns)
        collection.describe(self._config.recorded, extra_columns)
        collection.enlist(self.seeds)
        self.known = KnownBlogs(self._order())
        for commit in collection.commits.values():
            self.known.add(commit)
        self.verdicts = collection.write_tables()

    def _order(self) -> dict[str, int]:
        """The places in the collection's list of the seeds that may carry another position."""
        config, labels, commits = self._config, self.collection.labels, self.collection.commits
        if config.uses_redis and not config.is_watch:
            return {}  # they carry their place in the queue, which is the same on every machine
        seeds = self.seeds
        if isinstance(seeds, SeedList) and not config.discovery.blogs and seeds.texts == [*labels]:
            return {text: n for n, text in enumerate(labels) if text in commits}
        return {text: n for n, text in enumerate(labels)}

    def _warn_of_changes(self, extra_columns: Sequence[Column]) -> None:
        manifest = self.collection.manifest
        earlier = manifest.get("settings", {})
        changed = [n for n, v in self._config.recorded.items() if earlier.get(n, v) != v]
        if changed and self.collection.commits:
            logger.warning("The visits so far were made with another %s", " and ".join(changed))
        # Whether a pipeline sets a column that it does not declare shows only in its rows.
        fillable = {*undeclared_columns(manifest), *(column.name for column in extra_columns)}
        self._warn_of_unfilled(manifest.get("extra_columns", {}).keys() - fillable)

    def _warn_of_unfilled(self, names: Set[str]) -> None:
        if untold := sorted(names - self._unfilled):
            self._unfilled |= names
            logger.warning(
                "No pipeline or model of this run fills %s. Known blogs keep their last values "
                "there, and new blogs get none",
                harmless(listed(untold)),
            )

    def add(self, receipt: CommittedVisit) -> None:
        commit, outcome = receipt.commit, receipt.outcome
        if commit.is_check or commit.is_batch:
            self._has_new_rows |= self.collection.commits.changes_status(commit)
            self.collection.commits.add(commit)
            return
        self.known.add(commit)
        self._has_new_rows = True
        try:
            self._declare_new_columns(outcome)
            if commit.seed.text not in self.collection.commits:
                self._append(commit, outcome)
        finally:
            self.collection.commits.add(commit)
        current = self.collection.commits[commit.seed.text]
        if current.id == commit.id:
            kept = {name for other in current.kept_from for name in other.extra_columns}
            self._warn_of_unfilled(kept - commit.extra_columns)

    def _declare_new_columns(self, outcome: Outcome) -> None:
        """A value that a pipeline set without declaring it still gets its column."""
        known = set(self.collection.columns)
        new = [
            unmeasured(name, str if isinstance(value, str) else float)
            for name, value in (outcome.features or {}).items()
            if name not in known
        ]
        if new:
            self.collection.describe(self._config.recorded, new)
            self.collection.write_tables()

    def _append(self, commit: Commit, outcome: Outcome) -> None:
        """Show the visit in its table at once. `update_tables` replaces both with final ones."""
        label = self.collection.labels.get(commit.seed.text, commit.seed.label)
        if rejection := outcome.rejection:
            original = outcome.duplicate_of or ""
            verdict = Verdict(commit, label, rejection.cause, rejection.detail, original)
            row = tables.rejected_row(verdict)
            tables.append_row(self.folder / tables.REJECTED, tables.REJECTED_COLUMNS, row)
        else:
            row = tables.feature_row(Verdict(commit, label), outcome.features or {})
            tables.append_row(self.folder / tables.FEATURES, self.collection.columns, row)

    def reorder(self, labels: dict[str, str]) -> None:
        """Give the seed list another order, which decides what is a copy of what."""
        self.collection.set_seed_list(labels)
        self._has_new_rows = True

    def update_tables(self) -> None:
        """Fold all commits into the tables anew, if any has come since the last time."""
        if self._has_new_rows:
            self.verdicts = self.collection.write_tables()
            self._has_new_rows = False

    def close(self) -> None:
        with self.collection:
            try:
                super().close()
            finally:
                self.update_tables()
