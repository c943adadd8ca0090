"""Find a page's blogroll, which has no one markup."""

import re
from dataclasses import dataclass

from blogquality.parsing import urls
from blogquality.parsing.page import Page, inside

XFN = frozenset(
    "contact acquaintance friend met co-worker colleague co-resident neighbor child parent "
    "sibling spouse kin muse crush date sweetheart".split()
)
_HEADING = re.compile(
    r"\W*(?:blog ?roll|links|link ?list|friends|friend(?:ly)? links|(?:my )?blog ?list"
    r"|(?:other|favou?rite|recommended) (?:blogs|sites)|blogs i (?:read|follow|like)|linkliste"
    r"|(?:meine )?blog-?liste|freunde|lesenswert|lieblingsblogs|enlaces|mi lista de blogs|liens"
    r"|блогролл?|друзья|ссылки|پیوندها|دوستان|友情链接|友链|友情連結|链接)\W*",
    re.I,
)
_MARKS = ".blogroll #blogroll .links-of-blogroll .widget_links .BlogList .friend-links".split()
_MARKED = inside(_MARKS, "a[href]")
_MAX_LABEL_CHARS = 60


@dataclass(frozen=True)
class Blogroll:
    sites: frozenset[str]
    markup: str | None
    """How it was told: `xoxo`, `class`, `xfn` or `heading`."""


def blogroll_of(page: Page) -> Blogroll:
    def selected(selector: str) -> list[str | None]:
        return [page.resolve(node.attributes.get("href") or "") for node in page.css(selector)]

    ways: dict[str, list[str | None]] = {
        # Some themes call the whole sidebar an XOXO outline; a blogroll has no lists inside it.
        "xoxo": selected(".xoxo:not(:has(ul)) a[href]"),
        "class": selected(_MARKED),
        "xfn": [link.url for link in page.links if XFN.intersection(link.rel)],
        "heading": _under_headings(page),
    }
    own = urls.site_of(page.url)
    sites = {way: {urls.site_of(u) for u in found if u} - {own} for way, found in ways.items()}
    return Blogroll(frozenset().union(*sites.values()), next((w for w in sites if sites[w]), None))


def _under_headings(page: Page) -> list[str | None]:
    """The outgoing links in the blocks that directly follow a heading such as "Blogroll"."""
    outgoing: dict[int, list[str]] = {}
    for link in page.links:
        if not link.is_internal and link.label:
            outgoing.setdefault(link.anchor.block, []).append(link.url)
    found: list[str | None] = []
    in_list = False
    for index, block in enumerate(page.blocks):
        if in_list and index in outgoing and block.tag[0] != "h":
            found += outgoing[index]
        else:
            is_label = len(block.text) < _MAX_LABEL_CHARS and not block.link_chars
            in_list = is_label and block.zone != "content" and bool(_HEADING.fullmatch(block.text))
    return found
