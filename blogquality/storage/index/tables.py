"""features.csv and rejected.csv as typed tables in DuckDB."""

from itertools import chain

import pyarrow as pa

from blogquality.features import COLUMNS
from blogquality.storage.folder import read_manifest
from blogquality.storage.index.cells import TEXT
from blogquality.storage.index.store import Index
from blogquality.storage.labels import ReviewLabels
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.state import LABELS
from blogquality.storage.tables import FEATURES, REJECTED, open_table, read_batches

_SQL_TYPES = {"int": "BIGINT", "float": "DOUBLE", "bool": "BOOLEAN"}
_LABELS = "SELECT url, seed, coalesce(label, '') AS written FROM feature_rows"
_RELABEL = "UPDATE feature_rows r SET label = nullif(g.label, '') FROM given g WHERE r.url = g.url"


class Tables:
    """The two CSV files of a collection, loaded into its index for SQL and the app.

    They are `feature_rows` and `rejected_rows` there, and carry the labels given in review.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._stamps: dict[str, object] = {}

    def update(self) -> bool:
        """Load again what has changed on disk, and say whether anything has."""
        changed = [self._load(FEATURES, "feature_rows"), self._load(REJECTED, "rejected_rows")]
        return self._relabel(is_new=changed[0]) or any(changed)

    def _relabel(self, *, is_new: bool) -> bool:
        reviewed = ReviewLabels(self._index.folder)
        if not reviewed.labels or (not is_new and self._stamps.get(LABELS) == reviewed.labels):
            return False
        self._stamps[LABELS] = reviewed.labels
        labels = {row["url"]: reviewed.label(**row) for row in self._index.rows(_LABELS)}
        given = {"url": list(labels), "label": list(labels.values())}
        self._index.execute(_RELABEL, given=pa.table(given, pa.schema(dict.fromkeys(given, TEXT))))
        return True

    def _load(self, name: str, table: str) -> bool:
        path = trusted_table(self._index.folder, name)
        stat = path.stat()
        if self._stamps.get(name) == (stat.st_mtime_ns, stat.st_size):
            return False
        extras = read_manifest(self._index.folder).get("extra_columns", {})
        types = {name: about["type"] for name, about in extras.items()}
        types |= {column.name: column.type.__name__ for column in COLUMNS}
        with open_table(path) as file, self._index.db.cursor() as cursor:
            pieces = read_batches(file)
            first = next(pieces)
            batches = (batch for piece in chain([first], pieces) for batch in piece.to_batches())
            cursor.register("text_rows", pa.RecordBatchReader.from_batches(first.schema, batches))
            cells = ", ".join(_typed(k, types.get(k, "str")) for k in first.column_names)
            cursor.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT {cells} FROM text_rows")
        self._stamps[name] = stat.st_mtime_ns, stat.st_size
        return True


def named(column: str) -> str:
    """A column's name, quoted for SQL."""
    return '"' + column.replace('"', '""') + '"'


def _typed(column: str, kind: str) -> str:
    name = named(column)
    if column == "captured_at":
        return f"TRY_CAST({name} AS TIMESTAMP) AS {name}"
    if kind == "str":
        return rf"regexp_replace(nullif({name}, ''), '^''([=+@-])', '\1') AS {name}"
    return f"TRY_CAST({name} AS {_SQL_TYPES[kind]}) AS {name}"
