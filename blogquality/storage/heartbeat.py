"""What a running crawl says of itself, for the app. A killed one falls silent."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from blogquality.storage.files import PARTIAL
from blogquality.storage.folder import MANIFEST

_FILE = "index/progress.json"
_SILENT_SECONDS = 15


def write_heartbeat(folder: Path, progress: dict[str, Any]) -> None:
    """Not synced, since it is soon out of date."""
    path = folder / _FILE
    if (folder / MANIFEST).exists():  # before that, index/ would make the folder a stranger's
        with suppress(OSError):  # a full disk is for the WARC writer to report
            path.parent.mkdir(exist_ok=True)
            path.with_suffix(PARTIAL).write_text(json.dumps(progress))
            path.with_suffix(PARTIAL).replace(path)


def read_heartbeat(folder: Path) -> dict[str, Any]:
    """Empty if no crawl runs."""
    with suppress(OSError, ValueError):
        if (folder / _FILE).stat().st_mtime > time.time() - _SILENT_SECONDS:
            return dict(json.loads((folder / _FILE).read_bytes()))
    return {}


def end_heartbeat(folder: Path) -> None:
    with suppress(OSError):
        (folder / _FILE).unlink()
