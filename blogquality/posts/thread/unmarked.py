"""The general rule for themes without known marks: like elements, each with words and a date."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import ancestors, names_of
from blogquality.extract.article.written_dates import written_dates
from blogquality.extract.html.page import Page

_NAMED = "[class*=omment], [class*=omentar], [class*=eactie]"
_WORD = r"(?:comment|kommentar|commentaire|comentario|commento|komentarz?|reactie)"
_ITEM = re.compile(
    rf"(?<!\S)(?:[a-z]+[-_]+){{0,2}}{_WORD}(?:s?[-_]*(?:item|entry|card|single|row|node)"
    r"|[-_]*(?:box|wrap|wrapper|block|container|default|post|body))?(?!\S)"
)
_THREAD = re.compile(
    rf"(?<!\S)(?:[a-z]+[-_]+)?{_WORD}(?:[se]|s?[-_]*(?:list|liste|area|section|thread|entries))(?!\S)"
)
_BLOCKS = frozenset("li article div section dd tr table blockquote".split())
_LISTS = frozenset("div section ol ul dl aside table".split())
_AGO = re.compile(r"\b(?:\w+ \w+ ago|vor \w+ (?:Min|Stund|Tag|Woch|Monat|Jahr)|il y a \d|hace \d)")
_SIGNED = re.compile(r"author|user-?name|avatar|commenter")
_ONLY_A_COUNT = re.compile(
    r"[\W\d]*(?:(?:no|keine?) )?(?:[ck]omm?ent\w*(?: off| closed)?)?[\W\d]*", re.I
)
_MAX_NODES, _MAX_THREADS, _THREAD_DEPTH = 150, 10, 3


def unmarked_comments(page: Page, with_ids: list[LexborNode]) -> list[LexborNode]:
    """The largest group of like comments. `with_ids` are the blocks with "comment" in their id."""
    groups: dict[tuple[str | None, str], list[LexborNode]] = defaultdict(list)
    threads = []
    for node in {node.mem_id: node for node in (*page.css(_NAMED), *with_ids)}.values():
        if node.tag in _BLOCKS and (name := _ITEM.search(names_of(node, with_id=False))):
            groups[node.tag, name[0]].append(node)
        elif node.tag in _LISTS and _THREAD.search(names_of(node)):
            threads.append(node)
    named = max(map(_comments_among, groups.values()), key=len, default=[])
    if len(named) > 1:
        return named
    rows = (rows for thread in threads[:_MAX_THREADS] for rows in _rows(thread, _THREAD_DEPTH))
    return max([named, *map(_comments_among, rows)], key=len)


def has_own_words(node: LexborNode) -> bool:
    """Whether an element has more than links and a count, unlike "3 comments" in a byline."""
    for each in islice(node.traverse(include_text=True), _MAX_NODES):
        text = (each.text_content or "").strip() if each.tag == "-text" else ""
        if text and not _ONLY_A_COUNT.fullmatch(text[:100]):
            around = {parent.tag for parent in ancestors(each, 3)}
            if around.isdisjoint(("a", "script", "style", "button", "label", "svg")):
                return True
    return False


def _rows(parent: LexborNode, depth: int) -> Iterator[list[LexborNode]]:
    """The groups of like children, here and a few levels down."""
    groups: dict[tuple[str | None, str], list[LexborNode]] = defaultdict(list)
    for child in parent.iter():
        if child.tag in _BLOCKS or child.tag in _LISTS or child.tag == "tbody":
            first_class = (child.attributes.get("class") or "").strip().partition(" ")[0]
            groups[child.tag, "" if child.tag == "li" else first_class].append(child)
    for group in groups.values():
        if len(group) > 1 or group[0].tag in ("li", "article"):
            yield group
        elif depth:
            yield from _rows(group[0], depth - 1)


def _comments_among(group: list[LexborNode]) -> list[LexborNode]:
    """Where most of a group look like comments, the others that have words are comments too."""
    worded = [node for node in group if has_own_words(node)]
    sure = sum(map(_is_signed, worded))
    return worded if 2 * sure > len(worded) else []


def _is_signed(node: LexborNode) -> bool:
    """Whether it has a date or a marked author, and is neither a form nor the post itself."""
    has_sign, texts = False, []
    for each in islice(node.traverse(include_text=True), 1, _MAX_NODES):
        if each.tag in ("h1", "textarea", "script"):
            return False
        if each.tag == "-text":
            texts.append((each.text_content or "").strip()[:200])
        elif each.is_element_node:
            has_sign = (
                has_sign or each.tag in ("time", "cite") or bool(_SIGNED.search(names_of(each)))
            )
    texts = [text for text in texts if text]
    if len(texts) < 2:
        return False
    return has_sign or any(_AGO.search(text) or any(written_dates(text, True)) for text in texts)
