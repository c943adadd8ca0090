"""Write a page again with its blocks as HTML5's `header`, `nav`, `article`, `aside`, `footer`."""

import html
import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.page import Page
from blogquality.extract.html.segments import NUMBER, Segment, numbered_tree

ELEMENTS = {
    Label.HEADER: "header",
    Label.NAVIGATION: "nav",
    Label.ARTICLE: "article",
    Label.SIDEBAR: "aside",
    Label.COMMENTS: "section",
    Label.FOOTER: "footer",
}
_CELLS = ("td", "th", "li", "dd")
_HAS_FIXED_CHILDREN = frozenset("table tbody thead tfoot tr ul ol dl p".split())
_NO_BOX = ' style="all: unset; display: contents"'
_DOCTYPE = re.compile(r"\s*<!DOCTYPE[^>]*>", re.I)


class RewriteMethod(StrEnum):
    """How a block becomes an element."""

    RENAMED = "renamed"
    """Its `div` takes the element's name."""
    WRAPPED = "wrapped"
    """In an element that has no box of its own."""
    ALREADY = "already"
    LEFT = "left"


@dataclass(frozen=True)
class MarkupRange:
    """Adjacent elements of one block, by their numbers, and the methods that suit, best first."""

    element: str
    numbers: tuple[str, ...]
    methods: tuple[RewriteMethod, ...]


def ranges_of(segments: Iterable[Segment]) -> list[MarkupRange]:
    """`segments` are those of a `numbered_tree`."""
    ranges = []
    for segment in segments:
        elements = [node for node in segment.nodes if node.is_element_node and node.parent]
        for _, group in groupby(elements, lambda node: node.parent and node.parent.mem_id):
            nodes, name = list(group), ELEMENTS[segment.label]
            numbers = tuple(node.attributes.get(NUMBER) or "" for node in nodes)
            ranges.append(MarkupRange(name, numbers, _methods(nodes, name)))
    return ranges


def _methods(nodes: list[LexborNode], name: str) -> tuple[RewriteMethod, ...]:
    above, parent = nodes[0].parent, nodes[0].parent
    while above is not None and above.tag != name:
        above = above.parent
    if above is not None or all(node.tag == name for node in nodes):
        return (RewriteMethod.ALREADY,)
    if len(nodes) == 1 and nodes[0].tag == "div":
        return RewriteMethod.RENAMED, RewriteMethod.WRAPPED, RewriteMethod.LEFT
    is_fixed = parent is not None and parent.tag in _HAS_FIXED_CHILDREN
    is_cell = len(nodes) == 1 and nodes[0].tag in _CELLS
    if is_fixed and not is_cell:
        return (RewriteMethod.LEFT,)
    return RewriteMethod.WRAPPED, RewriteMethod.LEFT


def migrated(
    page: Page, methods: Mapping[MarkupRange, RewriteMethod], *, new_doctype: bool = False
) -> str:
    """The page's markup, to be saved as UTF-8. Its links still lead where they did."""
    tree, mark = numbered_tree(page), secrets.token_hex(12)
    nodes = {node.attributes[NUMBER]: node for node in tree.css(f"[{NUMBER}]")}
    # The tree cannot rename or move a node, so marks in its text say where that is to be done.
    for each, method in methods.items():
        first, last = nodes[each.numbers[0]], nodes[each.numbers[-1]]
        if first.tag in _CELLS and (children := list(first.iter(include_text=True))):
            first, last = children[0], children[-1]
        if method in (RewriteMethod.RENAMED, RewriteMethod.WRAPPED):
            first.insert_before(f"{mark}({method}:{each.element})")
            last.insert_after(f"{mark}(/{method}:{each.element})")
    for node in nodes.values():
        del node.attrs[NUMBER]
    text = _with_head(tree, page)
    text = re.sub(rf"{mark}\(renamed:(\w+)\)<div", r"<\1", text)
    text = re.sub(rf"</div>{mark}\(/renamed:(\w+)\)", r"</\1>", text)
    text = re.sub(rf"{mark}\(wrapped:(\w+)\)", rf"<\1{_NO_BOX}>", text)
    text = re.sub(rf"{mark}\(/wrapped:(\w+)\)", r"</\1>", text)
    return "<!DOCTYPE html>" + _DOCTYPE.sub("", text, count=1) if new_doctype else text


def _with_head(tree: LexborHTMLParser, page: Page) -> str:
    for node in tree.css("meta[charset], meta[http-equiv=content-type i], base[href]"):
        node.decompose()
    own = f'<meta charset="utf-8"><base href="{html.escape(page.base)}">'
    return re.sub(r"<head(?: [^>]*)?>", lambda head: head[0] + own, tree.html or "", count=1)
