"""A post's blocks within their lists and quotes: as plain text and, when asked, as Markdown."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from blogquality.extract.article.inline import IMAGE, StyledText, fence_for, markdown_lines, plain
from blogquality.utils.caching import cached_property

QUOTE = "> "
_MAX_NESTING = 12
"""Deeper lists and quotes are written at this depth, since every line repeats their marks."""
_Parts = Iterator[list[str]]
"""A block's lines of Markdown, in the groups that empty lines part."""


@dataclass(slots=True)
class _Container:
    """A quote, a list's item or a footnote."""

    mark: str
    has_lines: bool = False

    @property
    def prefix(self) -> str:
        if not self.has_lines or self.mark == QUOTE:
            return self.mark
        return " " * (4 if self.is_note else len(self.mark))

    @property
    def is_note(self) -> bool:
        return self.mark.startswith("[^")


class MarkdownDocument:
    """A post's body, put together block by block."""

    def __init__(self) -> None:
        self._blocks: list[tuple[list[_Container], Callable[[], _Parts]]] = []
        self._texts: list[str] = []
        self._listings: set[int] = set()
        self._captions: list[str] = []
        self._last_heading = (0, 0)
        """How many blocks and texts came before it."""
        self._containers: list[_Container] = []

    @property
    def is_empty(self) -> bool:
        return not self._blocks

    @cached_property
    def markdown(self) -> str:
        """For a document that is complete."""
        writer = _Writer()
        for containers, parts in self._blocks:
            for lines in parts():
                writer.add(lines, containers)
        return "\n".join(writer.lines)

    @property
    def text(self) -> str:
        """Without the images' captions, unless those are most of it."""
        is_picture_post = sum(map(len, self._captions)) > sum(map(len, self._texts))
        return "\n".join(filter(None, self._texts + self._captions * is_picture_post))

    @property
    def prose(self) -> str:
        """The text less its listings, by which its language is told."""
        prose = (text for n, text in enumerate(self._texts) if n not in self._listings)
        return "\n".join([*prose, *self._captions])

    def open(self, mark: str) -> None:
        """Begin a quote with `> `, a list's item with such as `- `, or a footnote with `[^1]: `."""
        self._containers.append(_Container(mark))

    def close(self) -> None:
        self._containers.pop()

    def paragraph(self, runs: list[StyledText], *, is_caption: bool = False) -> None:
        if (text := plain(runs)) or _has_image(runs):
            self._add(partial(_paragraph, runs))
        (self._captions if is_caption else self._texts).append(text)

    def heading(self, level: int, runs: list[StyledText]) -> None:
        if (text := plain(runs)) or _has_image(runs):
            self._last_heading = len(self._blocks), len(self._texts)
            self._add(partial(_heading, level, runs))
            self._texts.append(text.replace("\n", " "))

    @property
    def ends_with_heading(self) -> bool:
        """Such a heading may be that of something left out, such as the comments."""
        return 0 < self._last_heading[0] == len(self._blocks) - 1

    def drop_last_heading(self) -> None:
        """For a document that ends with one."""
        blocks, texts = self._last_heading
        del self._blocks[blocks:], self._texts[texts:]

    def listing(self, code: str, language: str) -> None:
        if code:
            self._add(partial(_listing, code, language))
            self._listings.add(len(self._texts))
            self._texts.append(code)

    def rule(self) -> None:
        if self._blocks and not self._containers:
            self._add(_rule)

    def drop_last_rule(self) -> None:
        """A renderer draws its own line above the footnotes."""
        if self._blocks and self._blocks[-1][1] is _rule:
            self._blocks.pop()

    def table(self, rows: list[list[list[StyledText]]]) -> None:
        texts = ["\t".join(plain(k).replace("\n", " ") for k in row).rstrip() for row in rows]
        if any(texts) or any(_has_image(cell) for row in rows for cell in row):
            self._add(partial(_table, rows))
            self._texts += texts

    def _add(self, parts: Callable[[], _Parts]) -> None:
        self._blocks.append((self._containers[:_MAX_NESTING], parts))


class _Writer:
    """Puts the marks of lists and quotes before the blocks' lines, and empty lines between them."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._item_depth = 0
        """How deep the last block lay, if that was a paragraph in a list's item."""

    def add(self, lines: list[str], containers: list[_Container]) -> None:
        if not containers:
            self.lines += ["", *lines] if self.lines else lines
            self._item_depth = 0
            return
        begun = [each for each in containers if each.has_lines]
        mark = containers[len(begun)].mark if len(begun) < len(containers) else QUOTE
        # Only a list that starts at 1 can follow its parent's text without an empty line.
        may_follow = len(begun) < self._item_depth or mark in ("- ", "1. ")
        may_follow &= not mark.startswith("[^")
        if self.lines and not (self._item_depth and mark != QUOTE and may_follow):
            self.lines.append("".join(each.prefix for each in begun).rstrip())
        for line in lines:
            marks = "".join([each.prefix for each in containers])
            self.lines.append(marks + line if line else marks.rstrip())
            for each in containers:
                each.has_lines = True
        last = containers[-1]
        is_item = last.mark != QUOTE and not last.is_note and not lines[-1].startswith("|")
        self._item_depth = len(containers) if is_item else 0


def _has_image(runs: list[StyledText]) -> bool:
    return any(run.kind == IMAGE for run in runs)


def _paragraph(runs: list[StyledText]) -> _Parts:
    for has_text, group in groupby(markdown_lines(runs), bool):
        if has_text:
            *lines, last = group
            yield [*(f"{line}\\" for line in lines), last] if lines else [last]


def _heading(level: int, runs: list[StyledText]) -> _Parts:
    line = _one_line([run._replace(emphasis="") if run.emphasis else run for run in runs])
    yield [f"{'#' * level} " + re.sub(r"(?<= )#(?=#*+$)", r"\\#", line)]


def _rule() -> _Parts:
    yield ["---"]


def _listing(code: str, language: str) -> _Parts:
    fence = fence_for(code, 3)
    yield [fence + language, *code.split("\n"), fence]


def _table(rows: list[list[list[StyledText]]]) -> _Parts:
    """Markdown has no table without a heading, so the first row is one."""
    cells = [[_one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
    if cells := [row for row in cells if any(row)]:
        width = max(map(len, cells))
        head = cells[0] + [""] * (width - len(cells[0]))
        yield [f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *cells[1:])]


def _one_line(runs: list[StyledText]) -> str:
    return " ".join(filter(None, markdown_lines(runs)))
