"""Split a page into labelled blocks, from the top of its tree down, after Block-o-Matic.

The rules are ours. Without rectangles they go by names, order and amounts of text.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import groupby, pairwise
from operator import or_

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.html.boxes import Box
from blogquality.extract.html.landmarks import RUNNING, WORTH, Label, classify
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.outline import BLOCKS, outline
from blogquality.extract.html.page import Page
from blogquality.extract.html.zones import Block
from blogquality.utils.caching import cached_property

BoxOf = Callable[[LexborNode], Box | None]
NUMBER = "data-box"
_UNSEEN = ["script", "style", "noscript", "template", "svg", "select", "textarea"]
_IMAGE_CHARS = 20
_MAX_DEPTH, _MAX_CHILDREN, _MAX_SEGMENTS = 30, 40, 100
_DOMINANT, _SMALL = 0.6, 0.3
_NEAR_PIXELS = 50


@dataclass
class Segment:
    """A region of a page's layout, such as its sidebar: adjacent elements with one label."""

    label: Label
    nodes: list[LexborNode]
    box: Box | None = None
    weight: float = 0
    """The page's weights sum to 1."""

    @cached_property
    def text(self) -> str:
        outlines = (outline(node, DEFAULT_LIMITS) for node in self.nodes)
        return "\n".join(block.text for each in outlines for block in each.blocks)


@dataclass(eq=False)
class _Piece:
    """An element or a text that may become part of a segment."""

    node: LexborNode
    box: Box | None
    size: int = field(init=False)
    label: Label | None = None

    def __post_init__(self) -> None:
        self.size = len(self.node.text(strip=True)) + _IMAGE_CHARS * len(self._select("img"))

    def _select(self, selector: str) -> list[LexborNode]:
        return [] if self.node.tag == "-text" else self.node.css(selector)

    @cached_property
    def link_chars(self) -> int:
        return sum(len(link.text(strip=True)) for link in self._select("a"))

    @cached_property
    def kind_of_teaser(self) -> tuple[str | None, str] | None:
        """Its tag and first class, if it has a heading as a post in a list does."""
        if self.node.tag == "-text" or not self.node.css_first("h2, h3, article, time"):
            return None
        names = (self.node.attributes.get("class") or "").split()
        return (self.node.tag, names[0]) if names else None

    @property
    def prose(self) -> float:
        """A list of posts is all links, so those count too, but less."""
        return self.size - 0.7 * self.link_chars


def segments_of(page: Page) -> list[Segment]:
    """The segments of a page, by its tree alone."""
    return segment(without_unseen(page.new_tree()))


def texts_by_label(page: Page) -> dict[Label, str]:
    """The text of a page's segments. It takes the page's own tree, and its blocks of text."""
    tree, spans = page.take_tree()

    def blocks_of(node: LexborNode) -> list[Block]:
        if node.tag in BLOCKS and (span := spans.get(node.mem_id)) is not None:
            return page.blocks[span.start : span.stop]
        return outline(node, DEFAULT_LIMITS).blocks

    texts: dict[Label, list[str]] = {}
    for each in segment(without_unseen(tree)):
        lines = [block.text for node in each.nodes for block in blocks_of(node)]
        texts.setdefault(each.label, []).append("\n".join(lines))
    return {label: "\n".join(own) for label, own in texts.items()}


def numbered_tree(page: Page) -> LexborHTMLParser:
    """A new tree of the page, in which each element of the body has a number as an attribute."""
    tree = page.new_tree()
    for n, node in enumerate(tree.css("body, body *")):
        node.attrs[NUMBER] = str(n)
    return tree


def without_unseen(tree: LexborHTMLParser) -> LexborNode:
    """The tree's body, after scripts and other unseen elements are removed from the tree."""
    tree.strip_tags(_UNSEEN, recursive=True)
    body = tree.body or tree.root
    assert body
    return body


def segment(body: LexborNode, box_of: BoxOf | None = None) -> list[Segment]:
    """The body's segments, in document order.

    `box_of` gives an element's rectangle, or None if it is not shown.
    """
    whole = _Piece(body, box_of(body) if box_of else None)
    pieces = list(_split(whole, whole, box_of, 0))
    if not pieces:
        return []
    _label_the_rest(pieces, whole)
    turns = [n for n, (a, b) in enumerate(pairwise(pieces)) if a.label is not b.label]
    for piece in pieces[turns[_MAX_SEGMENTS] :] if len(turns) > _MAX_SEGMENTS else ():
        piece.label = Label.ARTICLE  # no page has so many real blocks
    segments = []
    for label, run in groupby(pieces, lambda piece: piece.label or Label.ARTICLE):
        own = list(run)
        boxes = [piece.box for piece in own if piece.box]
        box = reduce(or_, boxes) if boxes else None
        amount = box.area if box and own[0].box else 0
        weight = WORTH[label] * (amount or sum(piece.size for piece in own) or 1) ** 0.5
        segments.append(Segment(label, [piece.node for piece in own], box, weight))
    total = sum(each.weight for each in segments)
    for each in segments:
        each.weight /= total
    return segments


