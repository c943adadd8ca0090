"""Write results to the files that a user names, never over what they were made from."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from blogquality.errors import UserError
from blogquality.storage.files import replacing
from blogquality.storage.folder import MANIFEST
from blogquality.storage.tables import FEATURES, REJECTED, replace_table


def output_file(path: Path, *inputs: Path) -> Path:
    """Make a path ready for writing. It must not be an input, nor a collection's own file."""
    read = {each.resolve() for source in inputs for each in (source, source / FEATURES)}
    parent = path.resolve().parent
    is_collections = (
        path.name in (FEATURES, REJECTED, MANIFEST) and (parent / MANIFEST).exists()
    ) or (parent.name in ("warc", "state") and (parent.parent / MANIFEST).exists())
    if path.is_dir() or path.resolve() in read or is_collections:
        raise UserError(f"will not write over {path}; name another file")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_rows(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *inputs: Path
) -> None:
    """Write a CSV file, unless it is one of `inputs`."""
    replace_table(output_file(path, *inputs), columns, rows)


def write_text(path: Path, pieces: Iterable[str], *inputs: Path) -> None:
    """Write a text file, unless it is one of `inputs`."""
    with replacing(output_file(path, *inputs)) as file:
        file.writelines(pieces)
