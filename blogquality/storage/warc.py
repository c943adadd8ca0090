"""WARC 1.1 records, each in a gzip member of its own.

General WARC libraries re-encode HTTP headers and cannot say where a torn file stops being whole,
and a collection needs both exactly. The tests read these files with two of them.
"""

import base64
import hashlib
import os
import re
import uuid
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import BinaryIO

from blogquality.errors import UserError

MAX_BLOCK_BYTES = 128 * 2**20
"""How much of a record is read. An imported archive may hold films."""
_HTTP = re.compile(rb"\s*HTTP/[\d.]+ +\d{3}\b", re.I)
_MEMBER_START = b"\x1f\x8b\x08"
_CHUNK = 16_384


@dataclass(frozen=True)
class Record:
    """A WARC record as it was read, and where in its file it starts and ends."""

    fields: dict[str, str]
    block: bytes
    offset: int
    end: int


class DamagedRecord(UserError):
    """No whole WARC record starts at the place that was read."""

    def __init__(self, file: BinaryIO, offset: int, *, is_torn: bool) -> None:
        super().__init__(
            f"{getattr(file, 'name', 'a WARC file')} is damaged at byte {offset}; "
            "restore it, or run the command again to go on without that record"
        )
        self.is_torn = is_torn
        """Whether the file merely ends too soon."""


def new_id() -> str:
    return f"<urn:uuid:{uuid.uuid4()}>"


def format_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}"


def parse_time(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def holds_http(block: bytes) -> bool:
    return bool(_HTTP.match(block))


def digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def pack(
    fields: Mapping[str, str | None], block: bytes, *, level: int = 4, has_digest: bool = True
) -> bytes:
    """One compressed record. Fields that are None are left out."""
    checked = digest(block) if has_digest else None
    fields = {**fields, "WARC-Block-Digest": checked, "Content-Length": str(len(block))}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    record = b"".join((b"WARC/1.1\r\n", head.encode(), b"\r\n", block, b"\r\n\r\n"))
    return zlib.compress(record, level, wbits=31)


def read_at(file: BinaryIO, offset: int) -> Record:
    """Raises DamagedRecord unless a whole record with a right checksum starts at the offset."""
    file.seek(offset)
    inflater, parts, size, length = zlib.decompressobj(wbits=31), [], _CHUNK // 4, 0
    while not inflater.eof:
        chunk = file.read(size)
        if not chunk:
            raise DamagedRecord(file, offset, is_torn=True)
        try:
            part = inflater.decompress(chunk)
        except zlib.error as error:
            raise DamagedRecord(file, offset, is_torn=False) from error
        if length < MAX_BLOCK_BYTES:
            parts.append(part)
        size, length = _CHUNK, length + len(part)
    head, _, rest = b"".join(parts).partition(b"\r\n\r\n")
    version, *lines = head.decode(errors="replace").split("\r\n")
    fields = dict(line.partition(": ")[::2] for line in lines)
    length -= len(head) + 8
    if not version.startswith("WARC/") or fields.get("Content-Length") != str(length):
        raise DamagedRecord(file, offset, is_torn=False)
    return Record(fields, rest[:length], offset, file.tell() - len(inflater.unused_data))


def scan(file: BinaryIO, offset: int = 0) -> Iterator[Record]:
    """The whole records of a file. Damage is skipped, and shows as a gap between their offsets."""
    size = file.seek(0, os.SEEK_END)
    while offset < size:
        try:
            record = read_at(file, offset)
        except DamagedRecord as damage:
            # A torn record's payload is a stranger's bytes, and may itself look like a WARC.
            if damage.is_torn:
                return
            offset = next_member(file, offset + 1, size)
        else:
            offset = record.end
            yield record


def next_member(file: BinaryIO, offset: int, size: int) -> int:
    while offset < size:
        file.seek(offset)
        found = file.read(_CHUNK + len(_MEMBER_START)).find(_MEMBER_START)
        if found >= 0:
            return offset + found
        offset += _CHUNK
    return size
