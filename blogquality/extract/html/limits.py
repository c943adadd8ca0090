"""Bounds on markup, which keep the cost of a page linear in its size.

The HTML parser is quadratic in nesting depth, in the attributes of one element and in the number
of distinct names, and it copies unclosed formatting elements into every later paragraph. A small
page can thus cost minutes or gigabytes, and the parser cannot be interrupted. `screening.py` tells
cheaply that most pages are harmless; the others are followed here, tag by tag.
"""

import re
from dataclasses import dataclass

from blogquality.errors import Cause, Refusal
from blogquality.extract.html.open_elements import FORMATTING, OpenElements
from blogquality.extract.html.tokens import attribute_names, tokens


@dataclass(frozen=True)
class MarkupLimits:
    """The deepest nesting and the most elements that a page may have and still be parsed."""

    depth: int = 2_000
    elements: int = 500_000


DEFAULT_LIMITS = MarkupLimits()
MAX_ATTRIBUTES = 2_000
MAX_FORMATTING_DEPTH = 200
_MENDED_FORMATTING_DEPTH = 8
_MAX_NAMES = 20_000
_DEPTH_SUM_PER_LEVEL = 25_000
"""With the default limits, 500,000 tags may lie 100 deep on average, and 25,000 tags 2,000 deep."""
_STANDARDS_MODE = re.compile(r"<!doctype html(?:\s*>|[^>]{0,100}http)", re.I)


def allowed_copies(tags: int) -> int:
    """How many copies of formatting elements a page with so many tags may cause."""
    return 1_000 + 2 * tags


def too_deep(limits: MarkupLimits) -> Refusal:
    return Refusal(
        Cause.TOO_DEEP, f"elements are nested over {limits.depth:,} deep (MAX_NESTING_DEPTH)"
    )


def bounded(html: str, limits: MarkupLimits) -> str:
    """Markup that is safe to parse. Raises a Refusal for markup that is beyond the limits.

    It is the same markup, unless unclosed formatting elements pile up in it. Then end tags are
    added, so that each ends with its paragraph. The text and its blocks stay as they are.
    """
    try:
        return _Scan(html, limits, mends=False).run()
    except _PileUp:
        pass
    try:
        return _Scan(html, limits, mends=True).run()
    except _PileUp:
        raise Refusal(Cause.TOO_LARGE, "too many formatting elements overlap") from None


class _PileUp(Exception):
    """Formatting elements are nested or copied beyond all proportion."""


class _Scan:
    def __init__(self, html: str, limits: MarkupLimits, *, mends: bool) -> None:
        self._html, self._limits, self._mends = html, limits, mends
        self._open = OpenElements(quirks=not _STANDARDS_MODE.search(html, 0, 1_000))
        self._names: set[str] = set()
        self._root_attributes: set[str] = set()
        self._pieces: list[str] = []
        self._copied_to = 0

    def run(self) -> str:
        opened, limits = self._open, self._limits
        most_copies = allowed_copies(self._html.count("<"))
        most_depth_sum = _DEPTH_SUM_PER_LEVEL * max(limits.depth, DEFAULT_LIMITS.depth)
        position = elements = depth_sum = 0
        has_content = False
        for token in tokens(self._html, opened.in_foreign):
            if token.start() > position:
                opened.text()
                has_content = True
            position = token.end()
            is_end, name, attributes, tail = token.groups("")
            name = name.lower()
            self._count_names(name, attributes)
            if is_end:
                opened.end(name)
            elif name:
                if self._mends and has_content and name in FORMATTING:
                    self._end_nested(token.start())
                opened.start(name, attributes, self_closing=tail.endswith("/"))
                has_content = name not in FORMATTING
            if self._mends:
                self._end_left_over(position)

            elements += not is_end or name in ("p", "br")  # these end tags can make an element
            depth_sum += len(opened.stack)
            if opened.copies > most_copies or opened.formatting_depth > MAX_FORMATTING_DEPTH:
                raise _PileUp
            if elements + opened.copies > limits.elements:
                if elements <= limits.elements and not self._mends:
                    raise _PileUp
                detail = f"over {limits.elements:,} elements (MAX_PAGE_ELEMENTS)"
                raise Refusal(Cause.TOO_LARGE, detail)
            if len(opened.stack) > 2 * limits.depth:  # the exact depth is checked after parsing
                raise too_deep(limits)
            if depth_sum > most_depth_sum:
                detail = "too many elements are nested too deep (MAX_NESTING_DEPTH)"
                raise Refusal(Cause.TOO_DEEP, detail)
        return "".join([*self._pieces, self._html[self._copied_to :]])

    def _count_names(self, name: str, attributes: str) -> None:
        self._names.add(name)
        if attributes:
            names = attribute_names(attributes)
            self._names.update(names)
            if name in ("html", "body"):  # each such tag adds its attributes to the first
                self._root_attributes.update(names)
            if max(len(names), len(self._root_attributes)) > MAX_ATTRIBUTES:
                raise Refusal(Cause.TOO_LARGE, f"an element has over {MAX_ATTRIBUTES} attributes")
        if len(self._names) > _MAX_NAMES:
            raise Refusal(Cause.TOO_LARGE, f"over {_MAX_NAMES:,} names of elements and attributes")

    def _end_nested(self, position: int) -> None:
        """Make the next formatting element follow those that are open, not lie inside them."""
        opened = self._open
        while opened.formatting_depth >= _MENDED_FORMATTING_DEPTH:
            top = opened.stack[-1]
            if top.name == "a" or top.name not in FORMATTING:
                return
            self._add_end_tag(top.name, position)
            if opened.stack[-1] is top:
                return

    def _end_left_over(self, position: int) -> None:
        """End the formatting elements that the parser would copy into the next paragraph."""
        while (active := self._open.active) and active[-1].position < 0:
            self._add_end_tag(active[-1].name, position)

    def _add_end_tag(self, name: str, position: int) -> None:
        self._pieces += self._html[self._copied_to : position], f"</{name}>"
        self._copied_to = position
        self._open.end(name)
