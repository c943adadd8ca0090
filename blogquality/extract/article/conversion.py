"""Turn the HTML of a post's body into Markdown and plain text, in one walk."""

import re
from collections.abc import Callable
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from blogquality.extract.article import cloudflare, code, media
from blogquality.extract.article.document import QUOTE, MarkdownDocument
from blogquality.extract.article.elements import ancestors, label_of, walk
from blogquality.extract.article.footnotes import Footnote, Footnotes
from blogquality.extract.article.formulas import formula_of, raised_or_lowered
from blogquality.extract.article.furniture import is_hidden, is_unread, twins_of
from blogquality.extract.article.inline import (
    BREAK,
    CODE,
    IMAGE,
    NOTE,
    TEXT,
    StyledText,
    destination,
    escape,
)
from blogquality.extract.article.numbering import Numbering
from blogquality.extract.article.tables import Grid
from blogquality.extract.html.outline import BLOCKS
from blogquality.extract.text.words import squeeze

_STYLES = {
    **dict.fromkeys(("del", "s", "strike"), "~~"),
    **dict.fromkeys(("b", "strong"), "**"),
    **dict.fromkeys(("i", "em"), "*"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "`"),
}
_TERMS = ("dt", "summary")
"""Markdown has no such blocks, so they are paragraphs in bold."""
_AROUND = {"rt": ("(", ")"), "q": ("“", "”")}
_IN_MARGIN = re.compile(r"(?<!\S)(?:side|margin)note(?!\S)")
_MAX_SCRIPT_RUNS = 20
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_NOT_IN_DATA_TABLES = "table, pre, h1, h2, blockquote, td > p + p + p, td > br + br + br + br"
_NUMBER = re.compile(r"[0-9]{1,6}")
_MAX_LINK_RUNS = 50
"""A link that was never closed ends here, or else each later paragraph would repeat its URL."""


def convert(
    body: LexborNode,
    base: str,
    is_left_out: Callable[[LexborNode, str], bool],
    emoji_classes: frozenset[str] = frozenset(),
) -> MarkdownDocument:
    """The content of an element, less what `is_left_out`. Links are resolved against `base`."""
    converter = _Converter(body, base, is_left_out, emoji_classes)
    converter.read(body)
    converter.add_remaining_notes()
    return converter.document


