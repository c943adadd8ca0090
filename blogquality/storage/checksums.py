"""Tell a table that blogquality wrote from one that something else has changed.

A table's journal has a line with its size and CRC-32. A writer adds the next line before it changes
the table, so at any moment, and after a kill, one of the last two lines describes the table.
"""

import os
import re
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from blogquality.storage.files import replacing

_LINE = re.compile(rb"(\d{15}) ([0-9a-f]{8})\n")
_LINE_BYTES = 25
_ATTEMPTS = 100


class Checksum(NamedTuple):
    """The size and CRC-32 of a file, which can be carried on as the file grows."""

    size: int = 0
    crc: int = 0

    def after(self, data: bytes) -> "Checksum":
        return Checksum(self.size + len(data), zlib.crc32(data, self.crc))

    def __str__(self) -> str:
        return f"{self.size:015} {self.crc:08x}\n"


def checksum_of(path: Path) -> Checksum:
    with path.open("rb") as file:
        return _of_start(file, os.fstat(file.fileno()).st_size)


def _of_start(file: BinaryIO, size: int) -> Checksum:
    file.seek(0)
    checksum = Checksum()
    while data := file.read(min(2**20, size - checksum.size)):
        checksum = checksum.after(data)
    return checksum


class TableJournal:
    """The checksums of one of a collection's tables. Collections of format 1 may have none."""

    def __init__(self, table: Path) -> None:
        self._table, self._path = table, table.parent / "state" / f".{table.name}.crc32"

    def latest(self) -> list[Checksum]:
        """The last two lines, or fewer."""
        try:
            with self._path.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 3 * _LINE_BYTES))
                lines = _LINE.findall(file.read())[-2:]
        except FileNotFoundError:
            return []
        return [Checksum(int(size), int(crc, 16)) for size, crc in lines]

    def is_intact(self) -> bool:
        """Whether the table is as it was written. It needs no lock, and a row may be half there."""
        with suppress(FileNotFoundError):
            for _ in range(_ATTEMPTS):
                with self._table.open("rb") as file:
                    before, known = os.fstat(file.fileno()), self.latest()
                    size, now = before.st_size, self._table.stat()
                    if (before.st_ino, size) == (now.st_ino, now.st_size):
                        is_midway = known and known[0].size < size < known[-1].size
                        return _of_start(file, known[0].size if is_midway else size) in known
        return False

    def append(self, data: bytes) -> None:
        """Add to the table and to its journal, or on a full disk to neither."""
        additions = [(self._path, str(k.after(data)).encode()) for k in self.latest()[-1:]]
        with ExitStack() as undo:
            for path, addition in (*additions, (self._table, data)):
                with path.open("ab") as file:
                    undo.callback(os.truncate, path, file.tell())
                    file.write(addition)
            undo.pop_all()

    def reset(self, *checksums: Checksum) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with replacing(self._path) as file:
            file.writelines(map(str, checksums))
