"""A keeper's list of blogs, as a file that is read and then changed in place."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from blogquality.errors import UserError
from blogquality.extract.typed_urls import typed_url
from blogquality.storage.files import replacing_path
from blogquality.storage.seed import Seed
from blogquality.tables.list_outlines import OutlineEditor
from blogquality.tables.list_rows import RowEditor
from blogquality.tables.seed_files import Table, split_seed_file
from blogquality.tables.seeds import DistinctSeeds, trimmed
from blogquality.tables.splices import spliced
from blogquality.tables.user_files import ZIP_START, is_packed, read_bytes, text_of


@dataclass(frozen=True, slots=True)
class ListEntry:
    """One mention of a blog in a list: a URL on a line, a table's row or an outline."""

    index: int
    line: int
    seed: Seed
    is_repeat: bool
    """Whether an earlier entry has a seed with the same text, so that a crawl skips this one."""
    urls: tuple[str, ...]
    """As written, less any password. The seed's comes first, even if it is no valid URL."""
    feeds: tuple[str, ...]
    """Those of `urls` that stand in `xmlUrl` or in a column of feeds."""


class ListFile:
    """The entries of a seed list, and changes to them that leave every other byte as it is.

    `entries` and `seeds` always describe the file as it was read.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self._data = read_bytes(self.path, "list")
        self._editor = _editor_of(self.path, self._data)
        self._replaced: dict[int, dict[str, str]] = {}
        self._removed: set[int] = set()
        distinct, positions = DistinctSeeds(), dict[str, int]()
        self.seeds = distinct.seeds
        self.entries: list[ListEntry] = []
        for index, line in enumerate(self._editor.lines):
            text = distinct.add(line)
            is_repeat = not text or text in positions
            position = positions.setdefault(text, len(self.seeds) - 1)
            if is_repeat:
                url, feed = typed_url(trimmed(line.text)), typed_url(line.feed)
                seed = Seed(text, url, trimmed(line.label), position, line.number, feed)
            else:
                seed = self.seeds[position]
            urls, feeds = (tuple(dict.fromkeys(k)) for k in self._editor.urls_of(index))
            self.entries.append(ListEntry(index, line.number, seed, is_repeat, urls, feeds))

    def check_writable(self) -> None:
        """Raise `UserError` if `write` could not change this file. Ask before any long work."""
        self._check_is_text()
        target = self.path.resolve()
        if not target.is_file():
            raise UserError(f"cannot change {self.path}, which is no file; name the list's file")
        if is_packed(target):
            raise UserError(f"cannot change {self.path}, which is compressed; unpack it first")
        if not (os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
            raise UserError(f"cannot change {self.path}; check its and its folder's permissions")

    def replace(self, entry: ListEntry, old: str, new: str) -> str:
        """Put the absolute URL `new` in place of one of `entry.urls`; give it as it is written.

        Raises `EditRefused`, and changes nothing, if that cannot be done safely.
        """
        if old not in entry.urls:
            raise ValueError(f"line {entry.line} of {self.path} does not hold {old}")
        is_workbook = self._data.startswith(ZIP_START)  # what would change can still be shown
        written = new if is_workbook else self._editor.replace(entry.index, old, new)
        self._replaced.setdefault(entry.index, {})[old] = written
        return written

    def remove(self, entry: ListEntry) -> None:
        """Take an entry out, with its line if no other is on it. An outline's children stay."""
        self._removed.add(entry.index)

    def to_bytes(self) -> bytes:
        """The changed list, unpacked. Raises `UserError` unless it reads back as it should."""
        if not self._replaced and not self._removed:
            return self._data
        self._check_is_text()
        data = spliced(self._data, self._editor.splices(self._removed))
        reread = _editor_of(self.path, data)
        found = (set(reread.urls_of(index)[0]) for index in range(len(reread.lines)))
        kept = (entry for entry in self.entries if entry.index not in self._removed)
        for entry, urls in zip_longest(kept, found):
            changes = self._replaced.get(entry.index, {}) if entry else {}
            if not entry or urls != {changes.get(url, url) for url in entry.urls}:
                raise UserError(
                    f"{self.path} is left as it was, since line {(entry or self.entries[-1]).line} "
                    "would be misread after the changes; make them by hand"
                )
        return data

    def write(self) -> bool:
        """Replace the file in one step. Gives False, and leaves it alone, if nothing changes."""
        data = self.to_bytes()
        if data == self._data:
            return False
        self.check_writable()
        target = self.path.resolve()
        try:
            with replacing_path(target) as partial:
                with suppress(OSError, AttributeError):  # not every user or system can
                    os.chown(partial, target.stat().st_uid, target.stat().st_gid)
                shutil.copymode(target, partial)
                partial.write_bytes(data)
                if target.read_bytes() != self._data:
                    raise UserError(f"{self.path} has changed since it was read; run again")
        except OSError as error:
            raise UserError(f"cannot change {self.path}: {error.strerror or error}") from error
        return True

    def _check_is_text(self) -> None:
        if self._data.startswith(ZIP_START):
            raise UserError(f"cannot change {self.path}, which is a workbook; save it as CSV")


def _editor_of(path: Path, data: bytes) -> RowEditor | OutlineEditor:
    content = split_seed_file(path, data)
    text = "" if data.startswith(ZIP_START) else text_of(data)
    return RowEditor(text, content) if isinstance(content, Table) else OutlineEditor(text, content)
