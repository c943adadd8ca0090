"""URLs as browsers read them, and the keys under which two URLs count as the same."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from ada_url import join_url
from pslr import privatesuffix

_MAX_LENGTH = 8_000
_CREDENTIALS = re.compile(r"^(https?://)[^/]*@")
_ESCAPE = re.compile(r"%(?:[89a-fA-F][0-9a-fA-F](?:%[89a-fA-F][0-9a-fA-F])*+|[0-7][0-9a-fA-F])?")
"""One escape, or a run of those beyond ASCII."""
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)$", re.I)
_TRACKING = re.compile(
    r"(?:utm_\w+|mc_[ce]id|(?:pk|mtm)_\w+|at_(?:medium|campaign|custom\d)|wt[._]\w+|ref"
    r"|fbclid|gclid|phpsessid|jsessionid)=|sid=[0-9a-f]{32}$"
    r"|(?:source|src|from|via)=[\w.-]{0,30}(?:rss|atom|feed)(?![a-z])",
    re.I,
)
"""Parameters that say where a reader came from, and the session numbers that some engines put in
every link. `source`, `src`, `from` and `via` may also choose a page, so only a feed's mark counts.
"""


def resolve(base: str, href: str) -> str | None:
    """The http(s) URL that a link leads to, less fragment and credentials; else None.

    Escapes stay as they were written, so a request goes out as it was linked.
    """
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    if "@" in url:
        url = _CREDENTIALS.sub(r"\1", url)
    return url if len(url) <= _MAX_LENGTH else None


def host_of(url: str) -> str:
    """The host name of a resolved URL."""
    authority = url.split("/", 3)[2]
    return authority[1:].partition("]")[0] if authority[0] == "[" else authority.partition(":")[0]


def origin_of(url: str) -> str:
    """Scheme, host and port of a resolved URL."""
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """Host and port of a resolved URL, less `www.`."""
    return url.split("/", 3)[2].removeprefix("www.").removesuffix(".")


def path_of(url: str) -> str:
    """The path of a resolved URL, less a final `index.html`."""
    path = "/" + url.split("/", 3)[3].partition("?")[0]
    return _INDEX_FILE.sub("/", path) if "." in path else path


@lru_cache(maxsize=1_024)
def decoded_path(url: str) -> str:
    """The `path_of` a URL without its escapes, in which words can be sought."""
    return unquote(path_of(url))


@lru_cache(maxsize=256)
def folder_of(url: str) -> str:
    """The path that a site at this URL lives under, with a final slash."""
    head, _, last = path_of(url).rpartition("/")
    return f"{head}/" if not last or "." in last else f"{head}/{last}/"


@lru_cache(maxsize=4_096)
def identity(url: str) -> str:
    """A key that ignores scheme, `www.`, `index.html`, a final slash and tracking parameters.

    Reserved escapes are never decoded: `/tag/f%23` and `/tag/f` are two pages.
    """
    rest, parameters = path_of(url).rstrip("/"), urlsplit(url).query if "?" in url else ""
    if parameters and (kept := [p for p in parameters.split("&") if p and not _TRACKING.match(p)]):
        rest += "?" + "&".join(kept)
    return site_of(url) + (_ESCAPE.sub(_normal_escape, rest) if "%" in rest else rest)


def distinct(found: Iterable[str], besides: str | None = None) -> Iterator[str]:
    """The first URL of each `identity`, less that of the page `besides`."""
    seen = {identity(besides)} if besides else set()
    for url in found:
        if (key := identity(url)) not in seen:
            seen.add(key)
            yield url


def without_tracking(url: str) -> str:
    """A resolved URL less the tracking parameters that `identity` ignores."""
    base, _, query = url.partition("?")
    kept = "&".join(p for p in query.split("&") if not _TRACKING.match(p))
    return f"{base}?{kept}" if kept else base


def _normal_escape(match: re.Match[str]) -> str:
    if match[0] == "%":
        return "%25"
    character = chr(int(match[0][1:3], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def domain_of(host: str) -> str | None:
    """The registered domain by the public suffix list, which knows many hosts of blogs."""
    return privatesuffix(host, accept_unknown=False)


def moved_to(url: str, home_url: str) -> str:
    """The URL on the blog's own origin. Generated files name `localhost` or an old host."""
    return origin_of(home_url) + url[len(origin_of(url)) :]
