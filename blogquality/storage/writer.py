"""Append whole visits to WARC files of the writer's own."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from blogquality import __version__
from blogquality.storage import warc
from blogquality.storage.commits import SOFTWARE, Commit
from blogquality.storage.fetch import Fetch
from blogquality.storage.outcome import Outcome

_MAX_FILE_BYTES = 1_000_000_000
_SYNC_SECONDS = 5


class WarcWriter:
    """The writer of one process's WARC files. After an OSError it may only be closed."""

    def __init__(self, folder: Path, user_agent: str, settings: Mapping[str, object]) -> None:
        self._folder = folder
        self._info = (
            f"software: {SOFTWARE}/{__version__}\r\n"
            "format: WARC File Format 1.1\r\n"
            f"http-header-user-agent: {user_agent}\r\n"
            f"{SOFTWARE}-settings: {json.dumps(settings)}\r\n"
        ).encode()
        self._file: FileIO | None = None
        self._path = folder
        self._info_id = ""
        self._size = 0
        self._synced = time.monotonic()

    def commit(self, outcome: Outcome, fetches: Iterable[Fetch]) -> Commit:
        """Write the visit's exchanges and then its outcome, which makes them count."""
        if self._size >= _MAX_FILE_BYTES:
            self.close()
        fresh = [fetch for fetch in fetches if not fetch.is_stored]
        parts = [] if self._file else [self._open()]
        parts += [fetch.records(self._info_id) for fetch in fresh]
        offset = self._size + sum(map(len, parts))
        self._write(b"".join([*parts, outcome.record(self._info_id)]))
        for fetch in fresh:
            fetch.mark_stored()
        return Commit.of(outcome, self._path, offset)

    def close(self) -> None:
        if file := self._file:
            self._file, size, self._size = None, self._size, 0
            with file:
                os.fsync(file.fileno())
            if not size:
                self._path.unlink()

    def _open(self) -> bytes:
        """Start a file, and return the warcinfo record that must lead it."""
        now = datetime.now(UTC)
        self._folder.mkdir(exist_ok=True)
        # To the millisecond, as Heritrix's are, so that the names sort in the order of writing.
        stamp = f"{now:%Y%m%d%H%M%S}{now.microsecond // 1000:03}"
        self._path = self._folder / f"{SOFTWARE}-{stamp}-{secrets.token_hex(4)}.warc.gz"
        self._file = FileIO(self._path, "x")
        self._info_id = warc.new_id()
        fields = {
            "WARC-Type": "warcinfo",
            "WARC-Record-ID": self._info_id,
            "WARC-Date": warc.format_time(now),
            "WARC-Filename": self._path.name,
            "Content-Type": "application/warc-fields",
        }
        return warc.pack(fields, self._info)

    def _write(self, data: bytes) -> None:
        assert self._file
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            with suppress(OSError):  # if this fails too, the next run mends the file
                self._file.truncate(self._size)
            raise
        self._size += len(data)
        # The kernel outlives a killed process. Syncing is against a power cut, which may so cost
        # the last few seconds' visits a second fetch.
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
