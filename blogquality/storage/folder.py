"""A collection's folder: what its WARC files say, and the lock for writing to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from xxhash import xxh3_128

from blogquality import __version__
from blogquality.analysis.similarity.index import DuplicateRule
from blogquality.errors import Cause, UserError
from blogquality.features import COLUMNS
from blogquality.features.column import Column, Value
from blogquality.features.status import LIVE, SITE_STATUS
from blogquality.storage import memos, tables
from blogquality.storage.checksums import TableJournal, checksum_of
from blogquality.storage.commits import OWN_FILES
from blogquality.storage.files import PARTIAL, read_json, remove_leftovers, write_json
from blogquality.storage.fold import CurrentCommits, Verdict, fold
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.reputation import Cells, graph_cells, outside_cells
from blogquality.storage.seed import Seed, labelled_texts
from blogquality.storage.state import (
    LABELS,
    OUTSIDE_RANKS,
    SEED_LIST,
    read_seed_list,
    write_seed_list,
)

FORMAT = 1
MANIFEST = "collection.json"
MODEL_FOLDER, MODEL_FILE = "model", "model.json"
_VERDICTS = "index/verdicts.json"
_LOCK = ".lock"
_HARMLESS = (_LOCK, f"{MANIFEST}*{PARTIAL}", ".DS_Store", "lost+found")


def read_manifest(folder: Path) -> dict[str, Any]:
    return read_json(folder / MANIFEST, FORMAT)


def undeclared_columns(manifest: Mapping[str, Any]) -> list[str]:
    """The extra columns that a pipeline has merely set, and which so have no meaning."""
    return [k for k, about in manifest.get("extra_columns", {}).items() if not about["meaning"]]


def model_file(path: Path) -> Path:
    """A model may be named by its folder."""
    return path / MODEL_FILE if path.is_dir() else path


def own_model(folder: Path) -> Path | None:
    path = folder / MODEL_FOLDER / MODEL_FILE
    return path if path.is_file() else None


def require_collection(folder: Path) -> dict[str, Any]:
    """The manifest of a folder that must be a collection already."""
    if manifest := read_manifest(folder):
        return manifest
    raise UserError(f"{folder} is no collection; name a folder that a crawl wrote")


def read_verdicts(folder: Path) -> list[Verdict]:
    """What the tables would say now. Nothing is locked or changed."""
    rule = _duplicate_rule(require_collection(folder))
    return list(fold(CurrentCommits.read(folder).values(), read_seed_list(folder), rule))


def _duplicate_rule(manifest: Mapping[str, Any]) -> DuplicateRule:
    settings, usual = manifest.get("settings", {}), DuplicateRule()
    return DuplicateRule(
        settings.get("DUPLICATE_THRESHOLD", usual.threshold),
        settings.get("DUPLICATE_SIMHASH_DISTANCE", usual.simhash_distance),
    )


class Snapshot:
    """A collection's commits as they are now, and the tables that follow from them."""

    def __init__(self, path: Path, *, mend: bool = False) -> None:
        self.path = path
        self.manifest = read_manifest(path)
        self.labels = read_seed_list(path)
        self.commits = CurrentCommits.read(path, mend=mend)
        self._joined: tuple[Cells, ...] = ()

    @property
    def columns(self) -> list[str]:
        """The built-in columns, then those of every pipeline that has ever written here."""
        names = [column.name for column in COLUMNS] + list(self.manifest.get("extra_columns", {}))
        return list(dict.fromkeys(names))

    def write_tables(self, elsewhere: Path | None = None) -> list[Verdict]:
        """Replace the collection's tables, which needs its lock, or write them elsewhere."""
        if not elsewhere and (verdicts := self._recall_verdicts()) is not None:
            return verdicts
        verdicts = self._fold()
        write = tables.replace_table if elsewhere else tables.replace_own_table
        for name, columns, rows in self._tables(verdicts):
            write((elsewhere or self.path) / name, columns, rows)
        if not elsewhere and verdicts:
            kept = [
                (v.commit.seed.text, v.label, v.reason, v.detail, v.duplicate_of) for v in verdicts
            ]
            memos.keep(self.path / _VERDICTS, self._stamp(), kept)
        return verdicts

    def verdicts(self) -> list[Verdict]:
        """What the tables say, or would say if they were written now."""
        return self._recall_verdicts() or self._fold()

    def _recall_verdicts(self) -> list[Verdict] | None:
        """Those of the last fold, if it was of the same commits and its tables are untouched."""
        kept = memos.recall(self.path / _VERDICTS, self._stamp()) if self.commits else None
        if not kept or not all(TableJournal(self.path / k).is_intact() for k in tables.TABLES):
            return None
        return [
            Verdict(self.commits[text], label, reason and Cause(reason), detail, original)
            for text, label, reason, detail, original in kept
        ]

    def _stamp(self) -> str:
        """A digest of all that the tables follow from, and of their own checksums."""
        ids = sorted(
            f"{c.id} {c.first and c.first.id} {[k.id for k in c.kept_from]}"
            for c in self.commits.values()
        )
        digest = xxh3_128(" ".join(ids).encode())
        digest.update(repr(sorted(self.commits.statuses().items())).encode())
        checksums = [TableJournal(self.path / name).latest()[-1:] for name in tables.TABLES]
        digest.update(repr([self.columns, _duplicate_rule(self.manifest), checksums]).encode())
        for path in (self.path / name for name in (SEED_LIST, LABELS, OUTSIDE_RANKS)):
            digest.update(repr(path.exists() and checksum_of(path)).encode())
        return digest.hexdigest()

    def adopt_tables(self) -> None:
        """Give a table that has no checksum one, if it says what the WARC files say."""
        paths = [self.path / name for name in tables.TABLES]
        if all(TableJournal(path).latest() or not path.exists() for path in paths):
            return
        reviewed = ReviewLabels(self.path)

        def relabel(row: dict[str, str]) -> str:
            url, seed, label = (tables.plain_text(row[k]) for k in ("url", "seed", "label"))
            return tables.cell(label if "reason" in row else reviewed.label(url, seed, label))

        for path, (_, _, rows) in zip(paths, self._tables(self._fold()), strict=True):
            if path.exists() and not TableJournal(path).latest():
                checksum = checksum_of(path)
                if tables.holds_rows(path, rows, relabel):
                    TableJournal(path).reset(checksum)

    def _fold(self) -> list[Verdict]:
        verdicts = list(fold(self.commits.values(), self.labels, _duplicate_rule(self.manifest)))
        reviewed = ReviewLabels(self.path)
        verdicts = [
            replace(v, label=reviewed.label(v.commit.url or "", v.commit.seed.text, v.label))
            if v.reason is None
            else v
            for v in verdicts
        ]
        self._joined = graph_cells(verdicts), outside_cells(self.path)
        return verdicts

    def _tables(
        self, verdicts: Sequence[Verdict]
    ) -> Iterator[tuple[str, Sequence[str], Iterable[tables.Row]]]:
        yield tables.FEATURES, self.columns, self.rows(verdicts)
        rejected = (tables.rejected_row(verdict) for verdict in verdicts if verdict.reason)
        yield tables.REJECTED, tables.REJECTED_COLUMNS, rejected

    def rows(self, verdicts: Iterable[Verdict]) -> Iterator[dict[str, Value]]:
        """The feature rows, read from the WARC one at a time."""
        blank: dict[str, Value] = dict.fromkeys(self.columns)
        statuses = self.commits.statuses()
        for verdict in verdicts:
            if verdict.reason is None:
                row = blank | tables.feature_row(verdict, verdict.commit.load_row().features or {})
                as_seen = LIVE if verdict.commit.sighting else None  # unknown, from a web archive
                row[SITE_STATUS.name] = statuses.get(verdict.commit.identity or "", as_seen)
                for cells in self._joined:
                    row |= cells.get(verdict.commit.identity or "", {})
                yield row


