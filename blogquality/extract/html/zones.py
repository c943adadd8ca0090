"""Tell a page's main text from what surrounds it.

landmarks.py says which zone each element claims. Here the claims are checked against the amount of
prose in them, and each block of text gets its zone.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate


class Zone(StrEnum):
    """What a block of text is to its page: part of a post, or something around it."""

    CONTENT = "content"
    """Marked as the text of a post."""
    BODY = "body"
    """Not marked as anything."""
    CODE = "code"
    CHROME = "chrome"
    """Menus, headers, footers, sidebars, bylines, sharing buttons, forms, hidden text."""
    COMMENTS = "comments"
    NOTICE = "notice"
    """A cookie or consent notice."""


@dataclass(slots=True)
class Block:
    """A run of text between two block-level tags."""

    text: str
    tag: str
    link_chars: int
    zone: Zone
    breaks: int = 0
    """How many `<br>` part its text into lines. They are spaces in `text`."""

    @property
    def prose_chars(self) -> int:
        return 0 if 2 * self.link_chars > len(self.text) else len(self.text) - self.link_chars


@dataclass(slots=True)
class Region:
    """The blocks inside an element that hints at a zone."""

    zone: Zone
    start: int
    stop: int = 0


_BODY = Zone.BODY  # in Python 3.11 an enum's members are slow to look up
_PEERS = {Zone.NOTICE: Zone.COMMENTS, Zone.CODE: Zone.CHROME}
"""Zones that are assigned together with another, outer regions first."""
_PARAGRAPH_CHARS, _FEWEST_PARAGRAPHS = 200, 3
_CONSENT = re.compile(
    r"consent|privacy|accept|agree|partners|browser|website|this site|einwillig|datenschutz"
    r"|zustimm|webseite|confidentialit|соглас",
    re.I,
)


def assign_zones(blocks: list[Block], regions: list[Region]) -> None:
    """Give each block its zone. Regions come in document order, outer before inner."""
    by_zone: defaultdict[Zone, list[Region]] = defaultdict(list)
    for region in regions:
        if region.stop > region.start or region.zone is Zone.CONTENT:
            by_zone[_PEERS.get(region.zone, region.zone)].append(region)
    content = by_zone[Zone.CONTENT]
    for index, block in enumerate(blocks):
        # Within a post, talk of cookies and consent is the post's subject.
        is_notice = ("ookie" in block.text or "куки" in block.text) and _CONSENT.search(block.text)
        if is_notice and not any(r.start <= index < r.stop for r in content[:100]):
            block.zone = Zone.NOTICE
    if by_zone[Zone.COMMENTS]:
        _set_unless_around_post(blocks, by_zone[Zone.COMMENTS], content)
    if by_zone[Zone.CHROME]:
        undecided = [block for block in blocks if block.zone is _BODY]
        _set_unless_most_prose(blocks, by_zone[Zone.CHROME])
        is_empty_post = any(region.start == region.stop for region in content)
        if not is_empty_post and not any(b.zone is _BODY and b.prose_chars for b in undecided):
            _set_by_paragraphs(blocks, by_zone[Zone.CHROME], undecided)
    for region in content:
        _set_zone(blocks, region)


def _set_unless_around_post(
    blocks: list[Block], regions: list[Region], content: list[Region]
) -> None:
    """Wrappers get the classes of comments too, as in `<div class="post-and-comments">`."""
    marks = [block.tag == "h1" for block in blocks]
    for region in content:
        if region.stop > region.start:
            marks[region.start] = True
    marks_before = [0, *accumulate(marks)]
    for region in regions:
        if marks_before[region.stop] == marks_before[region.start]:
            _set_zone(blocks, region)


def _set_by_paragraphs(blocks: list[Block], regions: list[Region], undecided: list[Block]) -> None:
    """A second try, if no prose is left: the blurbs of large menus may have outweighed the post."""
    if sum(block.prose_chars >= _PARAGRAPH_CHARS for block in undecided) >= _FEWEST_PARAGRAPHS:
        for block in undecided:
            block.zone = _BODY
        _set_unless_most_prose(blocks, regions, _PARAGRAPH_CHARS)


def _set_unless_most_prose(blocks: list[Block], regions: list[Region], least: int = 0) -> None:
    """Whatever holds most of the prose is no sidebar, whatever it calls itself.

    Only the blocks of at least so many characters count.
    """
    sizes = [b.prose_chars if b.zone is _BODY and len(b.text) >= least else 0 for b in blocks]
    prose_before = [0, *accumulate(sizes)]
    for region in regions:
        prose = prose_before[region.stop] - prose_before[region.start]
        if prose < 200 or prose <= 0.6 * prose_before[-1] or region.zone is Zone.CODE:
            _set_zone(blocks, region)


def _set_zone(blocks: list[Block], region: Region) -> None:
    """The first zone that a block gets is the one that it keeps."""
    for block in blocks[region.start : region.stop]:
        if block.zone is _BODY:
            block.zone = region.zone


def main_blocks(blocks: list[Block]) -> list[Block]:
    """A page's main text: the marked content if that is most of the prose, or else all prose."""
    zones = Zone.CONTENT, Zone.BODY
    prose = [b for b in blocks if b.zone in zones and b.prose_chars]
    content = [b for b in prose if b.zone is not _BODY]
    if 2 * sum(b.prose_chars for b in content) > sum(b.prose_chars for b in prose):
        return content
    return prose
