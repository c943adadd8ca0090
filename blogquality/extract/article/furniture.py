"""Tell what a theme or a plug-in has put among a post's text from what its author wrote."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import label_of, names_of
from blogquality.extract.article.layout import Layout
from blogquality.extract.article.media import neighbours
from blogquality.extract.html import vocabulary
from blogquality.extract.html.landmarks import classify
from blogquality.extract.html.outline import BLOCKS, is_anchor_sign
from blogquality.extract.html.vocabulary import name_pattern
from blogquality.extract.html.zones import Zone

_UNREAD = frozenset(
    "head title script style template svg select textarea noframes button input "
    "label dialog nav menu rp".split()
)
_FURNITURE = name_pattern(
    vocabulary.FURNITURE,
    vocabulary.POST_FURNITURE,
    vocabulary.COMMENTS,
    vocabulary.NOTICES,
    vocabulary.SIDEBAR,
)
_FOR_SCREEN_READERS = name_pattern(vocabulary.FOR_SCREEN_READERS)
_FOR_SOME_SCREENS = re.compile(r"hid(?:e|den)|d-(?:\w\w-)?none|mobile|desktop|print-only")
_SLIDE = name_pattern(r"slides?|slideshow|gallery|carousel|spoiler")
_WRITTEN = name_pattern(vocabulary.WRITTEN)
_MAY_MATTER = frozenset(("class", "id", "hidden", "style", "role"))
_BYLINE_LINKS = "a[rel~=author], a[rel~=tag], a[href$='#comments'], a[href$='#respond']"
_UNDISPLAYED = re.compile(r"display:\s*none", re.I)
_RUNNING = frozenset("h1 h2 h3 h4 h5 h6 pre code table tr td th blockquote".split())
_FEED_FOOTER = re.compile(r"The post .{1,300} (?:appeared first|first appeared) on .{1,200}")


def is_unread(node: LexborNode, tag: str) -> bool:
    """Whether an element holds nothing to read, wherever it stands."""
    if tag in _UNREAD:
        return tag not in ("button", "label") or not node.css_first("img")  # it may zoom an image
    given = node.attributes
    if not given:
        return False
    if tag == "a" and is_anchor_sign(node, given.get("href") or ""):
        return True
    classes = (given.get("class") or "")[:500].lower()
    if classes.startswith("mathjax") and any(k.tag == "script" for k in neighbours(node)):
        return True  # the script has the formula that is drawn here
    return bool(
        _FOR_SCREEN_READERS.search(classes) or "-duplicate" in classes or "-cloned" in classes
    )


def is_hidden(node: LexborNode) -> bool:
    given = node.attributes
    return "hidden" in given or bool(_UNDISPLAYED.search(given.get("style") or ""))


def twins_of(node: LexborNode) -> list[LexborNode]:
    """The neighbours with the same text as an element that only some screens or readers get."""
    given = node.attributes
    if given.get("aria-hidden") != "true" and not _is_for_some(given.get("class") or ""):
        return []
    text = label_of(node)
    return [each for each in neighbours(node) if text and label_of(each) == text]


@lru_cache(maxsize=4_096)
def _is_for_some(classes: str) -> bool:
    return bool(_FOR_SOME_SCREENS.search(classes[:500]))


def is_furniture(node: LexborNode, tag: str, layout: Layout) -> bool:
    """Whether an element within the post's body is a share bar, an author box or the like."""
    if layout.heading and node.mem_id == layout.heading.mem_id:
        return True
    if tag in ("small", "p") and not layout.is_marked and _is_byline(node, layout):
        return True
    given = node.attributes
    if _MAY_MATTER.isdisjoint(given) and tag not in ("header", "footer", "aside", "form"):
        return False
    # Whatever holds most of the text is the post, whatever it calls itself.
    if (
        2 * layout.prose_in(node) > layout.prose_in(layout.body)
        or node.mem_id == layout.body.mem_id
    ):
        return False
    if is_hidden(node):
        is_shown_later = given.get("hidden") == "until-found" or _SLIDE.search(names_of(node))
        return tag not in ("pre", "img") and not is_shown_later
    if tag in _RUNNING:
        return False
    # The id of a section repeats the words of its heading.
    names = names_of(node, with_id=not _starts_with_heading(node) or not layout.prose_in(node))
    if _WRITTEN.search(names) or tag == "figcaption" or _is_in_quote(node, tag):
        return False
    if tag == "form" or (tag not in ("img", "figure") and _FURNITURE.search(names)):
        return tag in BLOCKS or _is_apart(node)
    if layout.is_marked:
        return tag == "footer" or (tag == "header" and _holds_title(node, layout))
    if tag in ("div", "section", "aside", "ul") and _is_link_box(node, layout):
        return True
    zone = classify(tag, given).zone if tag in BLOCKS else None
    return zone in (Zone.CHROME, Zone.COMMENTS, Zone.NOTICE) and not layout.prose_in(node)


def is_feed_footer(node: LexborNode, tag: str) -> bool:
    """Whether an element of a feed's entry is hidden, a plug-in's last line or a counting pixel."""
    if tag == "img":
        return node.attributes.get("width") == node.attributes.get("height") == "1"
    if is_hidden(node):
        return tag != "pre" and not _SLIDE.search(names_of(node))
    return tag == "p" and bool(_FEED_FOOTER.fullmatch(node.text().strip()))


def _is_byline(node: LexborNode, layout: Layout) -> bool:
    """An unnamed line at either end of the post: its date, or links to its author or tags."""
    span, whole = layout.span_of(node), layout.span
    if node.tag == "p" and span.start > whole.start + 2 and span.stop < whole.stop - 2:
        return False
    time = node.css_first("time[datetime]")
    if time and time.text().strip() == node.text().strip():
        return True
    if not node.css_first(_BYLINE_LINKS):
        return False
    length, linked = len(node.text()), sum(len(link.text()) for link in node.css("a")[:50])
    return length < 400 and 4 * linked > length


def _is_link_box(node: LexborNode, layout: Layout) -> bool:
    return layout.links_in(node) > 0.6 * layout.chars_in(node) and layout.prose_in(node) < 80


def _starts_with_heading(node: LexborNode) -> bool:
    first = next(node.iter(), None)
    return first is not None and first.tag in ("h1", "h2", "h3", "h4")


def _is_in_quote(node: LexborNode, tag: str) -> bool:
    return tag in ("footer", "cite") and node.parent is not None and node.parent.tag == "blockquote"


def _is_apart(node: LexborNode) -> bool:
    """Whether an inline element is no part of a sentence, as `<span class="author">` may be."""
    beside = (node.prev, node.next)
    return not any(each and (each.text_content or "").strip() for each in beside)


def _holds_title(node: LexborNode, layout: Layout) -> bool:
    heading = layout.heading
    return heading is not None and layout.span_of(heading).start in layout.span_of(node)
