"""Find and rewrite the URLs in a style sheet."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

_ESCAPE = r"\\(?:[0-9a-f]{1,6}\s?|.)"
STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
COMMENT = r"/\*.*?(?:\*/|\Z)"
_TOKEN = re.compile(
    rf"""(?=[/\\"'@;}}()uif])(?:{COMMENT}|\\.|(?P<string>{STRING})
    |(?<![\w-])url\(\s*+(?P<url>{STRING}|(?:[^\s)\\]|{_ESCAPE})*+)\s*+\)?
    |format\(\s*+["']?(?P<format>[\w-]*+)["']?\s*+\)?
    |(?P<mark>@import|@font-face|@namespace|image-set\(|[;}}()]))""",
    re.I | re.S | re.X,
)
_FONT_FORMAT = re.compile(r"(?:woff2?|truetype|opentype|collection)(?:-variations)?", re.I)
_OBSOLETE_FONT = re.compile(r"\.(?:eot|svgz?)(?:[?#]|$)", re.I)
_NOT_FETCHED = re.compile(r"data:|#", re.I)

Role = Literal["import", "font", "spare font", "image"]


@dataclass(slots=True)
class StyleUrl:
    """A URL in a style sheet, with its escapes undone."""

    text: str
    role: Role
    """A `spare font` is a source of a `@font-face` that today's browsers pass over."""
    span: tuple[int, int]
    """Where it is written, with its quotes."""


def addresses_in(style: str) -> list[StyleUrl]:
    """The URLs in `url()`, `image-set()` and `@import`, in order, less `data:` and fragments."""
    rule, set_depth = "", 0
    found: list[StyleUrl] = []
    sources: list[StyleUrl] = []  # of the open @font-face
    is_new_declaration = False
    for token in _TOKEN.finditer(style):
        kind = token.lastgroup or ""
        if kind == "url" or (kind == "string" and (rule == "@import" or set_depth == 1)):
            url = StyleUrl(_unquoted(token[kind]), "image", token.span(kind))
            if rule == "@font-face":
                url.role = "spare font" if _OBSOLETE_FONT.search(url.text) else "font"
                if is_new_declaration:  # a later `src` overrides
                    _keep_first_fonts(sources, 0)
                    sources, is_new_declaration = [], False
                sources.append(url)
            elif rule == "@import":
                url.role, rule = "import", ""
            if rule != "@namespace":
                found.append(url)
        elif kind == "format" and sources:
            sources[-1].role = "font" if _FONT_FORMAT.fullmatch(token[kind]) else "spare font"
        elif kind == "mark":
            mark = token[kind].lower()
            if mark[0] == "@":
                rule = mark
            elif mark == "image-set(" or (mark in "()" and set_depth):
                set_depth += -1 if mark == ")" else 1
            elif mark == ";" and rule == "@font-face":
                is_new_declaration = True
            elif mark in ";}":
                _keep_first_fonts(sources, 1)
                rule, set_depth, sources = "", 0, []
    _keep_first_fonts(sources, 1)
    return [url for url in found if url.text and not _NOT_FETCHED.match(url.text)]


def with_addresses(style: str, change: Callable[[str], str]) -> str:
    """The style sheet with each of its URLs replaced by what `change` gives for it."""
    pieces, position = [], 0
    for url in addresses_in(style):
        changed = re.sub(r'["\\\n<]', lambda mark: f"\\{ord(mark[0]):x} ", change(url.text))
        pieces += [style[position : url.span[0]], f'"{changed}"']
        position = url.span[1]
    return "".join(pieces) + style[position:]


def _keep_first_fonts(sources: list[StyleUrl], count: int) -> None:
    """Mark all but the first `count` usable sources of a font as spare."""
    for source in [source for source in sources if source.role == "font"][count:]:
        source.role = "spare font"


def _unquoted(written: str) -> str:
    if written.startswith(("'", '"')):
        written = written[1:].removesuffix(written[0])
    return re.sub(_ESCAPE, _unescaped, written, flags=re.I | re.S).strip()


def _unescaped(escape: re.Match[str]) -> str:
    try:
        code = int(escape[0][1:], 16)
    except ValueError:
        return escape[0][1:].strip("\n")
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
