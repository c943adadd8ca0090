"""The URLs of a web archive: those of its CDX index, and those that replay its captures."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.utils.options import option

WAYBACK = "https://web.archive.org/web/"
WAYBACK_INDEX = "/cdx/search/cdx"
PYWB_ROWS = 300_000
"""The most rows that we ask of pywb, which can page only a ZipNum index."""
_WAYBACK_HOSTS = ("web.archive.org", "archive.org", "wayback.archive.org")
_WAYBACK_QUERY = {
    "output": "json",
    "fl": "timestamp,original,mimetype,statuscode,digest,length",
    "showResumeKey": "true",
    "limit": "15000",
}
_PYWB_QUERY = {
    "output": "json",
    "fields": "timestamp,url,mime,status,digest,length,access,source",
    "showResumeKey": "true",
    "limit": str(PYWB_ROWS),
}
_WAYBACK_LAST = {"limit": "-1", "filter": "!statuscode:[45].."}
_PYWB_LAST = {"sort": "reverse", "limit": "1", "filter": "!~status:[45].."}
_REPLAY = re.compile(r"([0-9]{14})(?:[a-z]{2}_)?/(https?):/{1,2}(.+)", re.I)


class ReplayTarget(NamedTuple):
    """What a replay URL asks for: the capture of `url` that is nearest to `at`."""

    url: str
    at: datetime


@dataclass(frozen=True)
class WebArchive:
    """The Wayback Machine, or a collection of pywb. It names URLs, and fetches nothing."""

    base: str
    """What comes before the timestamp in a replay URL."""

    @classmethod
    def named(cls, text: str) -> Self:
        """`text` is `wayback`, or the URL of a collection."""
        if (text := text.strip()).lower() == "wayback":
            return cls(WAYBACK)
        url = urls.resolve(text, "") if re.match("https?://", text, re.I) else None
        if not url or "?" in url:
            raise UserError(
                f"{option('archive', text)} names no archive; "
                "give wayback, or a pywb collection's URL, such as http://localhost:8080/old/"
            )
        if "@" in text.split("/")[2]:
            raise UserError("an archive's URL is stored, so it may not hold a name or password")
        if urls.site_of(url) in _WAYBACK_HOSTS:
            return cls(WAYBACK)
        return cls(url.removesuffix("/") + "/")

    @property
    def is_wayback_machine(self) -> bool:
        return self.base == WAYBACK

    @property
    def name(self) -> str:
        return "wayback" if self.is_wayback_machine else self.base

    def index_url(self, blog_url: str, until: datetime | None = None) -> str:
        """The first page of the captures in a blog's folder. Scheme and `www.` do not matter."""
        return self._query(until, url=index_prefix(blog_url), matchType="prefix")

    def last_capture_url(self, url: str, until: datetime) -> str:
        """The query for the last capture of one URL up to a time, other than an error."""
        last = _WAYBACK_LAST if self._has_wayback_paths else _PYWB_LAST
        return self._query(until, url=url, matchType="exact", **last)

    def replay_url(self, url: str, at: datetime) -> str:
        """The flag `id_` asks for the bytes as they were captured."""
        return f"{self.base}{timestamp_of(at)}id_/{url}"

    def replay_of(self, url: str) -> ReplayTarget | None:
        """None unless this is one of the archive's replay URLs.

        Behind a proxy, pywb may not know its own scheme or host, so only the path is compared.
        """
        path = self.base.removeprefix(urls.origin_of(self.base))
        rest = url.removeprefix(urls.origin_of(url))
        if not (rest.startswith(path) and (match := _REPLAY.fullmatch(rest, len(path)))):
            return None
        original, at = urls.resolve(f"{match[2]}://{match[3]}", ""), time_of(match[1])
        return ReplayTarget(original, at) if original and at else None

    def holds(self, url: str) -> bool:
        """Whether a URL is on the archive's own server, which may send a client on to HTTPS."""
        origin = urls.origin_of(self.base)
        return urls.origin_of(url) in (origin, origin.replace("http://", "https://"))

    @property
    def _has_wayback_paths(self) -> bool:
        return self.base == urls.origin_of(self.base) + "/web/"

    def _query(self, until: datetime | None, **query: str) -> str:
        if until:
            query["to"] = timestamp_of(until)
        if self._has_wayback_paths:
            index = urls.origin_of(self.base) + WAYBACK_INDEX
            return f"{index}?{urlencode(_WAYBACK_QUERY | query)}"
        return f"{self.base}cdx?{urlencode(_PYWB_QUERY | query)}"


def as_pywb_query(url: str) -> str | None:
    """A query to the Wayback Machine's index path, for a pywb whose collection is called `web`."""
    origin, query = urls.origin_of(url), query_of(url)
    if urls.path_of(url) != WAYBACK_INDEX or WAYBACK.startswith(origin + "/"):
        return None
    last = _PYWB_LAST if query.get("limit") == "-1" else {}
    query.pop("fl", None)
    return f"{origin}/web/cdx?{urlencode(query | _PYWB_QUERY | last)}"


def index_prefix(blog_url: str) -> str:
    """A folder loses its final slash, so that `/blog` and `/blog.xml` are found with `/blog/`."""
    return urls.site_of(blog_url) + (urls.folder_of(blog_url).rstrip("/") or "/")


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2]))


def with_query(url: str, changes: Mapping[str, str | None]) -> str:
    """The URL with some parameters set, and without those that are None."""
    query = {k: v for k, v in {**query_of(url), **changes}.items() if v is not None}
    return f"{url.partition('?')[0]}?{urlencode(query)}"


def timestamp_of(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.year:04}{moment:%m%d%H%M%S}"


def time_of(timestamp: str) -> datetime | None:
    """The time of an archive's 14 digits. Some indexes add milliseconds."""
    if not (len(timestamp) >= 14 and timestamp.isascii() and timestamp.isdigit()):
        return None
    try:
        return datetime.fromisoformat(f"{timestamp[:8]}T{timestamp[8:14]}Z")
    except ValueError:
        return None
