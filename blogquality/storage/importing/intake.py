"""Copy the records that a collection lacks into WARC files that allow random access."""

import os
import tempfile
import zlib
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from blogquality.errors import UserError
from blogquality.storage import memos, warc
from blogquality.storage.capture import METHOD, Capture, is_capture
from blogquality.storage.commits import IMPORTED_FILES, warc_files
from blogquality.storage.files import PARTIAL
from blogquality.storage.folder import Collection
from blogquality.storage.importing.headers import EPOCH, Fields, standard_fields
from blogquality.storage.importing.methods import RequestMethods
from blogquality.storage.importing.records import Damage, SourceRecord, read_records
from blogquality.storage.importing.segments import SegmentStore
from blogquality.storage.importing.wacz import ENDINGS
from blogquality.storage.redaction import Redactor
from blogquality.utils.progress import progress

_MAX_FILE_BYTES = 1_000_000_000
_IDENTIFYING = ("WARC-Record-ID", "WARC-Type", "WARC-Target-URI", "WARC-Date", "WARC-Block-Digest")


@dataclass
class ImportSummary:
    """What an import added, what the collection had already, and the damage that it met."""

    files: int = 0
    captures: int = 0
    records: int = 0
    known_records: int = 0
    damage: list[Damage] = field(default_factory=list)


def _ignore(_: object) -> None:
    pass


def archives_in(paths: Sequence[Path]) -> list[Path]:
    """The archives among `paths`, where a folder stands for those under it.

    A file that is no archive is refused here, before any work is done.
    """
    found: list[Path] = []
    for path in paths:
        inside = sorted(
            p for p in path.rglob("*") if p.name.lower().endswith(ENDINGS) and p.is_file()
        )
        if path.is_dir() and not inside:
            raise UserError(
                f"{path} holds no .warc, .arc or .wacz file; name the archives or, "
                "if it is a folder of saved pages, give the blog's address with --url"
            )
        found += inside or [path]
    for path in found:
        next(read_records(path, _ignore, _ignore))
    return found


def standard_records(
    paths: Sequence[Path],
    on_damage: Callable[[Damage], None],
    on_progress: Callable[[int], None] = _ignore,
) -> Iterator[tuple[Fields, SourceRecord]]:
    """The archives' records with their segments joined, and the answers to POSTs marked.

    What belongs to a record may come later, even in another file, so the files are read twice.
    `on_progress` hears how many more bytes have been read.
    """
    with tempfile.TemporaryFile() as scratch, tempfile.TemporaryFile() as spare:
        segments, methods, date = SegmentStore(scratch), RequestMethods(), EPOCH
        first = (found for path in paths for found in read_records(path, _ignore, on_progress))
        for place, (record, _) in enumerate(first):
            segments.note(record)
            methods.note(record, place)
        second = (found for path in paths for found in read_records(path, on_damage, on_progress))
        for place, (record, report) in enumerate(second):
            if method := methods.answered_by(record, place):
                record = replace(record, fields=[*record.fields, (METHOD, method.encode())])
            if whole := segments.resolved(record, report, spare):
                fields = standard_fields(whole, date, report)
                date = datetime.fromisoformat(dict(fields)["WARC-Date"])
                yield fields, whole


def captures_in(path: Path, on_damage: Callable[[Damage], None]) -> Iterator[Capture]:
    """Stream the captures of a WARC, ARC or WACZ file, without importing them."""
    for fields, record in standard_records([path], on_damage):
        if is_capture(dict(fields)):
            block = record.block
            if record.overflow:
                record.overflow.seek(0)
                block += record.overflow.read(warc.MAX_BLOCK_BYTES - len(block))
            yield Capture.of_record(warc.Record(dict(fields), block, 0, 0))


def import_archives(paths: Sequence[Path], out: Path) -> ImportSummary:
    """Add to the collection `out`, which may be new, the records that it lacks."""
    sources = archives_in(paths)
    result, total = ImportSummary(len(sources)), 2 * sum(path.stat().st_size for path in sources)
    with opened_for_import(out), progress("Importing") as advance:
        records = standard_records(sources, result.damage.append, lambda n: advance(n, total))
        add_records(out, records, result)
    return result


@contextmanager
def opened_for_import(out: Path) -> Iterator[None]:
    """Hold the lock of a collection, which is made if it is new."""
    with Collection(out) as collection:
        if not collection.manifest:
            collection.describe({}, ())
            collection.write_tables()
        yield


def add_records(
    out: Path, records: Iterator[tuple[Fields, SourceRecord]], result: ImportSummary
) -> None:
    """Write those that the collection lacks, and count them in `result`."""
    known, redactor = _known_records(out), Redactor()
    while _write_file(out, records, known, redactor, result):
        pass


def _write_file(
    out: Path,
    records: Iterator[tuple[Fields, SourceRecord]],
    known: set[int],
    redactor: Redactor,
    result: ImportSummary,
) -> bool:
    """Write the next WARC file, and say whether records are left. It is named only once whole."""
    partial, keys = out / "warc" / f"imported{PARTIAL}", array("Q")
    partial.parent.mkdir(exist_ok=True)
    try:
        with partial.open("wb") as file:
            for given, source in records:
                fields, record = _redacted(given, source, redactor)
                key = _key(dict(fields))
                if key in known or _key(dict(given)) in known:
                    result.known_records += 1
                    continue
                known.add(key)
                keys.append(key)
                _write_record(file, fields, record)
                result.captures += is_capture(dict(fields))
                if file.tell() >= _MAX_FILE_BYTES:
                    break
            size = file.tell()
            file.flush()
            os.fsync(file.fileno())
        if keys:
            name = IMPORTED_FILES.replace("*", xxh3_64_hexdigest(keys.tobytes()))
            partial.replace(partial.with_name(name))
            memos.keep(_key_file(out, name), str(size), keys.tolist())
    finally:
        partial.unlink(missing_ok=True)
    result.records += len(keys)
    return size >= _MAX_FILE_BYTES


def _redacted(
    fields: Fields, record: SourceRecord, redactor: Redactor
) -> tuple[Fields, SourceRecord]:
    block = redactor.block(dict(fields), record.block)
    if record.overflow or block == record.block:
        return fields, record
    own = {"Content-Length": str(len(block)), "WARC-Block-Digest": warc.digest(block)}
    return [(k, own.get(k, value)) for k, value in fields], replace(record, block=block)


def _write_record(file: BinaryIO, fields: Fields, record: SourceRecord) -> None:
    compressor = zlib.compressobj(4, wbits=31)
    head = "".join(f"{name}: {value}\r\n" for name, value in fields)
    file.write(compressor.compress(f"WARC/1.1\r\n{head}\r\n".encode()))
    file.writelines(map(compressor.compress, record.chunks()))
    file.write(compressor.compress(b"\r\n\r\n") + compressor.flush())


def _key(fields: Mapping[str, str]) -> int:
    return xxh3_64_intdigest(" ".join(fields.get(name, "") for name in _IDENTIFYING).encode())


def _known_records(folder: Path) -> set[int]:
    known: set[int] = set()
    for name, size in warc_files(folder / "warc").items():
        if (keys := memos.recall(_key_file(folder, name), str(size))) is None:
            with (folder / "warc" / name).open("rb") as file:
                keys = [_key(record.fields) for record in warc.scan(file)]
            memos.keep(_key_file(folder, name), str(size), keys)
        known.update(keys)
    return known


def _key_file(folder: Path, name: str) -> Path:
    return folder / "index" / "records" / f"{name}.json"
