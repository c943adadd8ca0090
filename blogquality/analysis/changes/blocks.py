"""A page as Vi-DIFF sees it: blocks of texts, links and images."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.hosts import shipped_lists
from blogquality.extract.html.landmarks import Label
from blogquality.extract.html.limits import DEFAULT_LIMITS
from blogquality.extract.html.outline import BLOCKS, Spans, outline
from blogquality.extract.html.page import Page, source_of
from blogquality.extract.html.segments import Segment, segments_of
from blogquality.extract.text.words import squeeze
from blogquality.posts.entries import listed_posts
from blogquality.posts.identity import post_key
from blogquality.posts.url_kinds import may_be_post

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
_MAX_ANCESTORS = 30


@dataclass(frozen=True, eq=False)
class Ancestor:
    """An element of one version of a page. Its `mem_id` is only unique while that tree lives."""

    mem_id: int


@dataclass(frozen=True, eq=False)
class DiffItem:
    """A text, link or image within a block: the smallest unit that a diff compares."""

    kind: str
    """`text`, `link` or `image`."""
    name: str
    """The text, the link's text, or the image's `alt`."""
    url: str = ""
    key: str = ""
    """The URL as it is compared: the same after a move to HTTPS, or with tracking parameters."""
    is_ad: bool = False
    is_post: bool = False
    """Whether it links to one of the site's posts."""
    ancestors: tuple[Ancestor, ...] = ()
    """The elements that hold it, the innermost first."""

    @property
    def content(self) -> tuple[str, str, str]:
        return self.kind, self.name, self.key


@dataclass(eq=False)
class DiffBlock:
    """A segment of a page, such as its article or its sidebar, with the items in it."""

    segment: Segment
    items: list[DiffItem]


def blocks_of(page: Page, segments: list[Segment] | None = None) -> list[DiffBlock]:
    """Split a page into blocks for a diff. `segments` may come from a rendering of it."""
    home = urls.origin_of(page.url) + "/"
    posts = {urls.identity(url) for url in listed_posts(page, home)}
    blocks, paths = [], dict[int, tuple[Ancestor, ...]]()
    for segment in segments_of(page) if segments is None else segments:
        items: list[DiffItem] = []
        for node in segment.nodes:
            ads = {part[:3] for box in _ad_boxes(node) for part in _parts(page, box)}
            for kind, name, url, is_paid, holder in _parts(page, node):
                is_ad = is_paid or (kind, name, url) in ads
                is_post = kind == "link" and not is_ad and _is_post(url, home, segment, posts)
                key = post_key(url) if kind == "link" else url and urls.identity(url)
                items.append(DiffItem(kind, name, url, key, is_ad, is_post, _path(holder, paths)))
        blocks.append(DiffBlock(segment, items[:_MAX_ITEMS]))
    return blocks


def _path(element: LexborNode, known: dict[int, tuple[Ancestor, ...]]) -> tuple[Ancestor, ...]:
    """An element and the nearest of its ancestors. `known` has those that were asked for before."""
    below, node = list[int](), element
    while node.mem_id not in known and node.parent is not None:
        below.append(node.mem_id)
        node = node.parent
    path = known.get(node.mem_id, ())
    for number in reversed(below):
        path = known[number] = (Ancestor(number), *path[:_MAX_ANCESTORS])
    return path


def _is_post(url: str, home: str, segment: Segment, listed: set[str]) -> bool:
    """Whether a link leads to one of the site's posts.

    Some themes lay an empty link over each teaser, and give posts plain URLs.
    """
    is_own = urls.site_of(url) == urls.site_of(home) and may_be_post(url, home)
    return urls.identity(url) in listed or (
        is_own and not listed and segment.label is Label.ARTICLE
    )


def _ad_boxes(node: LexborNode) -> Iterator[LexborNode]:
    for box in node.css(_AD_CANDIDATES) if node.is_element_node else ():
        names = f"{box.attributes.get('class')} {box.attributes.get('id')}"
        names = re.sub(r"(?:tag|category|has|no)-\S*", "", names)
        if _AD.search(names) and len(box.text()) < 1_000:
            yield box


def _parts(page: Page, node: LexborNode) -> Iterator[tuple[str, str, str, bool, LexborNode]]:
    """Yield each item in the page's order.

    It has its kind, name and URL, whether its URL or `rel` marks an ad, and its element.
    """
    spans: Spans = {}
    whole, is_ad = outline(node, DEFAULT_LIMITS, spans), shipped_lists().is_ad_or_tracker
    elements = [k for k in node.traverse() if k.mem_id in spans] if node.is_element_node else []
    holders, anchors = [node] * len(whole.blocks), iter(whole.anchors)
    found: list[tuple[int, int, str, str, str, bool, LexborNode]] = []
    for element in elements:
        span = spans[element.mem_id]
        if element.tag in BLOCKS:
            holders[span.start : span.stop] = [element] * len(span)
        elif element.tag == "a" and "href" in element.attributes:
            link = next(anchors)
            if url := page.resolve(link.href):
                is_paid = "sponsored" in link.rel or is_ad(url)
                found.append((link.block, 1, "link", link.label, url, is_paid, element))
        elif element.tag == "img" and (
            url := page.resolve(source_of(given := element.attributes) or "data:")
        ):
            name = squeeze(given.get("alt") or "")
            found.append((span.start, 1, "image", name, url, is_ad(url), element))
    found += [
        (n, 0, "text", block.text, "", False, holders[n])
        for n, block in enumerate(whole.blocks)
        if block.link_chars < len(block.text.replace(" ", ""))
    ]
    return (part[2:] for part in sorted(found, key=lambda part: part[:2]))
