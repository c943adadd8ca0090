"""Tell from a file's path which host it came from, and when the Wayback Machine captured it.

| tool | path |
|---|---|
| wget, HTTrack | `HOST/NAME` |
| `wget -nH`, or the host's own folder | `NAME` |
| wayback-machine-downloader | `websites/HOST/NAME` or `websites/HOST/TIMESTAMP/NAME` |
| waybackpack | `TIMESTAMP/HOST/NAME` |
| wget, run on the Wayback Machine | `web.archive.org/web/TIMESTAMP/http:/HOST/NAME` |
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.utils.messages import listed

_STAMP = re.compile(r"((?:19|20)\d{12})(?:[a-z]{2}_)?")
_SCHEME = re.compile(r"https?(?:[:_]|%3[aA])")
_HOST = re.compile(
    r"((?:[\w-]+\.)+(?:[^\W\d_](?:[^\W_]|-)*|\d{1,3})|localhost)(?:(?:[:+_]|%3[aA])(\d+))?"
)
_WRAPPERS = ("websites", "web.archive.org", "web", "*")
_OF_THE_TOOLS = re.compile(
    r"hts-.*|wget-log.*|cookies\.txt|.*\.(?:w?arc(?:\.[gx]z)?|wacz|cdx|whtt)", re.S
)
_PAGE = re.compile(r"\.html?$", re.I)


class Place(NamedTuple):
    """Where a file came from."""

    origin: str
    name: str
    """Its path below the host's folder."""
    stamp: str | None = None
    """The Wayback Machine's timestamp, of 14 digits."""


class FolderLayout:
    """How a folder is arranged. `top` is the folder's own name, and `paths` are its files'."""

    def __init__(self, top: str, paths: Collection[str], home: str) -> None:
        self._home = home
        self._prefix = self._above_host(paths)
        """The folders above those of the hosts. None if there is no folder for the blog's host."""
        self._base: list[str] = []
        """The folders of the blog's URL that lie above the given folder."""
        if self._prefix is None:
            self._refuse_other_hosts(top, paths)
            self._base = self._cut_folders(paths)

    def place_of(self, path: str) -> Place | None:
        """None for a tool's own file. A link's path may lead upwards, to another host's folder."""
        parts, stamp = path.split("/"), None
        if self._prefix is None:
            if parts[0] != ".." and len(parts) > 1 and (found := _STAMP.fullmatch(parts[0])):
                parts, stamp = parts[1:], found[1]
            if _OF_THE_TOOLS.fullmatch(parts[0]):
                return None
            above, ups = [urls.origin_of(self._home).partition("//")[2], *self._base], 0
            while parts and parts[0] == "..":
                parts, ups = parts[1:], ups + 1
            parts = above[: max(0, len(above) - ups)] + parts
        else:
            length = len(self._prefix)
            if _generalised(parts[:length]) != self._prefix:
                return None
            stamps = (k[1] for part in parts[:length] if (k := _STAMP.fullmatch(part)))
            parts, stamp = parts[length:], next(stamps, None)
            if len(parts) > 2 and (found := _STAMP.fullmatch(parts[1])):
                parts, stamp = [parts[0], *parts[2:]], found[1]
        origin = self._origin_of(parts[0]) if len(parts) > 1 else None
        return Place(origin, "/".join(parts[1:]), stamp) if origin else None

    def _origin_of(self, folder: str) -> str | None:
        """A folder's name has no scheme, and may write the colon before a port as `+` or `_`."""
        own = urls.origin_of(self._home)
        if folder == own.partition("//")[2]:
            return own
        if not (found := _HOST.fullmatch(folder)):
            return None
        port = f":{found[2]}" if found[2] not in (None, "80", "443") else ""
        url = urls.resolve(self._home, f"//{found[1]}{port}/")
        return url and (own if urls.site_of(url) == urls.site_of(own) else urls.origin_of(url))

    def _above_host(self, paths: Collection[str]) -> tuple[str, ...] | None:
        """A site may itself have a folder named after its host, as a cache does."""
        own, found = urls.origin_of(self._home), Counter[tuple[str, ...]]()
        for folder, files in Counter(path.rpartition("/")[0] for path in paths).items():
            parts = folder.split("/")
            at = next((n for n, part in enumerate(parts) if self._origin_of(part) == own), None)
            if at is not None:
                found[_generalised(parts[:at])] += files
        for prefix in sorted(found, key=lambda each: (len(each), -found[each], each)):
            is_usual = all(part in _WRAPPERS for part in prefix)
            is_usual |= "/".join([*prefix, "hts-log.txt"]) in paths
            if is_usual or "index.html" not in paths or 2 * found[prefix] > len(paths):
                return prefix
        return None

    def _refuse_other_hosts(self, top: str, paths: Collection[str]) -> None:
        """Pages that plainly are another site's must not be stored under this blog's URL."""
        hosts = set()
        for path in filter(_PAGE.search, paths):
            parts = path.split("/")
            named = zip(parts[:-1], _generalised(parts), strict=False)
            first = next((part for part, kind in named if kind not in _WRAPPERS), None)
            if first and self._origin_of(first):
                hosts.add(first)
            elif first or "hts-log.txt" not in paths:
                return
        if hosts:
            raise UserError(
                f"{top} has no folder for {urls.site_of(self._home)}, but has "
                f"{listed(sorted(hosts))}; correct --url, or name the folder of the blog's pages"
            )

    def _cut_folders(self, paths: Collection[str]) -> list[str]:
        """For a blog at `/a/b/`, the given folder may stand for `/`, for `/a/` or for `/a/b/`."""
        own = unquote(urls.folder_of(self._home)).split("/")[1:-1]
        names = [path.partition("/")[2] if _STAMP.match(path) else path for path in paths]
        for cut in range(len(own)):
            start = "/".join(own[cut:]) + "/"
            if any(name.startswith(start) for name in names):
                return own[:cut]
        return own


def _generalised(parts: Sequence[str]) -> tuple[str, ...]:
    return tuple("*" if _STAMP.fullmatch(k) or _SCHEME.fullmatch(k) else k for k in parts)
