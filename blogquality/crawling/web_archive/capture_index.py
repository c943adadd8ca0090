"""The captures that an archive has of one blog, held compactly."""

import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby

from blogquality.crawling.web_archive.cdx import IndexedCapture
from blogquality.crawling.web_archive.endpoints import index_prefix
from blogquality.extract import urls

MAX_CAPTURES = 1_000_000


class CaptureIndex:
    """A blog's captures by the identity of their URL, with each URL's in one compressed string.

    Of a run of equal captures it keeps the first and the last, and in all at most `limit`.
    """

    def __init__(self, blog_url: str, limit: int = MAX_CAPTURES) -> None:
        self.is_full = False
        """Whether captures were left out for the limit."""
        self._prefix, self._limit, self._count = index_prefix(blog_url).lower(), limit, 0
        self._packed: dict[str, bytes] = {}

    def __len__(self) -> int:
        return self._count

    def add(self, captures: Iterable[IndexedCapture]) -> None:
        """They may come in any order, and again."""
        by_identity: dict[str, list[IndexedCapture]] = {}
        for capture in captures:
            by_identity.setdefault(urls.identity(capture.url), []).append(capture)
        for key, new in by_identity.items():
            old = _unpacked(self._packed[key]) if key in self._packed else []
            kept = list(_ends_of_runs(_resolved([*old, *new])))
            if self._count + len(kept) - len(old) > self._limit:
                self.is_full = True
            else:
                self._count += len(kept) - len(old)
                self._packed[key] = _packed(kept)

    def of(self, url: str) -> list[IndexedCapture]:
        """The captures of a URL, however it was spelled, oldest first."""
        packed = self._packed.get(urls.identity(url))
        return _unpacked(packed) if packed else []

    def urls(self) -> Iterator[str]:
        """One URL of each identity, as its last success spelled it, or else its last capture."""
        for packed in self._packed.values():
            captures = _unpacked(packed)
            yield ([each for each in captures if each.status == 200] or captures)[-1].url

    def covers(self, url: str) -> bool:
        """Whether the archive was asked about this URL, so that it lacks what the index lacks."""
        is_inside = (urls.site_of(url) + urls.path_of(url)).lower().startswith(self._prefix)
        return is_inside and not self.is_full


def _resolved(captures: list[IndexedCapture]) -> list[IndexedCapture]:
    """In order of time, each revisit with the status, type and size of its original."""
    known = {each.digest: each for each in captures if each.digest and each.status}
    resolved = (
        each._replace(status=original.status, mime=original.mime, length=original.length)
        if not each.status and (original := known.get(each.digest or ""))
        else each
        for each in captures
    )
    return sorted(dict.fromkeys(resolved), key=lambda each: (each.at, each.url))


def _ends_of_runs(captures: list[IndexedCapture]) -> Iterator[IndexedCapture]:
    for _, equal in groupby(captures, lambda each: (each.status, each.digest or each)):
        first, *rest = equal
        yield from (first, *rest[-1:])


def _packed(captures: list[IndexedCapture]) -> bytes:
    lines = (
        f"{each.url}\t{each.at.timestamp():.0f}\t{each.status or ''}\t"
        f"{''.join((each.mime or '').split())}\t{each.digest or ''}\t{each.length or ''}"
        for each in captures
    )
    return zlib.compress("\n".join(lines).encode(errors="replace"), 1, wbits=-12)


def _unpacked(packed: bytes) -> list[IndexedCapture]:
    rows = (line.split("\t") for line in zlib.decompress(packed, -12).decode().split("\n"))
    return [
        IndexedCapture(
            url,
            datetime.fromtimestamp(int(seconds), UTC),
            int(status) if status else None,
            mime or None,
            digest or None,
            int(length) if length else None,
        )
        for url, seconds, status, mime, digest, length in rows
    ]
