"""Tables that only grow, as Parquet files that never change.

A writer adds files and then replaces the list of them, so a reader needs no lock and a kill costs
only the work since the last list.
"""

import os
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from blogquality.storage.index.state_file import read_state, write_state

_FAN_IN = 16
_SMALL_BYTES = 4 * 2**20
_TINY_BYTES = 32 * 2**10
"""Up to this size, setting up each column's compression would be most of the work."""
_PACKED = {"compression": "zstd"}
_PLAIN = {"compression": "none", "use_dictionary": False}
_GRACE_SECONDS = 3_600
Rows = list[dict[str, Any]]


class Stage:
    """One step of the index: some append-only tables, and how far their source has been read.

    Use it under the index's lock. `basis` names what the stage was derived from; if that changes,
    the stage starts anew.
    """

    def __init__(self, folder: Path, schemas: Mapping[str, Any], basis: str = "") -> None:
        self._folder, self._schemas, self._basis = folder, schemas, basis
        folder.mkdir(parents=True, exist_ok=True)
        self._state = read_state(folder)
        if self._state.get("basis") != basis:
            self.clear()

    @property
    def token(self) -> str:
        """A random name for the stage's content, which changes when it starts anew."""
        return str(self._state["token"])

    @property
    def cursor(self) -> dict[str, Any]:
        """How far its source has been read."""
        return dict(self._state["cursor"])

    def count(self, table: str) -> int:
        return int(self._state["counts"][table])

    def files(self, table: str) -> list[str]:
        return [str(self._folder / name) for name in self._state["parts"][table]]

    def clear(self) -> None:
        self._state = {
            "basis": self._basis,
            "token": secrets.token_hex(8),
            "counts": dict.fromkeys(self._schemas, 0),
            "parts": {
                table: self._write(table, schema.empty_table())
                for table, schema in self._schemas.items()
            },
        }
        self.add({}, {})

    def add(self, tables: Mapping[str, Any], cursor: Mapping[str, Any]) -> None:
        for table, rows in tables.items():
            if len(rows):
                self._state["counts"][table] += len(rows)
                self._state["parts"][table] |= self._write(table, rows)
                self._compact(table)
        self._state["cursor"] = dict(cursor)
        write_state(self._folder, self._state, dict(self._parts()))
        self._sweep()

    def fill(self, table: str, pieces: Iterable[Any]) -> None:
        """Write a whole table. The stage has a `cursor` only once that is done."""
        if self.count(table):  # an earlier run was killed
            self.clear()
        for piece in pieces:
            self.add({table: piece}, {})
        self.add({}, {"is_whole": True})

    def _write(self, table: str, rows: Any) -> dict[str, int]:
        path = self._folder / f"{table}-{secrets.token_hex(6)}.parquet"
        packing = _PACKED if rows.get_total_buffer_size() > _TINY_BYTES else _PLAIN
        try:
            parquet.write_table(rows, path, row_group_size=20_000, **packing)
        except OSError:
            path.unlink(missing_ok=True)  # on a full disk it must not wait for the sweep
            raise
        return {path.name: path.stat().st_size}

    def _compact(self, table: str) -> None:
        parts = self._state["parts"][table]
        small = [name for name, size in parts.items() if size < _SMALL_BYTES // _FAN_IN * 4]
        if len(small) >= _FAN_IN:
            pieces = [parquet.read_table(self._folder / name) for name in small]
            with suppress(pa.ArrowException):  # a user's column has changed its type
                parts |= self._write(table, pa.concat_tables(pieces, promote_options="permissive"))
                for name in small:
                    del parts[name]
                    os.utime(self._folder / name)

    def _parts(self) -> Iterator[tuple[str, int]]:
        return (part for parts in self._state["parts"].values() for part in parts.items())

    def _sweep(self) -> None:
        """Delete unlisted files, but only after an hour: a reader may still be using them."""
        listed = dict(self._parts())
        for path in self._folder.glob("*.parquet"):
            if path.name not in listed and path.stat().st_mtime < time.time() - _GRACE_SECONDS:
                path.unlink()
