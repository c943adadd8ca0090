"""The one classifier of block elements: what a tag, a role and class names say an element holds.

Its answer has two parts. The zone decides what counts as a page's main text (see zones.py); the
label names the page's large regions, by which changes are weighed (see segments.py).
"""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from blogquality.extract.html import vocabulary
from blogquality.extract.html.vocabulary import name_pattern, plain_names
from blogquality.extract.html.zones import Zone


class Label(StrEnum):
    """A region of a page's layout."""

    HEADER = "header"
    NAVIGATION = "navigation"
    ARTICLE = "article"
    SIDEBAR = "sidebar"
    COMMENTS = "comments"
    FOOTER = "footer"


WORTH = dict(zip(Label, (0.15, 0.1, 1.0, 0.2, 0.4, 0.05), strict=True))
"""How much a change in each region matters, relative to one in the article."""


class Landmark(NamedTuple):
    """What an element's markup claims about its content. None where it claims nothing."""

    zone: Zone | None = None
    label: Label | None = None


class _NameRule(NamedTuple):
    landmark: Landmark
    words: re.Pattern[str]
    hints: re.Pattern[str] | None
    """Enough to label a region, but too weak to take text out of the main text."""


def _rule(landmark: Landmark, *words: str, hints: str = "") -> _NameRule:
    return _NameRule(landmark, name_pattern(*words), re.compile(hints) if hints else None)


_NOTHING, _CHROME, _CODE = Landmark(), Landmark(Zone.CHROME), Landmark(Zone.CODE)
_HEADER, _NAVIGATION, _SIDEBAR, _FOOTER = (
    Landmark(Zone.CHROME, label)
    for label in (Label.HEADER, Label.NAVIGATION, Label.SIDEBAR, Label.FOOTER)
)
_BY_TAG = {
    "header": _HEADER,
    "nav": _NAVIGATION,
    "aside": _SIDEBAR,
    "footer": _FOOTER,
    "pre": _CODE,
    **dict.fromkeys(("menu", "form", "button", "dialog", "figcaption"), _CHROME),
}
_BY_ROLE = {
    "banner": _HEADER,
    "navigation": _NAVIGATION,
    "complementary": _SIDEBAR,
    "contentinfo": _FOOTER,
    "dialog": _CHROME,
}
# The first rule that matches decides.
_BY_NAME = (
    _rule(Landmark(Zone.NOTICE), vocabulary.NOTICES, "cookies?"),
    _rule(Landmark(Zone.COMMENTS, Label.COMMENTS), vocabulary.COMMENTS),
    _rule(Landmark(Zone.CONTENT), vocabulary.CONTENT),
    _rule(_FOOTER, vocabulary.FOOTER, hints=vocabulary.FOOTER_HINTS),
    _rule(_SIDEBAR, vocabulary.SIDEBAR, hints=vocabulary.SIDEBAR_HINTS),
    _rule(_HEADER, vocabulary.HEADER, hints=vocabulary.HEADER_HINTS),
    _rule(_NAVIGATION, vocabulary.MENUS, hints=vocabulary.MENU_HINTS),
    _rule(_CHROME, vocabulary.FURNITURE, vocabulary.PAGE_FURNITURE),
    _rule(_CODE, vocabulary.CODE),
)
_DIGITS = re.compile(r"\d\d*")
"""No rule reads them, and without them most names have been seen before."""
_OF_A_POST = name_pattern(r"(?:post|entry|article|hentry)s?")
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
RUNNING = frozenset("p h2 h3 h4 h5 h6 pre blockquote article li dt dd figure -text".split())
"""The tags of running text. Their names never make them a region of the layout."""


def classify(tag: str, attributes: Mapping[str, str | None]) -> Landmark:
    """The zone and the label that an element claims for what it holds."""
    if not attributes or tag == "body":
        return _BY_TAG.get(tag, _NOTHING)
    # A heading's id repeats its words, whatever they are.
    own_id = None if tag in HEADINGS else attributes.get("id")
    names = f"{attributes.get('class') or ''} {own_id or ''}"[:500]
    found = _classify(tag, attributes.get("role") or "", _DIGITS.sub("0", names))
    if attributes.get("itemprop") == "articleBody":
        return Landmark(Zone.CONTENT, found.label)
    is_hidden = "hidden" in attributes or (
        "style" in attributes and "display:none" in (attributes["style"] or "").replace(" ", "")
    )
    if is_hidden and found.zone not in (Zone.NOTICE, Zone.COMMENTS):
        return Landmark(Zone.CHROME, found.label)
    return found


@lru_cache(maxsize=8192)
def _classify(tag: str, role: str, names: str) -> Landmark:
    """A role outranks the tag, and the tag the names, unless those say comments or a notice."""
    names = plain_names(names)
    if "blog" in (each := names.split()):  # a widget that is the blog itself is no furniture
        names = " ".join(name for name in each if name != "widget")
    zone = label = None
    for landmark, words, hints in _BY_NAME:
        is_named = words.search(names)
        zone = zone or (landmark.zone if is_named else None)
        if not label and tag not in RUNNING and (is_named or (hints and hints.search(names))):
            label = landmark.label
    by_role, by_tag = _BY_ROLE.get(role, _NOTHING), _BY_TAG.get(tag, _NOTHING)
    if zone not in (Zone.NOTICE, Zone.COMMENTS):
        zone = by_role.zone or by_tag.zone or zone
    if label is not Label.COMMENTS:
        label = by_role.label or by_tag.label or label
    # The header of a post is not that of the page, but a <nav> to other posts is navigation.
    is_apart = label in (Label.COMMENTS, Label.SIDEBAR) or _NAVIGATION in (by_role, by_tag)
    if not is_apart and _OF_A_POST.search(names):
        label = None
    return Landmark(zone, label)
