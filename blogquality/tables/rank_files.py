"""Ranks from the whole web, out of a file that the user has downloaded."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.extract.owners import owner_of, speaks_for_site
from blogquality.tables.user_files import stream_lines

Ranks = dict[str, int]
"""By column name."""

_HEAD_LINES = 10


class Provider(Protocol):
    name: str

    def knows(self, first_line: str) -> bool: ...

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[str, dict[str, str]]]:
        """Each host or domain, with its cells by the name of our column."""


class Tranco:
    """`rank,domain`, as Alexa's and Umbrella's lists have it too."""

    name = "tranco"

    def knows(self, first_line: str) -> bool:
        return bool(
            re.fullmatch(r'"?(?:\d+(?:\.0)?|rank)"?[,;\t]\s*"?[\w.-]+"?[,;\s]*', first_line, re.I)
        )

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[str, dict[str, str]]]:
        for cells in _cells(lines):
            if len(cells) >= 2:
                yield cells[1], {"outside_tranco_rank": cells[0]}


class Majestic:
    name = "majestic"

    def knows(self, first_line: str) -> bool:
        return all(name in first_line for name in ("GlobalRank", "Domain", "RefSubNets"))

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[str, dict[str, str]]]:
        table = _cells(lines)
        names = [name.strip() for name in next(table)]
        for row in (dict(zip(names, cells, strict=False)) for cells in table):
            yield (
                row.get("Domain", ""),
                {
                    "outside_majestic_rank": row.get("GlobalRank", ""),
                    "outside_majestic_subnet_count": row.get("RefSubNets", ""),
                },
            )


class CommonCrawl:
    """The host or domain ranks of its web graph, in which names are reversed: `org.example`."""

    name = "commoncrawl"

    def knows(self, first_line: str) -> bool:
        return bool(
            re.match(r"#?harmonicc_pos|\d+\t[\d.E+-]+\t\d+\t[\d.E+-]+\t\S", first_line, re.I)
        )

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[str, dict[str, str]]]:
        for cells in (line.split() for line in lines):
            if len(cells) >= 5:
                yield (
                    ".".join(cells[4].split(".")[::-1]),
                    {
                        "outside_commoncrawl_harmonic_rank": cells[0],
                        "outside_commoncrawl_pagerank_rank": cells[2],
                    },
                )


PROVIDERS: tuple[Provider, ...] = (CommonCrawl(), Majestic(), Tranco())


def _cells(lines: Iterator[str]) -> Iterator[list[str]]:
    first = next(lines)
    return csv.reader(chain([first], lines), delimiter=_delimiter(first), skipinitialspace=True)


def _delimiter(line: str) -> str:
    return max(",;\t", key=line.count)


def look_up(path: Path, blogs: Iterable[str]) -> tuple[str, dict[str, Ranks]]:
    """The file's provider, and the ranks of the blogs that it lists. The file is streamed."""
    names = {blog: _names(blog) for blog in blogs}
    wanted, found = set(chain(*names.values())), dict[str, Ranks]()
    provider, lines = _opened(path)
    try:
        for host, cells in provider.rows(lines):
            if (host := host.strip().lower()) in wanted and host not in found:
                found[host] = {column: _rank(cell, host) for column, cell in cells.items()}
    except csv.Error as error:
        raise UserError(f"{path} is damaged: {error}; download it again") from error
    listed = ((blog, [found[name] for name in own if name in found]) for blog, own in names.items())
    return provider.name, {blog: ranks[0] for blog, ranks in listed if ranks}


def _opened(path: Path) -> tuple[Provider, Iterator[str]]:
    """The provider and the lines, led by the first line that it knows.

    The lines above that one follow it: they may be titles, but also rows that are damaged.
    """
    lines = stream_lines(path, "rank file")
    head = list(islice(filter(str.strip, lines), _HEAD_LINES))
    for provider in PROVIDERS:
        place = next((n for n, line in enumerate(head) if provider.knows(line)), None)
        if place is None:
            continue
        for above in head[:place]:
            if _is_header(above, head[place]):
                raise UserError(
                    f"{path} is no rank file, or its line {above.strip()[:60]!r} is damaged; "
                    "give one of Common Crawl, Majestic or Tranco as it was downloaded"
                )
        return provider, chain([head.pop(place)], head, lines)
    raise UserError(f"{path} is no rank file of Common Crawl, Majestic or Tranco; give one")


def _is_header(above: str, line: str) -> bool:
    """A word over each cell is no title: it names the columns of some other table."""
    names, cells = (
        [cell for cell in each.split(_delimiter(line)) if cell.strip()] for each in (above, line)
    )
    return len(names) >= len(cells) and all(re.search(r"[^\W\d]", name) for name in names)


def _rank(cell: str, host: str) -> int:
    """`7.0` is how pandas saves 7. `7.000` may be seven thousand, so it is refused."""
    digits = cell.strip().removesuffix(".0")
    if not digits.isdecimal():
        raise csv.Error(f"the rank of {host} is no plain number")
    return int(digits)


def _names(blog: str) -> list[str]:
    """What may stand for the blog, best first. A platform's or a university's rank never does."""
    if not speaks_for_site(blog):
        return []
    host = urls.host_of(blog)
    bare = host.removeprefix("www.")
    is_owners_blog = bare.startswith("blog.") and owner_of(bare) == bare.removeprefix("blog.")
    return [host, bare, f"www.{bare}", *([owner_of(bare)] if is_owners_blog else [])]
