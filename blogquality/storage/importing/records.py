"""Read WARC 0.17 to 1.1 and ARC, past any damage.

warcio and FastWARC stop at the first damaged record, and refuse a file that is compressed whole.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, BinaryIO

from blogquality.errors import UserError
from blogquality.storage.importing.stream import ArchiveStream, CompressionError
from blogquality.storage.importing.wacz import archives_within

_IN_MEMORY = 32 * 2**20
_HEAD_BYTES = 2**20
_LOST = "a record is lost: "
_SLACK = 16
"""A length that is off by no more than this is mended."""
_ARC_LINE = rb"([a-zA-Z][\w+.-]*:[^\n]{0,8000}?) (\S+) (\d{12,16}) ([^\n]{0,9000}) (\d{1,15})\r?\n"
_STARTS = {True: re.compile(_ARC_LINE), False: re.compile(rb"WARC/[01]\.\d+ *\r?\n")}
_NEXT = {True: re.compile(rb"(?m)^" + _ARC_LINE), False: _STARTS[False]}
_START_BYTES = {True: 18_000, False: 16}
_END_OF_HEAD = re.compile(rb"(?<=\n)\r?\n")
_LENGTH = re.compile(rb"(?im)^content-length:[ \t]*(\d{1,15})\s*$")


@dataclass
class SourceRecord:
    """A record as another tool wrote it. An ARC record has the fields that a WARC record would."""

    fields: list[tuple[str, bytes]]
    block: bytes
    """The record's content; only its start, if there is `overflow`."""
    overflow: IO[bytes] | None = None

    @cached_property
    def length(self) -> int:
        return len(self.block) + (self.overflow.seek(0, os.SEEK_END) if self.overflow else 0)

    def field(self, name: str) -> str:
        """The value of a field, whatever its case; nothing if it is absent."""
        return self._by_name.get(name.lower(), b"").decode(errors="replace")

    @cached_property
    def _by_name(self) -> dict[str, bytes]:
        return {name.lower(): value for name, value in reversed(self.fields)}

    def chunks(self) -> Iterator[bytes]:
        """The whole content, starting with `block`."""
        yield self.block
        if self.overflow:
            self.overflow.seek(0)
            while chunk := self.overflow.read(2**20):
                yield chunk


@dataclass(frozen=True)
class Damage:
    """A flaw in an archive: where it is, and what became of the record there."""

    file: str
    offset: int
    unpacked: bool
    """Whether the offset counts unpacked bytes, in a file that is compressed whole."""
    problem: str

    def __str__(self) -> str:
        return f"{self.file}, offset {self.offset}{' (unpacked)' * self.unpacked}: {self.problem}"


class _MalformedRecord(Exception):
    pass


Report = Callable[[str], None]


def read_records(
    path: Path, on_damage: Callable[[Damage], None], on_progress: Callable[[int], None]
) -> Iterator[tuple[SourceRecord, Report]]:
    """Yield each record of an archive, with a function that reports a flaw at its offset.

    `on_progress` hears how many more bytes have been read.
    """
    if not path.is_file():
        raise UserError(f"no archive {path}; check the path")
    has_records, held, done = False, list[Damage](), 0

    def tell(damage: Damage) -> None:
        """A file that is no archive at all gets one message, and no list of flaws."""
        (on_damage if has_records else held.append)(damage)

    with path.open("rb") as file:
        archives = archives_within(file, str(path), lambda name, k: tell(Damage(name, 0, False, k)))
        for archive, name in archives:
            for found in _records(archive, name, tell):
                has_records = True
                while held:
                    on_damage(held.pop(0))
                yield found
                on_progress(max(0, file.tell() - done))
                done = max(done, file.tell())
    if not has_records:
        why = f" ({held[0].problem.removeprefix(_LOST)})" if held else ""
        raise UserError(f"{path} holds no WARC or ARC record{why}; give a web archive")


def _records(
    file: BinaryIO, name: str, tell: Callable[[Damage], None]
) -> Iterator[tuple[SourceRecord, Report]]:
    stream, is_lost = ArchiveStream(file), False
    is_arc = stream.peek(200).lstrip().startswith(b"filedesc://")
    while True:
        _skip_blanks(stream)
        report = _reporter(name, stream.where(), tell)
        try:
            if not stream.peek(1) and not stream.read(1):
                return
            with ExitStack() as scratch:
                record, is_lost = _read(stream, is_arc, scratch, report), False
                yield record, report
        except (CompressionError, _MalformedRecord) as error:
            if not is_lost:  # what follows a damaged record is often more of it
                report(f"{_LOST}{error}")
            is_lost = True
            if isinstance(error, _MalformedRecord):
                _find_next(stream, is_arc)


def _reporter(name: str, place: tuple[int, bool], tell: Callable[[Damage], None]) -> Report:
    return lambda problem: tell(Damage(name, place[0], not place[1], problem))


def _skip_blanks(stream: ArchiveStream) -> None:
    while blank := len(data := stream.peek(64)) - len(data.lstrip(b"\r\n\0")):
        stream.read(blank)


