"""A folder that exports write to again and again, while its user edits files and adds others."""

import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self, TextIO

from xxhash import xxh3_64, xxh3_64_hexdigest

from blogquality.errors import UserError
from blogquality.exports.selection import ExportSummary, Selection
from blogquality.storage.commits import warc_files
from blogquality.storage.files import PARTIAL, remove_leftovers, replacing
from blogquality.storage.labels import label_key
from blogquality.utils.messages import counted, listed

FORMAT = 1
RECORD = ".blogquality-export"
"""JSON lines: the format, then an `_Entry` a line. Of two for one path the later holds."""
EMPTY_MARKER = ".blogquality-posts"
"""Marks a folder whose files were exported without a record."""
_CHANGES = {
    "kept": "Kept {files} that you edited or added: {names}. Delete one to have it written anew.",
    "outdated": "Kept {files} that you edited, though the post is now renamed or gone: {names}.",
    "removed": "Removed {files} of posts that are now renamed or gone: {names}.",
}


@dataclass
class FolderChanges:
    """What an export did to a folder besides writing, as paths within the folder."""

    kept: list[str] = field(default_factory=list)
    """The user's files, or edited ones, that stand where the export would have written."""
    outdated: list[str] = field(default_factory=list)
    """Files that the export no longer has, and that stay because they were edited."""
    removed: list[str] = field(default_factory=list)
    """Unedited files that the export no longer has."""

    def added_to(self, summary: ExportSummary) -> ExportSummary:
        for change, names in asdict(self).items():
            summary.data[change] = names
            if names:
                files = counted(len(names), "file")
                summary.lines.append(_CHANGES[change].format(files=files, names=listed(names)))
        return summary


@dataclass(slots=True)
class _Entry:
    path: str
    subject: str
    """What the file is of, whatever its name is."""
    checksums: list[str]
    """Of what we wrote. While a file is being replaced, the old content and the new are ours."""
    exports: list[str]
    """The exports that had the file when they last ran."""


