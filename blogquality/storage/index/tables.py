"""features.csv and rejected.csv as typed tables in DuckDB."""

import csv
from pathlib import Path

from blogquality.errors import UserError
from blogquality.features import COLUMNS
from blogquality.storage.folder import read_manifest
from blogquality.storage.index.store import Index, quoted, unglobbed
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.state import LABELS
from blogquality.storage.tables import FEATURES, REJECTED

_SQL_TYPES = {"int": "BIGINT", "float": "DOUBLE", "bool": "BOOLEAN", "str": "VARCHAR"}


_RELABEL = """
UPDATE feature_rows SET label = nullif(given, '')
FROM (SELECT unnest($1) AS address, unnest($2) AS given) WHERE url = address
"""


class Tables:
    """They are `feature_rows` and `rejected_rows` there."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._stamps: dict[str, object] = {}

    def update(self) -> bool:
        """Whether either has changed."""
        changed = [self._load(FEATURES, "feature_rows"), self._load(REJECTED, "rejected_rows")]
        return self._relabel(is_new=changed[0]) or any(changed)

    def _relabel(self, *, is_new: bool) -> bool:
        reviewed = ReviewLabels(self._index.folder)
        if not reviewed.labels or (not is_new and self._stamps.get(LABELS) == reviewed.labels):
            return False
        self._stamps[LABELS] = reviewed.labels
        rows = list(
            self._index.rows("SELECT url, seed, coalesce(label, '') AS written FROM feature_rows")
        )
        given = [
            [row["url"] for row in rows] or [""],
            [reviewed.label(**row) for row in rows] or [""],
        ]
        with self._index.db.cursor() as cursor:
            cursor.execute(_RELABEL, given)
        return True

    def _load(self, name: str, table: str) -> bool:
        path = self._index.folder / name
        if not path.exists():
            raise UserError(f"{path} is missing; run the crawl again to have it written anew")
        stat = path.stat()
        if self._stamps.get(name) == (stat.st_mtime_ns, stat.st_size):
            return False
        extras = read_manifest(self._index.folder).get("extra_columns", {})
        types = {k: v["type"] for k, v in extras.items()} | {
            c.name: c.type.__name__ for c in COLUMNS
        }
        header = _header(path)
        cells = ", ".join(_typed(column, _SQL_TYPES[types.get(column, "str")]) for column in header)
        columns = ", ".join(f"{quoted(column)}: 'VARCHAR'" for column in header)
        # A crawl may be in the middle of the last row.
        self._index.execute(
            f"CREATE OR REPLACE TABLE {table} AS SELECT {cells} FROM read_csv("
            f"{quoted(unglobbed(str(path)))}, columns = {{{columns}}}, header = true, "
            """auto_detect = false, escape = '"', ignore_errors = true, """
            "hive_partitioning = false)"
        )
        self._stamps[name] = stat.st_mtime_ns, stat.st_size
        return True


def _header(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return next(csv.reader(file), ["url"])


def named(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _typed(column: str, kind: str) -> str:
    name = named(column)
    if column == "captured_at":
        return f"TRY_CAST({name} AS TIMESTAMP) AS {name}"
    if kind == "VARCHAR":
        return rf"regexp_replace({name}, '^''([=+@-])', '\1') AS {name}"
    return f"TRY_CAST({name} AS {kind}) AS {name}"
