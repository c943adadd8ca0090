"""What an HTTP response means for a visit."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import quote

from blogquality.crawling.visit.fetcher import BROKE_OFF, DROPPED, SizeLimit, too_large
from blogquality.errors import Cause, Refusal
from blogquality.extract import urls
from blogquality.extract.compression import decompress
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.reader import looks_like_feed, parse_feed
from blogquality.sites.interstitials import Interstitial, is_challenge
from blogquality.storage.fetch import Fetch, Response

CHALLENGE = "a bot challenge"
PERMANENT_REDIRECTS = (301, 308)
_REDIRECTS = (*PERMANENT_REDIRECTS, 302, 303, 307)
_PASSING_ERRORS = (408, 500, 502, 503, 504, *range(520, 525))
_FEED_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>", re.I)
_ERROR_PAGE_BYTES = 200_000
_WEIGHED_BYTES = 3_000_000
_BYTES_PER_TAG = 40
"""A tag costs as much to parse and measure as this much text."""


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

    @property
    def is_html(self) -> bool:
        """Also if the server names no type."""
        return not self.content_type or "html" in self.content_type.lower()

    def body(self) -> bytes:
        return self.decoded or _decoded(self.response, self.size)

    def as_feed(self) -> Feed:
        return parse_feed(self.url, self.body(), self.content_type, self.at)

    def weight(self) -> int:
        """The bytes of plain text that would be as much work to parse and measure."""
        start = self.body()[:_WEIGHED_BYTES]
        return self.size + _BYTES_PER_TAG * (start.count(b"<") + start.count(b"&lt;"))

    def packed(self) -> "Document":
        return replace(self, decoded=None)


def _decoded(response: Response, limit: int) -> bytes:
    coding, is_error = response.header("Content-Encoding"), response.status >= 300
    return decompress(response.body, coding, limit, partial=is_error)


def retry_after(fetch: Fetch) -> float | None:
    """The seconds that the server asks us to stay away, by its own clock if it gives a date."""
    response = fetch.response
    value = response.header("Retry-After") if response and response.status >= 300 else ""
    if not response or not value or fetch.provenance:
        return None
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    until, now = parse_date(value), parse_date(response.header("Date")) or fetch.at
    return max(0.0, (until - now).total_seconds()) if until else None


def is_passing_error(fetch: Fetch) -> bool:
    """Whether the same request, made again at once, may well succeed."""
    if fetch.failure and (not fetch.response or fetch.response.status < 300):
        return fetch.failure.detail.startswith((DROPPED, BROKE_OFF))
    response = fetch.response
    return bool(
        response and response.status in _PASSING_ERRORS and not says_stop(_refusal(response))
    )


def may_pass(refusal: Refusal) -> bool:
    """Whether the site may answer another time. What an archive lacks, it lacks for good."""
    return refusal.temporary and refusal.cause is not Cause.NOT_ARCHIVED


def as_captured(refusal: Refusal) -> Refusal:
    """The refusal for a web archive's capture of an error or a wall, which will never pass."""
    if not refusal.temporary:
        return refusal
    return Refusal(Cause.NOT_ARCHIVED, f"the capture is of no use: {refusal.detail}")


def says_stop(refusal: Refusal) -> bool:
    """A challenge or a 429 is about us; a plain 403 or a sign-in page may be about one page."""
    is_about_us = refusal.temporary and refusal.detail != Interstitial.SIGN_IN
    return refusal.cause is Cause.RETRY_AFTER or (refusal.cause is Cause.BLOCKED and is_about_us)


def refusal_for(interstitial: Interstitial) -> Refusal:
    """Any of them may be gone in an hour."""
    cause = Cause.UNREACHABLE if interstitial is Interstitial.MAINTENANCE else Cause.BLOCKED
    return Refusal(cause, interstitial.value, temporary=True)


def note_if_cut(fetch: Fetch) -> None:
    """Fail a body that only the closing of the connection ended, if it stops in mid-document."""
    response = fetch.response
    if not response or fetch.failure or response.status != 200:
        return
    if any(map(response.header, ("Content-Length", "Transfer-Encoding", "Content-Encoding"))):
        return
    if _stops_short(response.body, response.header("Content-Type")):
        fetch.failure = Refusal(Cause.UNREACHABLE, BROKE_OFF, temporary=True)
        response.truncated = "disconnect"


def _stops_short(body: bytes, content_type: str) -> bool:
    if b"\0" in body[:100]:  # not text, or in UTF-16
        return False
    if looks_like_feed(body):
        is_json = body.lstrip().startswith(b"{")
        return not body.rstrip().endswith(b"}") if is_json else not _FEED_END.search(body)
    if "html" not in content_type.lower():
        return False
    # End tags are optional, but a page that closes its head closes its body too.
    page = body.lower()
    is_open = b"</head>" in page or page.rfind(b"<") > page.rfind(b">")
    return is_open and b"</body" not in page and b"</html" not in page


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


def document_of(fetch: Fetch, limit: SizeLimit) -> Document:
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
    if challenge := _challenge_in(response, body):
        raise challenge
    return Document(fetch.url, fetch.at, response, len(body), body)


def challenge_of(response: Response) -> Refusal | None:
    """The refusal for an error page that is a bot challenge."""
    try:
        body = _decoded(response, _ERROR_PAGE_BYTES)
    except Refusal:
        body = b""
    return _challenge_in(response, body)


def _refusal(response: Response) -> Refusal:
    status = response.status
    if challenge := challenge_of(response):
        return challenge
    if status in (401, 402, 403, 406, 418, 429, 451, 999):
        return Refusal(Cause.BLOCKED, f"HTTP {status}", temporary=status == 429)
    if status in (404, 410):
        return Refusal(Cause.NOT_FOUND, f"HTTP {status}")
    return Refusal(Cause.UNREACHABLE, f"HTTP {status}", temporary=status >= 500 or status == 408)


def _challenge_in(response: Response, body: bytes) -> Refusal | None:
    is_announced = response.header("cf-mitigated") == "challenge"
    if is_announced or response.header("x-amzn-waf-action") or is_challenge(response.status, body):
        return Refusal(Cause.BLOCKED, f"{CHALLENGE} (HTTP {response.status})", temporary=True)
    return None
