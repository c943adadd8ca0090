"""Give readers a collection's tables as its WARC files have them, whatever became of the files."""

import csv
import logging
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from blogquality.errors import UserError, harmless
from blogquality.features.status import LIVE, SITE_STATUS
from blogquality.storage import memos
from blogquality.storage.checksums import TableJournal
from blogquality.storage.commits import warc_files
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.folder import Snapshot, lock_collection
from blogquality.storage.tables import FEATURES, REJECTED, TABLES, open_table, plain_text

logger = logging.getLogger(__name__)
_HEADERS = {FEATURES: b"url,seed,", REJECTED: b"seed,url,"}
_STATUSES = "index/statuses.json"
_one_thread = threading.Lock()


def trusted_table(folder: Path, name: str) -> Path:
    """The file from which to read features.csv or rejected.csv.

    A table that was changed or deleted is written anew. If a crawl has the folder, or it is only
    for reading, that goes to a temporary file. So does a copy with `site_status` of a table that
    was written before that column existed.
    """
    path = folder / name
    with _one_thread:
        if not TableJournal(path).is_intact():
            if not warc_files(folder / "warc"):
                return _without_archive(path)
            stamp = _stamp(folder, "warc/*.gz", "state/*.json", "*.csv")
            if not _mend(folder):
                return Path(_private_tables(folder, stamp).name, name)
        if name == FEATURES and _lacks_status(path) and warc_files(folder / "warc"):
            return Path(_with_status(folder, _stamp(folder, "warc/*.gz", name)).name, name)
        return path


def _stamp(folder: Path, *patterns: str) -> str:
    """A text that changes when one of these files does."""
    files = sorted(file for pattern in patterns for file in folder.glob(pattern))
    return repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])


def _lacks_status(path: Path) -> bool:
    with open_table(path) as file:
        return SITE_STATUS.name not in next(csv.reader(file), [])


@lru_cache(maxsize=4)
def _with_status(folder: Path, stamp: str) -> "TemporaryDirectory[str]":
    """A copy of features.csv with one more column. It serves as long as `stamp` stays the same."""
    if (statuses := memos.recall(folder / _STATUSES, stamp)) is None:
        commits = CurrentCommits.read(folder)
        known = commits.statuses()
        statuses = {k.url: known[k.identity] for k in commits.values() if k.identity in known}
        memos.keep(folder / _STATUSES, stamp, statuses)
    scratch = TemporaryDirectory(prefix="blogquality-")
    with (
        open_table(folder / FEATURES) as old,
        Path(scratch.name, FEATURES).open("w", encoding="utf-8", newline="") as new,
    ):
        new.write(f"{old.readline().rstrip()},{SITE_STATUS.name}\n")
        for line in old:  # a row is one line, and starts with its URL
            url = plain_text(next(csv.reader([line[: csv.field_size_limit()]]))[0])
            new.write(line.removesuffix("\n") + f",{statuses.get(url, LIVE)}\n")
    return scratch


def _without_archive(path: Path) -> Path:
    """Nothing can be rebuilt, so a table must at least look like ours."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        if not TableJournal(path).latest() and file.readline().startswith(_HEADERS[path.name]):
            return path
    raise UserError(
        f"{path} is missing or was changed, and there are no WARC files to write it anew from; "
        "restore it or the folder warc"
    )


def _mend(folder: Path) -> bool:
    """Say whether the folder's own tables can be read."""
    try:
        with lock_collection(folder):
            if not _are_intact(folder):
                snapshot = Snapshot(folder)
                snapshot.adopt_tables()
                if not _are_intact(folder):
                    snapshot.write_tables()
    except (UserError, OSError):
        return False
    return True


def _are_intact(folder: Path) -> bool:
    return all(TableJournal(folder / name).is_intact() for name in TABLES)


@lru_cache(maxsize=4)
def _private_tables(folder: Path, stamp: object) -> "TemporaryDirectory[str]":
    """They serve as long as `stamp` stays the same."""
    scratch = TemporaryDirectory(prefix="blogquality-")
    Snapshot(folder).write_tables(Path(scratch.name))
    for name in TABLES:
        journal = TableJournal(folder / name)
        if journal.latest() and not journal.is_intact():
            logger.warning(
                "%s was changed and cannot be replaced now; its rows are read from the WARC files",
                harmless(str(folder / name)),
            )
    return scratch
