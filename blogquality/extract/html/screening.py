"""Tell in a few searches that markup cannot cost the parser much, as is true of most pages.

The searches take every `<` for the start of a tag, even in a script or a comment. That can only
send a harmless page to the exact check in `limits.py`, which alone refuses any.
"""

import re
from collections import Counter

from blogquality.extract.html.limits import MAX_ATTRIBUTES, MAX_FORMATTING_DEPTH, MarkupLimits
from blogquality.extract.html.open_elements import FORMATTING, KEPT_ALIKE, cost_of_copy
from blogquality.extract.html.tokens import SPACE, TAG, attribute_names

_HARMLESS_CHARS = 500_000
_HARMLESS_TAGS = 15_000
_HARMLESS_COPIES = 500_000
_HARMLESS_ROOT_TAGS = 8
_WINDOW = MAX_ATTRIBUTES
"""An attribute takes two characters, so a tag with too many covers a whole window."""
_TAG_START = re.compile("<[a-zA-Z]")
_PLAIN_ATTRIBUTES = (
    r"""(?: [\w-]{1,40}+=(?:"[^"]{0,400}+"|'[^']{0,400}+'|[\w#+/.:-]{1,400}+)){0,12}+>"""
)
_WATCHED = "|".join(sorted(FORMATTING - {"a"} | {"html", "body"}))
_DOUBTFUL_TAG = re.compile(
    rf"<(?=[abcefhinstuABCEFHINSTU])(?:[aA](?=[{SPACE}/])(?!{_PLAIN_ATTRIBUTES})"
    rf"|((?i:{_WATCHED}))(?=[{SPACE}/>])(?!{_PLAIN_ATTRIBUTES}[^<]*+</\1>))",
    re.A,
)
"""A formatting element that is not plainly closed, an unusual link, `<html>` or `<body>`."""


def maybe_copied(html: str, tags: int, limits: MarkupLimits) -> list[str] | None:
    """The name of each formatting element that may be copied. None if the page may be costly."""
    if len(html) > _HARMLESS_CHARS or tags > min(_HARMLESS_TAGS, limits.elements):
        return None
    if _may_have_crowded_tag(html):
        return None
    doubtful: Counter[tuple[str, str]] = Counter()
    for number, start in enumerate(_DOUBTFUL_TAG.finditer(html)):
        tag = TAG.match(html, start.start(), start.start() + _WINDOW)
        if not tag or len(tag[0]) == _WINDOW or number == MAX_FORMATTING_DEPTH:
            return None
        doubtful[tag[2].lower(), tag[3]] += 1
    copied: list[str] = []
    root_tags = cost = cost_of_link = 0
    for (name, attributes), count in doubtful.items():
        if name not in FORMATTING:
            root_tags += count
        elif name == "a":  # a link ends the one before it
            cost_of_link = max(cost_of_link, cost_of_copy(attributes))
        else:
            copied += [name] * min(count, KEPT_ALIKE)
            cost += min(count, KEPT_ALIKE) * cost_of_copy(attributes)
    is_harmless = (cost + cost_of_link) * tags <= _HARMLESS_COPIES
    return copied if is_harmless and root_tags <= _HARMLESS_ROOT_TAGS else None


def _may_have_crowded_tag(html: str) -> bool:
    """Only where a whole window may lie within one tag are the tags before it read."""
    read_to = 0
    unread = 2 * len(html)  # what seem to be tags in a script can overlap without end
    for window in range(_WINDOW, len(html) - _WINDOW, _WINDOW):
        end = html.rfind(">", window, window + _WINDOW)
        if end >= 0 and not _may_be_quoted(html, end):
            read_to = end
            continue
        for start in _TAG_START.finditer(html, read_to, window + 1):
            if tag := TAG.match(html, start.start()):
                unread -= len(tag[0])
                if unread < 0 or (
                    len(tag[3]) > _WINDOW and len(attribute_names(tag[3])) > MAX_ATTRIBUTES
                ):
                    return True
        read_to = max(read_to, window)
    return False


def _may_be_quoted(html: str, position: int) -> bool:
    """Within a quoted value, the last quotation mark of its kind follows an equals sign."""
    for mark in "\"'":
        last = html.rfind(mark, 0, position)
        if last > 0 and html[max(0, last - 40) : last].rstrip()[-1:] in ("=", ""):
            return True
    return False
