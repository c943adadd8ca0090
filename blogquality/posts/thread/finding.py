"""Find the comments on a page, and who wrote each. It is cheap enough for every sampled post."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import label_of, names_of
from blogquality.extract.html.marks import NO_MARKS, Marks, class_set, either
from blogquality.extract.html.page import Page
from blogquality.extract.text.words import squeeze
from blogquality.platforms.comment_feeds import PINGBACK_EXCERPT
from blogquality.platforms.recognition import marks_for
from blogquality.posts.thread.nesting import Enclosing
from blogquality.posts.thread.unmarked import has_own_words, unmarked_comments

_ANY_SIGN = (
    "[class*=omment], [id*=omment], [class*=omentar], [class*=eactie], [itemprop=comment], "
    "[itemtype$=Comment], .h-cite, .pingback, .trackback"
)
"""Every shipped mark implies one of these, so most pages without comments take one search."""
_PINGBACKS = ":is(li, article, div, dd):is(.pingback, .trackback)"
_MICROFORMATS = ".p-comment, .u-comment, .h-cite"
_REACTIONS = frozenset(
    f"{prefix}{kind}"
    for prefix in ("", "p-", "u-", "h-", "webmention-", "webmention--")
    for kind in ("like", "repost", "bookmark", "favorite", "like-of", "repost-of", "bookmark-of")
)
_MENTIONS = frozenset(("mention", "p-mention", "u-mention", "webmention-mention"))
_ID = re.compile(
    r"(?:^c|(?:^|[-_])(?:comm?ent|kommentar|cmt))[-_]?(?:id[-_]?|cmt)?(\d{1,20}|[0-9a-f]{24,40})$",
    re.I,
)
_BLOCKS = frozenset("li article div section dd tr table p blockquote".split())
_ELSEWHERE = re.compile(
    r"(?:recent|latest|last|newest|popular|letzte|neueste)[-_]*[ck]omment"
    r"|comments?[-_]*preview|preview[-_]*comment|facepile"
)
_ASIDE = re.compile(r"(?<!\S)(?:side-?bar(?:-?\d)?|widget-area|secondary|preview)(?!\S)")
_OF_RESPONSES = re.compile(r"comment|webmention|repl(?:y|ies)|responses")
_EMPHASIS = frozenset(("a", "b", "cite", "strong"))
_BESIDE_A_NAME = re.compile(r"date|time|reply|permalink|meta|says|avatar|badge")
_DATE = re.compile(r"\d:\d\d|\d\w*,? (?:19|20)\d\d\b")
PINGBACK_LABEL = re.compile(r"(?:ping|track)back\s*(?::|by\b|from\b|von\b)", re.I)
_MAX_NODES = 80
"""How far into one comment its name and its first words are sought."""
_MAX_NAME_CHARS = 100


@dataclass
class ShownComment:
    """Where a comment stands on its page."""

    node: LexborNode
    """It may hold the replies."""
    is_pingback: bool = False
    beside: list[LexborNode] = field(default_factory=list)
    """Its byline and footer, if they are the neighbours of `node` in a definition list."""
    author: str = ""
    """Empty unless the markup says which words are the name."""
    author_node: LexborNode | None = None


def find_comments(page: Page) -> list[ShownComment]:
    """The comments that a page shows, in the page's order, and then its pingbacks."""
    if page.extra_marks == NO_MARKS and not page.has(_ANY_SIGN):
        return []
    marks, area = marks_for(page), _ThreadArea()
    pingbacks = {node.mem_id: node for node in page.css(_PINGBACKS) if area.admits(node)}
    comments: list[LexborNode] = []
    for candidates in _candidates(page, marks):
        found = {node.mem_id: node for node in candidates if area.admits(node)}
        for key, node in found.items():
            if key in pingbacks or _is_body_of(node, pingbacks) or _is_reaction(node):
                continue
            if _reads_as_pingback(node, found):
                pingbacks[key] = node
            elif _has_id(node) or has_own_words(node):
                comments.append(node)
        if comments:
            break
    for node in _webmentions(page, [*comments, *pingbacks.values()], area):
        if _MENTIONS.isdisjoint(_classes(node)):
            comments.append(node)
        else:
            pingbacks[node.mem_id] = node
    shown = [
        ShownComment(node, node.mem_id in pingbacks, _beside(node))
        for node in (*comments, *pingbacks.values())
    ]
    _add_names(page, marks, shown)
    return shown


def id_in(name: str | None) -> str | None:
    """The engine's id of a comment, in an element's id or a URL's fragment like `comment-123`."""
    found = _ID.search(name[-100:]) if name else None
    return found[1] if found else None


def _candidates(page: Page, marks: Marks) -> Iterator[list[LexborNode]]:
    """Each has one element for each comment. The first that has one by a reader is used."""
    yield page.css(either("li.comment", marks.comment))
    yield page.css(marks.comment_body)
    yield page.css(":is(.commentlist, .comment-list) > li")
    yield page.css(either(":is(article, div).comment[id^=comment-]", marks.possible_comment))
    yield page.css("[itemprop=comment], [itemtype$='schema.org/Comment' i]")
    named = [node for node in page.css("[id*=omment]") if node.tag in _BLOCKS]
    yield _outermost_numbered(named)
    yield unmarked_comments(page, named)


