"""What an HTTP response means for a visit."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from blogquality.crawling.visit.fetcher import SizeLimit, too_large
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.compression import decompress
from blogquality.extract.dates import parse_date
from blogquality.extract.html.interstitials import is_challenge
from blogquality.storage.fetch import Fetch, Response

CHALLENGE = "a bot challenge"
_REDIRECTS = (301, 302, 303, 307, 308)
_ERROR_PAGE_BYTES = 200_000


@dataclass(frozen=True)
class Document:
    """A successful response. It stays compressed, since hundreds of visits hold a dozen each."""

    url: str
    at: datetime
    response: Response
    size: int
    decoded: bytes | None = None
    """Kept for a document that is about to be parsed."""

    @property
    def content_type(self) -> str:
        return self.response.header("Content-Type")

    def body(self) -> bytes:
        return self.decoded or _decoded(self.response, self.size)


def _decoded(response: Response, limit: int) -> bytes:
    return decompress(response.body, response.header("Content-Encoding"), limit)


def retry_after(fetch: Fetch) -> float | None:
    """The seconds that the server asks us to stay away, by its own clock if it gives a date."""
    response = fetch.response
    value = response.header("Retry-After") if response and response.status >= 300 else ""
    if not response or not value:
        return None
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    until, now = parse_date(value), parse_date(response.header("Date")) or fetch.at
    return max(0.0, (until - now).total_seconds()) if until else None


def asks_too_much(seconds: float, max_wait: float) -> Refusal:
    detail = f"Retry-After asks for {seconds:.0f} s, more than {max_wait:g} s (MAX_WAIT)"
    return Refusal(Cause.RETRY_AFTER, detail, temporary=True)


def redirect_target(fetch: Fetch) -> str | None:
    response = fetch.response
    location = response.header("Location") if response and response.status in _REDIRECTS else ""
    if not location:
        return None
    # Bytes that are not UTF-8 go back to the server as they came.
    location = "".join(
        quote(c, errors="surrogateescape") if "\udc80" <= c <= "\udcff" else c for c in location
    )
    if target := urls.resolve(fetch.url, location):
        return target
    raise Refusal(Cause.INVALID_URL, f"redirects to {location[:200]}, which is no http(s) URL")


def document_of(fetch: Fetch, limit: SizeLimit, *, keep_decoded: bool) -> Document:
    """Raises a Refusal that names the cause if the fetch brought no document."""
    response = fetch.response
    if response is None or (fetch.failure and response.status < 300):
        assert fetch.failure
        raise fetch.failure.copy()
    if response.status >= 300:
        raise _refusal(response)
    most = limit.of(response.header("Content-Type"))
    body = _decoded(response, most)
    if len(body) > most:
        raise too_large(most, limit.settings)
    if _is_challenge(response, body):
        raise _challenged(response)
    return Document(fetch.url, fetch.at, response, len(body), body if keep_decoded else None)


def _refusal(response: Response) -> Refusal:
    status = response.status
    try:
        body = _decoded(response, _ERROR_PAGE_BYTES)
    except Refusal:
        body = b""
    if _is_challenge(response, body):
        return _challenged(response)
    if status in (401, 402, 403, 406, 418, 429, 451, 999):
        return Refusal(Cause.BLOCKED, f"HTTP {status}", temporary=status == 429)
    if status in (404, 410):
        return Refusal(Cause.NOT_FOUND, f"HTTP {status}")
    return Refusal(Cause.UNREACHABLE, f"HTTP {status}", temporary=status >= 500 or status == 408)


def _is_challenge(response: Response, body: bytes) -> bool:
    announced = response.header("cf-mitigated") == "challenge" or response.header(
        "x-amzn-waf-action"
    )
    return bool(announced) or is_challenge(response.status, body)


def _challenged(response: Response) -> Refusal:
    return Refusal(Cause.BLOCKED, f"{CHALLENGE} (HTTP {response.status})")
