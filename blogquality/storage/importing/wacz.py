"""The WARC files in a WACZ, which is a ZIP file, read where they lie."""

import io
import lzma
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from blogquality.errors import UserError

ENDINGS = (".wacz", *(f".{kind}{end}" for kind in ("warc", "arc") for end in ("", ".gz", ".xz")))
_ZIP_START = b"PK\x03\x04"
_LOCAL_HEADER = struct.Struct("<26xHH")
"""It ends with the lengths of the name and the extra field, which come before the data."""
_MAX_DEPTH = 2  # Browsertrix packs the WACZ files of one crawl into another
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def archives_within(
    file: BinaryIO, name: str, on_damage: Callable[[str, str], None], depth: int = 0
) -> Iterator[tuple[BinaryIO, str]]:
    """Each archive in a WACZ with its name, or else the file itself."""
    is_zip = file.read(len(_ZIP_START)) == _ZIP_START
    file.seek(0)
    if not is_zip or depth == _MAX_DEPTH:
        yield file, name
        return
    try:
        package = zipfile.ZipFile(file)
    except _UNREADABLE as error:
        raise UserError(f"{name} is a ZIP file that is cut or damaged; get it again") from error
    for member in sorted(package.infolist(), key=lambda each: each.filename):
        own, inner = PurePosixPath(member.filename).name, f"{name}/{member.filename}"
        if own.lower().endswith(ENDINGS) and not own.startswith(".") and member.file_size:
            with _opened(package, file, member, inner, on_damage) as content:
                yield from archives_within(content, inner, on_damage, depth + 1)


def _opened(
    package: zipfile.ZipFile,
    file: BinaryIO,
    member: zipfile.ZipInfo,
    name: str,
    on_damage: Callable[[str, str], None],
) -> BinaryIO:
    """A WACZ should store its archives uncompressed. Others are unpacked to a temporary file."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with package.open(member) as content:
            if member.compress_type == zipfile.ZIP_STORED:
                copy.close()
                file.seek(member.header_offset)
                skipped = sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
                return io.BufferedReader(_Window(file, file.tell() + skipped, member.file_size))
            shutil.copyfileobj(content, copy)
    except _UNREADABLE as error:
        on_damage(name, f"only its first {copy.tell():,} bytes can be unpacked ({error})")
    copy.seek(0)
    return copy


class _Window(io.RawIOBase):
    """A stretch of a file. `zipfile` would read it all for each seek, and stop at any damage."""

    def __init__(self, file: BinaryIO, start: int, size: int) -> None:
        self._file, self._start, self._size, self._at = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._start + self._at)
        data = self._file.read(max(0, min(len(buffer), self._size - self._at)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
