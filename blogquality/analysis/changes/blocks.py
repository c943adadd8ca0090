"""A page as Vi-DIFF sees it: blocks of texts, links and images."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.blog.posts import listed_posts, may_be_post
from blogquality.extract.hosts import shipped_lists
from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.outline import Outline, outline
from blogquality.extract.html.page import Page, source_of
from blogquality.extract.html.segments import Segment, segments_of
from blogquality.extract.text.words import squeeze

_AD_CANDIDATES = "ins, " + ", ".join(
    f"[{name}*={part} i]"
    for name in ("class", "id")
    for part in ("ad", "sponsor", "promo", "banner", "werb")
)
_AD = re.compile(
    r"(?<![a-z])(?:ads?|adsbygoogle|adsense|advert\w*|sponsor\w*|promo\w*|werbung|carbonads)(?![a-z])",
    re.I,
)
_MAX_ITEMS = 5_000


@dataclass(frozen=True, eq=False)
class DiffItem:
    """A text, link or image within a block: the smallest unit that a diff compares."""

    kind: str
    """`text`, `link` or `image`."""
    name: str
    """The text, the link's text, or the image's `alt`."""
    address: str = ""
    is_ad: bool = False
    is_post: bool = False
    """Whether it links to one of the site's posts."""


@dataclass(eq=False)
class DiffBlock:
    """A segment of a page, such as its article or its sidebar, with the items in it."""

    segment: Segment
    items: list[DiffItem]


def blocks_of(page: Page, segments: list[Segment] | None = None) -> list[DiffBlock]:
    """Split a page into blocks for a diff. `segments` may come from a rendering of it."""
    posts = {urls.identity(url) for url in listed_posts(page)}
    blocks = []
    for segment in segments_of(page) if segments is None else segments:
        items: list[DiffItem] = []
        for node, whole in zip(segment.nodes, segment.outlines, strict=True):
            ads = {part[:3] for box in _ad_boxes(node) for part in _parts(page, box)}
            for kind, name, address, is_paid in _parts(page, node, whole):
                is_ad = is_paid or (kind, name, address) in ads
                is_post = kind == "link" and not is_ad and _is_post(address, page, segment, posts)
                items.append(DiffItem(kind, name, address, is_ad, is_post))
        blocks.append(DiffBlock(segment, items[:_MAX_ITEMS]))
    return blocks


def _is_post(url: str, page: Page, segment: Segment, listed: set[str]) -> bool:
    """Whether a link leads to one of the site's posts.

    Some themes lay an empty link over each teaser, and give posts plain addresses.
    """
    is_own = urls.site_of(url) == urls.site_of(page.url) and may_be_post(url, page.url)
    return urls.identity(url) in listed or (
        is_own and not listed and segment.label is Label.ARTICLE
    )


def _ad_boxes(node: LexborNode) -> Iterator[LexborNode]:
    for box in node.css(_AD_CANDIDATES) if node.is_element_node else ():
        names = f"{box.attributes.get('class')} {box.attributes.get('id')}"
        if (
            _AD.search(re.sub(r"(?:tag|category|has|no)-\S*", "", names))
            and len(box.text()) < 1_000
        ):
            yield box


def _parts(
    page: Page, node: LexborNode, whole: Outline | None = None
) -> Iterator[tuple[str, str, str, bool]]:
    """Yield each item's kind, name and address, and whether its address or `rel` marks an ad."""
    whole, is_ad = whole or outline(node, DEFAULT_LIMITS), shipped_lists().is_ad_or_tracker
    found = [
        (n, 0, "text", b.text, "", False)
        for n, b in enumerate(whole.blocks)
        if b.link_chars < len(b.text.replace(" ", ""))
    ]
    found += [
        (k.block, 1, "link", k.label, url, "sponsored" in k.rel or is_ad(url))
        for k in whole.anchors
        if (url := page.resolve(k.href))
    ]
    for part in sorted(found, key=lambda part: part[:2]):
        yield part[2:]
    for image in node.css("img") if node.is_element_node else ():
        given = image.attributes
        if url := page.resolve(source_of(given) or "data:"):
            yield "image", squeeze(given.get("alt") or ""), url, is_ad(url)
