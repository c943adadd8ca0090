"""Find a page's blogroll, which has no one markup."""

import re
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from blogquality.blog.link_pages import LinkPage, kind_by_name, kind_of_page
from blogquality.blog.site_lists import site_lists
from blogquality.extract import urls
from blogquality.extract.charset import decode
from blogquality.extract.hosts import shipped_lists
from blogquality.extract.html.page import Page, inside
from blogquality.extract.html.zones import Zone

XFN = frozenset(
    "contact acquaintance friend met co-worker colleague co-resident neighbor child parent "
    "sibling spouse kin muse crush date sweetheart".split()
)
_MARKS = ".blogroll #blogroll .links-of-blogroll .widget_links .BlogList .friend-links".split()
_MARKED = inside(_MARKS, "a[href]")
_LEAST_SITES = {LinkPage.BLOGROLL: 2, LinkPage.MEMBERS: 3, LinkPage.ABOUT: 5, None: 5}
"""How many sites make a list a blogroll, by the kind of its page."""
_OUTLINE = re.compile(r"<outline\s[^<]*", re.I)
_OPML_PATH = re.compile(r"[./]opml(?:\.xml)?$", re.I)
_MAX_OUTLINES = 5_000


@dataclass(frozen=True)
class Blogroll:
    """The other sites that a page recommends in a list of links."""

    urls: frozenset[str]
    markup: str | None
    """How it was told: `xoxo`, `class`, `xfn`, `heading` or `list`."""

    @property
    def sites(self) -> set[str]:
        return {urls.site_of(url) for url in self.urls}


def blogroll_of(page: Page) -> Blogroll:
    """The page's blogroll, from all the ways to mark one. Its `urls` are empty if it has none."""
    kind = kind_of_page(page)
    ways = {
        # Some themes call the whole sidebar an XOXO outline; a blogroll has no lists inside it.
        "xoxo": page.urls_at(".xoxo:not(:has(ul)) a[href]"),
        "class": page.urls_at(_MARKED),
        "xfn": [link.url for link in page.links if XFN.intersection(link.rel)],
        "heading": _under_headings(page, kind),
        "list": _in_lists(page, kind),
    }
    own = urls.site_of(page.url)
    listed = {way: {u for u in found if urls.site_of(u) != own} for way, found in ways.items()}
    return Blogroll(frozenset().union(*listed.values()), next(filter(listed.get, listed), None))


def _in_lists(page: Page, kind: LinkPage | None) -> list[str]:
    """The links in lists of sites. On a page of no kind, such a list may be part of a post.

    There it counts only in a sidebar, or if it is nearly all that the page has.
    """
    lists = list(site_lists(page, _LEAST_SITES[kind]))
    if lists and kind is None:
        text = "".join(b.text for b in page.blocks if b.zone in (Zone.BODY, Zone.CONTENT))
        listed = sum(each.chars for each in lists if not each.is_in_sidebar)
        if listed < 0.8 * len("".join(text.split())) or page.meta("article:published_time"):
            lists = [each for each in lists if each.is_in_sidebar]
    return [url for each in lists for url in each.urls]


def _under_headings(page: Page, kind: LinkPage | None) -> list[str]:
    """The outgoing links in the blocks that directly follow a heading such as "Blogroll"."""
    outgoing: dict[int, list[str]] = {}
    for link in page.links:
        if not link.is_internal and link.label:
            outgoing.setdefault(link.anchor.block, []).append(link.url)
    found: list[str] = []
    in_list = False
    for index, block in enumerate(page.blocks):
        if in_list and index in outgoing and block.tag[0] != "h":
            found += outgoing[index]
        else:
            may_head = not block.link_chars and (block.zone != "content" or kind is not None)
            in_list = (
                may_head and index + 1 in outgoing and kind_by_name(block.text) is LinkPage.BLOGROLL
            )
    # "Links" also heads the author's own profiles.
    return [] if all(map(shipped_lists().is_platform, found)) else found


def opml_links(page: Page) -> list[str]:
    """The files in which a page offers its blogroll to feed readers."""
    linked = (k.url for k in page.links if k.is_internal and _OPML_PATH.search(k.url))
    return [*page.urls_at('[rel~="blogroll" i][href]:is(link, a)'), *linked]


def sites_in_opml(url: str, body: bytes) -> list[str]:
    """Each subscription's home page, or else its feed. Empty if the document is no OPML."""
    if b"<opml" not in body[:2_000].lower():
        return []
    found = []
    for tag in islice(_OUTLINE.finditer(decode(body, "")[0]), _MAX_OUTLINES):
        # These files are often not well-formed, so each tag is read as HTML.
        for node in LexborHTMLParser(tag[0]).css("outline"):
            href = node.attributes.get("htmlurl") or node.attributes.get("xmlurl")
            if href and (site := urls.resolve(url, href)):
                found.append(site)
    return found
