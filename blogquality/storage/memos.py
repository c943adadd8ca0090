"""Results that are kept in `index/` for as long as what they were made from stays the same."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from blogquality import __version__
from blogquality.storage.files import replacing

FORMAT = 2


def recall(path: Path, stamp: str) -> Any:
    """What was kept under this stamp. None if there is nothing, or it is outdated or damaged."""
    with suppress(OSError), path.open("rb") as file:
        head, body = file.readline(), file.read()
        if head == _head(stamp, body).encode():
            return json.loads(body)
    return None


def keep(path: Path, stamp: str, data: object) -> None:
    """Store JSON data under a stamp. On a full or read-only disk nothing is, which costs time."""
    body = json.dumps(data, separators=(",", ":"))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.writelines([_head(stamp, body.encode()), body])


def _head(stamp: str, body: bytes) -> str:
    return json.dumps([FORMAT, __version__, stamp, zlib.crc32(body)]) + "\n"
