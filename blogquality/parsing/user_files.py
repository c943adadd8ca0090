"""Open the files that users hand us, however they were saved."""

import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import Any

from blogquality.errors import UserError
from blogquality.parsing.charset import decode


def read_bytes(path: Path, what: str) -> bytes:
    """The content, unpacked if it is gzip or xz."""
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            return gzip.decompress(data)
        return lzma.decompress(data) if data.startswith(b"\xfd7zXZ") else data
    except FileNotFoundError:
        raise UserError(f"no {what} {path}; check the path") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"cannot read the {what} {path}: {cause}") from error


def text_of(data: bytes) -> str:
    start = data[:200]
    for encoding, zeros in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if zeros.count(0) > 0.6 * len(zeros) and start.count(0) < 0.6 * len(start):
            return data.decode(encoding, "replace").removeprefix("\ufeff")
    return decode(data).text.lstrip("\ufeff")


def workbook_of(path: Path, data: bytes) -> Any:
    import openpyxl

    try:
        return openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UserError(f"{path} is no readable xlsx file; save it again, or as CSV") from error