class _Converter:
    def __init__(
        self,
        body: LexborNode,
        base: str,
        is_left_out: Callable[[LexborNode, str], bool],
        emoji_classes: frozenset[str],
    ) -> None:
        self.base, self.is_left_out, self.emoji_classes = base, is_left_out, emoji_classes
        self.footnotes = Footnotes(body, base)
        self.layout_tables: set[int] = set()
        self.document = MarkdownDocument()
        self.runs: list[StyledText] = []
        self.styles = dict.fromkeys(_STYLES.values(), 0)
        self.emphasis = self.href = ""
        self.link_runs = 0
        self.caption = 0
        """The `mem_id` of the image's caption that is open."""
        self.levels = [0]
        self.lists: list[Numbering | None] = [None]
        """The open lists. One with bullets is None."""
        self.item_label = ""
        """What is to open the next text, where Markdown cannot number an item as the page does."""
        self.grid: Grid | None = None
        self.scripts: list[tuple[list[StyledText], int]] = []
        """For each open `<sup>` and `<sub>`: its paragraph's runs, and where it starts in them."""
        self.note: Footnote | None = None
        """The footnote that is open."""
        self.twins: set[int] = set()
        self.last_image = ""

    def read(self, root: LexborNode) -> None:
        skips: set[int] = set()
        for node, tag, starts in walk(root, skips):
            if tag == "-text":
                self.add_text(node.text_content or "")
            elif not starts:
                self.leave(node, tag)
            elif tag[0] == "-":
                continue
            elif formula := formula_of(node, tag):
                self.runs.append(StyledText(CODE, formula))
                skips.add(node.mem_id)
            elif self._is_passed_over(node, tag, skips):
                self.add_text(" " * (tag in BLOCKS))
                skips.add(node.mem_id)
            elif not self.enter(node, tag):
                skips.add(node.mem_id)
        self.end_block()

    def _is_passed_over(self, node: LexborNode, tag: str, skips: set[int]) -> bool:
        if note := self.footnotes.notes.get(node.mem_id):
            # A note that cannot stand here follows the text.
            return bool(note.is_written or self.note or self.grid or tag not in BLOCKS) and (
                note is not self.note
            )
        if is_unread(node, tag) or code.is_line_numbers(node) or self.is_left_out(node, tag):
            return True
        if node.mem_id in self.twins:
            return True
        for twin in twins_of(node):
            is_earlier = twin.mem_id in (
                k.mem_id for k in (node.prev, node.prev and node.prev.prev) if k
            )
            if is_earlier and twin.mem_id not in skips:
                return True
            self.twins.add(twin.mem_id)
        return False

    def add_remaining_notes(self) -> None:
        """Those outside the body, within a sentence, or in a part that was left out."""
        self.is_left_out = lambda *_: False
        while notes := [note for note in self.footnotes.notes.values() if not note.is_written]:
            for note in notes:
                self._open_note(note)
                # One that only pops up is, like a caption, no part of the plain text.
                self.caption = (
                    -1 if any(map(is_hidden, (note.node, *ancestors(note.node, 4)))) else 0
                )
                self.read(note.node)
                self._close_note()

    def _open_note(self, note: Footnote) -> None:
        self.end_block()
        self.document.drop_last_rule()
        self.document.open(f"[^{note.label}]: ")
        self.note, note.is_written = note, True

    def _close_note(self) -> None:
        if self.note:
            self.end_block()
            self.document.close()
            self.note = None

    def add_text(self, text: str) -> None:
        if text and (self.runs or text.strip()):
            self._add(CODE if self.styles["`"] else TEXT, text)

    def _add(self, kind: int, value: str) -> None:
        if self.item_label and kind != BREAK and value.strip():
            self.runs.append(StyledText(TEXT, self.item_label))
            self.item_label = ""
        self.runs.append(StyledText(kind, value, self.emphasis, self.href))
        self.link_runs += 1
        if self.link_runs == _MAX_LINK_RUNS:
            self.href = ""

    def enter(self, node: LexborNode, tag: str) -> bool:
        """Returns False if the element's content has been dealt with."""
        if note := self.footnotes.notes.get(node.mem_id):
            if note is not self.note:
                self._open_note(note)
        elif tag in _STYLES:
            self._restyle(_STYLES[tag], 1)
        elif tag in ("a", "span") and (hidden := cloudflare.hidden_text(node)):
            self.add_text(hidden)
            return False
        elif tag == "a":
            return self._enter_link(node)
        elif tag == "br":
            self._add(BREAK, " ")
        elif tag in media.IMAGES or tag in media.PLAYERS or tag == "noscript":
            return self._enter_media(node, tag)
        elif tag in ("sup", "sub"):
            self.scripts.append((self.runs, len(self.runs)))
        elif tag in BLOCKS:
            if self.grid is not None:
                self._enter_in_table(node, tag, self.grid)
            elif not self._enter_block(node, tag):
                return False
            self._add_background(node)
        else:
            self.add_text(_marks_around(node, tag)[0])
            self._add_background(node)
        return True

    def _enter_link(self, node: LexborNode) -> bool:
        href = node.attributes.get("href") or ""
        if self.note and self.footnotes.is_way_back(node):
            return False
        if "#" in href and (note := self.footnotes.referred_to(node)):
            self.runs.append(StyledText(NOTE, f"[{note.label}]"))
            return False
        self.href, self.link_runs = media.link_target(href, self.base), 0
        self._add_background(node)
        return True

    def _enter_media(self, node: LexborNode, tag: str) -> bool:
        if tag == "noscript":
            for image in media.fallback_images(node, self.base):
                self._add_image(image)
        elif tag in media.IMAGES:
            self._add_image(node)
        elif source := media.player_source(node, self.base):
            title = escape(squeeze(node.attributes.get("title") or ""))
            poster = media.poster_source(node, self.base)
            label = f"![{title}]({destination(poster)})" if poster else title or escape(source)
            self.runs.append(StyledText(IMAGE, f" [{label}]({destination(source)}) "))
        else:
            return tag == "object"
        return False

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
            self.lists.append(Numbering(node) if tag == "ol" else None)
        elif tag == "li":
            numbering = self.lists[-1]
            label = numbering.next_label(node) if numbering else "- "
            if numbering and not numbering.is_plain:
                self.item_label, label = label, "- "
            self.document.open(label)
        elif tag == "blockquote":
            self.document.open(QUOTE)
        elif tag in _TERMS:
            self._restyle("**", 1)
        elif tag == "hr":
            self.document.rule()
        elif tag == "table" and not self._is_for_layout(node):
            self.grid = Grid() if node.css_first("td + td, th + td, th + th, td + th") else None
        return True

    def _is_for_layout(self, table: LexborNode) -> bool:
        """Whether it holds something that no cell of a Markdown table can."""
        if table.mem_id not in self.layout_tables:
            for node in table.css(_NOT_IN_DATA_TABLES):
                around = ancestors(node, 2_000) if node.mem_id != table.mem_id else ()
                for each in takewhile(lambda k: k.mem_id not in self.layout_tables, around):
                    self.layout_tables.add(each.mem_id)
        return table.mem_id in self.layout_tables

    def _enter_in_table(self, node: LexborNode, tag: str, grid: Grid) -> None:
        if tag == "tr":
            grid.start_row()
            return
        self._add(BREAK, " ")
        if tag in ("ul", "ol"):
            self.lists.append(Numbering(node) if tag == "ol" else None)
        elif tag == "li":
            self.item_label = self.lists[-1].next_label(node) if self.lists[-1] else "• "

    def leave(self, node: LexborNode, tag: str) -> None:
        if self.note and self.note.node.mem_id == node.mem_id:
            self._close_note()
        elif tag in _STYLES:
            self._restyle(_STYLES[tag], -1)
            if _STYLES[tag] == "~~" and _is_corrected(node):
                self.add_text(" ")
        elif tag == "a":
            self.href = ""
        elif tag in ("sup", "sub"):
            self._leave_script(tag)
        elif tag in BLOCKS:
            if tag in ("ul", "ol"):
                self.lists.pop()
            elif tag == "li":
                self.item_label = ""
            if self.grid is not None:
                self._leave_in_table(node, tag, self.grid)
            else:
                self._leave_block(node, tag)
        elif tag in ("thead", "tbody") and self.grid:
            self.grid.end_section()
        else:
            self.add_text(_marks_around(node, tag)[1])

    def _leave_block(self, node: LexborNode, tag: str) -> None:
        self.end_block()
        if self.caption == node.mem_id:
            self.caption = 0
        if tag in _HEADINGS:
            self.levels.pop()
        elif tag in ("li", "blockquote"):
            self.document.close()
        elif tag in _TERMS:
            self._restyle("**", -1)

    def _leave_in_table(self, node: LexborNode, tag: str, grid: Grid) -> None:
        if tag in ("td", "th") and grid.rows:
            grid.add(self.runs, _number(node, "colspan"), _number(node, "rowspan"))
            self.runs = []
        elif tag == "caption":
            self.end_block()
        elif tag == "table":
            self.document.table(grid.rows)
            self.grid = None
            self._leave_block(node, tag)
        else:
            self._add(BREAK, " ")

    def _leave_script(self, tag: str) -> None:
        runs, start = self.scripts.pop()
        inner = [run for run in runs[start:] if run.value]
        if runs is not self.runs or not inner or len(inner) > _MAX_SCRIPT_RUNS:
            return
        if any(run.kind == NOTE for run in inner):  # the renderer brings its own brackets
            runs[start:] = [run for run in inner if run.value.strip() not in ("[", "]", "(", ")")]
        elif all(run.kind in (TEXT, CODE) for run in inner):
            text = "".join(run.value for run in inner)
            before = "".join(run.value for run in runs[max(0, start - 3) : start])
            written = raised_or_lowered(text, tag, before)
            if len(written) == len(text):  # sign for sign, so each link keeps its own
                signs = iter(written)
                runs[start:] = [
                    k._replace(value="".join(islice(signs, len(k.value)))) for k in inner
                ]
            elif len({run.href for run in inner}) == 1 and len(text) < _MAX_SCRIPT_RUNS * 2:
                runs[start:] = [inner[0]._replace(value=written, emphasis=self.emphasis)]
            else:
                runs.insert(start, StyledText(TEXT, " "))

    def _restyle(self, mark: str, step: int) -> None:
        self.styles[mark] += step
        self.emphasis = "".join([mark for mark in ("~~", "**", "*") if self.styles[mark]])

    def _add_image(self, node: LexborNode) -> None:
        if emoji := media.emoji_of(node, self.emoji_classes):
            self.add_text(emoji)
        elif source := media.image_source(node, self.base):
            is_fallback = node.parent is not None and node.parent.tag == "noscript"
            if is_fallback and source.partition("?")[0] == self.last_image.partition("?")[0]:
                # What came before is a blurred preview of it, or the same.
                if not self.runs or self.runs[-1].kind != IMAGE:
                    return
                self.runs.pop()
            self._add_picture(source, node.attributes.get("alt"))

    def _add_background(self, node: LexborNode) -> None:
        if source := media.background_source(node, self.base):
            self._add_picture(source, node.attributes.get("aria-label"))

    def _add_picture(self, source: str, alt: str | None) -> None:
        self._add(IMAGE, f"![{escape(squeeze(alt or ''))}]({destination(source)})")
        self.last_image = source

    def end_block(self) -> None:
        if not self.runs:
            return
        if self.levels[-1]:
            self.document.heading(self.levels[-1], self.runs)
        else:
            self.document.paragraph(self.runs, is_caption=bool(self.caption))
        self.runs = []


def _marks_around(node: LexborNode, tag: str) -> tuple[str, str]:
    """The signs that set a quotation, a ruby's reading or a note in the margin apart in a line."""
    if tag == "span" and _IN_MARGIN.search(node.attributes.get("class") or ""):
        return " (", ")"
    return _AROUND.get(tag, ("", ""))


def _is_corrected(struck: LexborNode) -> bool:
    """Whether the new wording follows at once, and would run into the old in plain text."""
    after = struck.next
    return after is not None and (after.tag == "ins" or label_of(after)[:1].isalnum())


def _is_caption(node: LexborNode) -> bool:
    return "caption" in (node.attributes.get("class") or "").lower()


def _number(node: LexborNode, name: str) -> int:
    value = node.attributes.get(name) or ""
    return int(value) if _NUMBER.fullmatch(value) else 1
