"""Read the thread under a post: who wrote each comment, and which are only pingbacks."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from blogquality.extract.feeds.feed import Entry
from blogquality.extract.html.marks import Marks, either
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import squeeze
from blogquality.platforms.recognition import marks_for

_NUMBERED = ", ".join(f":is(li, article, div)[id^=comment-{digit}]" for digit in range(1, 10))
_PINGBACKS = ":is(li, article, div, dd):is(.pingback, .trackback)"
_EMPHASIS = frozenset(("a", "b", "cite", "strong"))
_BESIDE_A_NAME = re.compile(r"date|time|reply|permalink|meta|says|avatar|badge")
_DATE = re.compile(r"\d:\d\d|\d\w*,? (?:19|20)\d\d\b")
_PINGBACK_LABEL = re.compile(r"(?:ping|track)back\s*(?::|by\b|from\b|von\b)", re.I)
# What engines store of the linking page: a pingback's excerpt, or a trackback's title and excerpt.
_EXCERPT = re.compile(r"\[(?:…|\.\.\.)\].*\[(?:…|\.\.\.)\]", re.S)
_TITLED_EXCERPT = re.compile(r"\s*(?:<p>)?<strong>[^<>]+</strong>\s*(?:</p>|\n\n)")
_MAX_COMMENTS = 20_000
_MAX_NODES = 80
"""How far into one comment its name and its first words are sought."""
_MAX_NAME_CHARS = 100


class Shown(NamedTuple):
    """A comment's element, with its author's name; an empty string where none can be read."""

    node: LexborNode
    author: str
    is_pingback: bool


def _comment_selectors(marks: Marks) -> tuple[str, ...]:
    """Each gives one element for each comment. The first that finds one by a reader is used."""
    return (
        either("li.comment", marks.comment),
        marks.comment_body,
        "[itemprop=comment], .p-comment, .u-comment",
        ":is(.commentlist, .comment-list) > li",
        either(":is(article, div).comment[id^=comment-]", marks.possible_comment),
        _NUMBERED,
    )


def _author_selectors(marks: Marks) -> tuple[str, ...]:
    """From the surest mark of a name to the vaguest."""
    return (
        ".fn",
        "[class*=author-name], [class*=author_name], [class*=author__name], [class*=auth-name], "
        + marks.comment_author,
        "[itemprop=author], .p-author",
        ".comment-author, .comment_author, .author, [class$=-author], [class*='-author ']",
        "cite:not(blockquote *)",
        "a.url",
    )


def find_comments(page: Page) -> list[Shown]:
    """The comments that a post's page shows, in the page's order."""
    pingbacks = {node.mem_id: node for node in page.css(_PINGBACKS)[:_MAX_COMMENTS]}
    comments: list[LexborNode] = []
    for selector in _comment_selectors(marks_for(page)):
        found = {node.mem_id: node for node in page.css(selector)[:_MAX_COMMENTS]}
        for key, node in found.items():
            if key in pingbacks or _is_body_of(node, pingbacks):
                continue
            if _reads_as_pingback(node, found):
                pingbacks[key] = node
            else:
                comments.append(node)
        if comments:
            break
    nodes = [*comments, *pingbacks.values()]
    named = zip(nodes, _names(page, nodes), strict=True)
    return [Shown(node, name, node.mem_id in pingbacks) for node, name in named]


def is_pingback(entry: Entry) -> bool:
    """Whether an entry of a comments feed has the form of a pingback or a trackback."""
    is_trackback = _TITLED_EXCERPT.match(entry.html) and entry.text.endswith(("…", "...", "…]"))
    return bool(is_trackback or _EXCERPT.fullmatch(entry.text))


def _is_body_of(node: LexborNode, items: dict[int, LexborNode]) -> bool:
    return node.tag != "li" and node.parent is not None and node.parent.mem_id in items


def _reads_as_pingback(comment: LexborNode, comments: dict[int, LexborNode]) -> bool:
    """For themes that give pingbacks no class."""
    texts = []
    for node in islice(comment.traverse(include_text=True), 1, _MAX_NODES):
        if node.mem_id in comments or node.tag == "blockquote":
            break
        if node.tag == "-text" and (text := (node.text_content or "").strip()):
            texts.append(text)
    return bool(texts and (_PINGBACK_LABEL.match(texts[0]) or any(map(_EXCERPT.fullmatch, texts))))


def _names(page: Page, comments: list[LexborNode]) -> list[str]:
    """Each comment's own author, never that of a reply inside it."""
    names = dict.fromkeys((comment.mem_id for comment in comments), "")
    owners: dict[int, int | None] = {key: key for key in names}
    for selector in _author_selectors(marks_for(page)):
        if all(names.values()):
            break
        for node in page.css(selector):
            owner = None if node.mem_id in names else _owner(node, owners)
            if owner is not None and not names[owner]:
                names[owner] = _name_in(node)
    return list(names.values())


def _owner(node: LexborNode | None, owners: dict[int, int | None]) -> int | None:
    """The nearest comment around a node. The way up is remembered, so no step is taken twice."""
    way = []
    while node is not None and node.mem_id not in owners:
        way.append(node.mem_id)
        node = node.parent
    owner = None if node is None else owners[node.mem_id]
    owners.update(dict.fromkeys(way, owner))
    return owner


def _name_in(byline: LexborNode) -> str:
    """The name without the date beside it, which would make each comment a new commenter's."""
    parts = list(islice(_parts(byline), _MAX_NODES))
    texts = [node for node in parts if node.tag == "-text" and (node.text_content or "").strip()]
    emphases = {node.mem_id for node in parts if node.tag in _EMPHASIS}
    stressed = [node for node in texts if node.parent and node.parent.mem_id in emphases]
    written = " ".join(node.text_content or "" for node in stressed[:1] or texts)
    name = squeeze(written)[:_MAX_NAME_CHARS]
    return "" if _DATE.search(name) else name


def _parts(parent: LexborNode) -> Iterator[LexborNode]:
    """The nodes under a byline, less what dates, links and labels hold."""
    for node in parent.iter(include_text=True):
        yield node
        if node.is_element_node:
            marks = f"{node.tag} {node.attributes.get('class') or ''}"
            is_permalink = "#comment" in (node.attributes.get("href") or "")
            if not (is_permalink or node.tag == "noscript" or _BESIDE_A_NAME.search(marks)):
                yield from _parts(node)
