"""The waits that hosts have asked for with Retry-After, which outlive the run that heard them."""

from pathlib import Path
from time import time

from blogquality.storage.state import WAITS, StateFile

_MAX_SECONDS = 30 * 86_400


class StoredWaits:
    """A collection's `state/waits.json`: for each host, until when it is to be left alone."""

    def __init__(self, folder: Path) -> None:
        self._file = StateFile(folder / WAITS)

    def read(self) -> dict[str, float]:
        """The seconds that are left, by host."""
        now = time()
        return {host: until - now for host, until in self._file.read().items() if until > now}

    def add(self, host: str, seconds: float) -> None:
        now = time()
        until = now + min(seconds, _MAX_SECONDS)
        self._file.update({host: until}, keep=lambda other: other > now)
