"""Read the colours that a page sets in its styles and attributes."""

import colorsys
import re
from collections import Counter
from functools import lru_cache

import webcolors
from selectolax.lexbor import LexborNode

from blogquality.extract.html.page import Page

_NAMES = {name: webcolors.name_to_hex(name) for name in webcolors.names()}
_DECLARATION = re.compile(
    r"(?<![\w-])((?:[a-z-]{1,30}-)?color|background|border(?:-[a-z]+)?|outline|fill|stroke)"
    r"\s*:([^;{}]{1,300})(?=[;}]|$)",
    re.I,
)
_NO_COLOR = re.compile(r"(?:url|var)\([^)]*\)?|/\*.*?(?:\*/|$)", re.I | re.S)
_TOKEN = re.compile(r"#[0-9a-f]+\b|(?:rgb|hsl)a?\([^)]*\)|[a-z-]+")
_NUMBER = re.compile(r"(\d*\.?\d+)(%?)")
_ATTRIBUTES = ("color", "bgcolor", "text", "link", "vlink", "alink")


def colors_in(value: str) -> list[str]:
    """The colours of a CSS value as `#rrggbb`, without their opacity."""
    tokens = _TOKEN.findall(_NO_COLOR.sub(" ", value).lower())
    return [color for token in tokens if (color := _color(token))]


def _color(token: str) -> str | None:
    if token[0] == "#":
        if len(token) in (4, 5):
            return "#" + "".join(2 * digit for digit in token[1:4])
        return token[:7] if len(token) in (7, 9) else None
    if "(" not in token:
        return _NAMES.get(token)
    numbers = [(min(float(n), 1e6), percent) for n, percent in _NUMBER.findall(token)[:3]]
    if len(numbers) < 3:
        return None
    if token.startswith("rgb"):
        channels = tuple(n / (100 if percent else 255) for n, percent in numbers)
    else:
        hue, saturation, lightness = (n for n, _ in numbers)
        channels = colorsys.hls_to_rgb(hue / 360 % 1, lightness / 100, saturation / 100)
    return "#" + "".join(f"{round(255 * min(max(c, 0), 1)):02x}" for c in channels)


def _attribute_color(value: str | None) -> list[str]:
    value = (value or "").strip()
    return colors_in(f"#{value}" if re.fullmatch(r"[0-9a-fA-F]{6}", value) else value)


def _own_color(node: LexborNode, properties: tuple[str, ...], attribute: str) -> str | None:
    given = node.attributes
    return _first_color((given.get("style") or "")[:2_000], properties, given.get(attribute))


@lru_cache(maxsize=4096)  # highlighted code repeats a few styles thousands of times
def _first_color(style: str, properties: tuple[str, ...], attribute: str | None) -> str | None:
    declarations = _DECLARATION.findall(style)
    styled = [c for name, v in declarations if name.lower() in properties for c in colors_in(v)]
    return next(iter(styled + _attribute_color(attribute)), None)


def color_of(node: LexborNode) -> str | None:
    """The text colour that the element itself sets."""
    return _own_color(node, ("color",), "color")


def background_of(node: LexborNode) -> str | None:
    """The background colour that the element itself sets."""
    return _own_color(node, ("background", "background-color"), "bgcolor")


def color_uses(page: Page) -> Counter[str]:
    """How often the page's own styles and attributes name each colour."""
    styles = [node.text() for node in page.css("style")]
    styles += [node.attributes["style"] or "" for node in page.css("[style]")]
    uses = Counter(c for css in styles for _, v in _DECLARATION.findall(css) for c in colors_in(v))
    for node in page.css(":is([color], [bgcolor], body):not(link)"):
        attributes = node.attributes
        uses.update(c for name in _ATTRIBUTES for c in _attribute_color(attributes.get(name)))
    return uses
