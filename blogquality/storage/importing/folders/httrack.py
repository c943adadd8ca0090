"""What HTTrack records of its files, and what it adds to pages."""

import hashlib
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from blogquality.extract.dates import parse_date
from blogquality.storage.importing.folders.files import FolderFiles
from blogquality.storage.importing.folders.links import as_path

_LOGS = ("hts-cache/old.txt", "hts-cache/new.txt")
_LONGEST_LINE = 2**16
_MIRRORED = re.compile(
    r"(?:\r\n)?<!-- Mirrored from ([^<>\r\n]{1,4000}?) by HTTrack Website Copier/[^,>]{0,80}"
    r"(?:, ([^>]{0,40}?))? ?-->(?:\r\n)?"
)
_ADDED = re.compile(r"<!-- Added by HTTrack -->(<[^>]{0,200}>)<!-- /Added by HTTrack -->(?:\r\n)?")
_CHARSET = re.compile(r"charset=([\w-]+)", re.A)
_MOVED = re.compile(r'CONTENT="0; URL=([^"]+)"><TITLE>Page has moved</TITLE>')
_OWN_INDEX = "<!-- Mirror and index made by HTTrack"
_HASHED = re.compile(r"(.*)([0-9a-f]{4})(?:-\d+)?(\.\w+)", re.S)
_LONGEST_STUB = 10_000


class LogEntry(NamedTuple):
    """What the server said for one file."""

    url: str
    status: int
    mime: str


class Notes(NamedTuple):
    """What HTTrack wrote into a page."""

    address: str | None = None
    """The page's URL, mostly without its scheme."""
    at: datetime | None = None
    charset: str | None = None
    """That of the response's header."""
    moved_to: str | None = None
    """The link, if HTTrack wrote the whole page in place of a redirect."""


def read_logs(files: FolderFiles) -> dict[str, LogEntry]:
    """By the paths in the folder. A log's own paths are those of the machine that it ran on."""
    found = {}
    for log in (path for name in _LOGS for path in files.times if f"/{path}".endswith(f"/{name}")):
        project = log.rpartition("hts-cache/")[0]
        for local, entry in _entries(files, log):
            parts = re.split(r"[/\\]", local)
            ends = (project + "/".join(parts[n:]) for n in range(len(parts) - 1))
            if path := next((end for end in ends if end in files), None):
                found[path] = entry
    return found


def _entries(files: FolderFiles, log: str) -> Iterator[tuple[str, LogEntry]]:
    with files.open(log) as file:
        while line := file.readline(_LONGEST_LINE):
            cells = line.decode("latin-1").split("\t")
            if len(cells) > 8 and re.fullmatch(r"[245][0-9][0-9]", cells[3]):
                status = 200 if cells[3] < "300" or cells[3] == "416" else int(cells[3])
                yield as_path(cells[8]), LogEntry(cells[7], status, cells[5])


def is_own_index(text: str) -> bool:
    return _OWN_INDEX in text[:_LONGEST_STUB]


def without_notes(text: str) -> tuple[str, Notes]:
    """A page as it was before HTTrack added its comments, and what those say."""
    if "HTTrack" not in text:
        return text, Notes()
    mirrored, added = _MIRRORED.search(text), _ADDED.search(text)
    charset = _CHARSET.search(added[1]) if added else None
    moved = _MOVED.search(text) if len(text) < _LONGEST_STUB else None
    at = parse_date(mirrored[2]) if mirrored and mirrored[2] else None
    address, link = (found[1] if found else None for found in (mirrored, moved))
    notes = Notes(address, at, charset[1] if charset else None, link)
    return _ADDED.sub("", _MIRRORED.sub("", text)), notes


def without_hash(name: str, query: str) -> str | None:
    """`style.css` for `style3a05.css`, if those four digits begin the MD5 of a link's query."""
    digest = hashlib.md5(query.encode("latin-1", "replace"), usedforsecurity=False).hexdigest()
    found = _HASHED.fullmatch(name)
    return found[1] + found[3] if found and digest.startswith(found[2]) else None
