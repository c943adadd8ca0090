"""Turn the bytes of a page, a feed or a user's file into text.

w3lib finds declarations, guesses and decodes, as a browser does. A browser also obeys a declaration
that is plainly false, and we do not: this module only chooses which one w3lib is told to believe.
"""

import json
from typing import NamedTuple

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    html_to_unicode,
    http_content_type_encoding,
)

_UNUSABLE = (None, "utf-16-le", "utf-16-be", "replacement", "x-user-defined")
"""Declarations that cannot be true of bytes in which ASCII is ASCII."""
_WESTERN_SITE = "http://example.de/"
"""The guess takes a hint from a URL's country. Lone accents tell little, and are mostly Western."""


class Decoded(NamedTuple):
    """A document's text, and how it was read."""

    text: str
    charset: str
    """Python's name for the encoding."""
    conflict: bool
    """Whether a declared charset was overruled."""


def decode(body: bytes, content_type: str = "") -> Decoded:
    """Read the bytes by their byte order mark, or as UTF-8, or as declared, or by a guess."""
    charset: str = json.detect_encoding(body)  # tells the UTFs apart, in any text
    declared = []
    if charset.startswith("utf-32"):  # XML allows it, but browsers and w3lib do not
        return Decoded(body.decode(charset, "replace"), charset, False)
    if charset == "utf-8":
        declared = _declared(body, content_type)
        charset = _believed(body, declared)
    charset, text = html_to_unicode(f"charset={charset}", body)
    return Decoded(text, charset, any(c != charset for c in declared) and not body.isascii())


def _declared(body: bytes, content_type: str) -> list[str]:
    """The charsets that the header and the document name, the more credible first."""
    header, own = http_content_type_encoding(content_type), html_body_declared_encoding(body)
    # Servers add ISO-8859-1 to anything, and it fits any bytes, so the document knows better.
    both = (own, header) if header == "cp1252" else (header, own)
    return [charset for charset in both if charset and charset not in _UNUSABLE]


def _believed(body: bytes, declared: list[str]) -> str:
    if body.isascii():
        return declared[0] if declared else "utf-8"
    if _is_utf8(body):
        return "utf-8"
    legacy = [charset for charset in declared if charset != "utf-8"]
    # Without its tags, a document that falsely declares UTF-8 is left to w3lib's guess.
    return legacy[0] if legacy else html_encoding(None, body.replace(b"<", b" "), url=_WESTERN_SITE)


def _is_utf8(body: bytes) -> bool:
    """Allow a few broken characters, as where a teaser was cut in mid-character."""
    text = body.decode("utf-8", "replace")
    if "\ufffd" not in text:
        return True
    broken = text.count("\ufffd") - body.count("\ufffd".encode())
    return 4 * broken <= len(text) - len(text.encode("ascii", "ignore"))
