"""Read the file formats in which people keep lists of sites."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from blogquality.errors import UserError
from blogquality.tables.user_files import ZIP_START, read_bytes, text_of, workbook_of

# Header cells, less case, spaces and punctuation; the best first.
_URL_HEADERS = (
    "url urls blogurl siteurl websiteurl htmlurl homepage website webseite address adresse link "
    "links uri seed seeds domain host site blog feedurl xmlurl feed адрес ссылка сайт 网址 آدرس"
).split()
_LABEL_HEADERS = "label labels class klasse метка برچسب".split()
_SEPARATORS = "\t;,|"
_ADDRESS = re.compile(
    r"\s*(?:\w+://\S|[^\s/@,;|]+\.[^\W\d]{2}[^\s/,;|]*(?:/\S*)?\s*$|[\d.]{7,}:\d)"
)
_PEEK_ROWS = 200

Row = tuple[int, list[str]]


class SeedLine(NamedTuple):
    number: int
    text: str
    label: str = ""
    feed: str = ""


def read_seed_file(path: Path) -> list[SeedLine]:
    """The format is told from the content, since names mislead."""
    data = read_bytes(path, "seed file")
    if data.startswith(ZIP_START):
        return _from_workbook(path, data)
    text = text_of(data)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")) or text[:4096].rstrip("\0").count("\0") > 8:
        raise UserError(f"{path} is not a seed list; save it as text, CSV, xlsx or OPML")
    if re.search(r"<opml[\s>]", text[:4096], re.I):
        return list(_from_opml(text))
    return _from_text(path, text)


def _from_opml(text: str) -> Iterator[SeedLine]:
    # Exports are often not well-formed, so each tag is read as HTML.
    text = re.sub(r"<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.S)
    number, position = 1, 0
    for tag in re.finditer(r"""<outline\b(?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*+>""", text, re.I):
        number += text.count("\n", position, tag.start())
        position = tag.start()
        given = LexborHTMLParser(tag[0]).css("outline")[0].attributes
        feed = (given.get("xmlurl") or "").strip()
        site = (given.get("htmlurl") or given.get("url") or "").strip()
        yield SeedLine(number, site if _ADDRESS.match(site) else feed or site, feed=feed)


def _from_workbook(path: Path, data: bytes) -> list[SeedLine]:
    """The first sheet that has addresses. A cell that shows a link's title stands for the link."""
    for sheet in workbook_of(path, data).worksheets:
        rows = []
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = ["" if cell.value is None else str(cell.value) for cell in cells]
            for n, cell in enumerate(cells):
                if cell.hyperlink and cell.hyperlink.target and not _ADDRESS.match(texts[n]):
                    texts[n] = cell.hyperlink.target
            rows.append((number, texts))
        if any(_ADDRESS.match(text) for _, texts in rows for text in texts):
            return _from_rows(rows)
    return []


def _from_text(path: Path, text: str) -> list[SeedLine]:
    lines = re.split(r"\r\n|\r|\n", text)
    if re.fullmatch(r"sep=.", lines[0], re.I):  # Excel's hint
        separator: str | None = lines[0][-1]
        lines[0] = ""
    else:
        separator = _separator([line for line in lines[:_PEEK_ROWS] if not _is_comment(line)])
    if separator is None:
        return _from_rows([(n, _plain_cells(line)) for n, line in enumerate(lines, 1)])
    lines = [
        "" if _is_comment(line) and not _header(line.split(separator)) else line for line in lines
    ]
    try:
        return _from_rows(list(_split(lines, separator, strict=True)))
    except csv.Error:
        # A stray quote would swallow the lines below it, so read each line alone.
        try:
            rows = [next(_split([line], separator, strict=False))[1] for line in lines]
        except csv.Error as error:
            raise UserError(f"{path} is no readable table ({error}); save it again") from error
        return _from_rows(list(enumerate(rows, 1)))


def _split(lines: list[str], separator: str, *, strict: bool) -> Iterator[Row]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "```"))


def _plain_cells(line: str) -> list[str]:
    """A line of a plain list, less its comment and quotes."""
    line = re.sub(r"(?:^|\s)#.*", "", line).strip()
    return [line[1:-1] if len(line) > 1 and line[0] == line[-1] == '"' else line]


def _separator(lines: list[str]) -> str | None:
    """The separator of a table; None for a plain list, whose URLs may hold commas."""
    lines = [re.sub(r"\s#.*", "", line) for line in lines if line.strip()]
    first = next((n for n, line in enumerate(lines) if re.search(r"://|\w\.\w\w", line)), 0)
    for line in reversed(lines[: first + 1] or lines):
        for separator in _SEPARATORS:
            if separator in line and _header(line.split(separator)):
                return separator
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in lines) > len(lines) and not any(
            # Without a header, `/a,b` may be one path; only a cell's end or a space rules that out.
            separator != "\t" and re.search(rf"/[^/\s]*[^/\s\"][{separator}]\S*[/.]\w*$", line)
            for line in lines
        ):
            return separator
    return None


def _header(cells: list[str]) -> tuple[int, int | None] | None:
    """The columns of address and label, if this row is a header."""
    if any(_ADDRESS.match(cell.strip('"')) for cell in cells):
        return None
    names = [re.sub(r"\(.*\)|[\W_]", "", cell).lower() for cell in cells]
    url = next((names.index(name) for name in _URL_HEADERS if name in names), None)
    label = next((names.index(name) for name in _LABEL_HEADERS if name in names), None)
    return None if url is None else (url, label)


def _from_rows(rows: list[Row]) -> list[SeedLine]:
    rows = [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]
    peek = [cells for _, cells in rows[:_PEEK_ROWS]]
    start = next((n for n, cells in enumerate(peek) if any(map(_ADDRESS.match, cells))), len(peek))
    # The header is the last one above the first address; a title may stand above it.
    at = next((n for n in reversed(range(start)) if _header(peek[n])), None)
    header = peek[at] if at is not None else None
    url, label = _header(header or []) or _columns_by_content(peek)
    lines = []
    for number, cells in rows if at is None else rows[at + 1 :]:
        if cells == header or _is_comment(cells[0]):
            continue
        cells = [*cells, *[""] * (max(url, label or 0) + 1 - len(cells))]
        text = cells[url].strip() or " ".join(cell for cell in cells if cell.strip())
        lines.append(SeedLine(number, text, "" if label is None else cells[label]))
    return lines


def _columns_by_content(rows: list[list[str]]) -> tuple[int, int | None]:
    """Without a header: the column with most addresses, and as labels a lone second column."""
    width = max(map(len, rows), default=1)
    url = max(
        range(width), key=lambda n: sum(bool(_ADDRESS.match("".join(r[n : n + 1]))) for r in rows)
    )
    return url, 1 if (url, width) == (0, 2) else None
