"""Turn the HTML of a post's body into Markdown and plain text, in one walk."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from blogquality.extract.article import code, media
from blogquality.extract.article.document import QUOTE, MarkdownDocument
from blogquality.extract.article.elements import ancestors, walk
from blogquality.extract.article.furniture import is_unread
from blogquality.extract.article.inline import (
    BREAK,
    CODE,
    IMAGE,
    TEXT,
    StyledText,
    destination,
    escape,
)
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.text.words import squeeze

_STYLES = {
    **dict.fromkeys(("del", "s", "strike"), "~~"),
    **dict.fromkeys(("b", "strong"), "**"),
    **dict.fromkeys(("i", "em"), "*"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "`"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NOT_IN_DATA_TABLES = "table, pre, h1, h2, blockquote, td > p + p + p, td > br + br + br + br"
_NUMBER = re.compile(r"[0-9]{1,6}")
_MAX_COLUMN_SPAN = 20
_MAX_LINK_RUNS = 50
"""A link that was never closed ends here, or else each later paragraph would repeat its URL."""


def convert(
    body: LexborNode,
    base: str,
    is_left_out: Callable[[LexborNode, str], bool],
    emoji_classes: frozenset[str] = frozenset(),
) -> MarkdownDocument:
    """The content of an element, less what `is_left_out`. Links are resolved against `base`."""
    converter = _Converter(base, _layout_tables(body), emoji_classes)
    skips: set[int] = set()
    for node, tag, starts in walk(body, skips):
        if tag == "-text":
            converter.add_text(node.text_content or "")
        elif not starts:
            converter.leave(node, tag)
        elif tag[0] == "-":
            continue
        elif formula := _formula(node, tag):
            converter.runs.append(StyledText(CODE, formula))
            skips.add(node.mem_id)
        elif is_unread(node, tag) or code.is_line_numbers(node) or is_left_out(node, tag):
            converter.add_text(" " * (tag in BLOCKS))
            skips.add(node.mem_id)
        elif not converter.enter(node, tag):
            skips.add(node.mem_id)
    converter.end_block()
    return converter.document


def _formula(node: LexborNode, tag: str) -> str | None:
    """The TeX of a formula that MathJax is to draw, or that KaTeX has drawn twice over."""
    if tag == "script":
        return node.text() if (node.attributes.get("type") or "").startswith("math/tex") else None
    if tag == "math" or (tag == "span" and node.attributes.get("class") == "katex"):
        return (node.css_first("annotation") or node).text() or " "
    return None


def _layout_tables(body: LexborNode) -> set[int]:
    """The elements around something that no cell of a Markdown table can hold."""
    found: set[int] = set()
    for node in body.css(_NOT_IN_DATA_TABLES) if body.css_first("table") else ():
        for each in ancestors(node, 2_000):
            if each.mem_id in found:
                break
            found.add(each.mem_id)
    return found


class _Converter:
    def __init__(self, base: str, layout_tables: set[int], emoji_classes: frozenset[str]) -> None:
        self.base, self.layout_tables, self.emoji_classes = base, layout_tables, emoji_classes
        self.document = MarkdownDocument()
        self.runs: list[StyledText] = []
        self.styles = dict.fromkeys(_STYLES.values(), 0)
        self.emphasis = self.href = ""
        self.link_runs = 0
        self.caption = 0
        """The `mem_id` of the image's caption that is open."""
        self.levels = [0]
        self.numbers: list[int | None] = [None]
        """For each open list, the number of its next item; None if it has bullets."""
        self.rows: list[list[list[StyledText]]] | None = None

    def add_text(self, text: str) -> None:
        if self.runs or text.strip():
            self._add(CODE if self.styles["`"] else TEXT, text)

    def _add(self, kind: int, value: str) -> None:
        self.runs.append(StyledText(kind, value, self.emphasis, self.href))
        self.link_runs += 1
        if self.link_runs == _MAX_LINK_RUNS:
            self.href = ""

    def enter(self, node: LexborNode, tag: str) -> bool:
        """Returns False if the element's content has been dealt with."""
        if tag in _STYLES:
            self._restyle(tag, 1)
        elif tag == "a":
            self.href = media.link_target(node.attributes.get("href") or "", self.base)
            self.link_runs = 0
        elif tag == "br":
            self._add(BREAK, " ")
        elif tag == "img":
            self._add_image(node)
        elif tag in ("iframe", "video", "audio"):
            if source := media.player_source(node, self.base):
                label = escape(squeeze(node.attributes.get("title") or "") or source)
                self.runs.append(StyledText(IMAGE, f" [{label}]({destination(source)}) "))
            return False
        elif self.rows is not None:
            if tag == "tr":
                self.rows.append([])
            elif tag in BLOCKS:
                self._add(BREAK, " ")
        elif tag in BLOCKS:
            return self._enter_block(node, tag)
        return True

    def _enter_block(self, node: LexborNode, tag: str) -> bool:
        self.end_block()
        if code.is_listing(node, tag):
            self.document.listing(code.code_of(node), code.language_of(node))
            return False
        if not self.caption and (tag == "figcaption" or _is_caption(node)):
            self.caption = node.mem_id
        if tag in _HEADINGS:
            self.levels.append(_HEADINGS[tag])
        elif tag in ("ul", "ol"):
            self.numbers.append(_number(node, "start") if tag == "ol" else None)
        elif tag == "li":
            number = self.numbers[-1]
            self.document.open("- " if number is None else f"{number}. ")
            self.numbers[-1] = None if number is None else number + 1
        elif tag == "blockquote":
            self.document.open(QUOTE)
        elif tag == "hr":
            self.document.rule()
        elif tag == "table" and node.mem_id not in self.layout_tables:
            self.rows = [] if node.css_first("td + td, th + td, th + th") else None
        return True

    def leave(self, node: LexborNode, tag: str) -> None:
        if tag in _STYLES:
            self._restyle(tag, -1)
        elif tag == "a":
            self.href = ""
        elif self.rows is not None:
            self._leave_in_table(node, tag, self.rows)
        elif tag in BLOCKS:
            self.end_block()
            if self.caption == node.mem_id:
                self.caption = 0
            if tag in _HEADINGS:
                self.levels.pop()
            elif tag in ("ul", "ol"):
                self.numbers.pop()
            elif tag in ("li", "blockquote"):
                self.document.close()

    def _leave_in_table(
        self, node: LexborNode, tag: str, rows: list[list[list[StyledText]]]
    ) -> None:
        if tag in ("td", "th") and rows:
            rows[-1] += [self.runs] + [[]] * (min(_number(node, "colspan"), _MAX_COLUMN_SPAN) - 1)
            self.runs = []
        elif tag == "caption":
            self.end_block()
        elif tag == "table":
            self.document.table(rows)
            self.rows = None
        elif tag in BLOCKS:
            self._add(BREAK, " ")

    def _restyle(self, tag: str, step: int) -> None:
        self.styles[_STYLES[tag]] += step
        self.emphasis = "".join([mark for mark in ("~~", "**", "*") if self.styles[mark]])

    def _add_image(self, node: LexborNode) -> None:
        if emoji := media.emoji_of(node, self.emoji_classes):
            self.add_text(emoji)
        elif source := media.image_source(node, self.base):
            alt = escape(squeeze(node.attributes.get("alt") or ""))
            self._add(IMAGE, f"![{alt}]({destination(source)})")

    def end_block(self) -> None:
        if not self.runs:
            return
        if self.levels[-1]:
            self.document.heading(self.levels[-1], self.runs)
        else:
            self.document.paragraph(self.runs, is_caption=bool(self.caption))
        self.runs = []


def _is_caption(node: LexborNode) -> bool:
    return "caption" in (node.attributes.get("class") or "").lower()


def _number(node: LexborNode, name: str) -> int:
    value = node.attributes.get(name) or ""
    return int(value) if _NUMBER.fullmatch(value) else 1
