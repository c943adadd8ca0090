"""List and open the files in a folder. Nothing else reads it, and no link is followed."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

MAX_FILE_BYTES = 100_000_000
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
LeaveOut = Callable[[str, str], None]
"""Hears of a path in the folder that is not imported, and why."""


class FolderFiles:
    """The regular files under a folder, by their paths in it. Hidden and empty ones are ignored.

    So is the folder `besides`: the collection, if it lies among the pages.
    """

    def __init__(self, root: Path, leave_out: LeaveOut, besides: Path) -> None:
        self._root, self._leave_out = root.resolve(), leave_out
        self.times: dict[str, float] = {}
        """When each file was last modified."""
        self.folders: set[str] = set()
        waiting, besides = [""], besides.resolve()
        while waiting:
            folder = waiting.pop()
            try:
                with os.scandir(self._root / folder) as entries:
                    inside = [self._note(entry, folder + entry.name) for entry in entries]
            except OSError as error:
                leave_out(folder, f"it cannot be read ({error.strerror})")
            else:
                waiting += (f"{path}/" for path in inside if path and self._root / path != besides)
        self.times = dict(sorted(self.times.items()))

    def _note(self, entry: os.DirEntry[str], path: str) -> str | None:
        """Returns the path if it is a folder's."""
        if entry.name in _CLUTTER or (entry.name[0] == "." and entry.name != ".well-known"):
            return None
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            self.folders.add(path)
            return path
        if stat.S_ISLNK(status.st_mode):
            self._leave_out(path, "it is a symbolic link")
        elif not stat.S_ISREG(status.st_mode):
            self._leave_out(path, "it is no regular file")
        elif status.st_size > MAX_FILE_BYTES:
            self._leave_out(path, f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
        elif status.st_size:
            self.times[path] = status.st_mtime
        return None

    def __contains__(self, path: str) -> bool:
        return path in self.times

    def open(self, path: str) -> BinaryIO:
        """Raises OSError unless it is one of the listed files, and still a regular one."""
        if path not in self.times:
            raise FileNotFoundError(0, "it is not in the folder")
        opener = lambda name, flags: os.open(name, flags | _CAREFULLY)  # noqa: E731
        file = open(self._root / path, "rb", opener=opener)  # noqa: SIM115
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            file.close()
            raise OSError(0, "it is no regular file")
        return file
