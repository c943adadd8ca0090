"""A temporary SQLite database, for data that would not fit in memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def as_os_error(what: str) -> Iterator[None]:
    """SQLite has an error of its own for a full disk."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(f"cannot keep {what} in a temporary file: {error}") from error


def open_scratch() -> sqlite3.Connection:
    """A database whose file goes when it is closed."""
    return sqlite3.connect("", check_same_thread=False)


@contextmanager
def scratch_database(what: str) -> Iterator[sqlite3.Connection]:
    with as_os_error(what), closing(open_scratch()) as database:
        yield database