def _split(parent: _Piece, whole: _Piece, box_of: BoxOf | None, depth: int) -> Iterator[_Piece]:
    """Go down through what holds most of the page, until it is running text."""
    children = _children(parent, box_of)
    teasers = Counter(child.kind_of_teaser for child in children)
    running = sum(
        child.size
        for child in children
        if child.node.tag in RUNNING or (child.kind_of_teaser and teasers[child.kind_of_teaser] > 1)
    )
    is_text = running > 0.5 * parent.size or len(children) > _MAX_CHILDREN
    for child in children:
        most = _DOMINANT * whole.prose
        is_dominant = child.size > most and child.prose > most  # the size is known already
        child.label = None if is_dominant else _label_of(child.node)
        if child.label is None and is_text:
            child.label = Label.ARTICLE
        elif child.label is None and depth < _MAX_DEPTH and child.node.tag not in RUNNING:
            if child.size <= 0.15 * whole.size:
                child.label = _label_within(child.node)
            else:
                parts = list(_split(child, whole, box_of, depth + 1))
                if parts and _is_worth_splitting(parts, child, whole):
                    yield from parts
                    continue
        yield child


def _label_of(node: LexborNode) -> Label | None:
    return None if node.tag == "-text" else classify(node.tag or "", node.attributes).label


def _children(parent: _Piece, box_of: BoxOf | None) -> list[_Piece]:
    found = []
    for node in parent.node.iter(include_text=True):
        if node.tag == "-text":
            found.append(_Piece(node, parent.box))
        elif node.is_element_node:
            found.append(_Piece(node, box_of(node) if box_of else None))
    return [piece for piece in found if piece.size]


def _label_within(node: LexborNode) -> Label | None:
    """A small wrapper is whatever the one element inside it is."""
    for _ in range(4):
        inside = [each for each in node.iter() if each.is_element_node and each.text(strip=True)]
        if len(inside) != 1:
            break
        node = inside[0]
        if label := _label_of(node):
            return label
    return None


def _is_worth_splitting(parts: list[_Piece], piece: _Piece, whole: _Piece) -> bool:
    is_named = any(part.label not in (None, Label.ARTICLE) for part in parts)
    return piece.size > 0.9 * whole.size or (is_named and piece.prose > 0.4 * whole.prose)


def _label_the_rest(pieces: list[_Piece], whole: _Piece) -> None:
    """Label the pieces that have no label yet, by where they lie beside the main one."""
    free = [n for n, piece in enumerate(pieces) if piece.label in (None, Label.ARTICLE)]
    main = max(free or range(len(pieces)), key=lambda n: pieces[n].prose)
    pieces[main].label = Label.ARTICLE
    for side, step in ((pieces[:main][::-1], -1), (pieces[main + 1 :], 1)):
        beyond, edge = False, Label.HEADER if step < 0 else Label.FOOTER
        outer = sum(piece.size for piece in side)
        for n, piece in enumerate(side):
            is_edge = outer < _SMALL * whole.size and (n >= len(side) - 2 or beyond)
            if piece.label is None and _in_main(piece.node):
                piece.label = Label.ARTICLE
            elif piece.label is None:
                piece.label = _by_place(piece, pieces[main]) or (
                    edge if is_edge or beyond else Label.ARTICLE
                )
            elif piece.label in (Label.HEADER, Label.FOOTER) and piece.label is not edge:
                piece.label = Label.ARTICLE if not beyond else edge
            beyond |= piece.label is edge
            outer -= piece.size


def _in_main(node: LexborNode) -> bool:
    return bool(node.parent and node.parent.tag in ("main", "article"))


def _by_place(piece: _Piece, main: _Piece) -> Label | None:
    if not piece.box or not main.box:
        return None
    shared = piece.box & main.box
    is_beside = shared.right - shared.left < _NEAR_PIXELS < shared.bottom - shared.top
    is_narrow = piece.box.right - piece.box.left < 0.6 * (main.box.right - main.box.left)
    return (Label.SIDEBAR if is_narrow else Label.ARTICLE) if is_beside else None
