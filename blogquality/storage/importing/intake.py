"""Copy the records that a collection lacks into WARC files that allow random access."""

import os
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from blogquality.errors import UserError
from blogquality.storage import warc
from blogquality.storage.capture import TYPES, Capture
from blogquality.storage.commits import IMPORTED_FILES, warc_files
from blogquality.storage.files import PARTIAL, replacing_path
from blogquality.storage.folder import Collection
from blogquality.storage.importing.headers import EPOCH, Fields, standard_fields
from blogquality.storage.importing.records import Damage, SourceRecord, read_records
from blogquality.utils.progress import progress

_MAX_FILE_BYTES = 1_000_000_000
_ENDINGS = tuple(f".{kind}{end}" for kind in ("warc", "arc") for end in ("", ".gz", ".xz"))
_IDENTIFYING = ("WARC-Record-ID", "WARC-Type", "WARC-Target-URI", "WARC-Date", "WARC-Block-Digest")


@dataclass
class ImportSummary:
    """What an import added, what the collection had already, and the damage that it met."""

    files: int = 0
    captures: int = 0
    records: int = 0
    known_records: int = 0
    damage: list[Damage] = field(default_factory=list)


def archives_in(paths: Sequence[Path]) -> list[Path]:
    """The archives among `paths`, where a folder stands for those under it.

    A file that is no archive is refused here, before any work is done.
    """
    found: list[Path] = []
    for path in paths:
        inside = sorted(
            p for p in path.rglob("*") if p.name.lower().endswith(_ENDINGS) and p.is_file()
        )
        if path.is_dir() and not inside:
            raise UserError(f"{path} holds no .warc or .arc file; name the archives")
        found += inside or [path]
    for path in found:
        next(read_records(path, lambda _: None))
    return found


def standard_records(
    path: Path,
    on_damage: Callable[[Damage], None],
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[tuple[Fields, SourceRecord]]:
    date = EPOCH
    for record, report in read_records(path, on_damage, on_progress):
        fields = standard_fields(record, date, report)
        date = datetime.fromisoformat(dict(fields)["WARC-Date"])
        yield fields, record


def captures_in(path: Path, on_damage: Callable[[Damage], None]) -> Iterator[Capture]:
    """Stream the captures of a WARC or ARC file, without importing them."""
    for fields, record in standard_records(path, on_damage):
        if dict(fields)["WARC-Type"] in TYPES:
            block = record.block
            if record.overflow:
                record.overflow.seek(0)
                block += record.overflow.read(warc.MAX_BLOCK_BYTES - len(block))
            yield Capture.of_record(warc.Record(dict(fields), block, 0, 0))


def import_archives(paths: Sequence[Path], out: Path) -> ImportSummary:
    """Add to the collection `out`, which may be new, the records that it lacks."""
    sources, result = archives_in(paths), ImportSummary()
    total = sum(path.stat().st_size for path in sources)
    with Collection(out) as collection, progress("Importing") as advance:
        if not collection.manifest:
            collection.describe({}, ())
            collection.write_tables()
        known, done = _known_records(out), Counter[Path]()
        for source in sources:

            def on_progress(offset: int, source: Path = source) -> None:
                advance(offset - done[source], total)
                done[source] = offset

            records = standard_records(source, result.damage.append, on_progress)
            while _write_file(out, records, known, result):
                pass
            result.files += 1
    return result


def _write_file(
    out: Path,
    records: Iterator[tuple[Fields, SourceRecord]],
    known: set[int],
    result: ImportSummary,
) -> bool:
    """Write the next WARC file, and say whether records are left. It is named only once whole."""
    partial, keys = out / "warc" / f"imported{PARTIAL}", array("Q")
    partial.parent.mkdir(exist_ok=True)
    try:
        with partial.open("wb") as file:
            for fields, record in records:
                key = _key(dict(fields))
                if key in known:
                    result.known_records += 1
                    continue
                known.add(key)
                keys.append(key)
                _write_record(file, fields, record)
                result.captures += dict(fields)["WARC-Type"] in TYPES
                if file.tell() >= _MAX_FILE_BYTES:
                    break
            size = file.tell()
            file.flush()
            os.fsync(file.fileno())
        if keys:
            name = IMPORTED_FILES.replace("*", xxh3_64_hexdigest(keys.tobytes()))
            partial.replace(partial.with_name(name))
            _remember(_key_file(out, name, size), keys)
    finally:
        partial.unlink(missing_ok=True)
    result.records += len(keys)
    return size >= _MAX_FILE_BYTES


def _write_record(file: BinaryIO, fields: Fields, record: SourceRecord) -> None:
    compressor = zlib.compressobj(4, wbits=31)
    head = "".join(f"{name}: {value}\r\n" for name, value in fields)
    file.write(compressor.compress(f"WARC/1.1\r\n{head}\r\n".encode() + record.block))
    if record.overflow:
        record.overflow.seek(0)
        while chunk := record.overflow.read(2**20):
            file.write(compressor.compress(chunk))
    file.write(compressor.compress(b"\r\n\r\n") + compressor.flush())


def _key(fields: Mapping[str, str]) -> int:
    return xxh3_64_intdigest(" ".join(fields.get(name, "") for name in _IDENTIFYING).encode())


def _known_records(folder: Path) -> set[int]:
    known: set[int] = set()
    for name, size in warc_files(folder / "warc").items():
        cached = _key_file(folder, name, size)
        if not cached.exists():
            with (folder / "warc" / name).open("rb") as file:
                _remember(cached, array("Q", (_key(record.fields) for record in warc.scan(file))))
        data = cached.read_bytes()
        known.update(array("Q", data[: len(data) // 8 * 8]))
    return known


def _key_file(folder: Path, name: str, size: int) -> Path:
    return folder / "index" / "records" / f"{name}-{size}"


def _remember(path: Path, keys: "array[int]") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing_path(path) as partial:
        partial.write_bytes(keys.tobytes())
