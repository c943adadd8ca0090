"""Conditional requests, and revisit records for what has not changed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from blogquality.crawling.visit.responses import PERMANENT_REDIRECTS
from blogquality.errors import Refusal
from blogquality.extract.compression import decompress
from blogquality.storage.capture import Capture
from blogquality.storage.fetch import Fetch, Response, Revisit
from blogquality.storage.warc import DamagedRecord

_CONDITIONS = {"If-None-Match": "etag", "If-Modified-Since": "last_modified"}


class RevisitCache:
    """The archive's last response for each of a blog's URLs, with its validators."""

    def __init__(self, folder: Path = Path(), rows: Iterable[Mapping[str, Any]] = ()) -> None:
        self.trusts_validators = True
        """If not, no request is conditional. What is unchanged still becomes a revisit."""
        self._folder = folder
        self._rows = {row["url"]: row for row in rows}

    def last(self, url: str) -> Capture | None:
        """None unless the archive has it whole."""
        if not (row := self._rows.get(url)):
            return None
        place = self._folder / "warc" / row["content_file"], row["content_offset"]
        at = datetime.fromisoformat(row["captured_at"])
        capture = Capture(url, at, row["status"], row["mime"], place)
        try:
            return capture if capture.response and not capture.response.truncated else None
        except (DamagedRecord, OSError):
            return None

    def final(self, url: str) -> str:
        """Where the URL's permanent redirects led."""
        for _ in range(5):
            row = self._rows.get(url, {})
            url = (row.get("status") in PERMANENT_REDIRECTS and row.get("location")) or url
        return url

    def conditions(self, last: Capture | None) -> dict[str, str]:
        """The headers that make a request conditional."""
        if not (self.trusts_validators and last and last.status == 200):
            return {}
        row = self._rows[last.url]
        return {name: row[key] for name, key in _CONDITIONS.items() if row.get(key)}


def note_revisit(fetch: Fetch, last: Capture | None) -> None:
    """If nothing has changed, make the fetch a revisit that has the archived response."""
    answer, known = fetch.response, last and last.response
    is_fresh = not (fetch.failure or fetch.is_stored or fetch.revisit)
    if not (is_fresh and answer and known and last and last.record):
        return
    if (answer.status == 304 and known.status == 200) or _is_same(answer, known):
        fetch.revisit = Revisit(last.record.fields, replace(answer, body=b""), len(known.body))
        fetch.response = replace(answer if answer.status != 304 else known, body=known.body)


def _is_same(answer: Response, known: Response) -> bool:
    """Some servers put the time in each gzip header."""
    coding = answer.header("Content-Encoding")
    is_alike = answer.status == known.status and coding == known.header("Content-Encoding")
    if not (answer.body and is_alike):
        return False
    if answer.body == known.body or not coding or len(answer.body) != len(known.body):
        return answer.body == known.body
    try:
        one, other = (decompress(each.body, coding, 2**25) for each in (answer, known))
    except Refusal:
        return False
    return one == other and len(one) <= 2**25
