"""Write a paragraph's text, emphasis, code, links and images as Markdown. Text stays text."""

import re
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple
from urllib.parse import quote

from blogquality.extract.text.words import squeeze

TEXT, CODE, IMAGE, BREAK, NOTE = range(5)
_SPECIAL = re.compile(r"[\\`*\[\]~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{0,40}(?:;|$))")
_MAY_BE_SPECIAL = re.compile(r"[\\`*\[\]~_&]")
_BLOCK_START = re.compile(r"[#>|:=+-]|\d{1,9}(?=[.)](?: |$))")
_PLAIN_URL = re.compile(r"[\w.~%/:?#@!$'*+,;=-]*", re.A)
_BACKTICKS = re.compile(r"`+")


class StyledText(NamedTuple):
    """A stretch of a paragraph in one style."""

    kind: int
    value: str
    """The text; of an image, its Markdown; of a reference to a footnote, such as `[1]`."""
    emphasis: str = ""
    """The opening marks, such as `**`."""
    href: str = ""


def plain(runs: list[StyledText]) -> str:
    """A paragraph's text, with a line for each of its lines."""
    if len(runs) == 1 and runs[0].kind == TEXT:
        return squeeze(runs[0].value)
    lines = (squeeze("".join([r.value for r in line if r.kind != IMAGE])) for line in _lines(runs))
    return "\n".join(filter(None, lines))


def markdown_lines(runs: list[StyledText]) -> list[str]:
    """A paragraph's lines as Markdown. Two line breaks in a row give an empty line."""
    return [_with_start_escaped(_line(line)) for line in _lines(runs)]


def _lines(runs: list[StyledText]) -> list[list[StyledText]]:
    lines: list[list[StyledText]] = [[]]
    for run in runs:
        if run.kind == BREAK:
            lines.append([])
        else:
            lines[-1].append(run)
    return lines


def escape(text: str) -> str:
    """Text that no Markdown renderer takes for markup. Not all of them honour `\\<`."""
    if _MAY_BE_SPECIAL.search(text):
        text = _SPECIAL.sub(r"\\\g<0>", text)
    return text.replace("<", "&lt;")


def destination(url: str) -> str:
    """A URL as it can stand between a link's parentheses."""
    if _PLAIN_URL.fullmatch(url):
        return url
    return re.sub(r"&(?=#?\w{1,40};)", "&amp;", quote(url, "%/:?#@!$&'*+,;=", errors="replace"))


def fence_for(code: str, least: int) -> str:
    """More backticks than the code has in a row."""
    return "`" * max([least, *(len(ticks) + 1 for ticks in _BACKTICKS.findall(code))])


def _with_start_escaped(line: str) -> str:
    if not (start := _BLOCK_START.match(line)):
        return line
    at = start.end() if line[0].isdigit() else 0
    return f"{line[:at]}\\{line[at:]}"


def _line(runs: list[StyledText]) -> str:
    parts = [""]
    for href, group in groupby(runs, attrgetter("href")):
        before, label, after = _trimmed(_styled(list(group), is_label=bool(href)))
        if href and label:
            label = f"[{label}]({destination(href)})"
            if not before and parts[-1].endswith("!"):  # or else the link would be an image
                parts[-1] = parts[-1][:-1] + "\\!"
        parts += filter(None, (before, label, after))
    single_spaced = (part for before, part in pairwise(parts) if not before == part == " ")
    return "".join(single_spaced).strip()


def _trimmed(text: str) -> tuple[str, str, str]:
    """A text as its leading space, its core and its trailing space."""
    core = squeeze(text)
    return " " * text[:1].isspace(), core, " " * bool(core and text[-1].isspace())


def _styled(runs: list[StyledText], *, is_label: bool) -> str:
    kind, value, emphasis, _ = runs[0]
    if len(runs) == 1 and kind == TEXT and not emphasis and value.isprintable():
        return escape(value)
    groups = [
        (kind, emphasis, *_trimmed("".join(run.value for run in group)))
        for (kind, emphasis), group in groupby(_meaningful(runs), _style)
    ]
    parts = [" "]
    for n, (kind, emphasis, before, core, after) in enumerate(groups):
        # Such a label at the start of a line would be read as a link's definition.
        if kind == CODE and core and not (is_label and "]:" in core):
            fence, pad = fence_for(core, 1), " " * ("`" in core)
            core = f"{fence}{pad}{core}{pad}{fence}"
        elif kind == NOTE:
            core = core.replace("[", "[^")
        elif kind != IMAGE:
            core = escape(core)
            if n and groups[n - 1][0] == NOTE and not before and core.startswith(("(", ":")):
                core = f"\\{core}"  # or else the reference would be a link, or the note itself
        if emphasis and core:
            is_last = n + 1 == len(groups)
            following = " " if is_last or after or groups[n + 1][2] else groups[n + 1][3][:1]
            if _can_emphasise(before or parts[-1][-1], core, following, emphasis):
                core = f"{emphasis}{core}{emphasis[::-1]}"
        parts += filter(None, (before, core, after))
    return "".join(parts[1:])


def _meaningful(runs: list[StyledText]) -> list[StyledText]:
    """Less the text that shows as nothing, which must not part two spans of code."""
    return [run for run in runs if run.value.isspace() or squeeze(run.value)]


def _style(run: StyledText) -> tuple[int, str]:
    return run.kind, run.emphasis if run.kind == TEXT else ""


def _can_emphasise(before: str, core: str, after: str, marks: str) -> bool:
    """CommonMark shows the marks themselves if they stand between punctuation and a letter."""
    is_mixed = len(set(marks)) > 1

    def fits(outside: str, inside: str) -> bool:
        return (
            outside in " .,;:!?()\"'"
            or (inside.isalnum() and not is_mixed)
            or outside in "，。：；、“”’—–"
        )

    return before not in "*~" and fits(before, core[0]) and fits(after, core[-1])
