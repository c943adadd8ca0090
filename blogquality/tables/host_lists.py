"""A user's additions to the host lists, from the folder that HOST_LISTS names."""

from pathlib import Path

from blogquality.errors import UserError
from blogquality.extract.hosts import KINDS, parse_entries
from blogquality.tables.user_files import read_bytes, text_of


def read_extra_lists(folder: Path) -> dict[str, list[str]]:
    """The entries of the files in a user's folder, by kind."""
    found = {path.stem.lower(): path for path in folder.glob("*.txt")}
    if not found or found.keys() - KINDS:
        names = ", ".join(f"{kind}.txt" for kind in KINDS)
        raise UserError(f"HOST_LISTS={folder} must be a folder with only some of {names}")
    return {
        kind: parse_entries(text_of(read_bytes(path, "host list")))
        for kind, path in sorted(found.items())
    }
