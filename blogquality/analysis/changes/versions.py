"""What the archive holds of one URL: its page's captures, and its entry's texts in feeds."""

from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from operator import itemgetter

from blogquality.analysis.changes.timeline import Row, Timeline
from blogquality.extract import urls
from blogquality.sites.interstitials import refresh_target
from blogquality.storage.index.cells import naive
from blogquality.storage.index.store import Index
from blogquality.utils.periods import Period

PAGE, FEED = "page", "feed"
_REFRESHES = 3
_ONE_VISIT = timedelta(hours=1)
_SIGHTINGS = """
SELECT s.digest, s.feed_key, a.captured_at FROM (FROM sightings WHERE key = ?) s
JOIN archived a ON a.key = s.feed_key AND a.digest = s.feed_digest AND a.status = 200
ORDER BY a.captured_at, a.id
"""
_ENTRIES = """
SELECT key, digest, url, site, title, authors, markdown, chars, feed_url, published_on,
    found_in, completeness
FROM documents WHERE key = ? AND found_in <> 'page'
"""
# An entry without a URL of its own has its blog's, and a key that goes on with `#`.
_KEY_OF_ENTRY = "SELECT key FROM sightings WHERE digest = ? AND starts_with(key, ? || '#')"


@dataclass
class VersionLookup:
    """The version of a URL that stands for a time, and the others that there are."""

    when: Period
    captures: list[Row] = field(default_factory=list)
    entries: list[Row] = field(default_factory=list)
    """The texts that feeds gave, each with the `captured_at` from which they gave it."""
    capture: Row | None = None
    entry: Row | None = None
    source: str | None = None
    """Which of those two to show: `page` or `feed`. None if the archive has neither."""
    forwards_to: str | None = None
    """Where the capture sends its reader, if that was not archived."""

    @property
    def shown(self) -> Row | None:
        return self.entry if self.source == FEED else self.capture

    @property
    def versions(self) -> list[Row]:
        """Those of the shown kind, oldest first."""
        return self.entries if self.source == FEED else self.captures

    def is_later(self, row: Row | None) -> bool:
        return row is not None and row["captured_at"] >= naive(self.when.end)


class VersionFinder:
    """Finds what to show of a URL at a time. `has_feeds` says that the documents are read."""

    def __init__(self, index: Index, mode: str, *, has_feeds: bool) -> None:
        self._index, self._has_feeds = index, has_feeds
        # Until the feeds have been read, the nearest capture is the best guess at the coherent.
        usable = "nearest" if mode == "coherent" and not has_feeds else mode
        self._timeline = Timeline(index, usable, or_later=True)

    def find(self, key: str, when: Period, source: str = "", digest: str = "") -> VersionLookup:
        """By default the page, unless it failed or is from later while a feed's text is not.

        `source` prefers one of the two, and `digest` names a version of it, whatever its time.
        """
        found = self.find_page(key, when, digest if source != FEED else "")
        if self._has_feeds:
            own = digest and self._index.value(_KEY_OF_ENTRY, [digest, key])
            keys = dict.fromkeys([own or key, found.capture["key"] if found.capture else key])
            sightings = next(filter(None, map(self._sightings, keys)), [])
            found.entries = _changes(sightings)
            named = (row for row in sightings if row["digest"] == digest)
            found.entry = next(named, None) or self._timeline.choose(found.entries, when)
        is_feed_better = (
            not found.capture
            or found.capture["status"] != 200
            or (found.is_later(found.capture) and not found.is_later(found.entry))
        )
        wants_page = source == PAGE and found.capture
        if found.entry and (source == FEED or (is_feed_better and not wants_page)):
            found.source = FEED
        elif found.capture:
            found.source = PAGE
        return found

    def find_page(self, key: str, when: Period, digest: str = "") -> VersionLookup:
        """Only among the captures, following redirects and meta refreshes."""
        found = VersionLookup(when)
        versions = self._timeline.versions(key) if digest else []
        if same := [row for row in versions if row["digest"] == digest]:
            found.capture, found.captures = self._timeline.choose(same, when), versions
            return found
        row = self._timeline.page(key, when)
        for _ in range(_REFRESHES):
            target = row and (row["location"] or self._refresh_target(row))
            onward = target and self._timeline.page(urls.identity(target), when)
            if not row or not onward or onward["key"] == row["key"]:
                found.forwards_to = None if onward else target or None
                break
            row = onward
        found.capture, found.captures = row, self._timeline.versions(row["key"]) if row else []
        return found

    def _refresh_target(self, row: Row) -> str | None:
        capture = self._index.capture(row)
        may_refresh = "html" in (capture.mime or "") and b"refresh" in capture.body.lower()
        return refresh_target(capture.page) if may_refresh and capture.page else None

    def _sightings(self, key: str) -> list[Row]:
        """The entry each time that a feed with it was captured, oldest first."""
        times = list(self._index.rows(_SIGHTINGS, [key]))
        texts = {row["digest"]: row for row in self._index.rows(_ENTRIES, [key])} if times else {}
        return [texts[row["digest"]] | row for row in times if row["digest"] in texts]


def _changes(sightings: list[Row]) -> list[Row]:
    """The first sighting of each run of one text.

    A blog's feeds may give one post in different lengths. While the fuller has it, that one counts.
    """
    feeds: dict[str, list[Row]] = {}
    for row in sightings:
        feeds.setdefault(row["feed_key"], []).append(row)
    kept: list[Row] = []
    for rows in sorted(feeds.values(), key=lambda rows: -max(row["chars"] for row in rows)):
        if kept:
            first, last = kept[0]["captured_at"] - _ONE_VISIT, kept[-1]["captured_at"] + _ONE_VISIT
            rows = [row for row in rows if not first <= row["captured_at"] <= last]
        kept = sorted([*kept, *rows], key=itemgetter("captured_at"))
    return [next(run) for _, run in groupby(kept, itemgetter("title", "markdown"))]
