"""A drawing from the web as an SVG file that is valid in a book.

EPUB 3.2 allows only strict SVG 1.1, which few drawings are. To mend one might change how it looks,
so it stays as it is, as the picture within a valid file of the same size.
"""

import re
from base64 import b64encode

from lxml import etree

from blogquality.exports.epub.xhtml import rendered

_NUMBER = r"\d{1,6}(?:\.\d*)?|\.\d+"
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "em": 16, "ex": 8}
_PIXELS |= {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_LENGTH = re.compile(rf"({_NUMBER})({'|'.join(_PIXELS)})", re.A)
_DEFAULT_SIZE = 300, 150
"""That which browsers give a drawing that states none."""


def framed(svg: bytes) -> bytes:
    width, height = _size(etree.fromstring(svg, etree.XMLParser(huge_tree=True)))
    content = b64encode(svg).decode()
    return rendered("drawing.svg", width=f"{width:.2f}", height=f"{height:.2f}", base64=content)


def _size(root: etree._Element) -> tuple[float, float]:
    width, height = _pixels(root.get("width", "")), _pixels(root.get("height", ""))
    box = list(map(_pixels, root.get("viewBox", "").replace(",", " ").split()[2:]))
    across, down = box if len(box) == 2 and all(box) else _DEFAULT_SIZE
    width = width or (height * across / down if height else across)
    return width, height or width * down / across


def _pixels(length: str) -> float:
    """0 if it is not an absolute length."""
    found = _LENGTH.fullmatch(length.strip())
    return float(found[1]) * _PIXELS[found[2]] if found else 0
