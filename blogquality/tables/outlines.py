"""Find the outlines of an OPML file, and where each stands in its text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

_TAG = re.compile(r"""<outline(?=[\s/>])(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+>|</outline\s*>""", re.I)


@dataclass(slots=True)
class OpmlOutline:
    """An `outline` element: a subscription, a folder or both."""

    line: int
    attributes: Mapping[str, str | None]
    """By their names in lower case."""
    start: int
    end: int
    """The offset after its opening tag."""
    closing: tuple[int, int] | None = None
    """The offsets of its closing tag, if it surely has one."""


def find_outlines(text: str) -> list[OpmlOutline]:
    """The outlines that are not commented out.

    One that is never closed has no children, so that it hides no subscription after it.
    """
    text = re.sub(r"<!--.*?-->", lambda comment: re.sub(".", " ", comment[0]), text, flags=re.S)
    kept: list[OpmlOutline] = []
    unclosed: list[OpmlOutline | int] = []  # for a comment, how many outlines were kept before it
    line, position = 1, 0
    for tag in _TAG.finditer(text):
        if tag[0].startswith("</"):
            opened = unclosed.pop() if unclosed else None
            if isinstance(opened, OpmlOutline):
                opened.closing = tag.span()
            elif opened is not None:
                del kept[opened:]
            continue
        line += text.count("\n", position, tag.start())
        position = tag.start()
        # Exports are often not well-formed, so each tag is read as HTML.
        given = LexborHTMLParser(tag[0]).css("outline")[0].attributes
        outline = OpmlOutline(line, given, *tag.span())
        is_comment = (given.get("iscomment") or "").strip().lower() == "true"
        if not tag[0][:-1].rstrip().endswith("/"):
            unclosed.append(len(kept) if is_comment else outline)
        if not is_comment:
            kept.append(outline)
    if unclosed:  # so a closing tag on a later line may be a folder's
        for outline in kept:
            if outline.closing and text.find("\n", outline.end, outline.closing[0]) >= 0:
                outline.closing = None
    return kept
