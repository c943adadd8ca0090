"""The `state.json` of a part of the index, whose checksums show damage to it and to its files."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from xxhash import xxh3_64, xxh3_64_hexdigest

from blogquality.errors import UserError
from blogquality.storage.files import read_json, write_json

FORMAT = 21
"""Raised whenever anything under `index/` would come out differently. It is then built again."""
STATE = "state.json"
_ALWAYS_CHECKED_BYTES = 64 * 2**20


def read_state(folder: Path) -> dict[str, Any]:
    """Nothing if the state is missing or of another format, or if it or a file is damaged.

    Of a large part, only the files that are newer than its state are read through.
    """
    with suppress(UserError, FileNotFoundError):
        state = read_json(folder / STATE, FORMAT)
        if state.pop("checksum", None) != _checksum(state) or state["format"] != FORMAT:
            return {}
        files, written = state["files"], (folder / STATE).stat().st_mtime_ns
        is_small = sum(size for size, _ in files.values()) <= _ALWAYS_CHECKED_BYTES
        for name, (size, digest) in files.items():
            stat = (folder / name).stat()
            is_suspect = is_small or stat.st_mtime_ns > written
            if stat.st_size != size or (is_suspect and _describe(folder / name)[1] != digest):
                return {}
        if not is_small:
            with suppress(OSError):
                os.utime(folder / STATE)
        return state
    return {}


def write_state(folder: Path, state: dict[str, Any], names: Iterable[str]) -> None:
    """Write `state`, and note in it the named files. Only JSON files ever change their content."""
    known = {k: v for k, v in state.get("files", {}).items() if not k.endswith(".json")}
    state["format"] = FORMAT
    state["files"] = {name: known.get(name) or _describe(folder / name) for name in names}
    write_json(folder / STATE, state | {"checksum": _checksum(state)})


def distrust(index: Path) -> None:
    """Have every file of an index read through before it is used again."""
    _digest.cache_clear()
    for path in index.rglob(STATE):
        with suppress(OSError):
            os.utime(path, (0, 0))


def _checksum(state: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(state).encode())


def _describe(path: Path) -> list[Any]:
    stat = path.stat()
    return [stat.st_size, _digest(path, (stat.st_ino, stat.st_size, stat.st_ctime_ns))]


@lru_cache(maxsize=1024)
def _digest(path: Path, stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_64).hexdigest()
