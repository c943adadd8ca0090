"""Find lists of links to other sites' home pages by their shape, whatever their markup."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from blogquality.extract import urls
from blogquality.extract.hosts import shipped_lists
from blogquality.extract.html.landmarks import HEADINGS, Label, classify
from blogquality.extract.html.page import Page
from blogquality.extract.html.vocabulary import name_pattern, plain_names
from blogquality.sites.owners import have_one_owner

_HOME_PATH = re.compile(r"(?:/[~@]?\w{1,20})?/?")
_CREDIT = re.compile(r"powered by|built with|\btheme\b|©|&copy|\bcopyright\b|驱动|主题", re.I)
_CREDIT_CHARS = 200
_NO_FRIENDS = name_pattern(
    r"social\w*|shar(?:e|ing)|sponsor\w*|partners?|ads?|advert\w*|credits?|badges?|projects?"
    r"|\w*comments|follow me|contact|elsewhere|werbung|publicidad|реклама|赞助|广告"
)
_FRAME = (Label.HEADER, Label.NAVIGATION, Label.FOOTER, Label.COMMENTS)
_MAX_LINKS, _MAX_LISTS = 2_000, 50
_MAX_CARD_DEPTH = 8
"""How many elements may lie between a list and a link in one of its entries."""
_MAX_ENTRY_CHARS = 300
_MAX_JOINING_LETTERS = 5
_MAX_NAME_LETTERS = 20


class SiteList(NamedTuple):
    """An element whose entries each lead to another site."""

    urls: list[str]
    chars: int
    """The length of its text, less spaces."""
    is_in_sidebar: bool


def is_credit(text: str) -> bool:
    """Whether a line names the theme, the engine or the copyright holder."""
    return len(text) < _CREDIT_CHARS and bool(_CREDIT.search(text))


def site_lists(page: Page, least: int) -> Iterator[SiteList]:
    """The lists with at least so many sites, less those in menus, footers and comments."""
    homes = {k.url for k in page.links if not k.is_internal and _is_home(k.url)}
    if len(homes) < least:
        return
    links = [(node, url) for node in page.css("a[href]") if (url := _target(node, page)) in homes]
    chains = [(url, [*islice(_ancestors(a), _MAX_CARD_DEPTH)]) for a, url in links[:_MAX_LINKS]]
    sites: defaultdict[int, set[str]] = defaultdict(set)
    for url, chain in chains:
        for node in chain:
            sites[node.mem_id].add(urls.identity(url))
    # A link belongs to the smallest element that holds enough sites.
    smallest = (next((k for k in c if len(sites[k.mem_id]) >= least), None) for _, c in chains)
    for node in islice({k.mem_id: k for k in smallest if k}.values(), _MAX_LISTS):
        if found := _as_list(node, page, least):
            yield found


def _as_list(element: LexborNode, page: Page, least: int) -> SiteList | None:
    around = [element, *_ancestors(element)]
    region = _region_of(around, page)
    if region in _FRAME or _is_for_others(around):
        return None
    found: list[str] = []
    entries = others = 0
    for entry in element.iter():
        anchors = entry.css("a[href]")
        if not anchors or classify(entry.tag or "", entry.attributes).label in _FRAME:
            continue
        links = [(a, url) for a in anchors if (url := _target(a, page))]
        targets = [url for _, url in links]
        if len(_homes(targets)) >= least:
            continue  # a list of its own, which says nothing about what is beside it
        if targets and _chars(entry) <= _MAX_ENTRY_CHARS * len({*targets}):
            entries += 1
            found += (url for a, url in links if not _is_for_others([*_ancestors(a, element)]))
        else:
            others += len(targets) or any(_is_own(a, page) for a in anchors)
    homes = _homes(found)
    joining = sum(map(str.isalpha, element.text(deep=False)))
    is_sentence = joining > _MAX_JOINING_LETTERS * len(homes) and not element.css_first("br")
    if len(homes) < max(least, len({*found}) / 2) or others > entries or is_sentence:
        return None
    return SiteList(found, _chars(element), region is Label.SIDEBAR)


def _region_of(around: list[LexborNode], page: Page) -> Label | None:
    """The part of the layout in which an element lies, given with its ancestors."""
    labels = [classify(node.tag or "", node.attributes).label for node in around]
    if Label.FOOTER in labels:
        return Label.FOOTER
    for node, label in zip(around, labels, strict=True):
        if node.tag in ("main", "article"):
            break
        # Lists get names such as "friends-menu" too, but a site's menu leads to its own pages.
        is_in_doubt = label is Label.NAVIGATION and node.tag != "nav"
        if label and (not is_in_doubt or any(_is_own(a, page) for a in node.css("a[href]"))):
            return label
    return Label.SIDEBAR if Label.SIDEBAR in labels else None


def _target(anchor: LexborNode, page: Page) -> str | None:
    """Where a link leads, if it could be a list's entry.

    Links within a sentence cannot, nor those to the author's profiles, to advertisers or to themes.
    """
    url = page.resolve((anchor.attributes.get("href") or "").strip())
    if not url or have_one_owner(url, page.url) or shipped_lists().kinds_of(url):
        return None
    if {"me", "sponsored", "license"} & {*(anchor.attributes.get("rel") or "").lower().split()}:
        return None
    before = (anchor.prev.text_content if anchor.prev else None) or ""
    is_in_sentence = sum(map(str.isalpha, before)) > _MAX_NAME_LETTERS
    return None if is_in_sentence or is_credit(f"{before} {anchor.text()}") else url


def _is_own(anchor: LexborNode, page: Page) -> bool:
    href = anchor.attributes.get("href") or "#"
    return href[0] != "#" and urls.site_of(page.resolve(href) or page.url) == urls.site_of(page.url)


def _homes(found: list[str]) -> set[str]:
    return {urls.identity(url) for url in found if _is_home(url)}


def _is_home(url: str) -> bool:
    return "?" not in urls.without_tracking(url) and bool(_HOME_PATH.fullmatch(urls.path_of(url)))


def _is_for_others(around: list[LexborNode]) -> bool:
    """Whether an element, given with its ancestors, is hidden or is named for sponsors or such."""
    for node in around:
        style = (node.attributes.get("style") or "").replace(" ", "").lower()
        if "hidden" in node.attributes or re.search(r"display:none|(?:left|top):-\d{3}", style):
            return True
    for node in around[:2]:
        names = f"{node.attributes.get('class') or ''} {node.id or ''}"
        before = node.prev
        while before and not before.is_element_node:
            before = before.prev
        heading = before.text().lower() if before and before.tag in HEADINGS else ""
        if node.tag != "body" and _NO_FRIENDS.search(f"{plain_names(names)} {heading}"):
            return True
    return False


def _ancestors(node: LexborNode, below: LexborNode | None = None) -> Iterator[LexborNode]:
    while (parent := node.parent) and parent.tag != "html":
        if below and parent.mem_id == below.mem_id:
            return
        yield (node := parent)


def _chars(node: LexborNode) -> int:
    return len("".join(node.text().split()))
