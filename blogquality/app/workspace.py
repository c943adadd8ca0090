"""All that the views read, kept up to date in the background as a crawl or a watch goes on."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from blogquality.analysis.learning.cleansing import MIN_CLASS_SITES, MIN_ROWS
from blogquality.analysis.learning.labels import leaning_of, likely_good, likely_positive
from blogquality.api.analyses import Analyses
from blogquality.api.blog_detail import ArchiveView, BlogDetail
from blogquality.api.blog_table import BlogTable
from blogquality.api.judging import LateCells, late_judgement
from blogquality.api.labelling import Labelling, ReviewAction
from blogquality.api.scoring import find_model
from blogquality.api.training import TrainingOptions, train_model
from blogquality.api.visits import VisitLog
from blogquality.app.following import ChangePoller, attempt
from blogquality.errors import UserError
from blogquality.storage.commits import warc_files
from blogquality.storage.heartbeat import read_heartbeat
from blogquality.storage.index.store import Index
from blogquality.storage.index.tables import Tables
from blogquality.storage.tables import FEATURES, REJECTED

_STARTUP_WAIT_SECONDS = 2
"""Until so long after the start a view waits; then it shows what has been indexed so far."""
_CLOSING_SECONDS = 8
"""For so long after its last sign of life, a crawl may still be writing its tables."""
_NEWS_SECONDS = 600
"""For so long the views say that a crawl has finished."""


class Activity(NamedTuple):
    """What is being done to a collection, for the views that follow it."""

    progress: dict[str, Any]
    """The heartbeat of the running crawl; empty if there is none."""
    finished: str | None
    """The spider of a crawl that the app saw running a short while ago."""
    is_changing: bool
    """Whether a view should look again."""


class Workspace:
    """The collection that the app serves: its table, its archive, and the user's labels.

    Two threads read the tables and the archive again whenever their files change.
    """

    def __init__(self, folder: Path, model: Path | None, rules: Path | None) -> None:
        self.folder, self.index, self.rules_file = folder, Index(folder), rules
        self._given_model, self._tables = model, Tables(self.index)
        self._writing = threading.RLock()
        self._wait_until = time.monotonic() + _STARTUP_WAIT_SECONDS
        self._archive, self._late = ArchiveView(), LateCells()
        self.training: Literal["model", "report"] | None = None
        """What is being made at the moment."""
        self._failed_training: tuple[str | None, dict[str, int]] = None, {}
        """Why the last training failed, and the counts of the labels that it had."""
        self._last_progress: tuple[dict[str, Any], float] = {}, 0.0
        self._is_wanted_again = False
        self._of_tables = ChangePoller(
            "tables", self._table_stamp, self._read_tables, self._table_stamp()
        )
        self._of_archive = ChangePoller("archive", self._archive_stamp, self._read_archive)
        self._read_tables()
        if model and self.table.problem:
            raise UserError(self.table.problem)
        for follower in (self._of_tables, self._of_archive):
            follower.start(self.progress)

    def close(self) -> None:
        self._of_tables.close()
        self._of_archive.close()

    @property
    def model(self) -> Path | None:
        return find_model(self.folder, self._given_model)

    @property
    def problems(self) -> dict[str, str]:
        """Why the tables or the archive could not be read."""
        return {k.name: k.problem for k in (self._of_tables, self._of_archive) if k.problem}

    @property
    def is_indexing(self) -> bool:
        """Whether the archive has something that the views do not know of yet."""
        return self._of_archive.is_behind

    @property
    def is_behind(self) -> bool:
        return self._of_tables.is_behind or self.is_indexing

    def archive(self, needed: str = "analyses") -> ArchiveView:
        """What has been read. In the first moments this waits for one of its parts."""
        while (
            not getattr(self._archive, needed)
            and time.monotonic() < self._wait_until
            and self.is_indexing
        ):
            time.sleep(0.05)
        return self._archive

    def detail(self, row: dict[str, Any]) -> BlogDetail:
        """What the archive tells of the blog in a row, as far as it has been indexed."""
        self.archive()
        is_coming = self.is_behind and "archive" not in self.problems
        return BlogDetail(self.index, row, self._archive, is_coming=is_coming)

    def progress(self) -> dict[str, Any]:
        if progress := read_heartbeat(self.folder):
            self._last_progress = progress, time.monotonic()
        return progress

    def activity(self) -> Activity:
        """Ask this before reading the table, so that no old table passes for the last."""
        if progress := self.progress():
            return Activity(progress, None, True)
        last, seen_at = self._last_progress
        age = time.monotonic() - seen_at if last else math.inf
        finished = last.get("spider") if age < _NEWS_SECONDS else None
        return Activity({}, finished, age < _CLOSING_SECONDS or self.is_behind)

    def _table_stamp(self) -> object:
        paths = (self.folder / FEATURES, self.folder / REJECTED, self.model)
        return [(path, path.stat().st_mtime_ns) for path in paths if path and path.exists()]

    def _archive_stamp(self) -> object:
        table = self.folder / FEATURES
        return warc_files(self.folder / "warc"), table.exists() and table.stat().st_mtime_ns

    def _read_tables(self) -> None:
        with self._writing:
            self._tables.update()
            self.labelling = review = Labelling(self.folder)
            self.table = BlogTable(self.index, review, self.model, self.rules_file, self._late)

    def _read_archive(self) -> None:
        log = VisitLog(self.index)
        self._archive = replace(self._archive, listed=log)
        self.index.update_documents()
        self._archive = replace(self._archive, parsed=log)
        analyses = Analyses(self.index)
        self._archive = replace(self._archive, analysed=log, analyses=analyses)
        if late := late_judgement(self.folder, self.table.blogs):
            self._late |= late
            self._read_tables()

    @property
    def keys(self) -> list[str]:
        return self.labelling.keys(self.table.labels)

    def give_label(self, key: str, typed: str) -> ReviewAction:
        with self._writing:
            action = self.labelling.give(key, typed, self.table.labels)
            self._take_over(action)
            return action

    def undo(self) -> ReviewAction | None:
        with self._writing:
            if action := self.labelling.undo():
                self._take_over(action)
            return action

    def _take_over(self, action: ReviewAction) -> None:
        if (n := self.table.row_of(action.blog)) is not None:
            self.table.relabel(n)

    @contextmanager
    def changing_review(self) -> Iterator[Labelling]:
        """For a change after which the scores may be others."""
        with self._writing:
            yield self.labelling
            self._read_tables()

    @property
    def training_problem(self) -> str | None:
        """Why the last training gave no model, unless the labels have changed since."""
        problem, counts = self._failed_training
        return problem if problem and counts == self.table.label_counts else None

    def retrain(self) -> None:
        """Train a model in the background, into the collection's folder `model`."""
        with self._writing:
            counts = self.table.label_counts
            self._failed_training = _lack_of_labels(counts), counts
            if self.training_problem:
                return
            if self.training:
                self._is_wanted_again = True
                return
            self.training = "model"
        threading.Thread(target=self._train_while_wanted, daemon=True).start()

    def _train_while_wanted(self) -> None:
        while True:
            counts = self.table.label_counts
            problem = attempt("training", self._train)
            with self._writing:
                self._failed_training = None if self._is_wanted_again else problem, counts
                self.training = "model" if self._is_wanted_again else None
                self._is_wanted_again = False
                if not self.training:
                    return

    def _train(self) -> None:
        def use_model() -> None:
            self._given_model = None
            self._read_tables()
            self.training = "report"

        def unless_outdated(folds: Sequence[Any]) -> Iterator[Any]:
            for fold in folds:
                if self._is_wanted_again:
                    raise UserError("training began again")
                yield fold

        options = TrainingOptions([self.folder], positive=self._positive())
        # Someone is waiting, so the report's curve gets a single point.
        train_model(options, features_kept=(10,), track=unless_outdated, on_model=use_model)

    def _positive(self) -> str | None:
        """The label to score where `train` would take another: the old model's, or the best named.

        The user's choice goes before both, and training knows of that itself.
        """
        counts = {k: n for k, n in self.table.label_counts.items() if n >= MIN_CLASS_SITES}
        if not counts or self.labelling.good in counts:
            return None
        old, good = self.table.model and self.table.model.positive_class, likely_good(counts)
        if old and old in counts and leaning_of(old) == leaning_of(good):
            return old
        return None if good == likely_positive(counts) else good


def _lack_of_labels(counts: dict[str, int]) -> str | None:
    """Why there is nothing to train on yet, if so."""
    usable = [n for n in counts.values() if n >= MIN_CLASS_SITES]
    if len(usable) > 1 and sum(usable) >= MIN_ROWS:
        return None
    has = ", ".join(f"{count} {label}" for label, count in counts.items()) or "none yet"
    return (
        f"A model needs {MIN_ROWS} labelled blogs, with {MIN_CLASS_SITES} or more under each of "
        f"two labels. You have {has}; label some more under Review."
    )
