"""The kinds of block, and what an element's tag, role and names say of its kind."""

import re
from enum import StrEnum
from functools import lru_cache

from selectolax.lexbor import LexborNode


class Label(StrEnum):
    HEADER = "header"
    NAVIGATION = "navigation"
    ARTICLE = "article"
    SIDEBAR = "sidebar"
    COMMENTS = "comments"
    FOOTER = "footer"


WORTH = dict(zip(Label, (0.15, 0.1, 1.0, 0.2, 0.4, 0.05), strict=True))
"""What a change in each kind of block matters, beside one in the article."""
_BY_TAG = {
    "header": Label.HEADER,
    "nav": Label.NAVIGATION,
    "aside": Label.SIDEBAR,
    "footer": Label.FOOTER,
}
_BY_ROLE = dict(
    zip(("banner", "navigation", "complementary", "contentinfo"), _BY_TAG.values(), strict=True)
)
_BY_NAME = {
    Label.COMMENTS: re.compile(
        r"(?<![a-z])(?:comments?(?:list|s?area)?|kommentare|disqus)(?![a-z])"
    ),
    Label.FOOTER: re.compile(r"foot(?!note|ball)|(?<![a-z])(?:ft|colophon|copyright)(?![a-z])"),
    Label.SIDEBAR: re.compile(r"side-?(?:bar|col|panel)|(?<![a-z])(?:aside|secondary|widget-area)"),
    Label.HEADER: re.compile(
        r"header|masthead|(?<![a-z])(?:head|hd|top-?bar|banner|logo)(?![a-z])"
    ),
    Label.NAVIGATION: re.compile(r"nav(?:i|bar|igation)?(?![a-z])|menu|breadcrumb"),
}
_OF_A_POST = re.compile(r"(?<![a-z])(?:post|entry|article|hentry)s?(?![a-z])")
_STATE = re.compile(r"(?<!\S)(?:tag|category|has|no|with|is)-\S*")
RUNNING = frozenset("p h2 h3 h4 h5 h6 pre blockquote article li dt dd figure -text".split())


def label_of(node: LexborNode) -> Label | None:
    """None if it says nothing. The header of a post is not that of the page."""
    if node.tag == "-text":
        return None
    given = node.attributes
    name = "" if node.tag in RUNNING else f"{given.get('id') or ''} {given.get('class') or ''}"
    return _label_by_names(node.tag or "", given.get("role") or "", name[:300])


@lru_cache(8_192)
def _label_by_names(tag: str, role: str, name: str) -> Label | None:
    name = _STATE.sub("", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower())
    named = next((label for label, pattern in _BY_NAME.items() if pattern.search(name)), None)
    if named is Label.COMMENTS:
        return named
    label = _BY_ROLE.get(role) or _BY_TAG.get(tag) or named
    return None if label is not Label.SIDEBAR and _OF_A_POST.search(name) else label
