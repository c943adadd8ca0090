"""Break text into lines for the cover's picture.

It is SVG, so that a reader draws the title with its own fonts, in any script. SVG wraps no text.
"""

import re
import unicodedata
from collections.abc import Iterator


def cover_lines(text: str, ems: float, most: int) -> list[str]:
    """At most `most` lines that are about `ems` wide. They end between words where they can."""
    lines = [""]
    for piece in _pieces(text, ems):
        if lines[-1] and _width(lines[-1] + piece.rstrip()) > ems:
            lines.append("")
        lines[-1] += piece
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "…"]


def _pieces(text: str, ems: float) -> Iterator[str]:
    """Words, and the characters of those that are longer than a line, as in Chinese."""
    for word in re.findall(r"\S+\s*", text):
        yield from [word] if _width(word.rstrip()) <= ems else word


def _width(text: str) -> float:
    """A generous guess in ems, since the font is not known."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.8 if character.isupper() else 0.6
