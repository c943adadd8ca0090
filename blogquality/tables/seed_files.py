"""Read the file formats in which people keep lists of sites."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.delimited import (
    Row,
    find_separator,
    is_hint,
    is_summary,
    lines_of,
    split_lines,
    split_rows,
)
from blogquality.tables.outlines import OpmlOutline, find_outlines
from blogquality.tables.user_files import ZIP_START, read_bytes, text_of, workbook_of
from blogquality.utils.credentials import without_credentials

# Header cells, less case, spaces and punctuation; the best first.
URL_HEADERS = (
    "url urls blogurl siteurl websiteurl htmlurl homepage website webseite address adresse link "
    "links uri seed seeds domain host site blog feedurl xmlurl feed адрес ссылка сайт 网址 آدرس "
    "rssurl rssfeed rss"
).split()
_LABEL_HEADERS = "label labels class klasse метка برچسب".split()
_URL = re.compile(r"\s*(?:\w+://\S|[^\s/@,;|]+\.[^\W\d]{2}[^\s/,;|]*(?:/\S*)?\s*$|[\d.]{7,}:\d)")
# Within a URL a comma or a semicolon is part of the path, unless another URL clearly starts there.
_GAP = re.compile(r"[,;|]*\s[\s,;|]*|(?<=/)[,;|]+|[,;|]+(?=\w+://|www\.|$)")
_SEPARATOR = re.compile(r"[\s,;|]")
PEEK_ROWS = 200


class SeedLine(NamedTuple):
    """One entry of a seed list as it was written, with its line number."""

    number: int
    text: str
    label: str = ""
    feed: str = ""


class Table(NamedTuple):
    """A seed list that is split into cells. A plain list has one in each row."""

    rows: Iterable[Row]
    """Every row, also the empty ones."""
    separator: str | None = None


class Columns(NamedTuple):
    """What the cells of a seed list's rows mean."""

    header: list[str] | None
    url: int
    label: int | None
    has_labels: bool


def read_seed_file(path: Path) -> Iterable[SeedLine]:
    """The entries of a text, CSV, xlsx or OPML file. The content tells which, not the name."""
    content = split_seed_file(path, read_bytes(path, "seed file"))
    if isinstance(content, Table):
        return entries_in_rows(*find_columns(content.rows))
    return map(entry_in_outline, content)


def split_seed_file(path: Path, data: bytes) -> Table | list[OpmlOutline]:
    """The rows or the outlines in the bytes of a seed list. Rows come without passwords."""
    if data.startswith(ZIP_START):
        return _from_workbook(path, data)
    text = text_of(data)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")) or text[:4096].rstrip("\0").count("\0") > 8:
        raise UserError(f"{path} is not a seed list; save it as text, CSV, xlsx or OPML")
    if re.search(r"<opml[\s>]", text[:4096], re.I):
        return find_outlines(text)
    return _from_text(path, without_credentials(text))  # a password may hold a separator


def entry_in_outline(outline: OpmlOutline) -> SeedLine:
    """The site and the feed that an outline names. A folder's text is empty."""
    given = outline.attributes
    feed = (given.get("xmlurl") or "").strip()
    site = without_credentials(given.get("htmlurl") or given.get("url") or "").strip()
    return SeedLine(outline.line, site if _URL.match(site) else feed or site, feed=feed)


def _from_workbook(path: Path, data: bytes) -> Table:
    """The first sheet that has URLs. A cell that shows a link's title stands for the link."""
    for sheet in workbook_of(path, data).worksheets:
        rows = []
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = ["" if cell.value is None else str(cell.value) for cell in cells]
            texts = list(map(without_credentials, texts))
            for n, cell in enumerate(cells):
                if cell.hyperlink and cell.hyperlink.target and not _URL.match(texts[n]):
                    texts[n] = cell.hyperlink.target
            rows.append((number, texts))
        if any(_URL.match(text) for _, texts in rows for text in texts):
            return Table(rows)
    return Table([])


def _from_text(path: Path, text: str) -> Table:
    """The text is gone through line by line, since a list may have millions."""
    separator = separator_of(text)
    if separator is None:
        return Table((n, _plain_cells(line)) for n, line in enumerate(lines_of(text), 1))

    def lines() -> Iterator[str]:
        for line in lines_of(text):
            yield "" if _is_comment(line) and not _header(line.split(separator)) else line

    try:
        deque(split_rows(lines(), separator, str(path), strict=True), 0)
    except UserError:  # a stray quote
        return Table(split_lines(lines(), separator, str(path)), separator)
    return Table(split_rows(lines(), separator, str(path), strict=True), separator)


def separator_of(text: str) -> str | None:
    """The separator of a table, told from its first lines; None for a plain list."""
    start = islice(lines_of(text), PEEK_ROWS)
    sample = [re.sub(r"\s#.*", "", line) for line in start if not _is_comment(line)]
    sample = [line for line in sample if line.strip()]
    separator = find_separator(sample)
    return separator if separator is not None and _is_table(sample, separator) else None


def _is_table(lines: list[str], separator: str) -> bool:
    """False for a plain list, whose URLs may hold commas."""
    if is_hint(lines[0]) or any(
        separator in line and _header(line.split(separator)) for line in lines
    ):
        return True
    # Without a header, `/a,b` may be one path; only a cell's end or a space rules that out.
    in_path = re.compile(rf"/[^/\s]*[^/\s\"][{separator}]\S*[/.]\w*$")
    is_cut = separator != "\t" and any(in_path.search(line.rstrip("\r\n")) for line in lines)
    return 2 * sum(separator in line for line in lines) > len(lines) and not is_cut


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "```"))