class ExportFolder:
    """Writes files into a folder, and never changes or removes one that is not as we wrote it.

    A file is stale once its subject is written under another name, or no export has it any more.
    So several collections, or several selections from one, can share a folder.
    """

    def __init__(self, path: Path, export: str) -> None:
        """`export` is the same text whenever the same export is repeated."""
        self.path, self.changes = path, FolderChanges()
        self._export = _checksum(export.encode(errors="replace"))
        self._written: set[str] = set()
        self._journal: TextIO | None = None
        is_ours = any((path / name).is_file() for name in (RECORD, EMPTY_MARKER))
        others = (k for k in path.glob("*") if not k.match(f"{RECORD}*{PARTIAL}"))
        if path.is_file() or (not is_ours and any(others)):
            raise UserError(
                f"will not write into {path}, which holds other files; name a new folder"
            )
        self._entries = {entry.path: entry for entry in _read_record(path / RECORD)}
        self._unwritten_subjects: set[str] = set()

    @classmethod
    def of(cls, selection: Selection, path: Path, kind: str) -> Self:
        """For the export of a selection's posts in a format."""
        # A collection is known by its first WARC file, whose name stays when the folder moves.
        first = min(warc_files(selection.index.folder / "warc"), default="")
        labels = sorted(set(map(label_key, selection.only)))
        blogs = sorted(selection.blogs or ()) if selection.blog_urls else ""
        return cls(path, f"{kind} {first} {labels}{blogs}")

    def is_recorded(self, name: str) -> bool:
        return name in self._entries

    def adopt(self, name: str, subject: str, content: bytes) -> None:
        """Record that an earlier export wrote this content. Call it before `exporting`."""
        self._entries[name] = _Entry(name, subject, [_checksum(content)], [])

    @contextmanager
    def exporting(self) -> Iterator[None]:
        """The block in which to `write` all files. Stale ones go only if it reaches its end."""
        self.path.mkdir(parents=True, exist_ok=True)
        for folder in {self.path, *((self.path / name).parent for name in self._entries)}:
            remove_leftovers(folder, RECORD)
        self._save()
        self._unwritten_subjects = {entry.subject for entry in self._entries.values()}
        with (self.path / RECORD).open("a", encoding="utf-8", newline="") as self._journal:
            yield
        self._remove_stale()
        self._save()

    def write(self, name: str, subject: str, content: bytes, aliases: Iterable[str] = ()) -> None:
        """Write the file with the relative path `name`, unless the user's work stands there.

        `aliases` are other names by which the record may know the subject.
        """
        assert self._journal
        file, new = self.path / name, _checksum(content)
        found, entry = self._found(name), self._entries.get(name, _Entry(name, subject, [], []))
        entry.subject = subject
        self._written.add(name)
        self._unwritten_subjects -= {subject, *aliases}
        entry.exports = sorted({*entry.exports, self._export})
        if found not in (None, new, *entry.checksums):
            self.changes.kept.append(name)
            return
        # The record comes first, so that whatever a kill leaves behind is known as ours.
        entry.checksums, self._entries[name] = sorted({new, found or new}), entry
        self._journal.write(_line(entry))
        self._journal.flush()
        if found != new:
            file.parent.mkdir(parents=True, exist_ok=True)
            partial = file.with_name(f"{RECORD}.{new[:8]}{PARTIAL}")
            try:
                partial.write_bytes(content)
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
        entry.checksums = [new]

    @contextmanager
    def exporting_together(self) -> Iterator[Callable[[str], Path]]:
        """The block in which to write files that make sense only together, however large they are.

        It gives a function from a file's name to the temporary path to write it at. At the end of
        the block they all replace those of the last export. The last file to be named, which may
        describe the others, is absent in the meantime. Raises a UserError if the folder has
        another export, or if the user's work would be replaced.
        """
        staged: dict[str, Path] = {}
        old, is_new = list(self._entries), not self.path.exists()
        if any(self._export not in entry.exports for entry in self._entries.values()):
            raise UserError(
                f"will not write into {self.path}, which holds another export; name a new folder"
            )

        def path_for(name: str) -> Path:
            staged[name] = self.path / f"{RECORD}.{secrets.token_hex(4)}{PARTIAL}"
            return staged[name]

        self._require_unedited(old)
        try:
            with self.exporting():
                yield path_for
                self._require_unedited({*old, *staged})
                self._replace_together(old, staged)
        finally:
            for partial in staged.values():
                partial.unlink(missing_ok=True)
            if is_new and not self._entries:  # so it has failed
                with suppress(OSError):
                    (self.path / RECORD).unlink(missing_ok=True)
                    self.path.rmdir()

    def _require_unedited(self, names: Iterable[str]) -> None:
        for name in sorted(names):
            entry = self._entries.get(name)
            if self._found(name) not in (None, *(entry.checksums if entry else ())):
                raise UserError(
                    f"will not replace {self.path / name}, which you edited or added; move it "
                    "away, or name a new folder"
                )

    def _replace_together(self, old: list[str], staged: dict[str, Path]) -> None:
        """All that needs room on the disk comes before the first old file is removed."""
        new = {name: file_checksum(partial) for name, partial in staged.items()}
        for name, partial in staged.items():
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            before = self._entries[name].checksums if name in self._entries else []
            self._entries[name] = _Entry(name, name, sorted({new[name], *before}), [self._export])
        assert self._journal
        self._journal.writelines(_line(self._entries[name]) for name in staged)
        self._journal.flush()
        for name in [*reversed(staged), *old]:
            (self.path / name).unlink(missing_ok=True)
        for name, partial in staged.items():
            partial.replace(self.path / name)
            self._entries[name].checksums = [new[name]]
            self._written.add(name)

    def _found(self, name: str) -> str | None:
        """The checksum of what is at a path: None if nothing is, and empty if it is no file."""
        file = self.path / name
        try:
            return "" if file.is_symlink() else file_checksum(file)
        except FileNotFoundError:
            return None
        except (IsADirectoryError, NotADirectoryError, PermissionError):
            return ""

    def _remove_stale(self) -> None:
        for entry in [k for k in self._entries.values() if k.path not in self._written]:
            if entry.subject in self._unwritten_subjects and entry.exports != [self._export]:
                entry.exports = [each for each in entry.exports if each != self._export]
                continue
            found = self._found(entry.path)
            if found in entry.checksums:
                (self.path / entry.path).unlink()
                self.changes.removed.append(entry.path)
                for folder in Path(entry.path).parents[:-1]:
                    with suppress(OSError):  # it holds other files
                        (self.path / folder).rmdir()
            elif found is not None:
                self.changes.outdated.append(entry.path)
                continue
            del self._entries[entry.path]

    def _save(self) -> None:
        with replacing(self.path / RECORD) as file:
            file.write(json.dumps({"format": FORMAT}) + "\n")
            file.writelines(map(_line, self._entries.values()))


def _checksum(content: bytes) -> str:
    return xxh3_64_hexdigest(content)


def file_checksum(path: Path) -> str:
    checksum = xxh3_64()
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum.update(block)
    return checksum.hexdigest()


def _line(entry: _Entry) -> str:
    return json.dumps(asdict(entry)) + "\n"


def _read_record(path: Path) -> Iterator[_Entry]:
    """A damaged line is skipped, so that its file counts as the user's."""
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError, TypeError, AttributeError):
            data = json.loads(line)
            if data.get("format", FORMAT) > FORMAT:
                raise UserError(
                    f"{path} has format {data['format']}; upgrade blogquality to read it"
                )
            entry = _Entry(**data)
            if not (name := Path(entry.path)).anchor and ".." not in name.parts:
                yield entry
