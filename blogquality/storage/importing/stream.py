"""An archive's bytes, unpacked as they are read, and where in the file each lies."""

import lzma
import re
import zlib
from collections import deque
from typing import Any, BinaryIO

from blogquality.storage.warc import next_member

_CHUNK = 1 << 16
_MOST = 1 << 20


class CompressionError(Exception):
    """An archive's compressed data is damaged. The stream goes on after it, if it can."""

    remains: bytes | None = None
    """If the file merely ends too soon, the bytes that were asked for and could be had."""


class ArchiveStream:
    """A reader of a plain, gzip or xz file that can look ahead, and resume after damage."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        start = file.read(6)
        self._size = file.seek(0, 2)
        file.seek(0)
        self._is_gzip, self._is_xz = start.startswith(b"\x1f\x8b"), start == b"\xfd7zXZ\0"
        self._decompressor: Any = None
        self._input = b""
        self._buffer = bytearray()
        self._position = 0
        """The offset of the buffer's start, among the unpacked bytes."""
        self._members: deque[tuple[int, int]] = deque()
        """Where gzip members start: among the unpacked bytes, and in the file."""
        self._broken: CompressionError | None = None

    def where(self) -> tuple[int, bool]:
        """The offset of the next byte, and whether it is one in the file or in its content."""
        while len(self._members) > 1 and self._members[1][0] <= self._position:
            self._members.popleft()
        if self._members and (self._members[0][0] == self._position or not self._buffer):
            return self._members[0][1], True
        return self._position, not (self._is_gzip or self._is_xz)

    def peek(self, size: int) -> bytes:
        """The next bytes, without taking them. There are fewer at the end, or before damage."""
        while len(self._buffer) < size and self._fill():
            pass
        return bytes(self._buffer[:size])

    def read(self, size: int) -> bytes:
        """Take the next bytes. Raises CompressionError if damage comes before they are had."""
        data = self.peek(size)
        del self._buffer[:size]
        self._position += len(data)
        if len(data) < size and self._broken:
            broken, self._broken = self._broken, None
            broken.remains = data if broken.remains is not None else None
            raise broken
        return data

    def unread(self, data: bytes) -> None:
        self._buffer[:0] = data
        self._position -= len(data)

    def until(self, pattern: re.Pattern[bytes], most: int) -> bytes | None:
        """The bytes before a match, without taking them. None if it is not within `most`."""
        size = 1024
        while True:
            data = self.peek(min(size, most))
            if found := pattern.search(data):
                return data[: found.start()]
            if len(data) < size:
                return None
            size *= 8

    def check(self) -> None:
        """Raise CompressionError if the gzip member that has just been read fails its checksum."""
        self.peek(8)
        is_ours = self._is_gzip and self._members[-1][0] < self._position
        if self._broken and is_ours and not self._buffer.strip():
            self.read(len(self._buffer) + 1)

    def _fill(self) -> bool:
        if self._broken:
            return False
        if not (self._is_gzip or self._is_xz):
            chunk = self._file.read(_CHUNK)
            self._buffer += chunk
            return bool(chunk)
        if self._decompressor is None and not self._begin():
            return False
        try:
            self._decompress()
        except (zlib.error, lzma.LZMAError, EOFError) as error:
            self._broken = CompressionError(f"its compressed data is damaged ({error})")
            resume = self._size
            if self._is_gzip:
                resume = next_member(self._file, self._members[-1][1] + 1, self._size)
            if isinstance(error, EOFError) and not self._is_record_at(resume):
                self._broken.remains, resume = b"", self._size
            self._file.seek(resume)
            self._decompressor, self._input = None, b""
        return True

    def _is_record_at(self, offset: int) -> bool:
        """Whether a gzip member starts there. One that was cut short swallows those after it."""
        self._file.seek(offset)
        try:
            return bool(zlib.decompressobj(31).decompress(self._file.read(_CHUNK), 16))
        except zlib.error:
            return False

    def _begin(self) -> bool:
        while not (data := self._input.lstrip(b"\0")):
            self._input = self._file.read(_CHUNK)
            if not self._input:
                return False
        self._input = data
        self._decompressor = zlib.decompressobj(31) if self._is_gzip else lzma.LZMADecompressor()
        if self._is_gzip:
            start = self._position + len(self._buffer)
            self._members.append((start, self._file.tell() - len(data)))
        return True

    def _decompress(self) -> None:
        decompressor = self._decompressor
        needs_input = not self._input and (self._is_gzip or decompressor.needs_input)
        data = self._file.read(_CHUNK) if needs_input else self._input
        plain = decompressor.decompress(data, _MOST)
        if needs_input and not data and not plain:
            raise EOFError("the file ends too soon")
        self._buffer += plain
        self._input = decompressor.unconsumed_tail if self._is_gzip else b""
        if decompressor.eof:
            self._decompressor, self._input = None, decompressor.unused_data
