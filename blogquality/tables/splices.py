"""Change parts of a user's text file, and keep every other byte, in whatever encoding it is."""

import codecs
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from w3lib.encoding import to_unicode

from blogquality.extract.charset import decode

_LONGEST_CHARACTER = 4  # in bytes


class Splice(NamedTuple):
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str = ""


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """The bytes after splices that do not overlap. Their offsets count in `text_of(data)`.

    What stays is copied, since decoding and encoding it again would change undecodable bytes.
    """
    text, charset, _ = decode(data)
    text = text.lstrip("\ufeff")
    if charset == "utf-32":
        charset += "-le" if data.startswith(codecs.BOM_UTF32_LE) else "-be"
    offset = position = 0
    while charset.startswith("utf") and data.startswith(mark := "\ufeff".encode(charset), offset):
        offset += len(mark)
    pieces = [data[:offset]]
    for start, end, new in sorted(splices):
        cut = _offset_after(text[position:start], data, offset, charset)
        pieces += data[offset:cut], new.encode(charset, "replace")
        offset, position = _offset_after(text[start:end], data, cut, charset), end
    return b"".join([*pieces, data[offset:]])


def _offset_after(text: str, data: bytes, start: int, charset: str) -> int:
    """Where the bytes end that begin at `start` and were read as this text."""
    with suppress(UnicodeError):
        if data.startswith(encoded := text.encode(charset), start):
            return start + len(encoded)
    ends = range(start, min(len(data), start + _LONGEST_CHARACTER * len(text)) + 1)
    fitting = bisect_right(ends, len(text), key=lambda k: len(to_unicode(data[start:k], charset)))
    return ends[fitting - 1]
