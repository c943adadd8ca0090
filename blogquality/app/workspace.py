"""All that the views read, kept up to date in the background as a crawl or a watch goes on."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from blogquality.api.analyses import Analyses
from blogquality.api.blog_detail import BlogDetail
from blogquality.api.blog_table import BlogTable
from blogquality.api.scoring import find_model
from blogquality.api.training import TrainingOptions, train_model
from blogquality.api.visits import VisitLog
from blogquality.errors import UserError
from blogquality.storage.commits import warc_files
from blogquality.storage.heartbeat import read_heartbeat
from blogquality.storage.index.store import Index
from blogquality.storage.index.tables import Tables
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.tables import FEATURES, REJECTED

logger = logging.getLogger(__name__)
_POLL_SECONDS = 1
_IDLE_FACTOR = 3
"""After a refresh, the next waits so many times as long as it took."""
_STARTUP_WAIT_SECONDS = 2
"""Until so long after the start a view waits; then it shows what has been indexed so far."""


class Workspace:
    """The collection that the app serves: its table, visits and analyses, and the user's labels.

    Two threads read the tables and the archive again whenever their files change. `problems` has
    the last error of each, and of training.
    """

    def __init__(self, folder: Path, model: Path | None, rules: Path | None) -> None:
        self.folder, self.index = folder, Index(folder)
        self._given_model, self._rules = model, rules
        self._tables = Tables(self.index)
        self._writing = threading.RLock()
        self._undo: list[tuple[str, str | None]] = []
        self._wait_until = time.monotonic() + _STARTUP_WAIT_SECONDS
        self._closed = threading.Event()
        self.problems: dict[str, str] = {}
        self.is_training = False
        self._visits: VisitLog | None = None
        self._analyses: Analyses | None = None
        stamp = self._table_stamp()
        self._read_tables()
        if model and self.table.problem:
            raise UserError(self.table.problem)
        self._follow("tables", self._table_stamp, self._read_tables, stamp)
        self._follow("archive", self._archive_stamp, self._read_archive, None)

    def close(self) -> None:
        self._closed.set()

    @property
    def model(self) -> Path | None:
        return find_model(self.folder, self._given_model)

    @property
    def visits(self) -> VisitLog | None:
        self._wait(lambda: self._visits)
        return self._visits

    @property
    def analyses(self) -> Analyses | None:
        self._wait(lambda: self._analyses)
        return self._analyses

    @property
    def is_indexing(self) -> bool:
        return self._analyses is None and "archive" not in self.problems

    def _wait(self, is_there: Callable[[], object]) -> None:
        """Wait for something in the first moments, in which a small collection gets ready."""
        while not is_there() and self.is_indexing and time.monotonic() < self._wait_until:
            time.sleep(0.05)

    def detail(self, row: dict[str, Any]) -> BlogDetail:
        """What the archive tells of the blog in a row, as far as it has been indexed."""
        analyses = self.analyses
        return BlogDetail(self.index, row, self.visits, analyses)

    def progress(self) -> dict[str, Any]:
        return read_heartbeat(self.folder)

    def _table_stamp(self) -> object:
        paths = (self.folder / FEATURES, self.folder / REJECTED, self.model)
        return [(path, path.stat().st_mtime_ns) for path in paths if path and path.exists()]

    def _archive_stamp(self) -> object:
        table = self.folder / FEATURES
        return warc_files(self.folder / "warc"), table.exists() and table.stat().st_mtime_ns

    def _read_tables(self) -> None:
        with self._writing:
            self._tables.update()
            self.reviewed = ReviewLabels(self.folder)
            self.table = BlogTable(self.index, self.reviewed, self.model, self._rules)

    def _read_archive(self) -> None:
        self._visits = VisitLog(self.index)
        self._analyses = Analyses(self.index).build_all()

    def _follow(
        self, name: str, stamp: Callable[[], object], read: Callable[[], None], seen: object
    ) -> None:
        """Start a thread that calls `read` whenever `stamp` gives something new."""

        def loop() -> None:
            last, rest = seen, 0.0
            while not self._closed.wait(rest):
                began = time.monotonic()
                with suppress(OSError):  # a file is being replaced
                    if (now := stamp()) != last:
                        last = now
                        self._attempt(name, read)
                rest = max(_POLL_SECONDS, _IDLE_FACTOR * (time.monotonic() - began))

        threading.Thread(target=loop, name=name, daemon=True).start()

    def _attempt(self, name: str, work: Callable[[], None]) -> None:
        try:
            work()
            self.problems.pop(name, None)
        except Exception as error:
            if not isinstance(error, UserError | OSError) and not self._closed.is_set():
                logger.exception("The %s failed", name)
            self.problems[name] = str(error)

    def set_label(self, key: str, label: str | None) -> None:
        with self._writing:
            self._undo.append((key, self.reviewed.labels.get(key)))
            self._store(key, label)

    def undo(self) -> str | None:
        """Take back the last label, and return the blog's key.

        A label from before the app's start is removed, since what it replaced is not known.
        """
        with self._writing:
            earlier = [(key, None) for key, label in self.reviewed.labels.items() if label]
            if not (self._undo or earlier):
                return None
            key, label = self._undo.pop() if self._undo else earlier[-1]
            self._store(key, label)
            return key

    def _store(self, key: str, label: str | None) -> None:
        self.reviewed.set(key, label)
        if (n := self.table.row_of(key)) is not None:
            self.table.relabel(n)

    def retrain(self) -> None:
        """Train a model in the background, into the collection's folder `model`."""

        def work() -> None:
            old, labels = self.table.model, set(self.table.blogs["label"])
            positive = old.positive_class if old and old.positive_class in labels else None
            # Someone is waiting, so the report's curve gets a single point.
            train_model(TrainingOptions([self.folder], positive=positive), features_kept=(10,))
            self._given_model = None
            self._read_tables()

        def run() -> None:
            self._attempt("training", work)
            self.is_training = False

        with self._writing:
            if not self.is_training:
                self.is_training = True
                self.problems.pop("training", None)
                threading.Thread(target=run, daemon=True).start()
