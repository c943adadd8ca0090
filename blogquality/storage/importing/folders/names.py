"""The URLs that a saved file's name may stand for.

Tools decode a URL's escapes, add `index.html` or an ending, put the query in the name, and number
a name that is taken. Most of that cannot be told from a name that the site itself gave.
"""

import os
import re
from collections.abc import Callable
from unicodedata import normalize
from urllib.parse import quote_from_bytes

_QUERY = re.compile(
    r"\?|(?:@|%3[fF])(?=[\w%\[\].-]+=)|(?<=\.(?:php|css))@|(?<=\.html)@|(?<=\.js)@(?!\dx)"
)
"""For Windows, wget writes `@` and wayback-machine-downloader `%3f`."""
_TWIN = re.compile(r"(.*)\.[1-9]\d?(\.html)?", re.S)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|cgi|pl|cfm|jsp|shtml|xhtml|do)$", re.I)
_ENDING = re.compile(r"\.[a-z]\w{1,4}$", re.I)
_NO_ESCAPE = re.compile(rb"%(?![0189a-f][0-9a-f]|2[2af]|3[acef]|[57]c|7f)", re.I)
"""A name keeps the escapes of what no file system allows, and on request of all beyond ASCII."""
_COLON_OR_STAR = re.compile(rb"%(?:3a|2a)", re.I)
_SAFE = "%/!$&'()*+,;=:@[]"
_ADDED = {"text/html": ".html", "text/css": ".css"}


def targets_of(name: str, mime: str, exists: Callable[[str], str | None]) -> dict[str, str]:
    """The paths with queries that a name may stand for, the likeliest first, by what was undone.

    `exists` says whether another name is that of a `file` or a `folder`.
    """
    literal = _targets(name, mime)
    if not ((twin := _TWIN.fullmatch(name)) and (taken := exists(twin[1]))):
        return literal
    # `moss-1.1` beside `moss-1` may well be another post, and `?ver=1.1` another file.
    is_likely = taken == "folder" or (not twin[2] and bool(_ENDING.search(twin[1])))
    first = {f"twin {how}": target for how, target in _targets(twin[1], mime).items()}
    return first | literal if is_likely else literal | first


def _targets(name: str, mime: str) -> dict[str, str]:
    path, *rest = _QUERY.split(name, maxsplit=1)
    folder, _, last = path.rpartition("/")
    added, paths = _ADDED.get(mime, ""), {"name": path}
    if last == "index.html":
        paths = {"folder": folder and f"{folder}/", "bare folder": folder} | paths
    elif added == ".html" and path.endswith(added) and not rest:
        bare = {"bare name": path.removesuffix(added)}
        paths = bare | paths if _SCRIPT.search(bare["bare name"]) else paths | bare
    if not rest:
        return {how: "/" + _quoted(each) for how, each in paths.items()}
    queries = {"query": rest[0]}
    if rest[0].endswith("/index.html"):
        queries = {"bare query": rest[0].removesuffix("/index.html")}
    elif added and rest[0].endswith(added):
        queries = {"bare query": rest[0].removesuffix(added)} | queries
    found = {
        f"{how}, {query_how}": f"/{_quoted(each)}?{_quoted(query, '?')}"
        for how, each in paths.items()
        for query_how, query in queries.items()
    }
    return found | {"no query": "/" + _quoted(name)}


def _quoted(text: str, safe: str = "") -> str:
    """macOS may have decomposed the accents."""
    data = _NO_ESCAPE.sub(b"%25", os.fsencode(normalize("NFC", text)))
    data = _COLON_OR_STAR.sub(lambda escape: bytes.fromhex(escape[0][1:].decode()), data)
    return quote_from_bytes(data, _SAFE + safe)
