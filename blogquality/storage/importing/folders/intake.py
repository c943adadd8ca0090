"""Turn a folder's files into WARC records, and add those that a collection lacks."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import IO, Protocol

from blogquality.errors import UserError
from blogquality.extract import urls
from blogquality.storage import warc
from blogquality.storage.capture import BLOG, ROLE, SavedAs
from blogquality.storage.importing.folders import links
from blogquality.storage.importing.folders.contents import HTML, XML
from blogquality.storage.importing.folders.listings import FolderListings
from blogquality.storage.importing.folders.mirror import Mirror, MirrorFile
from blogquality.storage.importing.folders.new_owner import NewOwner
from blogquality.storage.importing.headers import EPOCH, Fields, standard_fields
from blogquality.storage.importing.intake import ImportSummary, add_records, opened_for_import
from blogquality.storage.importing.records import SourceRecord
from blogquality.storage.importing.wacz import ENDINGS
from blogquality.utils.progress import progress

_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@dataclass(frozen=True, order=True)
class SkippedFile:
    """A file that was not imported, by its path in the folder."""

    file: str
    problem: str


@dataclass
class FolderSummary(ImportSummary):
    """What the import of a folder added, and what it left."""

    blog: str = ""
    posts: int = 0
    """How many the collection now has of the blog."""
    copies: int = 0
    """The files that only repeat another one."""
    saved_already: int = 0
    """The files that would have replaced what the collection has from elsewhere."""
    left_out: list[SkippedFile] = field(default_factory=list)
    foreign: list[SkippedFile] = field(default_factory=list)
    """The files that were left out because they are not the blog's, with what each shows."""


class Holdings(Protocol):
    """What a collection has of a blog already."""

    home: str
    """The blog's URL as the collection spells it."""

    def has_file(self, url: str, digest: str) -> bool:
        """Whether a folder has given it this content before."""

    def would_replace(self, url: str, feed: bytes | None) -> bool:
        """Whether a file would take the place of something that did not come from a folder."""


def import_folder(
    folder: Path,
    home: str,
    out: Path,
    holdings_of: Callable[[Path, str], Holdings],
    *,
    keep_all: bool = False,
) -> FolderSummary:
    """Add the blog at `home` to the collection `out`, which may be new.

    With `keep_all`, no page is taken for a later owner's.
    """
    result = FolderSummary()

    def leave_out(path: str, problem: str) -> None:
        result.left_out.append(_skipped(path, problem))

    with progress("Reading the folder"):
        mirror = Mirror(folder, home, leave_out, besides=out)
        foreign = {} if keep_all else NewOwner(mirror, home).files
    result.foreign = sorted(_skipped(*each) for each in foreign.items())
    own = [k for k in mirror.pages.values() if urls.site_of(k.url) == urls.site_of(home)]
    if not any(page.mime in (HTML, XML) for page in own):
        has_archives = any(path.lower().endswith(ENDINGS) for path in mirror.files.times)
        remedy = "to import its archives, leave out --url" if has_archives else "check the path"
        raise UserError(f"{folder} holds no saved page of {home}; {remedy}")
    with opened_for_import(out):
        holdings = holdings_of(out, home)
        result.files, result.blog = len(mirror.pages), holdings.home
        kept = [page for page in mirror.pages.values() if page.path not in foreign]
        add_records(out, _Recorder(mirror, kept, holdings, result, leave_out).records(), result)
    result.left_out.sort()
    return result


def _skipped(path: str, problem: str) -> SkippedFile:
    return SkippedFile(path.encode(errors="replace").decode(), problem)


class _Recorder:
    """Makes a record of each file. Its HTTP head is made up, since a file has none."""

    def __init__(
        self,
        mirror: Mirror,
        pages: list[MirrorFile],
        holdings: Holdings,
        result: FolderSummary,
        leave_out: Callable[[str, str], None],
    ) -> None:
        self._mirror, self._holdings, self._home = mirror, holdings, holdings.home
        self._result, self._leave_out = result, leave_out
        self._listings = FolderListings(mirror, pages, self._home)
        self._pages = sorted(pages, key=mirror.time_of)

    def records(self) -> Iterator[tuple[Fields, SourceRecord]]:
        """The oldest first, as the index expects. A page that was saved twice is given once."""
        pages, given = self._pages, set[object]()
        with progress("Importing") as advance:
            for page in pages:
                advance(1, len(pages))
                with ExitStack() as files:
                    try:
                        record = self._record_of(page, files)
                        fields = record and standard_fields(record, EPOCH, lambda _: None)
                    except OSError as error:
                        self._leave_out(page.path, f"it cannot be read ({error.strerror})")
                        continue
                    if not (record and fields):
                        self._result.saved_already += 1
                        continue
                    content = page.url, dict(fields)["WARC-Payload-Digest"]
                    # A file's time changes when it is copied, so only a tool's makes it new.
                    if not page.at and self._holdings.has_file(*content):
                        self._result.known_records += 1
                    elif (content, page.at) in given:
                        self._result.copies += 1
                    else:
                        given.add((content, page.at))
                        yield fields, record

    def _record_of(self, page: MirrorFile, files: ExitStack) -> SourceRecord | None:
        mirror, status, headers = self._mirror, page.status, {"Content-Type": page.mime}
        content, changes = mirror.content_of(page), ["url", "headers"]
        feed = mirror.body_of(page) if page.mime == XML else None
        if self._holdings.would_replace(page.url, feed):
            return None
        body: IO[bytes]
        if content.text is None:
            body = files.enter_context(mirror.files.open(page.source))
        else:
            text = mirror.restored(page, content.text)
            changes += ["markup"] * content.is_changed + ["links"] * (text != content.text)
            body = io.BytesIO(content.encoded(text))
        if content.notes.charset:
            headers["Content-Type"] += f"; charset={content.notes.charset}"
        if link := links.unescaped(content.notes.moved_to or ""):
            target = mirror.url_of(page, link) or urls.resolve(page.url, links.as_ascii(link))
            status, headers = 301, headers | ({"Location": target} if target else {})
        headers["Content-Length"] = str(body.seek(0, io.SEEK_END))
        lines = [f"HTTP/1.1 {status} {_PHRASES.get(status, '')}", *map(": ".join, headers.items())]
        role = self._listings.role_of(page)
        fields = {
            "WARC-Type": "response",
            "WARC-Target-URI": page.url,
            "WARC-Date": warc.format_time(mirror.time_of(page).replace(microsecond=0)),
            "Content-Type": "application/http; msgtype=response",
            "X-Imported-From": "folder",
            "X-Reconstructed": ", ".join(changes),
            ROLE: role or SavedAs.FILE,
        } | ({BLOG: self._home} if role else {})
        head = "\r\n".join([*lines, "", ""]).encode()
        return SourceRecord([(name, value.encode()) for name, value in fields.items()], head, body)
