"""Walk the calendar of a journal on LiveJournal's software, which Dreamwidth runs too.

Its feed and its pages of older entries end early. Only the calendar leads to every entry.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from blogquality.extract import urls

_PERIOD = re.compile(r"((?:19|20)\d\d)(?:/(\d\d)(?:/(\d\d))?)?/?")
_ENTRY = re.compile(r"\d+\.html")
_Period = tuple[str, ...]
"""A year, a year and a month, or a day."""


@dataclass(frozen=True)
class Calendar:
    """A journal's calendar, whose first page has this name in the journal's folder."""

    name: str

    def __call__(self, home_url: str, url: str, links: Iterable[str]) -> list[str]:
        """The further pages to read, given the links on the page at `url`.

        A month's page lists its entries, which spares a request for each day. Months and days link
        to their neighbours even if those are empty, so only a year's page leads to other periods.
        """
        base = urls.origin_of(home_url) + urls.folder_of(home_url)
        if urls.identity(url) == urls.identity(home_url):
            return [base + self.name]
        own, names = url.removeprefix(base), {link: link.removeprefix(base) for link in links}
        periods = {period: link for link, name in names.items() if (period := _period(name))}
        shown = _period(own)
        if own.rstrip("/") in ("archive", "calendar") or len(shown) == 1:
            return [
                k for period, k in periods.items() if not period[2:] or period[:2] not in periods
            ]
        if len(shown) == 2 and not any(map(_ENTRY.fullmatch, names.values())):
            return [link for period, link in periods.items() if period[:-1] == shown]
        return []


def _period(name: str) -> _Period:
    match = _PERIOD.fullmatch(name)
    return tuple(filter(None, match.groups())) if match else ()
