"""The checksums by which a collection knows the user's files that it read, and those it wrote."""

from collections.abc import Iterable
from pathlib import Path

from xxhash import xxh3_64

from blogquality.storage import memos
from blogquality.storage.state import INPUTS, StateFile

_OUTPUTS = "index/outputs.json"
_MAX_OUTPUTS = 1_000
_END_BYTES = 2**24


def short_checksum(path: Path) -> str:
    """A checksum that takes no longer for a large file, of which only both ends are read."""
    size = path.stat().st_size
    with path.open("rb") as file:
        digest = xxh3_64(file.read(_END_BYTES))
        file.seek(max(file.tell(), size - _END_BYTES))
        digest.update(file.read())
    return f"{size}-{digest.hexdigest()}"


def record_inputs(folder: Path, paths: Iterable[Path]) -> None:
    """Note that a collection was made from these files. What is no regular file is left out."""
    names = {short_checksum(path): _name(path) for path in paths if path.is_file()}
    if names.items() - read_inputs(folder).items():
        StateFile(folder / INPUTS).update(names)


def _name(path: Path) -> str:
    return path.resolve().name.encode(errors="replace").decode()


def read_inputs(folder: Path) -> dict[str, str]:
    """The names of the files that a collection was made from, by their checksums."""
    return StateFile(folder / INPUTS).read()


def record_output(folder: Path, path: Path) -> None:
    """Note that a file was written from a collection. A read-only collection notes nothing."""
    known = dict.fromkeys([short_checksum(path), *read_outputs(folder)])
    memos.keep(folder / _OUTPUTS, "", list(known)[:_MAX_OUTPUTS])


def read_outputs(folder: Path) -> list[str]:
    """The checksums of the files that were written from a collection, the latest first."""
    return memos.recall(folder / _OUTPUTS, "") or []
