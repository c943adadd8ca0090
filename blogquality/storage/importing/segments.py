"""Join the segments of a record that was split over several (WARC 1.1, clause 7)."""

from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from blogquality.storage.importing.records import Report, SourceRecord

_CHUNK = 2**20
_OF_ONE_SEGMENT = ("warc-segment-number", "warc-segment-total-length", "warc-block-digest")


class SegmentStore:
    """The later segments in some archives, kept in a scratch file until their first one comes."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._places: dict[str, dict[int, tuple[int, int]]] = defaultdict(dict)
        self._totals: dict[str, int] = {}
        self._firsts: set[str] = set()

    def note(self, record: SourceRecord) -> None:
        origin, number = _place_in_series(record)
        if number and (total := _number(record, "WARC-Segment-Total-Length")):
            self._totals[origin] = total
        if number == 1:
            self._firsts.add(origin)
        elif number and not record.field("WARC-Truncated"):
            self._places[origin][number] = self._scratch.seek(0, 2), record.length
            self._scratch.writelines(record.chunks())

    def resolved(
        self, record: SourceRecord, report: Report, spare: IO[bytes]
    ) -> SourceRecord | None:
        """The whole record for a first segment, with its overflow in `spare`.

        None for a later segment that goes into such a record. Any other record stays as it is.
        """
        origin, number = _place_in_series(record)
        if number == 1:
            return self._joined(record, origin, report, spare)
        if number and origin in self._firsts and number <= len(self._following(origin)) + 1:
            return None
        if number and origin not in self._firsts:
            report("a record's first segment is missing; import all its files together")
        return record

    def _following(self, origin: str) -> list[tuple[int, int]]:
        """Where the segments from the second on lie, up to the first that is missing."""
        places, found = self._places[origin], list[tuple[int, int]]()
        while place := places.get(len(found) + 2):
            found.append(place)
        return found

    def _chunks(self, first: SourceRecord, origin: str) -> Iterator[bytes]:
        yield from first.chunks()
        for start, size in () if first.field("WARC-Truncated") else self._following(origin):
            self._scratch.seek(start)
            for done in range(0, size, _CHUNK):
                yield self._scratch.read(min(_CHUNK, size - done))

    def _joined(
        self, first: SourceRecord, origin: str, report: Report, spare: IO[bytes]
    ) -> SourceRecord:
        spare.seek(0)
        spare.truncate()
        start = bytearray()
        for chunk in self._chunks(first, origin):
            if len(start) < _CHUNK:
                start += chunk
            else:
                spare.write(chunk)
        length = len(start) + spare.tell()
        fields = [(k, v) for k, v in first.fields if k.lower() not in _OF_ONE_SEGMENT]
        if length != self._totals.get(origin):
            report(
                f"a record lacks a segment after {length} bytes; those are kept. "
                "Import all its files together"
            )
            # Its id and digest belong to the whole record, which may yet be imported.
            of_whole = ("warc-record-id", "warc-payload-digest")
            fields = [(f"X-Original-{k}" if k.lower() in of_whole else k, v) for k, v in fields]
            fields += [] if first.field("WARC-Truncated") else [("WARC-Truncated", b"unspecified")]
        return SourceRecord(fields, bytes(start), spare if spare.tell() else None)


def _place_in_series(record: SourceRecord) -> tuple[str, int]:
    """The id of a segment's whole record, and its number. That is 0 for what is no segment."""
    number = _number(record, "WARC-Segment-Number")
    origin = record.field("WARC-Record-ID" if number == 1 else "WARC-Segment-Origin-ID")
    return origin.strip("<>"), number


def _number(record: SourceRecord, name: str) -> int:
    text = record.field(name)
    return int(text) if text.isdecimal() and len(text) < 19 else 0
