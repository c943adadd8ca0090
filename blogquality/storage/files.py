"""Replace files whole, and read the versioned JSON files of a collection."""

import errno
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from blogquality.errors import UserError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
"""The error numbers of a full disk, a quota, and a limit on a file's size."""
PARTIAL = ".partial"
_SCRATCH = "scratch"
_PARTIAL_NAME = re.compile(r"(.*)\.[0-9a-f]{8}" + re.escape(PARTIAL), re.S)
_NAME_CHARS = 50  # so that a name which is just short enough still gets a partial file


@contextmanager
def replacing_path(path: Path) -> Iterator[Path]:
    """Write to the path that this gives. Readers see the old file or the new, never half of one.

    Each writer has a partial file of its own. Those that killed writers have left are removed.
    """
    remove_leftovers(path.parent, path.name)
    partial, file = _new_partial(path)
    try:
        yield partial
        os.fsync(file.fileno())
        if sys.platform == "win32":  # which renames no open file
            file.close()
        partial.replace(path)
    finally:
        file.close()
        partial.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder for the block. Those that killed processes have left are removed.

    A partial file beside each folder shows that it is in use.
    """
    remove_leftovers(parent, _SCRATCH)
    for left in parent.glob(f"{_SCRATCH}.{'[0-9a-f]' * 8}"):
        if not left.with_name(left.name + PARTIAL).exists():
            shutil.rmtree(left, ignore_errors=True)
    marker, file = _new_partial(parent / _SCRATCH)
    folder = marker.with_suffix("")
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        file.close()
        marker.unlink(missing_ok=True)


def remove_leftovers(folder: Path, name: str | None = None) -> None:
    """Remove the partial files that nobody is writing: all, or those for one name."""
    for path in folder.glob(f"*{PARTIAL}"):
        found = _PARTIAL_NAME.fullmatch(path.name)
        if found and (name is None or found[1] == name[:_NAME_CHARS]):
            with suppress(OSError):
                with path.open("rb+") as file:
                    _hold(file)
                    if sys.platform != "win32":
                        path.unlink()
                path.unlink(missing_ok=True)


def _new_partial(path: Path) -> tuple[Path, BinaryIO]:
    while True:
        partial = path.with_name(f"{path.name[:_NAME_CHARS]}.{secrets.token_hex(4)}{PARTIAL}")
        try:
            file = partial.open("xb")
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        with suppress(OSError):  # a file system without locks
            _hold(file, wait=True)
        if partial.exists():  # or another writer took it for a leftover, before it was locked
            return partial, file
        file.close()


def _hold(file: BinaryIO, *, wait: bool = False) -> None:
    """Mark a file as in use until it is closed. On Windows, being open does that."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with (
        replacing_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def write_json(path: Path, data: dict[str, Any]) -> None:
    """The text is written piece by piece, since a seed list may have millions of entries."""
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        json.dump(data, file, ensure_ascii=False, indent=1)
        file.write("\n")


def read_json(path: Path, newest_format: int) -> dict[str, Any]:
    """The file's object; an empty one if there is no file."""
    try:
        data: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = data["format"] > newest_format
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged or not blogquality's; restore it, or name another"
        ) from error
    if is_newer:
        raise UserError(f"{path} has format {data['format']}; upgrade blogquality to read it")
    return data
