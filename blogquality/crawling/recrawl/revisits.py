"""What the archive has last seen of a blog, for asking only for what is new."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from blogquality.errors import Refusal
from blogquality.extract.compression import decompress
from blogquality.storage.capture import Capture
from blogquality.storage.fetch import Fetch, Response, Revisit
from blogquality.storage.index.store import Index
from blogquality.storage.warc import DamagedRecord

# A validator may come with a body that the archive already has, and a 304 need not repeat it.
_LAST = """
SELECT url, site, captured_at, status, mime, location, content_file, content_offset,
    last_value(etag IGNORE NULLS) OVER same AS etag,
    last_value(last_modified IGNORE NULLS) OVER same AS last_modified
FROM archived WHERE site IN (FROM unnest(?)) AND content_file NOTNULL
    AND status < 500 AND status NOT IN (408, 429)
WINDOW same AS (PARTITION BY url, digest ORDER BY captured_at, id)
QUALIFY row_number() OVER (PARTITION BY url ORDER BY captured_at DESC, id DESC) = 1
"""
_CONDITIONS = {"If-None-Match": "etag", "If-Modified-Since": "last_modified"}


class RevisitCache:
    """Passing failures such as a 503 are not remembered."""

    def __init__(self, index: Index, sites: Iterable[str]) -> None:
        self._index = index
        self._rows: dict[str, dict[str, Any]] = {
            row["url"]: row for row in index.rows(_LAST, [[*sites, ""]])
        }

    def last(self, url: str) -> Capture | None:
        """None unless the archive has it whole."""
        capture = self._index.capture(self._rows[url]) if url in self._rows else None
        try:
            return (
                capture if capture and capture.response and not capture.response.truncated else None
            )
        except (DamagedRecord, OSError):
            return None

    def final(self, url: str) -> str:
        """Where its redirects led."""
        for _ in range(5):
            url = self._rows.get(url, {}).get("location") or url
        return url

    def conditions(self, last: Capture | None) -> dict[str, str]:
        row = self._rows[last.url] if last and last.status == 200 else {}
        return {name: row[key] for name, key in _CONDITIONS.items() if row.get(key)}


def note_revisit(fetch: Fetch, last: Capture | None) -> None:
    """If nothing has changed, make the fetch a revisit that has the archived response."""
    answer, known = fetch.response, last and last.response
    if (
        not (answer and known and last and last.record)
        or fetch.failure
        or fetch.is_stored
        or fetch.revisit
    ):
        return
    if (answer.status == 304 and known.status == 200) or _is_same(answer, known):
        fetch.revisit = Revisit(last.record.fields, replace(answer, body=b""), len(known.body))
        fetch.response = replace(answer if answer.status != 304 else known, body=known.body)


def _is_same(answer: Response, known: Response) -> bool:
    """Some servers put the time in each gzip header."""
    coding = answer.header("Content-Encoding")
    if not answer.body or (answer.status, coding) != (
        known.status,
        known.header("Content-Encoding"),
    ):
        return False
    if answer.body == known.body or not coding or len(answer.body) != len(known.body):
        return answer.body == known.body
    try:
        one, other = (decompress(each.body, coding, 2**25) for each in (answer, known))
    except Refusal:
        return False
    return one == other and len(one) <= 2**25
