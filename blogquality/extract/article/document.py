"""Put blocks together as Markdown and as plain text, within their lists and quotes."""

import re
from dataclasses import dataclass
from itertools import groupby

from blogquality.extract.article.inline import Run, fence_for, markdown_lines, plain

QUOTE = "> "
_MAX_NESTING = 12
"""Deeper lists and quotes are written at this depth, since every line repeats their marks."""


@dataclass(slots=True)
class _Container:
    """A quote or a list's item."""

    mark: str
    has_lines: bool = False

    @property
    def prefix(self) -> str:
        return " " * len(self.mark) if self.has_lines and self.mark != QUOTE else self.mark


class MarkdownDocument:
    """A post's body, written block by block."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._texts: list[str] = []
        self._listings: set[int] = set()
        self._captions: list[str] = []
        self._last_heading = (0, 0, 0)
        """How many lines and texts came before it, and how many lines with it."""
        self._containers: list[_Container] = []
        self._item_depth = 0
        """How deep the last block lay, if that was a paragraph in a list's item."""

    @property
    def markdown(self) -> str:
        return "\n".join(self._lines)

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
        """Begin a quote with `> `, or a list's item with such as `- `."""
        self._containers.append(_Container(mark))

    def close(self) -> None:
        self._containers.pop()

    def paragraph(self, runs: list[Run], *, is_caption: bool = False) -> None:
        for has_text, group in groupby(markdown_lines(runs), bool):
            if has_text:
                *lines, last = group
                self._add([*(f"{line}\\" for line in lines), last])
        (self._captions if is_caption else self._texts).append(plain(runs))

    def heading(self, level: int, runs: list[Run]) -> None:
        if line := _one_line([run._replace(emphasis="") for run in runs]):
            before = len(self._lines), len(self._texts)
            self._add([f"{'#' * level} " + re.sub(r"(?<= )#(?=#*+$)", r"\\#", line)])
            self._texts.append(plain(runs).replace("\n", " "))
            self._last_heading = (*before, len(self._lines))

    def drop_last_heading(self) -> None:
        """If nothing follows it, it is that of something left out, such as the comments."""
        lines, texts, end = self._last_heading
        if lines and end == len(self._lines):
            del self._lines[lines:], self._texts[texts:]

    def listing(self, code: str, language: str) -> None:
        if code:
            fence = fence_for(code, 3)
            self._add([fence + language, *code.split("\n"), fence])
            self._listings.add(len(self._texts))
            self._texts.append(code)

    def rule(self) -> None:
        if self._lines and not self._containers:
            self._add(["---"])

    def table(self, rows: list[list[list[Run]]]) -> None:
        """Markdown has no table without a heading, so the first row is one."""
        cells = [[_one_line(cell).replace("|", "\\|") for cell in row] for row in rows]
        if cells := [row for row in cells if any(row)]:
            width = max(map(len, cells))
            head = cells[0] + [""] * (width - len(cells[0]))
            self._add([f"| {' | '.join(row)} |" for row in (head, ["---"] * width, *cells[1:])])
            texts = ("\t".join(plain(cell).replace("\n", " ") for cell in row) for row in rows)
            self._texts += (text.strip() for text in texts)

    def _add(self, lines: list[str]) -> None:
        containers = self._containers[:_MAX_NESTING]
        begun = [each for each in containers if each.has_lines]
        mark = containers[len(begun)].mark if len(begun) < len(containers) else QUOTE
        # Only a list that starts at 1 can follow its parent's text without an empty line.
        may_follow = len(begun) < self._item_depth or mark in ("- ", "1. ")
        if self._lines and not (self._item_depth and mark != QUOTE and may_follow):
            self._lines.append("".join(each.prefix for each in begun).rstrip())
        for line in lines:
            marks = "".join(each.prefix for each in containers)
            self._lines.append(marks + line if line else marks.rstrip())
            for each in containers:
                each.has_lines = True
        is_item = containers and containers[-1].mark != QUOTE and not lines[-1].startswith("|")
        self._item_depth = len(containers) if is_item else 0


def _one_line(runs: list[Run]) -> str:
    return " ".join(filter(None, markdown_lines(runs)))
