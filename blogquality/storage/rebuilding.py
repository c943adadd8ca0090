"""Give readers a collection's tables as its WARC files have them, whatever became of the files."""

import logging
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from blogquality.errors import UserError, harmless
from blogquality.storage.checksums import TableJournal
from blogquality.storage.commits import warc_files
from blogquality.storage.folder import Snapshot, lock_collection
from blogquality.storage.tables import FEATURES, REJECTED, TABLES

logger = logging.getLogger(__name__)
_HEADERS = {FEATURES: b"url,seed,", REJECTED: b"seed,url,"}
_one_thread = threading.Lock()


def trusted_table(folder: Path, name: str) -> Path:
    """The file from which to read features.csv or rejected.csv.

    A table that was changed or deleted is written anew. If a crawl has the folder, or it is only
    for reading, that goes to a temporary file.
    """
    path = folder / name
    with _one_thread:
        if TableJournal(path).is_intact():
            return path
        if not warc_files(folder / "warc"):
            return _without_archive(path)
        files = [*folder.glob("warc/*.gz"), *folder.glob("state/*.json"), *folder.glob("*.csv")]
        stamp = tuple((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
        return path if _mend(folder) else Path(_private_tables(folder, stamp).name, name)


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
