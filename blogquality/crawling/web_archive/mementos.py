"""Get the original response back from an archive's replay of it, a *memento* (RFC 7089).

The Wayback Machine puts `X-Archive-Orig-` before the original headers, except those that describe
the body, and rewrites `Location`. pywb sends the original headers as they are, and adds its own.
"""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.extract import urls
from blogquality.extract.dates import parse_date
from blogquality.extract.headers import Headers, header_value
from blogquality.storage.fetch import Fetch, Response

_PREFIX = b"x-archive-orig-"
_OF_THE_BODY = (b"content-type", b"content-encoding")
_OF_THE_TRANSFER = (b"connection", b"keep-alive", b"transfer-encoding", b"content-length")
_ADDED_BY_ARCHIVES = (
    b"content-location",
    b"content-security-policy",
    b"memento-datetime",
    b"preference-applied",
    b"set-cookie",
    b"x-archive-",
)
_CLOCK_ERROR = timedelta(days=1)
_ORIGINAL = re.compile(r'<([^<>]*)>\s*;\s*rel="?original\b')


class Memento(NamedTuple):
    """A response as the blog once sent it."""

    url: str
    at: datetime
    response: Response


def is_memento(response: Response) -> bool:
    """Whether the status is the blog's, and not the archive's own."""
    return captured_at(response) is not None


def captured_at(response: Response) -> datetime | None:
    """The last header counts: the blog's own response may have had one."""
    values = _values(response.headers, b"memento-datetime")
    return parse_date(values[-1]) if values else None


def memento_of(fetch: Fetch, archive: WebArchive) -> Memento | None:
    """None if the reply is the archive's own: an error, or a redirect to another capture."""
    response, asked = fetch.response, archive.replay_of(fetch.url)
    if not (response and asked and (at := captured_at(response))):
        return None
    named = _ORIGINAL.findall(",".join(_values(response.headers, b"link")))
    url = urls.resolve(named[-1].encode(errors="replace").decode(), "") if named else None
    headers = _original_headers(response.headers)
    sent = parse_date(header_value(headers, "Date"))
    if sent and sent - at > _CLOCK_ERROR:  # pywb's server dates a response that had no date
        headers = [each for each in headers if each[0].lower() != b"date"]
    if location := _location(fetch.url, response, archive):
        headers = [each for each in headers if each[0].lower() != b"location"]
        headers.append((b"Location", location.encode(errors="surrogateescape")))
    return Memento(url or asked.url, at, replace(response, headers=headers))


def _original_headers(headers: Headers) -> Headers:
    """The body is stored as it came, so the headers that describe it are the replay's."""
    marked = [(k[len(_PREFIX) :], v) for k, v in headers if k.lower().startswith(_PREFIX)]
    if marked or _values(headers, b"x-archive-src"):
        described = [(k, v) for k, v in headers if k.lower() in _OF_THE_BODY]
        replaced = {k.lower() for k, _ in described}
        kept = described + [(k, v) for k, v in marked if k.lower() not in replaced]
        if b"content-encoding" not in replaced:  # gzip is known by its first bytes anyway
            kept = [(k, v) for k, v in kept if k.lower() != b"content-encoding"]
    else:
        kept = [(k, v) for k, v in headers if not _is_added(k.lower(), v)]
    return [(k, v) for k, v in kept if k.lower() not in _OF_THE_TRANSFER]


def _is_added(name: bytes, value: bytes) -> bool:
    if name == b"link":
        return bool(_ORIGINAL.search(value.decode("latin-1")))
    return name.startswith(_ADDED_BY_ARCHIVES) or (name, value) == (b"vary", b"accept-datetime")


def _location(replay_url: str, response: Response, archive: WebArchive) -> str:
    location = response.header("Location")
    target = location and urls.resolve(replay_url, location.encode(errors="replace").decode())
    is_rewritten = target and location.startswith(("/", "http://", "https://"))
    replay = archive.replay_of(target) if target and is_rewritten else None
    return replay.url if replay else location


def _values(headers: Headers, name: bytes) -> list[str]:
    return [v.decode(errors="surrogateescape").strip() for k, v in headers if k.lower() == name]
