"""The archive as it was at a time: pages, and the links out of them and into them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from blogquality.analysis.changes.change_rate import days
from blogquality.analysis.changes.coherence import MODES, CaptureSeries
from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.index.cells import key_of, naive
from blogquality.storage.index.store import Index
from blogquality.utils.periods import Period, instant, now, period

Row = dict[str, Any]
_REDIRECTS = 8
# A redirect from http to https is no version of the page.
_VERSIONS = "FROM archived WHERE content_file NOTNULL AND key IS DISTINCT FROM location_key"
_DATES = """
SELECT DISTINCT key, published_at FROM documents
WHERE site = ? AND found_in = 'feed' AND published_at NOTNULL
"""
_ARCHIVED = "SELECT DISTINCT key FROM archived WHERE status = 200 AND key IN (FROM unnest(?))"
_LINKS = """
SELECT d.key, d.digest, source, target, target_key, anchor, kind, rel, votes
FROM mentions JOIN documents d ON d.id = document WHERE found_in = 'page' AND
"""


def key_for(url: str) -> str:
    """The index's key for a URL as a user writes it, perhaps without a scheme."""
    return key_of(typed_url(url.strip()) or url)


def period_of(time: object) -> Period:
    """The period for a time as a user gives it: text, a year as a number, a date or a datetime."""
    try:
        return time if isinstance(time, Period) else period(str(time))
    except ValueError:
        raise UserError(
            f"{time} is no time; write 2020, 2020-03-15, 2020-03-15T12:00 or now"
        ) from None


class Timeline:
    """A view of the archive that finds the capture of a page, and its links, for a given time.

    `mode` says how a capture is chosen: see docs/methods.md. The rows that it returns are
    those of the index's `archived`. With `or_later`, a page that the mode finds no capture of gets
    its first one after the time.
    """

    def __init__(self, index: Index, mode: str = "recent", *, or_later: bool = False) -> None:
        if mode not in MODES:
            raise UserError(f"no mode {mode}; there are {', '.join(MODES)}")
        self._index, self._mode, self._or_later = index, mode, or_later
        self._post_days: dict[str, list[float]] = {}

    def versions(self, key: str) -> list[Row]:
        """All captures of a URL, oldest first."""
        return list(self._index.rows(f"{_VERSIONS} AND key = ? ORDER BY captured_at, id", [key]))

    def page(self, key: str, when: Period) -> Row | None:
        """The capture for a time, following redirects as far as the archive has their targets."""
        row = self.choose(self.versions(key), when)
        for _ in range(_REDIRECTS):
            onward = row and row["location_key"]
            target = onward and self.choose(self.versions(onward), when)
            if not target:
                break
            row = target
        return row

    def pages(self, when: Period, keys: Iterable[str] | None = None) -> Iterator[Row]:
        """The capture for a time of every URL, or of `keys`, with only identifying columns."""
        only, given = ("", []) if keys is None else ("AND key IN (FROM unnest(?))", [list(keys)])
        columns = "key, captured_at, id, site, digest"
        sql = f"SELECT {columns} {_VERSIONS} {only} ORDER BY key, captured_at, id"
        for _, rows in groupby(self._index.rows(sql, given), itemgetter("key")):
            if row := self.choose(list(rows), when):
                yield row

    def choose(self, rows: list[Row], when: Period) -> Row | None:
        """Of one URL's captures, oldest first, the one for a time."""
        if self._mode == "exact":
            start, end = naive(when.start), naive(when.end)
            return next((row for row in reversed(rows) if start <= row["captured_at"] < end), None)
        is_between = rows and rows[0]["captured_at"] < naive(when.last) < rows[-1]["captured_at"]
        posts = self._posts(rows[0]["site"]) if is_between and self._mode == "coherent" else []
        versions = CaptureSeries(
            [days(row["captured_at"]) for row in rows], [row["digest"] for row in rows], posts
        )
        n = versions.at(days(when.last), self._mode)
        return rows[n] if n is not None else rows[0] if rows and self._or_later else None

    def _posts(self, site: str) -> list[float]:
        if site not in self._post_days:
            posts = self._index.rows(_DATES, [site])
            self._post_days[site] = [days(post["published_at"]) for post in posts]
        return self._post_days[site]

    def links_out(self, page: Row | None) -> list[Row]:
        if page is None:
            return []
        sql = f"{_LINKS} d.key = ? AND digest = ?"
        return list(self._index.rows(sql, [page["key"], page["digest"]]))

    def links_in(self, key: str, when: Period) -> list[Row]:
        ever = list(self._index.rows(f"{_LINKS} target_key = ? AND d.key <> target_key", [key]))
        pages = self.pages(when, {link["key"] for link in ever}) if ever else ()
        then = {(page["key"], page["digest"]) for page in pages}
        return [link for link in ever if (link["key"], link["digest"]) in then]

    def jump(
        self, key: str, when: Period, least: int, most: int, *, inward: bool = False
    ) -> list[Row]:
        """The URLs whose shortest path has so many links, each with its capture's time.

        In coherent mode each step starts from the time of the page that it comes from.
        """
        seen, found = {key}, list[Row]()
        level = [(key, self.page(key, when))]
        far_url, far_key = ("source", "key") if inward else ("target", "target_key")
        for depth in range(1, most + 1):
            following = []
            for source, page in level:
                then = when
                if page and self._mode == "coherent":
                    then = instant(page["captured_at"])
                for link in self.links_in(source, then) if inward else self.links_out(page):
                    if (other := link[far_key]) in seen:
                        continue
                    seen.add(other)
                    row = self.page(other, then)
                    following.append((other, row))
                    if depth >= least:
                        capture = row or {"key": other, "captured_at": None, "id": None}
                        found.append(capture | {"url": link[far_url], "depth": depth})
            if not (level := following):
                break
        return found

    def require(self, url: str, when: Period | None = None) -> Row:
        """The capture of a URL for a time, by default its last, or else a UserError."""
        row = self.page(key_for(url), when or now())
        if row is None:
            then = f" from {when.last:%Y-%m-%d %H:%M} or before" if when else ""
            first = self.versions(key_for(url))[:1]
            advice = (
                f"its first is from {first[0]['captured_at']:%Y-%m-%dT%H:%M:%S}"
                if first
                else "query its table captures"
            )
            raise UserError(f"{self._index.folder} has no capture of {url}{then}; {advice}")
        return row

    def archived(self, keys: list[str]) -> set[str]:
        """Those of these URLs that were ever captured with the status 200."""
        return {row["key"] for row in self._index.rows(_ARCHIVED, [keys])} if keys else set()

    def assets(self, page: Row) -> Callable[[str], tuple[bytes, str] | None]:
        """A function from a URL that the page embeds to its body and type, nearest in time."""
        nearest = Timeline(self._index, "nearest")
        when = instant(page["captured_at"])

        def find(url: str) -> tuple[bytes, str] | None:
            row = nearest.page(key_of(url), when)
            capture = self._index.capture(row) if row and row["status"] == 200 else None
            return (capture.body, capture.content_type or "image/unknown") if capture else None

        return find
