"""Keep DuckDB within little memory, and give it more when a statement cannot do without."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import duckdb

LEAST_BYTES = 300 * 10**6
_BYTES_A_ROW = {"records": 300, "mentions": 50}
"""DuckDB spills to disk beyond its limit, but a large join still needs some bytes for each row."""
_GROWTH, _MOST_GROWTHS = 1.5, 3
Parameters = Sequence[Any] | dict[str, Any]


class MemoryBound:
    """The memory limit of one DuckDB database. It only ever grows."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self._db = db
        self._bytes: int | None = LEAST_BYTES
        self._rows: dict[str, int] = {}

    def run(self, cursor: Any, sql: str, parameters: Parameters = ()) -> Any:
        """Execute statements. One that runs out of memory is retried with ever higher limits.

        The parameters are those of the last statement. Returns the cursor, which has its result.
        """
        *earlier, last = cursor.extract_statements(sql)
        for statement in earlier:
            self._attempt(partial(cursor.execute, statement))
        return self._attempt(partial(cursor.execute, last, parameters))

    def batches(self, cursor: Any, query: str, size: int) -> Any:
        """A query's rows as Arrow batches. It is repeated as `run` would repeat it."""
        return self._attempt(lambda: cursor.sql(query).to_arrow_reader(size))

    def _attempt(self, work: Callable[[], Any]) -> Any:
        for growths in range(_MOST_GROWTHS + 1):
            if (tried := self._bytes) is None:
                break
            try:
                return work()
            except duckdb.OutOfMemoryException:
                if growths < _MOST_GROWTHS:
                    self._allow(int(_GROWTH * tried))
                else:
                    self.lift()
        return work()

    def count(self, table: str, rows: int) -> None:
        """Make room for joins with a table of so many rows."""
        self._rows[table] = rows
        self._allow(sum(size * self._rows.get(name, 0) for name, size in _BYTES_A_ROW.items()))

    def lift(self) -> None:
        """For work that DuckDB cannot spill, such as sorting long texts: allow what it would."""
        self._bytes = None
        self._set("RESET GLOBAL memory_limit")

    def _allow(self, size: int) -> None:
        if self._bytes is not None and size > self._bytes:
            self._bytes = size
            self._set(f"SET GLOBAL memory_limit = '{size}B'")

    def _set(self, sql: str) -> None:
        with self._db.cursor() as cursor:
            cursor.execute(sql)
