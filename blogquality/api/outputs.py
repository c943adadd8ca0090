"""Write results to the files that a user names, never over what they were made from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import Any

from blogquality.errors import UserError
from blogquality.storage.files import replacing
from blogquality.storage.inputs import record_output
from blogquality.storage.tables import replace_table
from blogquality.tables.overwriting import check_output, collections_among, is_same_file


def output_file(path: Path, *inputs: Path | None, columns: Sequence[str] = ()) -> Path:
    """Make a path ready for writing, if `check_output` allows it."""
    check_output(path, inputs, columns)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def require_distinct(*paths: Path | None) -> None:
    """Refuse two results that would go to one file."""
    for one, other in combinations(filter(None, paths), 2):
        if is_same_file(one, other):
            raise UserError(f"two results would be written to {one}; name a file for each")


@contextmanager
def writing(path: Path, *inputs: Path | None, columns: Sequence[str] = ()) -> Iterator[Path]:
    """As `output_file`. The collections among `inputs` then know the file as their own output."""
    yield output_file(path, *inputs, columns=columns)
    for folder in collections_among(inputs) if path.is_file() else ():
        record_output(folder, path)


def write_rows(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], *inputs: Path | None
) -> None:
    """Write a CSV file, unless it is one of `inputs` or of their sources."""
    with writing(path, *inputs, columns=columns):
        replace_table(path, columns, rows)


def write_text(path: Path, pieces: Iterable[str], *inputs: Path | None) -> None:
    """Write a text file, unless it is one of `inputs` or of their sources."""
    with writing(path, *inputs), replacing(path) as file:
        file.writelines(pieces)
