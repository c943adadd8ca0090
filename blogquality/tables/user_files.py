"""Open the files that users hand us, however they were compressed and encoded."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from blogquality.errors import UserError
from blogquality.extract.charset import decode

ZIP_START = b"PK\x03\x04"
_PACKED = ((b"\x1f\x8b", gzip.open), (b"\xfd7zXZ", lzma.open))


@contextmanager
def _unpacked(path: Path, what: str) -> Iterator[Any]:
    try:
        with path.open("rb") as file:
            start = file.peek(6)
            unpack: Any = next((f for magic, f in _PACKED if start.startswith(magic)), nullcontext)
            with unpack(file) as content:
                yield content
    except FileNotFoundError:
        raise UserError(f"no {what} {path}; check the path") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"cannot read the {what} {path}: {cause}") from error


def read_bytes(path: Path, what: str) -> bytes:
    """A file's content, unpacked if it is gzip or xz. `what` names the file's kind in messages."""
    with _unpacked(path, what) as file:
        return bytes(file.read())


def is_packed(path: Path) -> bool:
    """Whether a file is compressed with gzip or xz."""
    with path.open("rb") as file:
        return file.read(6).startswith(tuple(magic for magic, _ in _PACKED))


def stream_lines(path: Path, what: str) -> Iterator[str]:
    """The lines of a file too large to hold. Of a zip archive, its largest file is read."""
    with _unpacked(path, what) as file:
        if file.peek(4).startswith(ZIP_START):
            archive = zipfile.ZipFile(file)
            file = archive.open(max(archive.infolist(), key=lambda member: member.file_size))
        lines = io.TextIOWrapper(file, decode(file.peek(512)).charset, "replace")
        yield lines.readline().lstrip("\ufeff")
        yield from lines


def text_of(data: bytes) -> str:
    """The text of a file in any charset, less the byte order marks that editors pile up."""
    return decode(data).text.lstrip("\ufeff")


def workbook_of(path: Path, data: bytes) -> Any:
    """The openpyxl workbook in an xlsx file's bytes, with values in place of formulas."""
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UserError(f"{path} is no readable xlsx file; save it again, or as CSV") from error
