"""Draw the cover that stands for a book on a reader's shelf. Few readers show an SVG there."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from blogquality.exports.epub.contents import Contents
from blogquality.extract import urls

_WIDTH, _HEIGHT, _LINE_WIDTH = 1200, 1800, 1000
_GREEN, _GOLD, _CREAM = "#24423a", "#d9c58b", "#faf6ea"
_SYSTEM_FONTS = (
    *("DejaVuSerif.ttf", "Georgia.ttf", "georgia.ttf", "DejaVuSans.ttf", "Arial Unicode.ttf"),
    *("arial.ttf", "NotoSerifCJK-Regular.ttc", "NotoSansCJK-Regular.ttc", "msyh.ttc"),
)
"""Common ones on Linux, macOS and Windows. Pillow's own has little more than ASCII."""
_PLAIN_PUNCTUATION = str.maketrans({"–": "-", "—": "-", "…": "...", "’": "'", "·": "-"})
_NO_CHARACTER = "\U0010ffff"


def cover_image(book: Contents) -> bytes:
    """A PNG. If no font at hand can write the title, the blog's address stands in its place."""
    image = Image.new("RGB", (_WIDTH, _HEIGHT), _GREEN)
    draw = ImageDraw.Draw(image)
    draw.rectangle((50, 50, _WIDTH - 50, _HEIGHT - 50), outline=_GOLD, width=4)

    def write(text: str, size: int, middle: int, most: int, colour: str = _CREAM) -> bool:
        text = text if font_for(text, size) else text.translate(_PLAIN_PUNCTUATION)
        if not (font := font_for(text, size)):
            return False
        lines = cover_lines(text, lambda line: font.getlength(line) <= _LINE_WIDTH, most)
        for n, line in enumerate(lines):
            place = _WIDTH / 2, middle + (n - (len(lines) - 1) / 2) * size * 1.3
            draw.text(place, line, colour, font, anchor="mm")
        return True

    is_short = len(book.title) <= 36 and max(map(len, book.title.split())) <= 12
    if not write(book.title, 120 if is_short else 80, 680, 7):
        write(urls.identity(book.parts[0].url), 64, 680, 7)
    write(", ".join(book.authors[:3]) + ", …" * bool(book.authors[3:]), 54, 1300, 3)
    write(book.period, 54, 1600, 1, _GOLD)
    image.save(content := BytesIO(), "PNG")
    return content.getvalue()


def font_for(text: str, size: int) -> ImageFont.FreeTypeFont | None:
    """One that has all its letters, and can order and join them as their script asks."""
    letters = set(text) - {" "}
    needs_shaping = any(
        unicodedata.bidirectional(k) in ("R", "AL") or unicodedata.category(k)[0] == "M"
        for k in letters
    )
    for font in _fonts(size):
        if needs_shaping and font.layout_engine != ImageFont.Layout.RAQM:
            continue
        box = bytes(font.getmask(_NO_CHARACTER))
        if all(bytes(font.getmask(letter)) != box for letter in letters):
            return font
    return None


def _fonts(size: int) -> Iterator[ImageFont.FreeTypeFont]:
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            yield ImageFont.truetype(name, size)
    if isinstance(own := ImageFont.load_default(size), ImageFont.FreeTypeFont):
        yield own


def cover_lines(text: str, fits: Callable[[str], bool], most: int) -> list[str]:
    """At most `most` lines that fit. They end between words where they can."""
    lines = [""]
    for word in re.findall(r"\S+\s*", text):
        for piece in [word] if fits(word.rstrip()) else word:  # Chinese has no spaces
            if lines[-1] and not fits(lines[-1] + piece.rstrip()):
                lines.append("")
            lines[-1] += piece
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "..."]
