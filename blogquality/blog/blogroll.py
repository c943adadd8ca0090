"""Find a page's blogroll, which has no one markup."""

import re
from dataclasses import dataclass

from blogquality.extract import urls
from blogquality.extract.html.page import Page, inside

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
_OWN_PAGE = re.compile(
    r"/(?:blog-?roll|links?|friends?|friend-?links?|linkliste|友链|%E5%8F%8B%E9%93%BE)(?:\.html?|/)?$",
    re.I,
)


@dataclass(frozen=True)
class Blogroll:
    """The other sites that a page recommends in a list of links."""

    urls: frozenset[str]
    markup: str | None
    """How it was told: `xoxo`, `class`, `xfn` or `heading`."""

    @property
    def sites(self) -> set[str]:
        return {urls.site_of(url) for url in self.urls}


def is_blogroll_page(url: str) -> bool:
    return bool(_OWN_PAGE.search(urls.path_of(url)))


def blogroll_pages(home: Page) -> list[str]:
    """The links to a separate page for the blogroll, such as `/links/`, which many blogs have."""
    return [link.url for link in home.links if link.is_internal and is_blogroll_page(link.url)]


def blogroll_of(page: Page) -> Blogroll:
    """The page's blogroll, from all the ways to mark one. Its `urls` are empty if it has none."""
    ways = {
        # Some themes call the whole sidebar an XOXO outline; a blogroll has no lists inside it.
        "xoxo": page.urls_at(".xoxo:not(:has(ul)) a[href]"),
        "class": page.urls_at(_MARKED),
        "xfn": [link.url for link in page.links if XFN.intersection(link.rel)],
        "heading": _under_headings(page),
    }
    own = urls.site_of(page.url)
    listed = {way: {u for u in found if urls.site_of(u) != own} for way, found in ways.items()}
    return Blogroll(frozenset().union(*listed.values()), next(filter(listed.get, listed), None))


def _under_headings(page: Page) -> list[str]:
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
            is_label = len(block.text) < _MAX_LABEL_CHARS and not block.link_chars
            in_list = is_label and block.zone != "content" and bool(_HEADING.fullmatch(block.text))
    return found