def _outermost_numbered(nodes: list[LexborNode]) -> list[LexborNode]:
    by_id: dict[str, LexborNode] = {}
    for node in nodes:
        if (number := id_in(node.id)) and number not in by_id and label_of(node):
            by_id[number] = node
    return list(by_id.values())


class _ThreadArea:
    """Tells a post's thread from recent comments, previews and samples of code."""

    def __init__(self) -> None:
        self._barred = Enclosing(lambda node: node.id == "comments" or self._is_barred(node))
        self._region = Enclosing(lambda node: node.id == "comments" or self._is_aside(node))

    def admits(self, node: LexborNode) -> bool:
        barred = self._barred.at(node)
        if barred and barred.id == "comments":
            # A box named "latest comments" may hold the thread, unless it is in a sidebar.
            box = self._barred.at(barred.parent)
            barred = box if box and box.id != "comments" and self._region.at(box) else None
        if barred:
            return False
        region = self._region.at(node)
        # Some themes do put the thread in a sidebar or a form, but then each comment has its id.
        return region is None or region.id == "comments" or bool(id_in(node.id))

    @staticmethod
    def _is_barred(node: LexborNode) -> bool:
        if node.tag in ("pre", "code"):
            return True
        return node.tag not in ("body", "html") and bool(_ELSEWHERE.search(names_of(node)))

    @staticmethod
    def _is_aside(node: LexborNode) -> bool:
        if node.tag in ("aside", "nav", "form"):
            is_named = bool(_OF_RESPONSES.search(names_of(node)))
            # A form of another name may be around the whole page.
            return is_named if node.tag == "form" else not is_named
        return node.tag not in ("body", "html") and bool(_ASIDE.search(names_of(node)))


def _classes(node: LexborNode) -> frozenset[str]:
    return class_set(node.attributes.get("class") or "")


def _has_id(node: LexborNode) -> bool:
    return any(id_in(each.id) for each in islice(node.traverse(), 5) if each.is_element_node)


def _is_reaction(node: LexborNode) -> bool:
    return not _REACTIONS.isdisjoint(_classes(node))


def _webmentions(page: Page, others: list[LexborNode], area: _ThreadArea) -> list[LexborNode]:
    """The responses in microformats that stand apart from the engine's own comments."""
    if not (nodes := page.css(_MICROFORMATS)):
        return []
    keys, own_keys = {node.mem_id for node in others}, {node.mem_id for node in nodes}
    other, own = Enclosing.among(keys), Enclosing.among(own_keys)
    holders = {holder.mem_id for node in others if (holder := own.at(node))}
    section = Enclosing(lambda node: bool(_OF_RESPONSES.search(names_of(node))))
    likes = Enclosing(lambda node: not {"likes", "reposts"}.isdisjoint(names_of(node).split()))

    def is_response(node: LexborNode) -> bool:
        classes = _classes(node)
        if not classes.isdisjoint(("p-comment", "u-comment", *_MENTIONS)):
            return True
        # A bare citation may as well be what the post itself answers or quotes.
        if any(name.endswith(("in-reply-to", "-of")) for name in classes) or likes.at(node):
            return False
        around = section.at(node)
        return bool(around and around.tag != "body" and "context" not in names_of(around))

    return [
        node
        for node in nodes
        if not (other.at(node) or node.mem_id in holders or _is_reaction(node))
        and is_response(node)
        and area.admits(node)
        and label_of(node)
    ]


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
    return bool(
        texts and (PINGBACK_LABEL.match(texts[0]) or any(map(PINGBACK_EXCERPT.fullmatch, texts)))
    )


def _beside(node: LexborNode) -> list[LexborNode]:
    if node.tag != "dd":
        return []
    before, after = neighbour(node, "prev"), neighbour(node, "next")
    found = [before] if before and before.tag == "dt" else []
    is_footer = after and after.tag == "dd" and _classes(after) != _classes(node)
    return [*found, after] if found and after and is_footer else found


def neighbour(node: LexborNode, side: str) -> LexborNode | None:
    """The element that is `prev` or `next` to a node."""
    other: LexborNode | None = getattr(node, side)
    while other is not None and not other.is_element_node:
        other = getattr(other, side)
    return other


def _author_selectors(marks: Marks) -> tuple[str, ...]:
    """From the surest mark of a name to the vaguest."""
    return (
        ".fn, .p-author .p-name, [itemprop=author] [itemprop=name]",
        "[class*=author-name], [class*=author_name], [class*=author__name], [class*=auth-name], "
        + marks.comment_author,
        "[itemprop=author], .p-author, .u-author",
        ".comment-author, .comment_author, .author, [class$=-author], [class*='-author ']",
        "cite:not(blockquote *)",
        "a.url",
    )


def _add_names(page: Page, marks: Marks, shown: list[ShownComment]) -> None:
    """Each comment's own author, never that of a reply inside it."""
    owners = {part.mem_id: each for each in shown for part in (each.node, *each.beside)}
    enclosing = Enclosing.among(owners)
    for selector in _author_selectors(marks):
        if all(each.author for each in shown):
            break
        for node in page.css(selector):
            part = enclosing.at(node)
            owner = owners[part.mem_id] if part else None
            if owner and not owner.author and node.mem_id != owner.node.mem_id:
                owner.author = _name_in(node)
                owner.author_node = node if owner.author else None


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
            is_unread = node.tag in ("noscript", "script", "style")
            if not (is_permalink or is_unread or _BESIDE_A_NAME.search(marks)):
                yield from _parts(node)
