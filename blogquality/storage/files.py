"""Replace files whole, and read the versioned JSON files of a collection."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from blogquality.errors import UserError

PARTIAL = ".partial"


@contextmanager
def replacing_path(path: Path) -> Iterator[Path]:
    """Write to the path that this gives. Readers see the old file or the new, never half of one."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with (
        replacing_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def write_json(path: Path, data: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(data, ensure_ascii=False, indent=1) + "\n")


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
