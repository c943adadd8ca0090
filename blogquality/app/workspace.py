"""All that the views read, kept up to date in the background as a crawl or a watch goes on."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from blogquality.analysis.learning.cleansing import cleanse
from blogquality.analysis.learning.training import train
from blogquality.analysis.related.blogs import RelatedBlogFinder
from blogquality.analysis.search.full_text import FullTextIndex
from blogquality.analysis.topics.vectors import TermVectors
from blogquality.app.sheet import Sheet
from blogquality.errors import UserError
from blogquality.storage.commits import warc_files
from blogquality.storage.folder import MODEL_FOLDER, model_file, own_model
from blogquality.storage.heartbeat import read_heartbeat
from blogquality.storage.index.blog_graph import BlogGraph
from blogquality.storage.index.store import Index
from blogquality.storage.index.tables import Tables
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.tables import FEATURES, REJECTED
from blogquality.tables.reading import read_table

logger = logging.getLogger(__name__)
_POLL_SECONDS = 1
_REST = 3
"""After a refresh, the next waits so many times as long as it took."""
_PATIENCE_SECONDS = 2
"""After these, a view says that the archive is being indexed, and shows what there is."""
_VISITS = """
SELECT seed, url, kind, visited_at, reason, detail, importance, new_posts, alerts, file, "offset"
FROM outcomes ORDER BY visited_at DESC
"""


class Visits:
    """Newest first."""

    def __init__(self, index: Index) -> None:
        index.update_captures()
        self.by_seed: dict[str, list[dict[str, Any]]] = {}
        self.alerts: list[dict[str, Any]] = []
        for visit in index.rows(_VISITS):
            self.by_seed.setdefault(visit["seed"], []).append(visit)
            self.alerts += (visit | alert for alert in visit["alerts"])
        self.captures: int = index.value("SELECT count(*) FROM records")


class Analyses:
    """What needs every page to be parsed."""

    def __init__(self, index: Index) -> None:
        self.engine, self.web = FullTextIndex(index), BlogGraph(index)
        self.vectors = TermVectors(index, self.web.directory)
        self.relatives = RelatedBlogFinder(self.web, self.vectors)
        for node in list(self.web.blogs)[:1]:  # the first answer builds what all others share
            self.relatives.of(node, 1)
            self.vectors.keywords(node)


class Workspace:
    def __init__(self, folder: Path, model: Path | None, rules: Path | None) -> None:
        self.folder, self.index = folder, Index(folder)
        self._given_model, self._rules = model, rules
        self._tables = Tables(self.index)
        self._writing = threading.RLock()
        self._undo: list[tuple[str, str | None]] = []
        self._patience = time.monotonic() + _PATIENCE_SECONDS
        self._closed = threading.Event()
        self.problems: dict[str, str] = {}
        self.is_training = False
        self._visits: Visits | None = None
        self._analyses: Analyses | None = None
        stamp = self._table_stamp()
        self._read_tables()
        if model and self.sheet.problem:
            raise UserError(self.sheet.problem)
        self._follow("tables", self._table_stamp, self._read_tables, stamp)
        self._follow("archive", self._archive_stamp, self._read_archive, None)

    def close(self) -> None:
        self._closed.set()

    @property
    def model(self) -> Path | None:
        return model_file(self._given_model) if self._given_model else own_model(self.folder)

    @property
    def visits(self) -> Visits | None:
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
        """A small collection is ready soon after the start, and that is worth waiting for."""
        while not is_there() and self.is_indexing and time.monotonic() < self._patience:
            time.sleep(0.05)

    def progress(self) -> dict[str, Any]:
        return read_heartbeat(self.folder)

    def _table_stamp(self) -> object:
        paths = (self.folder / FEATURES, self.folder / REJECTED, self.model)
        return [(path, path.stat().st_mtime_ns) for path in paths if path and path.exists()]

    def _archive_stamp(self) -> object:
        return warc_files(self.folder / "warc"), (self.folder / FEATURES).stat().st_mtime_ns

    def _read_tables(self) -> None:
        with self._writing:
            self._tables.update()
            self.reviewed = ReviewLabels(self.folder)
            self.sheet = Sheet(self.index, self.reviewed, self.model, self._rules)

    def _read_archive(self) -> None:
        self._visits = Visits(self.index)
        self._analyses = Analyses(self.index)

    def _follow(
        self, name: str, stamp: Callable[[], object], read: Callable[[], None], seen: object
    ) -> None:
        def loop() -> None:
            last, rest = seen, 0.0
            while not self._closed.wait(rest):
                began = time.monotonic()
                with suppress(OSError):  # a file is being replaced
                    if (now := stamp()) != last:
                        last = now
                        self._attempt(name, read)
                rest = max(_POLL_SECONDS, _REST * (time.monotonic() - began))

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
        """Gives the blog's key. What was labelled before the start can only be taken back."""
        with self._writing:
            earlier = [(key, None) for key, label in self.reviewed.labels.items() if label]
            if not (self._undo or earlier):
                return None
            key, label = self._undo.pop() if self._undo else earlier[-1]
            self._store(key, label)
            return key

    def _store(self, key: str, label: str | None) -> None:
        self.reviewed.set(key, label)
        if (n := self.sheet.row_of(key)) is not None:
            self.sheet.relabel(n)

    def retrain(self) -> None:
        """In the background, into the collection's folder `model`."""

        def work() -> None:
            frame, old = read_table(self.folder), self.sheet.model
            positive = old.classes[old.positive] if old else None
            train(
                cleanse(frame, positive=positive if positive in set(frame["label"]) else None),
                self.folder / MODEL_FOLDER,
                kept=(10,),  # someone is waiting
            )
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
