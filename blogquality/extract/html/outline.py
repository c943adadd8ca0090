"""One walk over a parsed page, giving its text blocks, its links and the regions they lie in."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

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


class _Walk:
    def __init__(self) -> None:
        self.result = Outline()
        self.regions: list[Region] = []
        self.open_regions: Counter[Zone] = Counter()
        self.pieces: list[str] = []
        self.block_start = 0
        self.link_chars = 0
        self.block_tags = ["body"]
        self.open_links: list[tuple[Anchor, int]] = []

    def run(self, root: LexborNode, limits: MarkupLimits, spans: Spans | None) -> None:
        ancestors: list[tuple[LexborNode, str, Region | Anchor | None, int]] = []
        node: LexborNode | None = root
        result, blocks, pieces = self.result, self.result.blocks, self.pieces
        while node is not None or ancestors:
            if node is None:
                node, tag, opened, start = ancestors.pop()
                if tag in _STRUCTURAL:
                    self.leave(tag, opened)
                    if spans is not None:
                        spans[node.mem_id] = range(start, len(blocks))
            elif (tag := node.tag or "-") == "-text":
                text = node.text_content or ""
                if self.block_start < len(pieces) or not text.isspace():
                    pieces.append(text)
                    if self.open_links:
                        self.link_chars += len(text.strip())
            elif tag[0] != "-" and tag not in UNSEEN:
                opened = self.enter(node, tag) if tag in _STRUCTURAL else None
                ancestors.append((node, tag, opened, len(blocks)))
                if len(ancestors) > result.depth:
                    result.depth = len(ancestors)
                    if len(ancestors) > limits.depth:
                        raise too_deep(limits)
                is_sign = (
                    type(opened) is Anchor and opened.href[:1] == "#" and is_anchor_sign(node, "#")
                )
                node = None if is_sign else node.first_child
                continue
            node = node.next if ancestors else None
        self.end_block()

    def enter(self, node: LexborNode, tag: str) -> Region | Anchor | None:
        if tag in BLOCKS:
            if self.block_start < len(self.pieces):
                self.end_block()
            self.block_tags.append(tag)
            zone = classify(tag, node.attributes).zone
            if zone and self.open_regions[zone] < _MAX_NESTED_REGIONS:
                self.open_regions[zone] += 1
                self.regions.append(Region(zone, len(self.result.blocks)))
                return self.regions[-1]
        elif tag == "a":
            attributes = node.attributes
            if "href" in attributes:
                rel = tuple((attributes.get("rel") or "").lower().split())
                anchor = Anchor((attributes["href"] or "").strip(), rel, len(self.result.blocks))
                self.result.anchors.append(anchor)
                self.open_links.append((anchor, len(self.pieces)))
                return anchor
        elif tag == "br":
            self.pieces.append(" ")
        elif tag == "img" and self.open_links:
            self.open_links[-1][0].has_image = True
        return None

    def leave(self, tag: str, opened: Region | Anchor | None) -> None:
        if tag in BLOCKS:
            if self.block_start < len(self.pieces):
                self.end_block()
            self.block_tags.pop()
            if isinstance(opened, Region):
                opened.stop = len(self.result.blocks)
                self.open_regions[opened.zone] -= 1
        elif opened is not None:
            anchor, start = self.open_links.pop()
            anchor.label = squeeze("".join(self.pieces[start : start + 200]))

    def end_block(self) -> None:
        if text := squeeze("".join(self.pieces[self.block_start :])):
            link_chars = min(self.link_chars, len(text))
            self.result.blocks.append(Block(text, self.block_tags[-1], link_chars, Zone.BODY))
        self.pieces.append(" ")  # parts the label of a link that spans blocks
        self.block_start = len(self.pieces)
        self.link_chars = 0
