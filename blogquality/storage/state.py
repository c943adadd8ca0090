"""The files in `state/` that hold what no crawl can bring back."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from blogquality.storage import warc
from blogquality.storage.files import read_json, write_json
from blogquality.utils.credentials import without_credentials

FORMAT = 1
OUTSIDE_RANKS = "state/outside.json"
LABELS = "state/labels.json"
WAITS = "state/waits.json"
INPUTS = "state/inputs.json"
STATE_FILES = (OUTSIDE_RANKS, LABELS, WAITS, INPUTS)
HARVEST_RUN = "state/.harvest.json"
"""When a harvest began that has not ended. It is this folder's alone, so no merge copies it."""
LIST_RUN = "state/.tend.json"
"""The same for a run of `tend`."""
SEED_LIST = "state/seeds.json"


def read_seed_list(folder: Path) -> dict[str, str]:
    """Each seed's label, in the order of the lists that were crawled into the folder."""
    seeds: dict[str, str] = {}
    for stored, label in read_json(folder / SEED_LIST, FORMAT).get("seeds", {}).items():
        text = without_credentials(stored)
        seeds[text] = seeds.get(text) or without_credentials(label)
    return seeds


def write_seed_list(folder: Path, labels: dict[str, str]) -> None:
    write_json(folder / SEED_LIST, {"format": FORMAT, "seeds": labels})


class StateFile:
    """Values by key, each with the time it was set, so that two files merge: the later holds."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> dict[str, Any]:
        """A key that was set to None is left out."""
        return {key: value for key, value in self.history().items() if value is not None}

    def history(self) -> dict[str, Any]:
        """All keys, in the order in which they were last set."""
        entries = sorted(self._entries().items(), key=lambda pair: pair[1]["at"])
        return {key: entry["value"] for key, entry in entries}

    def update(self, values: Mapping[str, Any], keep: Callable[[Any], bool] | None = None) -> None:
        """With `keep`, the earlier values for which it is false are dropped."""
        at = warc.format_time(datetime.now(UTC))
        with self._lock():
            kept = {k: v for k, v in self._entries().items() if keep is None or keep(v["value"])}
            self._write(kept | {k: {"value": v, "at": at} for k, v in values.items()})

    def take_in(self, other: "StateFile") -> None:
        with self._lock():
            entries = self._entries()
            for key, entry in other._entries().items():
                entries[key] = max(entries.get(key, entry), entry, key=lambda each: each["at"])
            self._write(entries)

    def _entries(self) -> dict[str, dict[str, Any]]:
        return dict(read_json(self._path, FORMAT).get("entries", {}))

    def _write(self, entries: dict[str, dict[str, Any]]) -> None:
        write_json(self._path, {"format": FORMAT, "entries": entries})

    def _lock(self) -> FileLock:
        self._path.parent.mkdir(exist_ok=True)
        return FileLock(self._path.parent / ".lock")
