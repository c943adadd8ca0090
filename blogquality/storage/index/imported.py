"""Imported captures as a web to replay: the blogs among them, and the answer for each URL."""

from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from blogquality.extract import urls
from blogquality.extract.feeds.reader import looks_like_feed
from blogquality.sites.autodiscovery import FeedRole, alternate_feeds, by_preference
from blogquality.sites.owners import personal_home
from blogquality.storage.capture import Capture
from blogquality.storage.fetch import Fetch
from blogquality.storage.index.store import Index

_IMPORTED = (
    "file LIKE 'imported-%' AND content_file NOTNULL AND type <> 'resource' AND status NOTNULL"
)
_NEWEST = f"""
FROM archived WHERE {_IMPORTED} AND status = 200 AND site NOTNULL
AND coalesce(regexp_matches(mime, 'html|xml|json|rss|atom'), true)
QUALIFY row_number() OVER (PARTITION BY key ORDER BY captured_at DESC, id) = 1
ORDER BY site, length(key), key
"""
# Of a record that was imported both in part and whole, the whole comes first.
_OF_SITE = "FROM imported WHERE site = ? ORDER BY captured_at, bytes DESC, id"
Row = dict[str, Any]


class ImportedWeb:
    """The captures that were imported from other tools' archives, as a web for a replay to visit.

    With `in_place` a visit only refers to the records, since they are in its own collection.
    """

    def __init__(self, index: Index, *, in_place: bool) -> None:
        self._index, self._in_place = index, in_place
        self._site: tuple[str, dict[str, list[Row]]] = "", {}
        index.update_captures()
        index.execute(f"CREATE TABLE imported AS FROM archived WHERE {_IMPORTED} ORDER BY site")

    def home_pages(self, skipped_sites: Collection[str]) -> Iterator[str]:
        """Yield the shortest URL of each blog. That is a post's if the home page is missing."""
        for site, rows in groupby(self._index.rows(_NEWEST), itemgetter("site")):
            if site not in skipped_sites:
                yield from self._homes(map(self._index.capture, rows))

    def _homes(self, captures: Iterator[Capture]) -> Iterator[str]:
        folders, feeds, root, has_feed = set[tuple[str, str]](), set[str](), None, False
        for capture in captures:
            url = urls.resolve(capture.url, "") or ""
            owner, folder = urls.identity(personal_home(url)), urls.folder_of(url)
            if any(owner == whose and folder.startswith(start) for whose, start in folders):
                continue
            if looks_like_feed(capture.body):
                has_feed = True
            elif page := capture.page:
                root = root or (url if urls.path_of(url) == "/" else None)
                named = by_preference(page, [k for k in alternate_feeds(page) if k.is_certain])
                if named and named[0].role <= FeedRole.MAYBE_COMMENTS:
                    folders.add((owner, folder))
                    if feeds.isdisjoint(urls.identity(link.url) for link in named):
                        yield url
                    feeds.update(urls.identity(link.url) for link in named)
        if root and has_feed and not feeds:
            yield root

    def fetch(self, url: str, near: datetime | None) -> Fetch | None:
        """The capture of a URL nearest in time, or else its last, as a fetch.

        If the URL itself was not captured, another spelling of it will do, such as with `www`.
        """
        site, key = urls.site_of(url), urls.identity(url)
        if self._site[0] != site:
            self._site = site, {}
            for row in self._index.rows(_OF_SITE, [site]):
                self._site[1].setdefault(row["key"], []).append(row)
        rows = self._site[1].get(key, [])
        exact = [row for row in rows if urls.resolve(row["url"], "") == url]
        captures = list(map(self._index.capture, exact or [r for r in rows if not r["location"]]))
        if not captures:
            return None
        if near:
            capture = min(captures, key=lambda each: abs(each.captured_at - near))
        else:
            capture = max(captures, key=lambda each: (each.status == 200, each.captured_at))
        fetch = Fetch(
            urls.resolve(capture.url, "") or url, capture.captured_at, response=capture.response
        )
        if self._in_place:
            fetch.record_id, fetch.is_stored = capture.record_id, True
        return fetch
