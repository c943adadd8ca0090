"""Ask the index for the last capture of each URL that a recrawl may fetch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from blogquality.crawling.recrawl.history import VisitHistory
from blogquality.extract import urls
from blogquality.storage.index.store import Index
from blogquality.storage.outcome import Outcome

_BLOGS_AT_ONCE = 500
# A validator may come with a body that the archive already has, and a 304 need not repeat it.
_LAST = """
SELECT url, site, blog, captured_at, status, mime, location, content_file, content_offset,
    last_value(etag IGNORE NULLS) OVER same AS etag,
    last_value(last_modified IGNORE NULLS) OVER same AS last_modified
FROM archived WHERE {} AND content_file NOTNULL
    AND status < 500 AND status NOT IN (408, 429, 302, 303, 307)
WINDOW same AS (PARTITION BY url, digest ORDER BY captured_at, id)
QUALIFY row_number() OVER (PARTITION BY url ORDER BY captured_at DESC, id DESC) = 1
"""
_OF_SITES = "site IN (FROM unnest(?)) AND coalesce(role, '') NOT IN ('harvested page', 'listing')"


def captures_at(index: Index, wanted: Sequence[str]) -> list[dict[str, Any]]:
    """The rows of a `RevisitCache` for these URLs, as JSON data."""
    rows = index.rows(_LAST.format("url IN (FROM unnest(?))"), [wanted])
    return [_as_json(row) for row in rows]


def _as_json(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"captured_at": row["captured_at"].isoformat() + "Z"}


def last_captures(
    index: Index, histories: Sequence[VisitHistory]
) -> Iterator[tuple[Outcome, list[dict[str, Any]]]]:
    """For each blog, the outcome that has its row, and the rows of a `RevisitCache` as JSON data.

    A blog gets what its last full visit fetched, and on those sites all that is no other blog's.
    What says "for now" is left out.
    """
    for start in range(0, len(histories), _BLOGS_AT_ONCE):
        outcomes = [history.commit.load() for history in histories[start : start + _BLOGS_AT_ONCE]]
        fetched = [{entry["url"] for entry in outcome.exchanges} for outcome in outcomes]
        sites = {urls.site_of(url) for each in fetched for url in each}
        rows, by_owner = {}, defaultdict(list)
        for row in index.rows(_LAST.format(_OF_SITES), [[*sites, ""]]):
            by_owner[row.pop("site"), row.pop("blog")].append(row["url"])
            rows[row["url"]] = _as_json(row)
        for outcome, own in zip(outcomes, fetched, strict=True):
            for site in {urls.site_of(url) for url in own}:
                own.update(by_owner[site, outcome.url], by_owner[site, None])
            yield outcome, [rows[url] for url in own if url in rows]
