"""Look up blogs in a rank file that the user has downloaded: Tranco, Majestic or Common Crawl."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.sites.owners import owner_of, speaks_for_site
from blogquality.tables.delimited import SAMPLE_LINES, Row, find_separator, split_rows
from blogquality.tables.user_files import stream_lines

Ranks = dict[str, int]
"""A blog's ranks, by the name of our column."""

_HEAD_LINES = 10
_FRACTION = re.compile(r"[\d.E+-]+", re.I)


class RankFormat(NamedTuple):
    """Where one provider's file keeps its hosts and their ranks."""

    provider: str
    host: int
    """The index of the cell that has the host or domain."""
    ranks: dict[str, int]
    """The index of a cell, by the name of our column."""
    is_reversed: bool = False
    """Whether hosts are written as `org.example`."""


def _common_crawl(cells: list[str]) -> RankFormat | None:
    """The host or domain ranks of its web graph, with or without their header."""
    is_header = cells[0].lower().removeprefix("#").startswith("harmonicc_pos")
    is_row = (
        len(cells) >= 5
        and all(map(str.isdecimal, cells[0:4:2]))
        and all(map(_FRACTION.fullmatch, cells[1:4:2]))
    )
    ranks = {"outside_commoncrawl_harmonic_rank": 0, "outside_commoncrawl_pagerank_rank": 2}
    return RankFormat("commoncrawl", 4, ranks, is_reversed=True) if is_header or is_row else None


def _majestic(cells: list[str]) -> RankFormat | None:
    cells = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    if not {"globalrank", "domain", "refsubnets"} <= set(cells):
        return None
    ranks = {
        "outside_majestic_rank": cells.index("globalrank"),
        "outside_majestic_subnet_count": cells.index("refsubnets"),
    }
    return RankFormat("majestic", cells.index("domain"), ranks)


def _tranco(cells: list[str]) -> RankFormat | None:
    """`rank,domain`, as Alexa's and Umbrella's lists have it too."""
    is_known = re.fullmatch(r"(?:\d+(?:\.0)?|rank),[\w.-]+,*", ",".join(cells), re.I)
    return RankFormat("tranco", 1, {"outside_tranco_rank": 0}) if is_known else None


def look_up(path: Path, blogs: Iterable[str]) -> tuple[str, dict[str, Ranks]]:
    """The file's provider, and the ranks of the blogs that it lists. The file is streamed."""
    names = {blog: _names(blog) for blog in blogs}
    layout, rows = _opened(path)
    wanted = {
        ".".join(host.split(".")[::-1]) if layout.is_reversed else host: host
        for host in chain(*names.values())
    }
    found: dict[str, Ranks] = {}
    at = layout.host
    for _, cells in rows:
        if len(cells) > at and (host := wanted.pop(cells[at].strip().lower(), None)):
            given = dict(enumerate(cells))
            found[host] = {k: _rank(given.get(n, ""), host, path) for k, n in layout.ranks.items()}
    listed = ((blog, [found[name] for name in own if name in found]) for blog, own in names.items())
    return layout.provider, {blog: ranks[0] for blog, ranks in listed if ranks}


def _opened(path: Path) -> tuple[RankFormat, Iterator[Row]]:
    """The file's format and all its rows.

    The rows above the first that is recognised may be titles, but also damaged, so they stay in.
    """
    lines = stream_lines(path, "rank file")
    start = list(islice(lines, SAMPLE_LINES))
    rows = split_rows(chain(start, lines), find_separator(start) or " ", str(path))
    head = list(islice((row for row in rows if any(map(str.strip, row[1]))), _HEAD_LINES))
    stripped = [[cell.strip() for cell in cells] for _, cells in head]
    # Each gives its provider's format if a row is that provider's header or one of its rows.
    for recognise in (_common_crawl, _majestic, _tranco):
        for place, cells in enumerate(stripped):
            if layout := recognise(cells):
                for above in stripped[:place]:
                    if _is_header(above, cells):
                        raise UserError(
                            f"{path} is no rank file, or its line {','.join(above)[:60]!r} is "
                            "damaged; give one of Common Crawl, Majestic or Tranco as it was "
                            "downloaded"
                        )
                return layout, chain([head.pop(place)], head, rows)
    raise UserError(f"{path} is no rank file of Common Crawl, Majestic or Tranco; give one")


def _is_header(above: list[str], row: list[str]) -> bool:
    """A word over each cell is no title: it names the columns of some other table."""
    names, cells = (list(filter(None, each)) for each in (above, row))
    return len(names) >= len(cells) and all(re.search(r"[^\W\d]", name) for name in names)


def _rank(cell: str, host: str, path: Path) -> int:
    """A rank's number. `7.0` is how pandas saves 7; `7.000` may be 7,000, so it is refused."""
    digits = cell.strip().removesuffix(".0")
    if not digits.isdecimal():
        raise UserError(
            f"{path} is damaged: the rank of {host} is no plain number; download it again"
        )
    return int(digits)


def _names(blog: str) -> list[str]:
    """The hosts whose rank may stand for a blog, best first. A platform's never does."""
    if not speaks_for_site(blog):
        return []
    host = urls.host_of(blog)
    bare = host.removeprefix("www.")
    is_owners_blog = bare.startswith("blog.") and owner_of(bare) == bare.removeprefix("blog.")
    return [host, bare, f"www.{bare}", *([owner_of(bare)] if is_owners_blog else [])]
