"""Decode a document whose header, own declaration and bytes may all disagree."""

import codecs
import re
from typing import NamedTuple

from w3lib.encoding import http_content_type_encoding, resolve_encoding

_DECLARATION = re.compile(
    rb"""<\?xml[^<>]*?encoding\s*=\s*["']([\w.:-]+)|<meta[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""",
    re.I,
)
_TELLING_STARTS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    b"<\0\0\0": "utf-32-le",
    b"\0\0\0<": "utf-32-be",
    b"<\0?\0": "utf-16-le",
    b"\0<\0?": "utf-16-be",
    b"Lo\xa7\x94": "cp037",
}
_WESTERN = "cp1252"  # also what browsers make of ISO-8859-1 and ASCII
_NOT_ON_THE_WEB = re.compile(r"utf-(?:7|16|32)|.*escape|idna|punycode|undefined|cp037|cp500")
_GUESSABLE = (
    "cp1252 cp1250 cp1251 koi8_r cp866 iso8859_5 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 "
    "gb18030 big5 cp932 euc_jp cp949"
).split()
_RUN_OF_HIGH_BYTES = re.compile(rb"[\x80-\xff]{3}")


class Decoded(NamedTuple):
    text: str
    charset: str
    conflict: bool
    """Whether a declared charset was overruled."""


def decode(body: bytes, content_type: str = "") -> Decoded:
    """Trust a BOM, then valid UTF-8, then a declaration that fits the bytes, then a guess."""
    for start, charset in _TELLING_STARTS.items():
        if body.startswith(start):
            return Decoded(body.decode(charset, "replace").removeprefix("\ufeff"), charset, False)

    header = _usable(http_content_type_encoding(content_type))
    found = _DECLARATION.search(body, 0, 16_384)
    own = _usable(resolve_encoding((found[1] or found[2]).decode())) if found else None
    # Servers add ISO-8859-1 to anything, and it fits any bytes, so the document knows better.
    declared = [c for c in ((own, header) if header == _WESTERN else (header, own)) if c]
    if body.isascii():
        charset = declared[0] if declared else "utf-8"
        return Decoded(body.decode(charset, "replace"), charset, False)

    for charset in ("utf-8", *declared):
        text = body.decode(charset, "replace")
        if _fits(text, body, charset):
            return Decoded(text, charset, any(other != charset for other in declared))
    charset = _guess(body)
    return Decoded(body.decode(charset, "replace"), charset, bool(declared))


def _usable(name: str | None) -> str | None:
    """Python's name for a text encoding in which ASCII is ASCII."""
    try:
        b"a".decode(name or "", "replace")
        name = codecs.lookup(name or "").name
    except (LookupError, ValueError):
        return None
    return None if _NOT_ON_THE_WEB.match(name) else name


def _fits(text: str, body: bytes, charset: str) -> bool:
    """Allow a few broken characters, as where a teaser was cut in mid-character."""
    broken = text.count("\ufffd")
    if broken and charset == "utf-8":
        broken -= body.count("\ufffd".encode())
    if not broken:
        return True
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return broken <= beyond_ascii * (0.25 if charset == "utf-8" else 0.05)


def _guess(body: bytes) -> str:
    # Lone accents among ASCII give a detector too little to go on, and are mostly Western.
    if not _RUN_OF_HIGH_BYTES.search(body):
        return _WESTERN
    from charset_normalizer import from_bytes

    sample = b" ".join(run for run in re.split(rb"[<>\n]", body[:500_000]) if not run.isascii())
    best = from_bytes(sample, cp_isolation=_GUESSABLE, preemptive_behaviour=False).best()
    return codecs.lookup(best.encoding).name if best else _WESTERN
