"""One table of a dataset, written row by row as Parquet files of a bounded size."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from blogquality.exports.dataset.tables import schema_of
from blogquality.exports.folder import file_checksum
from blogquality.exports.parquet import RowWriter

SHARD_CHARS = 500_000_000
"""The text in one file, which then has about 200 MB."""


class ShardedTable(ExitStack):
    """Gives each file's name to `path_for`, and writes there. An empty table has one file too."""

    def __init__(self, name: str, path_for: Callable[[str], Path]) -> None:
        super().__init__()
        self.name, self.rows = name, 0
        self.files: dict[str, Path] = {}
        """By their names, where they are written."""
        self._path_for, self._schema = path_for, schema_of(name)
        self._writer = self._next_file()

    def add(self, row: Mapping[str, Any]) -> None:
        """Keys that are no field of the table are ignored."""
        if self._writer.chars >= SHARD_CHARS:
            self.close()
            self._writer = self._next_file()
        self._writer.add({name: row.get(name) for name in self._schema.names})
        self.rows += 1

    def checksums(self) -> list[str]:
        """Those of the files, once they are closed."""
        return list(map(file_checksum, self.files.values()))

    def _next_file(self) -> RowWriter:
        name = f"{self.name}/{self.name}-{len(self.files):05}.parquet"
        self.files[name] = self._path_for(name)
        return self.enter_context(RowWriter(self.files[name], self._schema))
