"""The one reader of users' delimited text: seed lists, tables, examples, rank files, edge lists.

The csv module splits the cells, and CleverCSV finds the separator. What the cells mean, and which
rows are titles or headers, is left to the module for each kind of file.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from blogquality.errors import UserError

SEPARATORS = "\t;,|"
"""The likeliest first, where a file fits several: a comma is also a decimal mark."""
SAMPLE_LINES = 50
_SAMPLE_CHARS = 20_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_EXCEL_HINT = re.compile(r'sep=[^\r\n"]\s*', re.I)
_SUMMARY = re.compile(
    r"[\s*]*(?:(?:grand |sub-? ?)?totals?(?: g[eé]n[eé]ral| geral)?|totale|totaal"
    r"|sum|summe|somme|suma|gesamt(?:summe|ergebnis)?|insgesamt|ergebnis"
    r"|average|mean|count|mittelwert|anzahl"
    r"|итого|всего|(?:общий )?итог|合计|总计|合計|جمع(?: کل)?|مجموع)"
    r"(?: (?:of )?(?:blogs|sites|rows|urls))?[\s*]*(?:[:=]?\s*\(?\d[\d.,]*(?: \w+)?\)?|:)?[\s*]*",
    re.I,
)
_ALSO_LABELS = ("average", "mean", "count")
_FIGURE = re.compile(r"[\W\d]*(?:\d(?:e[+-]?\d+| \w+))?\s*|#\S+|=.*", re.I)

Row = tuple[int, list[str]]
"""The number of the line on which a row starts, and its cells."""


def lines_of(text: str) -> Iterator[str]:
    """The lines with their ends. Unlike `str.splitlines`, this breaks only where editors do."""
    return (line[0] for line in _LINE.finditer(text))


def is_hint(line: str) -> bool:
    """Whether this is the line `sep=;`, which names the separator for Excel."""
    return bool(_EXCEL_HINT.fullmatch(line))


def find_separator(lines: Sequence[str], allowed: Iterable[str] = SEPARATORS) -> str | None:
    """The separator of a file that starts with these lines; None if they have no allowed one.

    A mark on every line settles it. Titles, ragged rows and line breaks in cells need CleverCSV.
    """
    if lines and is_hint(lines[0]):
        return lines[0][len("sep=")]
    sample = [line.rstrip("\r\n") for line in lines[:SAMPLE_LINES] if line.strip()]
    marks = [mark for mark in allowed if any(mark in line for line in sample)]
    marks = [mark for mark in marks if all(mark in line for line in sample)][:1] or marks
    if len(marks) < 2:
        return marks[0] if marks else None
    from clevercsv import Detector  # slow to import, and most files leave no choice

    text = "\n".join(sample).replace("\0", "")[:_SAMPLE_CHARS]
    dialect = Detector().detect(text, marks)
    if dialect and dialect.delimiter:
        return dialect.delimiter
    return max(marks, key=lambda mark: sum(mark in line for line in sample))


def split_rows(
    lines: Iterable[str], separator: str, source: str, *, strict: bool = False
) -> Iterator[Row]:
    """The rows of a table whose quoted cells may span lines. `strict` refuses stray quotes."""
    reader = csv.reader(
        _without_hint(lines), delimiter=separator, skipinitialspace=True, strict=strict
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{source}, line {number}: {error}; save it as CSV again") from error


def split_lines(lines: Iterable[str], separator: str | None, source: str) -> Iterator[Row]:
    """A row for each line, so that a stray quote cannot swallow the lines below it.

    Without a separator, spaces part the cells. Cells may have spaces around them.
    """
    for number, line in enumerate(_without_hint(lines), 1):
        line = line.rstrip("\r\n")
        if '"' not in line:
            yield number, line.split(separator)
            continue
        try:
            reader = csv.reader([line], delimiter=separator or " ", skipinitialspace=True)
            yield number, next(reader)
        except csv.Error as error:
            raise UserError(f"{source}, line {number}: {error}; save it as CSV again") from error


def is_summary(cells: Sequence[str]) -> bool:
    """Whether a row has a word such as "Total" and else only figures, as under a spreadsheet."""
    words = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
    return bool(words) and all(map(_SUMMARY.fullmatch, words))


def without_summary(rows: Sequence[Row]) -> list[Row]:
    """A table's rows less the totals under it. Empty rows must have been left out.

    A word in a row that is filled like the others may be a value, such as the label "average".
    """
    end = len(rows)
    while end > 1 and is_summary(cells := rows[end - 1][1]):
        n = next(n for n, cell in enumerate(cells) if _SUMMARY.fullmatch(cell))
        above = [text for _, row in rows[: end - 1] if (text := "".join(row[n : n + 1]).strip())]
        word, is_full = cells[n].strip().lower(), all(map(str.strip, cells))
        has_labels = not any(re.search(r"[./\d]", text) for text in above)
        if word in map(str.lower, above) or (is_full and has_labels and word in _ALSO_LABELS):
            break
        end -= 1
    return list(rows[:end])


def _without_hint(lines: Iterable[str]) -> Iterator[str]:
    rest = iter(lines)
    first = next(rest, "")
    return chain(["" if is_hint(first) else first], rest)
