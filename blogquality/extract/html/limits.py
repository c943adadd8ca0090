"""Bounds on markup, checked before the HTML parser sees it.

The HTML5 algorithm is quadratic in nesting depth and in the attributes of one element, and it
clones unclosed formatting elements into every later paragraph. A small page can thus cost minutes
or gigabytes, and the parser cannot be interrupted.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from blogquality.errors import Cause, Refusal


@dataclass(frozen=True)
class MarkupLimits:
    """The deepest nesting and the most elements that a page may have and still be parsed."""

    depth: int = 2_000
    elements: int = 500_000


DEFAULT_LIMITS = MarkupLimits()
_HARMLESS_TAGS = 15_000
_HARMLESS_CLONES = 500_000
_MAX_ATTRIBUTES = 2_000
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea|title)[\s>].*?(?:</\1|\Z)"
    r"|(/?)([a-z][^\s/>]*+)([^>]*+))",
    re.I | re.S,
)
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{2 * _MAX_ATTRIBUTES}}}[^<>]*+")
_QUOTED = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?)""")
_NEVER_NESTS = frozenset(
    "area base br col embed hr img input link meta param source track wbr frame "
    "html head body option tbody thead tfoot colgroup form".split()
)
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_UNLIKE_FORMATTING = re.compile(rf"<(?i:{'|'.join(sorted(_FORMATTING))})[\s/]")
_LIGHT = _FORMATTING | {"a", "p", "span", "label", "sub", "sup", "abbr", "cite", "q"}
"""Elements whose end tag does not close the blocks that were opened inside them."""
_CELLS = ("td", "th")
_ENDS_AN_OPEN = {
    **dict.fromkeys(_CELLS, _CELLS),
    **dict.fromkeys(("dd", "dt"), ("dd", "dt")),
    **{name: (name,) for name in ("tr", "li", "p", "a")},
}
_LOOK_BACK = 64


def check_markup(html: str, limits: MarkupLimits) -> None:
    """Raise a Refusal for markup that would be too costly to parse."""
    for tag in _LONG_TAG.findall(html) if len(html) > 10 * _MAX_ATTRIBUTES else ():
        if len(_QUOTED.sub(" ", tag).split()) > _MAX_ATTRIBUTES:
            raise Refusal(Cause.TOO_LARGE, f"an element has over {_MAX_ATTRIBUTES} attributes")
    tags = html.count("<")
    if tags > min(_HARMLESS_TAGS, limits.elements) or (
        tags**2 > 4 * _HARMLESS_CLONES
        and tags * len(_UNLIKE_FORMATTING.findall(html)) > _HARMLESS_CLONES
    ):
        _check_tags(html, limits)


def too_deep(limits: MarkupLimits) -> Refusal:
    return Refusal(
        Cause.TOO_DEEP, f"elements are nested over {limits.depth:,} deep (MAX_NESTING_DEPTH)"
    )


def _check_tags(html: str, limits: MarkupLimits) -> None:
    """An estimate, so depth gets twice the room. The exact depth is checked after parsing."""
    tree = _OpenElements()
    for token in _TOKEN.finditer(html):
        _, closing, name, attributes = token.groups()
        if closing:
            tree.end(name.lower())
            continue
        tree.start(name.lower() if name else "br", attributes)  # a comment or script is a leaf
        if tree.elements > limits.elements:
            raise Refusal(Cause.TOO_LARGE, f"over {limits.elements:,} elements (MAX_PAGE_ELEMENTS)")
        if len(tree.stack) > 2 * limits.depth:
            raise too_deep(limits)


class _OpenElements:
    """A rough model of the parser's stack."""

    def __init__(self) -> None:
        self.stack: list[str] = []
        self.elements = 0
        self._is_open: Counter[str] = Counter()
        self._unclosed: dict[str, list[str]] = {}
        """The attributes of the formatting elements that each new paragraph inherits."""
        self._clones = 0

    def start(self, name: str, attributes: str) -> None:
        self.elements += 1
        if name in _NEVER_NESTS or (self._is_open["svg"] and attributes.endswith("/")):
            return
        if name in _FORMATTING:
            unclosed = self._unclosed.setdefault(name, [])
            if unclosed[-_LOOK_BACK:].count(attributes) < 3:  # parsers keep three of a kind
                unclosed.append(attributes)
                self._clones += 1
        elif name in ("td", "th", "tr"):
            if not self._is_open["table"]:
                return
            self._unclosed, self._clones = {}, 0
        elif name in ("p", "li", "div", "dd", "dt"):
            self.elements += self._clones
        if name in _ENDS_AN_OPEN and (self._is_open[name] or name in ("td", "th", "dd", "dt")):
            self._close_if_near(_ENDS_AN_OPEN[name], through_cells=name == "tr")
        self.stack.append(name)
        self._is_open[name] += 1

    def end(self, name: str) -> None:
        if self._unclosed.get(name):
            self._unclosed[name].pop()
            self._clones -= 1
        if self.stack and self.stack[-1] == name:
            self._pop()
        elif name in _LIGHT:
            self._close_if_near((name,))
        elif self._is_open[name]:
            while self._pop() != name:
                pass

    def _close_if_near(self, names: tuple[str, ...], *, through_cells: bool = False) -> None:
        for distance, name in enumerate(islice(reversed(self.stack), _LOOK_BACK), 1):
            if name in names:
                for _ in range(distance):
                    self._pop()
                return
            if name not in _LIGHT and not (through_cells and name in _CELLS):
                return

    def _pop(self) -> str:
        name = self.stack.pop()
        self._is_open[name] -= 1
        return name
