"""Find the elements that a page's own styles keep from the reader."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import ancestors
from blogquality.extract.html.colors import background_of, color_of
from blogquality.extract.html.page import Page

_TRICKS = {
    "off the screen": re.compile(r"(?:^|;)(?:left|top|right|text-indent|margin-left):-\d{3,}"),
    "in a tiny font": re.compile(r"font-size:(?:0|[01](?:\.\d+)?p[xt]|0(?:em|%))(?:;|!|$)"),
    "in a box of no size": re.compile(
        r"^(?=.*overflow:hidden)(?=(?:.*;)?(?:height|width):[01](?:px)?(?:;|$))"
    ),
}
# Menus, tabs and dialogs are hidden this way until they are wanted.
_UNDISPLAYED = re.compile(r"display:none|visibility:hidden")
_FOR_GOOD_REASON = re.compile(
    r"sr-only|screen-?reader|visually-?hidden|assistive|skip|menu|nav|modal|dialog|dropdown|share"
    r"|search|reply|tab|slide|spoiler|katex|mathjax|logo|panel|drawer|popup|collaps|svg|shariff|consent",
    re.I,
)
_SIMPLE_RULE = re.compile(r"(?<=[{}])\s*([.#][A-Za-z_][\w-]{0,60})\s*\{([^{}]{1,400})(?=\})")
_MAX_RULES = 20
_MAX_ANCESTORS = 30


@dataclass(frozen=True)
class HiddenElement:
    """An element that the reader cannot see, and the way in which it is hidden."""

    node: LexborNode
    how: str
    is_trick: bool
    """False for `display: none` and the like, which has many honest uses."""


def hidden_elements(page: Page) -> list[HiddenElement]:
    """The outermost hidden elements, less menus and text for screen readers."""
    found: dict[int, HiddenElement] = {}
    for node, how in _candidates(page):
        lineage = [node, *ancestors(node, _MAX_ANCESTORS)]
        near = (
            f"{n.tag} {n.attributes.get('class')} {n.id}"
            for n in lineage[:3]
            if n.tag not in ("body", "html")
        )
        if not any(n.mem_id in found for n in lineage) and not _FOR_GOOD_REASON.search(
            " ".join(near)
        ):
            found[node.mem_id] = HiddenElement(node, how, how != "not displayed")
    return list(found.values())


def _candidates(page: Page) -> Iterator[tuple[LexborNode, str]]:
    has_backgrounds = page.has("[bgcolor], [style*=background i]")
    inherited: dict[int, str | None] = {}

    def background(node: LexborNode, levels: int) -> str | None:
        if node.mem_id not in inherited:
            parent = next(ancestors(node), None) if levels else None
            inherited[node.mem_id] = background_of(node) or (
                background(parent, levels - 1) if parent else None
            )
        return inherited[node.mem_id]

    for node in page.css("[style], font[color]"):
        attributes = node.attributes
        if node.tag in ("html", "body"):
            continue
        if how := _how((attributes.get("style") or "")[:1000]):
            yield node, how
        # An element with a class may have its background from a style sheet that we lack.
        elif has_backgrounds and "class" not in attributes:
            color = color_of(node)
            if color and color == background(node, _MAX_ANCESTORS):
                yield node, "in its background's colour"
    sheets = "}" + "}".join(node.text() for node in page.css("style"))
    rules = [(s, how) for s, body in _SIMPLE_RULE.findall(sheets) if (how := _how(body)) in _TRICKS]
    for selector, how in rules[:_MAX_RULES]:
        yield from ((node, how) for node in page.css(selector))


@lru_cache(maxsize=4096)
def _how(style: str) -> str:
    style = "".join(style.lower().split())
    trick = next((how for how, pattern in _TRICKS.items() if pattern.search(style)), "")
    return trick or ("not displayed" if _UNDISPLAYED.search(style) else "")
