"""One walk over a parsed page, giving its text blocks, its links and the regions they lie in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from blogquality.extract.html.landmarks import classify
from blogquality.extract.html.limits import MarkupLimits, too_deep
from blogquality.extract.html.zones import Block, Region, Zone, assign_zones
from blogquality.extract.text.words import squeeze

UNSEEN = frozenset(
    "head title script style template noscript svg math iframe select textarea noframes".split()
)
BLOCKS = frozenset(
    "address article aside blockquote body button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav "
    "ol p pre section summary table td th tr ul".split()
)
_STRUCTURAL = BLOCKS | {"a", "br", "img"}
"""Other elements only hold text. Highlighted code has thousands, so the walk passes them by."""
_ZONES, _BODY = tuple(Zone), Zone.BODY
_BREAK = "\u2028"
"""Unicode's line separator, which stands for a `<br>` and counts as white space."""
_MAX_NESTED_REGIONS = 30
"""Of one zone. Each costs a pass over its blocks, and only missing end tags nest so many."""
_ANCHOR_CLASS = re.compile(r"anchor|head(?:er|ing)-?link|hash-?link|permalink")
_ANCHOR_SIGN = re.compile(
    r"[\s#¶§🔗\u200b]*|\s*(?:perma|(?:direct |copy )?)link(?: to .*)?\s*", re.I
)
Spans = dict[int, range]
"""Which of an outline's blocks each block element and link holds, by its `mem_id`."""


@dataclass(slots=True)
class Anchor:
    """An `<a href>` as it was written."""

    href: str
    rel: tuple[str, ...]
    block: int
    """The index of the text block in which the link starts, or of the next one."""
    label: str = ""
    has_image: bool = False


@dataclass(slots=True)
class Outline:
    """What one walk finds under an element: its blocks of text, its links and its depth."""

    blocks: list[Block] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    depth: int = 0


def outline(root: LexborNode, limits: MarkupLimits, spans: Spans | None = None) -> Outline:
    """Walk the tree under `root`, and fill `spans`. Raises a Refusal if it is nested too deeply."""
    walk = _Walk()
    walk.run(root, limits, spans)
    assign_zones(walk.result.blocks, walk.regions)
    return walk.result


def is_anchor_sign(link: LexborNode, href: str) -> bool:
    """Whether a link is the "¶" or "Link to heading" that themes put beside a heading."""
    if not href.startswith("#") or not _ANCHOR_CLASS.search(link.attributes.get("class") or ""):
        return False
    return bool(_ANCHOR_SIGN.fullmatch(squeeze("".join(_first_texts(link)))))


def _first_texts(link: LexborNode) -> Iterator[str]:
    return (
        (node.text_content or "")[:200] for node in islice(link.traverse(include_text=True), 20)
    )


def _kinds() -> dict[int, str]:
    """The nodes that the walk attends to, by `tag_id`, which is quicker to get than a name."""
    tree = LexborHTMLParser("<body>text<!-- comment --><?instruction?>")
    assert tree.body
    kinds = {tree.create_node(name).tag_id: name for name in _STRUCTURAL}
    kinds |= {tree.create_node(name).tag_id: "-unseen" for name in UNSEEN}
    for node in tree.body.iter(include_text=True):
        kinds[node.tag_id] = "-text" if node.is_text_node else "-unseen"
    return kinds


_KINDS = _kinds()


class _Walk:
    """The busiest code of a crawl, so it makes few calls for each node."""

    def __init__(self) -> None:
        self.result = Outline()
        self.regions: list[Region] = []
        self.open_regions = dict.fromkeys(_ZONES, 0)
        self.pieces: list[str] = []
        """The text of the block that is being read."""
        self.link_chars = 0
        self.has_break = False
        self.label_pieces: list[str] = []
        """All text within links. A label may span blocks."""
        self.open_links: list[tuple[Anchor, int]] = []

    def run(self, root: LexborNode, limits: MarkupLimits, spans: Spans | None) -> None:
        ancestors: list[tuple[LexborNode, str | None, Region | Anchor | None, int]] = []
        node: LexborNode | None = root
        result, blocks, block_tags = self.result, self.result.blocks, ["body"]
        pieces, open_links, label_pieces = self.pieces, self.open_links, self.label_pieces
        while node is not None or ancestors:
            if node is None:
                node, tag, opened, start = ancestors.pop()
                if tag in BLOCKS:
                    block_tag = block_tags.pop()
                    if pieces:
                        self.end_block(block_tag)
                if opened:
                    self.close(opened)
                if tag and spans is not None:
                    spans[node.mem_id] = range(start, len(blocks))
            elif (tag := _KINDS.get(node.tag_id)) == "-text":
                text = node.text_content or ""
                if pieces or not text.isspace():
                    pieces.append(text)
                    if open_links:
                        label_pieces.append(text)
                        self.link_chars += len(text.strip())
            elif tag != "-unseen":
                opened, child, depth = None, node.first_child, len(ancestors) + 1
                if tag in BLOCKS:
                    if pieces:
                        self.end_block(block_tags[-1])
                    block_tags.append(tag)
                    if zone := classify(tag, node.attributes).zone:
                        opened = self.open_region(zone)
                elif tag:
                    opened = self.enter_inline(node, tag)
                    if opened and opened.href[:1] == "#" and is_anchor_sign(node, "#"):
                        child = None
                ancestors.append((node, tag, opened, len(blocks)))
                if depth > result.depth:
                    result.depth = depth
                    if depth > limits.depth:
                        raise too_deep(limits)
                node = child
                continue
            node = node.next if ancestors else None
        self.end_block("body")

    def open_region(self, zone: Zone) -> Region | None:
        if self.open_regions[zone] == _MAX_NESTED_REGIONS:
            return None
        self.open_regions[zone] += 1
        self.regions.append(Region(zone, len(self.result.blocks)))
        return self.regions[-1]

    def enter_inline(self, node: LexborNode, tag: str) -> Anchor | None:
        if tag == "a":
            attributes = node.attributes
            if "href" in attributes:
                rel = tuple(given.lower().split()) if (given := attributes.get("rel")) else ()
                anchor = Anchor((attributes["href"] or "").strip(), rel, len(self.result.blocks))
                self.result.anchors.append(anchor)
                self.open_links.append((anchor, len(self.label_pieces)))
                return anchor
        elif tag == "br":
            self.pieces.append(_BREAK)
            self.has_break = True
            if self.open_links:
                self.label_pieces.append(" ")
        elif self.open_links:
            self.open_links[-1][0].has_image = True
        return None

    def close(self, opened: Region | Anchor) -> None:
        if isinstance(opened, Region):
            opened.stop = len(self.result.blocks)
            self.open_regions[opened.zone] -= 1
        else:
            start = self.open_links.pop()[1]
            opened.label = squeeze("".join(self.label_pieces[start : start + 200]))

    def end_block(self, tag: str) -> None:
        if text := squeeze(written := "".join(self.pieces)):
            link_chars = self.link_chars if self.link_chars < len(text) else len(text)
            lines = sum(map(bool, map(str.strip, written.split(_BREAK)))) if self.has_break else 1
            self.result.blocks.append(Block(text, tag, link_chars, _BODY, lines - 1))
        if self.open_links:
            self.label_pieces.append(" ")
        self.pieces.clear()
        self.has_break = False
        self.link_chars = 0
