"""Replace the URLs in the rows of a plain list or a CSV file, and remove them."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from blogquality.extract import urls
from blogquality.extract.typed_urls import typed_url
from blogquality.tables.delimited import SEPARATORS, lines_of
from blogquality.tables.seed_files import (
    PEEK_ROWS,
    URL_HEADERS,
    Table,
    column_name,
    entries_in_rows,
    find_columns,
    listed_urls,
    looks_like_url,
    separator_of,
)
from blogquality.tables.seeds import trimmed
from blogquality.tables.splices import Splice
from blogquality.tables.url_forms import EditRefused, in_form_of
from blogquality.utils.credentials import kept_offsets, without_credentials

_FEED_HEADER = re.compile(r"(?!.*comment).*(?:rss|feed(?!back)|xmlurl|订阅)|atom")
_SITE_HEADERS = set(URL_HEADERS) - {"domain", "host"}  # those may name the blog's platform
_FEED_URL = re.compile(r"feed|rss|atom|\.xml", re.I)
_FORMULA = re.compile(r"[,;|]'?[=+@-]")  # to a spreadsheet that splits at another separator
_PEEK_CHARS = 50_000
_SPLIT = "the new URL would be read as several cells; change it by hand"

Span = tuple[int, int]


class RowEditor:
    """The entries of a list of rows, by their indexes, and the splices that change them.

    Rows were read without passwords. Spans count in that text, and splices in the file's.
    """

    def __init__(self, text: str, table: Table) -> None:
        self._text, self._separator = text, table.separator
        self._cells = dict(table.rows)
        self._columns, rows = find_columns(self._cells.items())
        self.lines = [k for k in entries_in_rows(self._columns, rows) if trimmed(k.text)]
        by_row = groupby(range(len(self.lines)), lambda index: self.lines[index].number)
        self._entries = {number: list(indexes) for number, indexes in by_row}
        self._url_columns = self._find_url_columns()
        self._spans: dict[int, dict[int, Span]] = {}
        self._replaced: dict[tuple[int, str], list[Splice]] = {}
        self._written: dict[int, str] = {}

    def urls_of(self, index: int) -> tuple[list[str], list[str]]:
        """An entry's URLs, and those of them that stand in a column of feeds."""
        own, others = trimmed(self.lines[index].text), self._other_urls(index)
        feeds = [own] if self._url_columns.get(self._columns.url) else []
        feeds += [url for column, url in others.items() if self._url_columns[column]]
        return [own, *others.values()], feeds

    def replace(self, index: int, old: str, new: str) -> str:
        """Change each of an entry's cells that holds `old`. Gives the new text."""
        line = self.lines[index]
        is_own = old == trimmed(line.text)
        spans = [self._spans_in(line.number).get(index)] if is_own else []
        for column, url in self._other_urls(index).items():
            if url == old:
                spans.append(self._find(line.number, [url], column)[0])
        splices = []
        for span in dict.fromkeys(spans):
            if span is None:
                raise EditRefused(
                    "the URL cannot be told from the rest of its line; change it by hand"
                )
            start, end = map(self._in_file, span)
            text = in_form_of(self._text[start:end], new)
            written = without_credentials(text)
            splice = self._within_cell(line.number, Splice(start, end, text), written)
            if self._is_misread(line.number, splice, written):
                raise EditRefused(_SPLIT)
            splices.append(splice)
        self._replaced[index, old] = splices
        if is_own:
            self._written[index] = written
        return written

    def splices(self, removed: Collection[int]) -> Iterator[Splice]:
        """All replacements so far, and the removal of these entries."""
        for (index, _), splices in self._replaced.items():
            if index not in removed:
                yield from splices
        for number in {self.lines[index].number for index in (*removed, *self._written)}:
            indexes = self._entries[number]
            if all(index in removed for index in indexes):
                yield self._cut(*self._rows[number])
            elif len(indexes) > 1:
                yield from self._in_shared_row(number, removed)

    def _find_url_columns(self) -> dict[int, bool]:
        """For each column of the blogs' own URLs, whether those are feeds."""
        if header := self._columns.header:
            names = enumerate(map(column_name, header))
            feeds = {n: bool(_FEED_HEADER.match(name)) for n, name in names}
            return {n: k for n, k in feeds.items() if k or column_name(header[n]) in _SITE_HEADERS}
        # Without a header, most of a column's URLs must look like feeds or be on the blogs' sites.
        votes: dict[int, list[tuple[bool, bool]]] = {}
        for line in self.lines[:PEEK_ROWS]:
            cells = self._cells[line.number] if len(self._entries[line.number]) == 1 else []
            for column, cell in enumerate(cells):
                if column != self._columns.url and "://" in cell and (site := _site(cell)):
                    is_feed = bool(_FEED_URL.search(cell))
                    votes.setdefault(column, []).append((is_feed, site == _site(line.text)))
        return {
            column: 2 * sum(is_feed for is_feed, _ in given) > len(given)
            for column, given in sorted(votes.items())
            if 2 * sum(map(any, given)) > len(given)
        }

    def _other_urls(self, index: int) -> dict[int, str]:
        """The URLs in an entry's further columns, by column."""
        number = self.lines[index].number
        cells = self._cells[number] if len(self._entries[number]) == 1 else []
        given = {n: trimmed(cells[n]) for n in self._url_columns if n < len(cells)}
        return {n: url for n, url in given.items() if n != self._columns.url and _is_one_url(url)}

    @cached_property
    def _shown(self) -> str:
        return without_credentials(self._text)

    @cached_property
    def _kept(self) -> Sequence[int]:
        return kept_offsets(self._text)

    def _in_file(self, offset: int) -> int:
        """A password at this offset counts as standing after it."""
        return self._kept[offset - 1] + 1 if offset else 0

    def _cut(self, start: int, end: int) -> Splice:
        return Splice(self._in_file(start), self._in_file(end))

    @cached_property
    def _rows(self) -> dict[int, Span]:
        """Each row's span, with its line end, by its number."""
        starts = list(accumulate(map(len, lines_of(self._shown)), initial=0))
        numbers = pairwise([*self._cells, len(starts)])
        return {number: (starts[number - 1], starts[after - 1]) for number, after in numbers}

    def _find(self, number: int, texts: list[str], column: int) -> list[Span | None]:
        """The spans of texts that follow each other in a row, from this column on."""
        position, end = self._rows[number]
        passed = [k for cell in self._cells[number][:column] for k in re.split(r'["\r\n]', cell)]
        spans: list[Span | None] = []
        for text in (*passed, *texts):
            start = self._shown.find(text, position, end)
            if start < 0:
                return [None] * len(texts)
            position = start + len(text)
            spans.append((start, position))
        return spans[len(passed) :]

    def _spans_in(self, number: int) -> dict[int, Span]:
        """The spans of a row's entries, by their indexes; none if they are not written as read."""
        if number not in self._spans:
            indexes, column = self._entries[number], self._columns.url
            texts = [trimmed(self.lines[index].text) for index in indexes]
            spans = self._find(number, texts, column)
            spans = spans if all(spans) else self._find(number, texts, 0)
            self._spans[number] = {n: k for n, k in zip(indexes, spans, strict=True) if k}
        return self._spans[number]

    def _within_cell(self, number: int, splice: Splice, url: str) -> Splice:
        """The splice with the quotes that it needs if its URL holds the table's separator."""
        if not self._separator or self._separator not in url:
            return splice
        if len(self._entries[number]) > 1:
            raise EditRefused(_SPLIT)
        start, end, text = splice
        if self._text[self._in_file(self._rows[number][0]) : start].rstrip(" ").endswith('"'):
            return splice
        while self._text.startswith(" ", end):  # nothing may follow a closing quote
            end += 1
        return Splice(start, end, f'"{text}{self._text[splice.end : end]}"')

    def _is_misread(self, number: int, splice: Splice, url: str) -> bool:
        """Whether a URL would be split, or would make the list's first lines look different."""
        if listed_urls([url]) not in ([], [url.strip("\"'")]) or _FORMULA.search(url):
            return True
        is_telling = any(mark in url for mark in SEPARATORS) or (
            self._separator and not self._columns.header
        )
        if not is_telling or number > PEEK_ROWS or splice.end > _PEEK_CHARS:
            return False
        before, old = self._text[: splice.start], self._text[splice.start : splice.end]
        after = self._text[splice.end : _PEEK_CHARS]
        texts = (without_credentials(before + text + after) for text in (old, splice.text))
        return len(set(map(separator_of, texts))) > 1

    def _in_shared_row(self, number: int, removed: Collection[int]) -> Iterator[Splice]:
        """Cut URLs out of a row of several, each with one gap, and keep the others apart."""
        spans = {index: self._with_quotes(k) for index, k in self._spans_in(number).items()}
        kept = [index for index in spans if index not in removed]
        if not kept:
            return
        cuts = [(spans[min(spans)][0], spans[kept[0]][0])]
        cuts.append((spans[kept[-1]][1], spans[max(spans)][1]))
        for left, right in pairwise(kept):
            gap_end = spans[left + 1][0]
            cuts.append((gap_end, spans[right][0]))
            if left in self._written or right in self._written or right > left + 1:
                first, second = (self._written.get(k, self.lines[k].text) for k in (left, right))
                gap = self._shown[spans[left][1] : gap_end]
                if gap != self._separator and len(listed_urls([first + gap + second])) != 2:
                    yield Splice(self._in_file(gap_end), self._in_file(gap_end), " ")
        yield from (self._cut(*cut) for cut in cuts if cut[0] < cut[1])

    def _with_quotes(self, span: Span) -> Span:
        start, end = span
        is_quoted = start and self._shown[start - 1] + self._shown[end : end + 1] in ('""', "''")
        return (start - 1, end + 1) if is_quoted else span


def _site(text: str) -> str | None:
    return urls.site_of(url) if (url := typed_url(trimmed(text))) else None


def _is_one_url(text: str) -> bool:
    return looks_like_url(text) and len(text.split()) == 1
