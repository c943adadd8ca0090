"""Find and rewrite the addresses in a style sheet."""

import re
from collections.abc import Callable, Iterator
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

Role = Literal["import", "font", "spare font", "image"]


@dataclass(slots=True)
class StyleAddress:
    """An address in a style sheet, with its escapes undone."""

    text: str
    role: Role
    """A `spare font` is a source of a `@font-face` that today's browsers pass over."""
    span: tuple[int, int]
    """Where it is written, with its quotes."""

    @property
    def is_fetched(self) -> bool:
        return bool(self.text) and not self.text[:5].lower().startswith(("data:", "#"))


def addresses_in(style: str) -> list[StyleAddress]:
    """The addresses in `url()`, `image-set()` and `@import`, less `data:` and fragments."""
    return [address for address in _addresses(style) if address.is_fetched]


def with_addresses(style: str, change: Callable[[str], str]) -> str:
    """The style sheet with each of its addresses replaced by what `change` gives for it."""
    pieces, position = [], 0
    for address in sorted(addresses_in(style), key=lambda address: address.span):
        changed = re.sub(r'["\\\n<]', lambda mark: f"\\{ord(mark[0]):x} ", change(address.text))
        pieces += [style[position : address.span[0]], f'"{changed}"']
        position = address.span[1]
    return "".join(pieces) + style[position:]


def _addresses(style: str) -> Iterator[StyleAddress]:
    rule, set_depth = "", 0
    sources: list[StyleAddress] = []  # of the open @font-face
    declaration_start = 0
    for token in _TOKEN.finditer(style):
        kind = token.lastgroup or ""
        if kind == "url" or (kind == "string" and (rule == "@import" or set_depth == 1)):
            address = StyleAddress(_unquoted(token[kind]), "image", token.span(kind))
            if rule == "@font-face":
                address.role = "spare font" if _OBSOLETE_FONT.search(address.text) else "font"
                if declaration_start == len(sources):  # a later `src` overrides
                    yield from _as_spare(sources)
                    sources, declaration_start = [], -1
                sources.append(address)
            elif rule == "@import":
                address.role, rule = "import", ""
                yield address
            elif not rule:
                yield address
        elif kind == "format" and sources:
            sources[-1].role = "font" if _FONT_FORMAT.fullmatch(token[kind]) else "spare font"
        elif kind == "mark":
            mark = token[kind].lower()
            if mark[0] == "@":
                rule = mark
            elif mark == "image-set(" or (mark in "()" and set_depth):
                set_depth += -1 if mark == ")" else 1
            elif mark == ";" and rule == "@font-face":
                declaration_start = len(sources)
            elif mark in ";}":
                yield from _first_usable(sources)
                rule, set_depth, sources, declaration_start = "", 0, [], 0
    yield from _first_usable(sources)


def _as_spare(sources: list[StyleAddress]) -> Iterator[StyleAddress]:
    return (StyleAddress(source.text, "spare font", source.span) for source in sources)


def _first_usable(sources: list[StyleAddress]) -> list[StyleAddress]:
    """A font's sources, with all that follow the first usable one marked as spare."""
    taken = next((n + 1 for n, source in enumerate(sources) if source.role == "font"), 0)
    return [*sources[:taken], *_as_spare(sources[taken:])]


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