def _plain_cells(line: str) -> list[str]:
    """A line of a plain list, less its comment and quotes."""
    line = (re.sub(r"(?:^|\s)#.*", "", line) if "#" in line else line).strip()
    return [line[1:-1] if len(line) > 1 and line[0] == line[-1] == '"' else line]


def _header(cells: list[str]) -> tuple[int, int | None] | None:
    """The columns of URL and label, if this row is a header."""
    if any(_URL.match(cell.strip('"')) for cell in cells):
        return None
    names = list(map(column_name, cells))
    url = next((names.index(name) for name in URL_HEADERS if name in names), None)
    label = next((names.index(name) for name in _LABEL_HEADERS if name in names), None)
    return None if url is None else (url, label)


def column_name(cell: str) -> str:
    """A header cell less case, spaces, punctuation and any remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", cell).lower()


def find_columns(given: Iterable[Row]) -> tuple[Columns, Iterator[Row]]:
    """The columns of a seed list, told from its first rows, and the rows below its header."""
    rest = ((number, cells) for number, cells in given if any(map(str.strip, cells)))
    rows = list(islice(rest, PEEK_ROWS))
    peek = [cells for _, cells in rows]
    start = next((n for n, cells in enumerate(peek) if any(map(_URL.match, cells))), len(peek))
    # The header is the last one above the first URL; a title may stand above it.
    at = next((n for n in reversed(range(start)) if _header(peek[n])), None)
    header = peek[at] if at is not None else None
    single = [cells for cells in peek if len(listed_urls(cells)) < 2]
    url, label = _header(header or []) or _columns_by_content(single or [[""]])
    has_labels = label is not None and any("".join(k[label : label + 1]).strip() for k in single)
    below = rows if at is None else rows[at + 1 :]
    return Columns(header, url, label, has_labels), chain(below, rest)


def entries_in_rows(columns: Columns, rows: Iterable[Row]) -> Iterator[SeedLine]:
    """The entries in rows that are not empty. A row may hold several."""
    header, url, label, has_labels = columns
    width = max(url, label or 0) + 1
    for number, cells in rows:
        if cells == header or _is_comment(cells[0]):
            continue
        if len(cells) < width:
            cells = [*cells, *[""] * (width - len(cells))]
        text = cells[url].strip() or " ".join(cell for cell in cells if cell.strip())
        if "#" in text:
            text = re.sub(r"\s+#.*", "", text)
        own = "" if label is None else cells[label]
        if "://" not in text and not _URL.match(text) and is_summary(cells):
            continue
        # Under a header a further URL has its meaning, and a label may be `asp.net`.
        is_table_row = len(cells) <= len(header or ()) or (has_labels and len(cells) == 2)
        if len(cells) > 1 and ("://" in own or not is_table_row) and (texts := listed_urls(cells)):
            own = ""
        else:
            texts = (_SEPARATOR.search(text) and listed_urls([text])) or [text]
        for text in texts:
            yield SeedLine(number, text, own)


def listed_urls(cells: list[str]) -> list[str]:
    """The URLs in cells that hold nothing else; otherwise none."""
    parts = (part.strip("\"'") for cell in cells for part in _GAP.split(cell))
    texts = [text for part in parts for text in _hosts_apart(part) if text]
    return texts if all(map(_is_url, texts)) else []


def _hosts_apart(text: str) -> list[str]:
    """No host has a comma, so one before the path parts two URLs."""
    hosts = re.match(r"(?:(?:\w+://)?[^/?#,;|]++[,;|]+)*+", text)
    end = hosts.end() if hosts else 0
    return [*_SEPARATOR.split(text[:end]), text[end:]]


def _is_url(text: str) -> bool:
    url = typed_url(text) if "://" not in text else None
    return "://" in text or bool(url and is_known_host(urls.host_of(url)))


def looks_like_url(text: str) -> bool:
    """Whether this is taken for a URL wherever it stands, also beside other words."""
    return "://" in text or bool(_URL.match(text) and _is_url(text))


def is_known_host(host: str) -> bool:
    """Whether this can be a site's name, unlike `blogs.txt` or `node.js`."""
    is_special = re.fullmatch(r"[\d.]+|.*:.*|localhost|.+\.(?:test|localhost|local)", host)
    # A platform's own host may be a public suffix, which has no registered domain.
    return bool(is_special or urls.domain_of(f"www.{host}"))


def _columns_by_content(rows: list[list[str]]) -> tuple[int, int | None]:
    """Without a header: the column with most URLs, and as labels a lone other column."""
    width = max(map(len, rows), default=1)
    url = max(
        range(width), key=lambda n: sum(bool(_URL.match("".join(r[n : n + 1]))) for r in rows)
    )
    others = {n for row in rows for n, cell in enumerate(row) if n != url and cell.strip()}
    label = others.pop() if len(others) == 1 else None
    if label is not None and label < url:  # that place also holds ranks and the blogs' names
        given = [row[label].strip() for row in rows if len(row) > url]
        if len(set(given)) == len(given) or any(map(str.isdecimal, given)):
            return url, None
    return url, label