class Collection(Snapshot):
    """A collection's folder, locked for writing and with its WARC files mended.

    A folder that holds other files, or that another run has locked, is refused.
    """

    def __init__(self, path: Path) -> None:
        with ExitStack() as held:
            held.enter_context(lock_collection(path))
            super().__init__(path, mend=True)
            for folder in (path, path / "warc", path / "state"):
                remove_leftovers(folder)
            self.adopt_tables()
            self._lock = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._lock.close()

    def describe(self, settings: Mapping[str, Any], extra_columns: Iterable[Column]) -> None:
        extras = self.manifest.get("extra_columns", {}) | {
            c.name: {"type": c.type.__name__, "unit": c.unit, "meaning": c.meaning}
            for c in extra_columns
        }
        self.manifest = {
            "format": FORMAT,
            "program": f"blogquality {__version__}",
            "settings": dict(settings),
            "extra_columns": extras,
        }
        write_json(self.path / MANIFEST, self.manifest)

    def enlist(self, seeds: Sequence[Seed]) -> None:
        """A list that has all known seeds sets their order; any other goes after them."""
        if not seeds and self.labels:
            return
        listed = {text: own or self.labels.get(text, "") for text, own in labelled_texts(seeds)}
        self.set_seed_list(listed if self.labels.keys() <= listed.keys() else self.labels | listed)

    def set_seed_list(self, labels: dict[str, str]) -> None:
        self.labels = labels
        write_seed_list(self.path, labels)


def lock_collection(path: Path) -> AbstractContextManager[object]:
    """Hold the lock for writing. Raises a UserError if a crawl has it."""
    if path.exists() and not path.is_dir():
        raise UserError(f"{path} is a file; name a new or empty folder")
    try:
        if path.exists() and not read_manifest(path) and _holds_other_files(path):
            raise UserError(f"{path} is not a collection; name a new or empty folder")
        path.mkdir(parents=True, exist_ok=True)
        return FileLock(path / _LOCK, blocking=False, thread_local=False).acquire()
    except Timeout:
        raise UserError(
            f"another crawl is writing to {path}; wait for it, or name another folder"
        ) from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise UserError(f"cannot write to {path}: {error.strerror}; name another folder") from error


def _holds_other_files(path: Path) -> bool:
    is_empty = all(any(map(entry.match, _HARMLESS)) for entry in path.iterdir())
    return not is_empty and not any((path / "warc").glob(OWN_FILES))
