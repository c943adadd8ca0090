"""Where each blog that has moved is now."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from blogquality.extract import urls
from blogquality.storage.index.cells import key_of
from blogquality.storage.index.store import Index

# A blog has moved if the visits or the harvests of one seed have found it at several URLs.
_HOMES = """
WITH homes AS (
    SELECT seed, url, max(visited_at) AS seen_at FROM outcome_heads
    WHERE reason ISNULL AND url NOTNULL AND kind <> 'check' AND visited_at <= {until} GROUP BY ALL)
SELECT url AS old, arg_max(url, seen_at) OVER (PARTITION BY seed) AS new FROM homes
QUALIFY count(*) OVER (PARTITION BY seed) > 1 ORDER BY seen_at, url
"""
_HARVESTED = """
SELECT url FROM outcome_heads
WHERE reason ISNULL AND url NOTNULL AND kind = 'harvest' AND visited_at <= {until}
GROUP BY url ORDER BY max(visited_at), url
"""


class BlogMoves:
    """The moves of a collection's blogs, now or as of a time."""

    def __init__(self, index: Index, until: datetime | None = None) -> None:
        limit = f"TIMESTAMP '{until or 'infinity'}'"
        moves, harvested = (list(index.rows(k.format(until=limit))) for k in (_HOMES, _HARVESTED))
        self._now_at = {key_of(row["old"]): row["new"] for row in moves}
        self._spelled: dict[str, str] = {key_of(row["url"]): row["url"] for row in harvested}
        """An import may have had a harvested blog with another scheme, or without `www.`."""
        self._sites: dict[str, set[str]] = defaultdict(set)
        for key in self._now_at:
            self._sites[urls.site_of(self._follow(key))].add(key.partition("/")[0])

    def home(self, url: str) -> str:
        """The home page of the blog that is or was at this URL."""
        if not (self._now_at or self._spelled):
            return url
        key = key_of(url)
        return self._follow(key) if key in self._now_at else self._spelled.get(key, url)

    def sites(self, blogs: Iterable[str]) -> set[str]:
        """The sites on which these blogs are or were."""
        now = {urls.site_of(self.home(url)) for url in blogs}
        return now.union(*(self._sites.get(site, ()) for site in now))

    def later_sites(self) -> dict[str, str]:
        """For each site that a blog has left, one that it went to."""
        return {old: new for new, olds in self._sites.items() for old in olds if old != new}

    def _follow(self, key: str) -> str:
        seen, url = {key}, self._now_at[key]
        while (key := key_of(url)) in self._now_at and key not in seen:
            seen.add(key)
            url = self._now_at[key]
        return str(url)
