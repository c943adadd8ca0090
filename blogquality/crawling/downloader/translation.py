"""Between Scrapy's responses and exceptions, and the archive's responses and refusals."""

import codecs
from http.client import responses as reason_phrases
from ipaddress import ip_address

from scrapy import exceptions
from scrapy.http import Headers, HtmlResponse, Response, TextResponse
from scrapy.responsetypes import responsetypes
from w3lib.encoding import http_content_type_encoding

from blogquality.crawling.visit.fetcher import BROKE_OFF, DROPPED, SizeLimit, too_large
from blogquality.errors import Cause, Refusal
from blogquality.storage import fetch as stored

STOPPED = "a signal handler stopped the download"
_UNREACHABLE = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    OSError,
)


def scrapy_response(url: str, fetch: stored.Fetch) -> Response:
    """A response of the class that Scrapy's own handlers would choose."""
    response = fetch.response
    assert response
    headers = Headers(response.headers)
    return responsetypes.from_args(headers, url, body=response.body)(
        url,
        response.status,
        headers,
        response.body,
        flags=["dataloss"] if response.truncated == "disconnect" else None,
        ip_address=ip_address(fetch.address) if fetch.address else None,
        protocol=response.status_line.partition(b" ")[0].decode("latin-1"),
    )


def stored_response(response: Response) -> stored.Response:
    """What Scrapy keeps beside the headers, the text's type and encoding, goes into them."""
    headers = response.headers.copy()
    if isinstance(response, TextResponse) and (content_type := _content_type(response)):
        headers["Content-Type"] = content_type
    status_line = f"HTTP/1.1 {response.status} {reason_phrases.get(response.status, '')}"
    pairs = [(name, value) for name, values in headers.items() for value in values]
    return stored.Response(response.status, status_line.encode(), pairs, response.body)


def _content_type(response: TextResponse) -> str | None:
    """None if the header is right as it is."""
    header = (response.headers.get("Content-Type") or b"").decode("latin-1")
    if not header:
        is_html = isinstance(response, HtmlResponse)
        return f"text/html; charset={response.encoding}" if is_html else None
    declared = http_content_type_encoding(header)
    if declared and codecs.lookup(declared).name != codecs.lookup(response.encoding).name:
        return f"{header.partition(';')[0]}; charset={response.encoding}"
    return None


def scrapy_exception(refusal: Refusal) -> Exception:
    """What Scrapy's own downloader would raise, so that middlewares know it."""
    kind: type[Exception] = exceptions.IgnoreRequest
    if refusal.cause is Cause.TIMEOUT:
        kind = exceptions.DownloadTimeoutError
    elif refusal.cause is Cause.TOO_LARGE:
        kind = exceptions.DownloadCancelledError
    elif refusal.detail == BROKE_OFF:
        kind = exceptions.ResponseDataLossError
    elif "does not resolve" in refusal.detail:
        kind = exceptions.CannotResolveHostError
    elif refusal.detail.startswith("cannot connect"):
        kind = exceptions.DownloadConnectionRefusedError
    elif refusal.cause is Cause.UNREACHABLE:
        kind = exceptions.DownloadFailedError
    return kind(refusal.detail)


def handler_refusal(error: Exception, limit: SizeLimit, timeout_detail: str) -> Refusal | None:
    """What another download handler's exception says of the site; None if it says nothing."""
    kind = type(error)
    text = next(iter(str(error).splitlines()), "") or kind.__name__
    if kind.__name__.endswith("TimeoutError"):  # Twisted and Playwright each have their own
        return Refusal(Cause.TIMEOUT, timeout_detail, temporary=True)
    if isinstance(error, exceptions.DownloadCancelledError):
        return too_large(max(limit.html, limit.other), limit.settings)
    if isinstance(error, exceptions.StopDownload):
        return Refusal(Cause.FILTERED, STOPPED)
    if isinstance(error, exceptions.ResponseDataLossError):
        return Refusal(Cause.UNREACHABLE, BROKE_OFF, temporary=True)
    if "ConnectionDone" in text or "ConnectionLost" in text:
        return Refusal(Cause.UNREACHABLE, f"{DROPPED} before an answer", temporary=True)
    is_twisted = kind.__module__.startswith("twisted.") or kind.__name__ == "TunnelError"
    if isinstance(error, _UNREACHABLE) or is_twisted or "net::ERR_" in text:
        return Refusal(Cause.UNREACHABLE, text[:500], temporary=True)
    return None