def _find_next(stream: ArchiveStream, is_arc: bool) -> None:
    while (before := stream.until(_NEXT[is_arc], _HEAD_BYTES)) is None:
        size = len(stream.peek(_HEAD_BYTES))
        stream.read(size if size < _HEAD_BYTES else size - _START_BYTES[is_arc])
        if size < _HEAD_BYTES:
            return
    stream.read(len(before))


def _read(stream: ArchiveStream, is_arc: bool, scratch: ExitStack, report: Report) -> SourceRecord:
    fields, length = _arc_head(stream) if is_arc else _warc_head(stream)
    try:
        block = stream.read(min(length, _IN_MEMORY))
    except CompressionError as error:
        if not error.remains:
            raise
        block = error.remains
    if len(block) < min(length, _IN_MEMORY) and not _has_end(block, length, is_arc):
        report(f"the file ends after {len(block)} of a record's {length} bytes; those are kept")
        return SourceRecord([*fields, ("WARC-Truncated", b"unspecified")], block)
    if length > len(block) == _IN_MEMORY:
        overflow = scratch.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        left = length - len(block)
        while left and (chunk := stream.read(min(left, _HEAD_BYTES))):
            left -= overflow.write(chunk)
        stream.check()
        if left:
            raise _MalformedRecord("the file ends within it")
        return SourceRecord(fields, block, overflow)
    stream.check()
    if len(block) < length or not _is_at_boundary(stream, is_arc, block):
        block = _repaired(stream, is_arc, block, length)
        report(f"a record says that it has {length} bytes, and has {len(block)}; it is kept")
    return SourceRecord(fields, block)


def _has_end(block: bytes, length: int, is_arc: bool) -> bool:
    """Whether a block that runs into the end of the file only has a wrong length."""
    is_near = length - len(block) <= _SLACK and block.endswith(b"\r\n\r\n")
    return is_near or bool(_NEXT[is_arc].search(block))


def _is_at_boundary(stream: ArchiveStream, is_arc: bool, block: bytes) -> bool:
    ahead = stream.peek(_SLACK + _START_BYTES[is_arc])
    rest = ahead.lstrip(b"\r\n\0")
    if not rest or _STARTS[is_arc].match(rest):
        return True
    # What follows is no record. That is its fault, unless this one has swallowed the next.
    has_ended = ahead.startswith(b"\n" if is_arc else (b"\r\n\r\n", b"\n\n"))
    return has_ended and not _NEXT[is_arc].search(block)


def _repaired(stream: ArchiveStream, is_arc: bool, block: bytes, length: int) -> bytes:
    """The block of a record with a wrong length: the bytes up to the next, if about as many."""
    stream.unread(block)
    most = length + _SLACK + _START_BYTES[is_arc] + 4
    real = stream.until(_NEXT[is_arc], most)
    if real is None:  # the last record; if it does not end as one does, the file was cut
        real = stream.peek(most)
        real = real if real.endswith((b"\r\n\r\n", b"\n\n")) else b""
    kept = re.sub(rb"\n\Z" if is_arc else rb"(?:\r?\n){1,2}\Z", b"", real[-4:])
    kept = real[:-4] + kept
    if not real or abs(len(kept) - length) > _SLACK:
        raise _MalformedRecord(f"it does not end after the {length} bytes that it claims")
    stream.read(len(real))
    return kept


def _warc_head(stream: ArchiveStream) -> tuple[list[tuple[str, bytes]], int]:
    start = _STARTS[False].match(stream.peek(_START_BYTES[False]))
    if not start:
        raise _MalformedRecord("no WARC header starts here")
    stream.read(start.end())
    head = stream.until(_END_OF_HEAD, _HEAD_BYTES)
    length = head and _LENGTH.search(head)
    if not head or not length or _NEXT[False].search(head):
        raise _MalformedRecord("its header is cut short, or has no Content-Length")
    stream.read(len(head))
    stream.read(2 if stream.peek(1) == b"\r" else 1)
    pairs = (line.partition(b":") for line in re.sub(rb"\r?\n[ \t]+", b" ", head).splitlines())
    fields = [(k.strip().decode("ascii", "replace"), v.strip()) for k, colon, v in pairs if colon]
    return fields, int(length[1])


def _arc_head(stream: ArchiveStream) -> tuple[list[tuple[str, bytes]], int]:
    line = _STARTS[True].match(stream.peek(_START_BYTES[True]))
    if not line:
        raise _MalformedRecord("no ARC header starts here")
    stream.read(line.end())
    url, address, d, about, length = line.groups()
    date = b"%s-%s-%sT%s:%s:%sZ" % (d[:4], d[4:6], d[6:8], d[8:10], d[10:12], d[12:14] or b"00")
    if url.startswith(b"filedesc:"):
        fields = [("WARC-Type", b"warcinfo"), ("Content-Type", b"text/plain")]
        return [*fields, ("WARC-Date", date), ("WARC-Filename", url[11:])], int(length)
    is_http = stream.peek(5).upper() == b"HTTP/"
    mime = b"application/http; msgtype=response" if is_http else about.split(b" ")[0]
    return [
        ("WARC-Type", b"response" if is_http or url.startswith(b"dns:") else b"resource"),
        ("WARC-Date", date),
        ("WARC-Target-URI", url),
        ("WARC-IP-Address", address),
        ("Content-Type", mime),
    ], int(length)
