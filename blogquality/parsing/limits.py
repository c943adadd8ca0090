"""Bounds on markup, checked before the HTML parser sees it.

The HTML5 algorithm is quadratic in nesting depth and in the attributes of one element, and it
clones unclosed formatting elements into every later paragraph. A small page can thus cost minutes
or gigabytes, and the parser cannot be interrupted.
"""

import re
from collections import Counter
from dataclasses import dataclass

from blogquality.errors import Cause, Refusal


@dataclass(frozen=True)
class MarkupLimits:
    depth: int = 2_000
    elements: int = 500_000


DEFAULT_LIMITS = MarkupLimits()
_HARMLESS_TAGS = 1_000
_MAX_ATTRIBUTES = 2_000
_TOKEN = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea|title)[\s>].*?(?:</\1|\Z)"
    r"|(/?)([a-z][^\s/>]*+)([^>]*+))",
    re.I | re.S,
)
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{2 * _MAX_ATTRIBUTES}}}[^<>]*+")
_QUOTED = re.compile(r"""=\s*(?:"[^"]*"?|'[^']*'?)""")
_NEVER_NESTS = frozenset(
    "area base br col embed hr img input link meta param source track wbr frame html head body "
    "p li dd dt option tr td th tbody thead tfoot colgroup a form".split()
)
_FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())
_INLINE = _FORMATTING | {"span", "label", "sub", "sup", "abbr", "cite", "q"}


def check_markup(html: str, limits: MarkupLimits) -> None:
    """Raise a Refusal for markup that would be too costly to parse."""
    for tag in _LONG_TAG.findall(html):
        if len(_QUOTED.sub(" ", tag).split()) > _MAX_ATTRIBUTES:
            raise Refusal(Cause.TOO_LARGE, f"an element has over {_MAX_ATTRIBUTES} attributes")
    if html.count("<") > _HARMLESS_TAGS:
        _check_tags(html, limits)


def too_deep(limits: MarkupLimits) -> Refusal:
    return Refusal(
        Cause.TOO_DEEP, f"elements are nested over {limits.depth:,} deep (MAX_NESTING_DEPTH)"
    )


def _check_tags(html: str, limits: MarkupLimits) -> None:
    """Follow the stack of open elements roughly. The exact depth is checked after parsing."""
    stack: list[str] = []
    is_open: Counter[str] = Counter()
    cloned: dict[str, list[str]] = {name: [] for name in _FORMATTING}
    elements = clones = 0
    for token in _TOKEN.finditer(html):
        _, closing, name, attributes = token.groups()
        name = name.lower() if name else "br"  # a comment or script is one childless node
        if closing:
            if cloned.get(name):
                clones -= bool(cloned[name].pop())
            # An inline element's end tag does not close the blocks opened inside it.
            if is_open[name] and (name not in _INLINE or stack[-1] in _INLINE):
                while (top := stack.pop()) != name:
                    is_open[top] -= 1
                    if name in _INLINE and stack[-1] not in _INLINE:
                        break
                else:
                    is_open[name] -= 1
            continue
        elements += 1
        if name in _FORMATTING:
            # Parsers clone at most three elements that are alike in name and attributes.
            counts = cloned[name][-64:].count(token[0]) < 3 and token[0] not in cloned[name][:3]
            cloned[name].append(token[0] if counts else "")
            clones += counts
        elif name in ("p", "li", "div", "dd", "dt"):
            elements += clones
        if elements > limits.elements:
            raise Refusal(Cause.TOO_LARGE, f"over {limits.elements:,} elements (MAX_PAGE_ELEMENTS)")
        if name in _NEVER_NESTS or (is_open["svg"] and attributes.endswith("/")):
            continue
        stack.append(name)
        is_open[name] += 1
        if len(stack) > 2 * limits.depth:
            raise too_deep(limits)
