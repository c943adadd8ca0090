"""When the comments of a thread were written."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from selectolax.lexbor import LexborNode

from blogquality.extract.article.elements import label_of
from blogquality.extract.article.persian_dates import in_western_terms
from blogquality.extract.article.written_dates import written_dates
from blogquality.extract.dates import parse_local_date

_CLOCK = re.compile(
    r"(?<![\d:])([01]?\d|2[0-3])[:h]([0-5]\d)(?::([0-5]\d))?(?:\s*([ap])\.?m\b)?", re.I
)
_MILLISECONDS = re.compile(r"[?&]showComment=(\d{12,13})(?!\d)")
_SLASHED = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d{4}")
_YEARS = range(1994, 2100)
_MAX_NODES = 60


def stamp_in(nodes: Iterable[LexborNode]) -> datetime | str | None:
    """The moment that a byline gives to machines, or else the words in which it has a date."""
    day, lines = None, []
    for node, _ in zip(nodes, range(_MAX_NODES), strict=False):
        given = node.attributes
        if found := _MILLISECONDS.search(given.get("href") or ""):
            return datetime.fromtimestamp(int(found[1]) // 1000, UTC)
        for value in filter(None, map(given.get, ("datetime", "content", "title"))):
            date = parse_local_date(value) if len(value) >= 8 else None
            if date and date.year in _YEARS:
                if ":" in value:
                    return date
                day = day or date
            lines.append(value[:200])
        lines.append(label_of(node))
    dated = [line for line in map(in_western_terms, lines) if any(written_dates(line, True))]
    return min(dated, key=lambda line: (not _CLOCK.search(line), len(line)), default=day)


def dates_of(stamps: list[datetime | str | None], language: str | None) -> list[datetime | None]:
    """A time without a zone is taken for UTC, as a post's is."""
    is_day_first = _is_day_first([each for each in stamps if isinstance(each, str)], language)
    return [_read(each, is_day_first) if isinstance(each, str) else each for each in stamps]


def _is_day_first(lines: list[str], language: str | None) -> bool | None:
    """How the thread writes 03/04/2024. One date such as 25/04/2024 decides for all."""
    pairs = [(int(m[1]), int(m[2])) for line in lines if (m := _SLASHED.search(line))]
    for one, other in pairs:
        if max(one, other) > 12:
            return one > 12
    if language not in ("en", "zh", "ja", "ko", "hu", None):
        return True
    return False if any((m := _CLOCK.search(line)) and m[4] for line in lines) else None


def _read(line: str, is_day_first: bool | None) -> datetime | None:
    _, meanings = next(written_dates(line, False))
    if (len(meanings) > 1 and is_day_first is None) or meanings[0].year not in _YEARS:
        return None
    day = meanings[0 if is_day_first else -1]
    if not (clock := _CLOCK.search(line)):
        return day
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    return day.replace(hour=hour, minute=int(clock[2]), second=int(clock[3] or 0))
