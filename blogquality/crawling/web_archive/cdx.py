"""Read the replies of a CDX server.

The Wayback Machine sends one JSON array, with the names of the fields in its first row, and an
empty row before the key of the next page. OutbackCDX may leave the names out. pywb sends a JSON
object on each line, under other names.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self
from urllib.parse import unquote_plus

from blogquality.crawling.visit.fetcher import SizeLimit
from blogquality.crawling.visit.responses import document_of
from blogquality.crawling.web_archive.endpoints import PYWB_ROWS, query_of, time_of, with_query
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.compression import decompress
from blogquality.storage.capture import mime_of
from blogquality.storage.fetch import Fetch, Response

EXCLUDED = "the archive excludes this site"
INDEX_LIMIT = SizeLimit(2**20, 100 * 2**20, "the limit for a page of an archive's index")
_EXCLUSION = re.compile(
    rb"(?:Administrative|Robot)AccessControlException|URL has been excluded|Blocked Site Error"
)
_CDX_FIELDS = ("urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length")
_NO_MIME = ("-", "unk", "warc/revisit")
_OF_METADATA = ("application/json", "application/warc-fields", "text/anvl")
_DIGEST = re.compile(r"(?:sha1:)?([A-Z2-7]{32})|sha(?:1|256):\w{32,64}")
_MAY_HAVE_PAGES = 1_000
"""A page of a ZipNum index that is followed by another has many times as many rows."""


class IndexedCapture(NamedTuple):
    """One row of an archive's index. A revisit has no status or type of its own."""

    url: str
    at: datetime
    status: int | None
    mime: str | None
    digest: str | None
    """Of the body, as in a WARC record: `sha1:` and base 32."""
    length: int | None = None
    """The compressed size of its record, headers included."""

    def to_json(self) -> list[Any]:
        return [self.url, int(self.at.timestamp()), *self[2:]]

    @classmethod
    def from_json(cls, data: Iterable[Any]) -> Self:
        url, seconds, *rest = data
        return cls(url, datetime.fromtimestamp(seconds, UTC), *rest)


class IndexPage(NamedTuple):
    """One reply of an archive's index."""

    captures: list[IndexedCapture]
    next_url: str | None = None
    is_cut: bool = False
    """Whether the archive has more rows, but no way to ask for them."""


def read_index(fetch: Fetch) -> IndexPage:
    """Raises a Refusal if the site is excluded, and a temporary one if the reply is not whole."""
    response = fetch.response
    if response and response.status >= 400:
        if is_exclusion(response):
            raise excluded()
        if response.status == 404 and b"No Captures found" in start_of(response):
            return IndexPage([])
    body = document_of(fetch, INDEX_LIMIT).body()
    try:
        values = _values(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        if response and is_exclusion(response):
            raise excluded() from None
        detail = "the reply of the index is cut short, or no JSON"
        raise Refusal(Cause.UNREACHABLE, detail, temporary=True) from None
    if len(values) == 1 and isinstance(values[0], list):
        return _array_page(fetch.url, values[0])
    return _lines_page(fetch.url, [value for value in values if isinstance(value, dict)])


def is_exclusion(response: Response) -> bool:
    """Whether an archive's own reply says that it withholds the URL. pywb says so with a 451."""
    error = response.header("X-Archive-Wayback-Runtime-Error").encode(errors="replace")
    return response.status == 451 or bool(_EXCLUSION.search(error + start_of(response)))


def excluded() -> Refusal:
    return Refusal(Cause.BLOCKED, EXCLUDED)


def start_of(response: Response) -> bytes:
    """As much of a body as an error page may need to say what is wrong."""
    try:
        return decompress(response.body, response.header("Content-Encoding"), 2**18, partial=True)
    except Refusal:
        return b""


def _values(text: str) -> list[Any]:
    """The JSON values of a reply. A damaged line is skipped, unless it is the first or the last."""
    if (text := text.strip()).startswith("["):
        return [json.loads(text, strict=False)]
    lines, values = text.split("\n") if text else [], []
    for number, line in enumerate(lines, 1):
        try:
            values.append(json.loads(line))
        except ValueError:
            if number in (1, len(lines)):
                raise
    if values and not (isinstance(values[0], dict) and values[0].keys() & {"timestamp", "pages"}):
        raise ValueError("no row of an index")
    return values


def _array_page(url: str, rows: list[Any]) -> IndexPage:
    next_url = None
    match rows:
        case [*_, [], [str(key)]]:  # the key comes escaped for a URL
            rows, key = rows[:-2], unquote_plus(key) if "%" in key else key
            if key == query_of(url).get("resumeKey"):
                return _array_page(url, rows)._replace(is_cut=True)
            next_url = with_query(url, {"resumeKey": key})
    names: Iterable[str] = _CDX_FIELDS
    if rows and isinstance(rows[0], list) and "timestamp" in rows[0]:
        names, rows = list(map(str, rows[0])), rows[1:]
    named = (dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in rows)
    return IndexPage(list(_captures(row for row in named if isinstance(row, dict))), next_url)


def _lines_page(url: str, rows: list[dict[str, Any]]) -> IndexPage:
    """Only a ZipNum index has pages, and says how many. Any other gives all rows for each page."""
    query = query_of(url)
    if "showNumPages" in query:
        pages = next((row["pages"] for row in rows if "pages" in row), None)
        if not (isinstance(pages, int) and pages > 1):
            return IndexPage([])
        second = {"showNumPages": None, "limit": str(PYWB_ROWS), "page": "1", "pages": str(pages)}
        return IndexPage([], with_query(url, second))
    allowed = [row for row in rows if row.get("access") != "block"]
    if rows and not allowed and "page" not in query:
        raise excluded()
    next_url = None
    if "page" in query:
        if (page := int(query["page"]) + 1) < int(query["pages"]):
            next_url = with_query(url, {"page": str(page)})
    elif len(rows) >= _MAY_HAVE_PAGES and not all(map(_is_from_plain_index, rows)):
        next_url = with_query(url, {"showNumPages": "true", "limit": "1"})
    return IndexPage(list(_captures(allowed)), next_url, len(rows) >= PYWB_ROWS)


def _is_from_plain_index(row: Mapping[str, Any]) -> bool:
    return str(row.get("source")).endswith((".cdx", ".cdxj"))


def _captures(rows: Iterable[Mapping[str, Any]]) -> Iterator[IndexedCapture]:
    """Rows without a time or an http(s) URL are left out, as are crawlers' notes on a URL."""
    for row in rows:
        at, given = time_of(str(row.get("timestamp"))), row.get("original", row.get("url"))
        if not (at and isinstance(given, str) and (url := _original(given))):
            continue
        status = str(row.get("statuscode", row.get("status")))
        mime = mime_of(str(row.get("mimetype", row.get("mime")) or ""))
        if status in ("None", "-") and mime in _OF_METADATA:
            continue
        digest, length = _DIGEST.fullmatch(str(row.get("digest"))), str(row.get("length"))
        yield IndexedCapture(
            url,
            at,
            int(status) if re.fullmatch("[1-5][0-9][0-9]", status) else None,
            None if mime in _NO_MIME else mime,
            (f"sha1:{digest[1]}" if digest[1] else digest[0]) if digest else None,
            int(length) if re.fullmatch("[1-9][0-9]{0,14}", length) else None,
        )


def _original(text: str) -> str | None:
    """Crawlers have taken mail addresses for URLs, as in `http://name@example.org/`."""
    if not re.match(r"https?://[^/@]+(?:/|$)", text, re.I):
        return None
    return urls.resolve(text.encode(errors="replace").decode(), "")
