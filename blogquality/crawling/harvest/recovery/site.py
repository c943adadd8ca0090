"""A blog as an archive has it: which captures of a URL are from the time when it was the blog's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.span import Span
from blogquality.extract import urls
from blogquality.posts.identity import post_key
from blogquality.posts.twins import post_name
from blogquality.posts.url_kinds import is_file
from blogquality.sites.autodiscovery import FeedRole, may_be_feed_url, role_by_url, site_of_feed
from blogquality.storage.commits import load_outcome

_ONE_CRAWL = timedelta(days=7)
"""An archive's crawler may take this long to get from a home page to the rest of its site."""
_NEVER = datetime.max.replace(tzinfo=UTC)
_PLACEHOLDER_URLS = 3


def index_in(folder: Path, details: Mapping[str, Any]) -> CaptureIndex:
    """The index that a survey has stored in a collection. `details` are those of its `Survey`."""
    return _read_index(folder, details["blog_url"], tuple(map(tuple, details["index_pages"])))


@lru_cache(maxsize=4)
def _read_index(folder: Path, blog_url: str, pages: Sequence[tuple[str, int]]) -> CaptureIndex:
    index = CaptureIndex(blog_url)
    for name, offset in pages:
        rows = load_outcome(folder / "warc" / name, offset).survey["captures"]
        index.add(map(IndexedCapture.from_json, rows))
    return index


@lru_cache(maxsize=4)
def _placeholders(index: CaptureIndex) -> frozenset[str]:
    """The digests that answered at several posts' URLs, as parking pages and soft 404s do."""
    pairs = {
        (each.digest, post_key(url).partition("?")[0].lower())
        for url in index.urls()
        for each in index.of(url)
        if each.digest and is_page(each)
    }
    counts = Counter(digest for digest, _ in pairs)
    return frozenset(digest for digest, n in counts.items() if n >= _PLACEHOLDER_URLS)


@lru_cache(maxsize=4)
def _names(index: CaptureIndex) -> Counter[str]:
    return Counter(post_name(url) for url in index.urls() if post_key(url) == urls.identity(url))


@lru_cache(maxsize=4)
def _copies(index: CaptureIndex) -> dict[str, list[str]]:
    """For a post's key, the URLs that add a parameter to its own, as for phones or for a reply."""
    found: dict[str, list[str]] = {}
    for url in sorted((url for url in index.urls() if "?" in url), key=len):
        if (key := post_key(url)) != urls.identity(url) and "share=" not in url:
            found.setdefault(key, []).append(url)
    return found


def is_page(capture: IndexedCapture) -> bool:
    return capture.status in (200, None) and "html" in (capture.mime or "html")


def is_redirect(capture: IndexedCapture) -> bool:
    return capture.status in (301, 302, 303, 307, 308)


class ArchivedSite:
    """An archive's index of a blog, cut to the blog's span.

    A capture is *trusted* if it is no later than the last sign that the site was still the blog.
    """

    def __init__(self, index: CaptureIndex, span: Span, until: datetime | None) -> None:
        self.index, self.span = index, span
        self.last_at = span.ended_at - timedelta(seconds=1) if span.ended_at else until
        """No later capture counts."""
        self._trusted_until = until or span.last_own_at
        if span.last_own_at and not until:
            room = (span.ended_at or _NEVER) - span.last_own_at
            self._trusted_until = span.last_own_at + min(_ONE_CRAWL, room / 2)

    @classmethod
    def of(cls, folder: Path, details: Mapping[str, Any]) -> Self:
        until = datetime.fromisoformat(details["until"]) if details["until"] else None
        return cls(index_in(folder, details), Span.from_json(details["span"]), until)

    def is_trusted(self, at: datetime) -> bool:
        return self._trusted_until is not None and at <= self._trusted_until

    def captures(self, url: str) -> list[IndexedCapture]:
        """Those within the span, oldest first."""
        began, last = self.span.began_at, self.last_at or _NEVER
        found = [k for k in self.index.of(url) if (began or k.at) <= k.at <= last]
        plain = [k for k in found if urls.without_tracking(k.url) == k.url]
        return plain if any(k.status == 200 for k in plain) else found

    def versions(self, url: str) -> list[IndexedCapture]:
        """The captures of a page that may be a post, oldest first and each content once.

        A copy with a parameter stands in for a page that has none.
        """
        pages = [k for k in self.captures(url) if is_page(k)]
        for copy in () if pages else _copies(self.index).get(urls.identity(url), ()):
            pages = pages or [k for k in self.captures(copy) if is_page(k)]
        distinct = {k.digest or k: k for k in sorted(pages, key=self._preference)}.values()
        found = sorted(distinct, key=lambda each: each.at)
        return [k for k in found if k.digest not in _placeholders(self.index)] or found[:1]

    def has_page(self, url: str) -> bool:
        """Whether the URL has a capture of its own, and not only what many others have too."""
        return any(k.digest not in _placeholders(self.index) for k in self.versions(url))

    def has_namesake(self, url: str) -> bool:
        """Whether another URL ends in the same name, as after a change of permalinks."""
        return _names(self.index)[post_name(url)] > 1

    def _preference(self, capture: IndexedCapture) -> tuple[bool, datetime]:
        return self.is_trusted(capture.at), capture.at

    def listing(self, url: str) -> IndexedCapture | None:
        """The last trusted capture of a page that is read without a look at its owner."""
        found, span = self.captures(url), self.span
        for own_url, own_at in ((span.home_url, span.home_at), (span.feed_url, span.feed_at)):
            if own_url and own_at and urls.identity(url) == urls.identity(own_url):
                found = [k for k in found if k.at <= own_at]
        if self._trusted_until is None:
            found = found[::-1]  # the first is the likeliest to be the blog's
        else:
            found = [k for k in found if self.is_trusted(k.at)]
        usable = [k for k in found if k.status in (200, None)] or [*filter(is_redirect, found)]
        return usable[-1] if usable else None

    def asset(self, url: str) -> IndexedCapture | None:
        """The last trusted capture of a file, or else its first. A parking page is no image."""
        found = self.captures(url)
        files = [k for k in found if k.status in (200, None)]
        files = [k for k in files if not (is_file(url) and "html" in (k.mime or ""))]
        trusted = [k for k in files if self.is_trusted(k.at)]
        moves = [k for k in found if is_redirect(k) and self.is_trusted(k.at)]
        return next(iter(trusted[-1:] or files or moves[-1:]), None)

    @cached_property
    def feed_captures(self) -> list[IndexedCapture]:
        """The distinct captures of the blog's main feeds, at any of their URLs, oldest first."""
        found: dict[object, IndexedCapture] = {}
        for url in filter(self._is_main_feed, self.index.urls()):
            last = self.listing(url)
            for each in self.captures(url) if last else ():
                is_own = last and each.at <= last.at and self.is_trusted(each.at)
                if is_own and each.status in (200, None) and "html" not in (each.mime or ""):
                    found.setdefault(each.digest or each, each)
        return sorted(found.values(), key=lambda each: each.at)

    def _is_main_feed(self, url: str) -> bool:
        home, feed = self.span.home_url, self.span.feed_url
        if feed and urls.identity(url) == urls.identity(feed):
            return True
        folder = site_of_feed(url) if may_be_feed_url(url) else None
        is_beside_home = bool(folder and urls.identity(folder) == urls.identity(home))
        return is_beside_home and role_by_url(url, urls.folder_of(home)) is FeedRole.MAIN
