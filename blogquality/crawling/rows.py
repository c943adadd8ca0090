"""The columns of a run, whichever pipelines declare them, and rows in their types."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real

from blogquality.errors import UserError
from blogquality.features import COLUMNS
from blogquality.features.column import Column, Value, unmeasured

_SHIPPED = ("blogquality.", "scrapy.", "scrapy_redis.")


class RowSchema:
    """The built-in columns, and those in the `columns` of the given pipelines.

    A pipeline's `model_columns` are those that its model reads, which must all be among them.
    """

    def __init__(self, pipelines: Iterable[object]) -> None:
        self._columns = {column.name: column for column in COLUMNS}
        self.extra_columns: list[Column] = []
        self.may_get_undeclared = False
        """Whether a user's pipeline for blogs declares no columns, and so may set any."""
        self.has_post_pipeline = False
        needed: list[str] = []
        for pipeline in pipelines:
            is_shipped = type(pipeline).__module__.startswith(_SHIPPED)
            is_plain = not (getattr(pipeline, "columns", ()) or hasattr(pipeline, "process_post"))
            self.may_get_undeclared |= is_plain and not is_shipped
            self.has_post_pipeline |= hasattr(pipeline, "process_post")
            needed += getattr(pipeline, "model_columns", ())
            for column in getattr(pipeline, "columns", ()):
                if isinstance(column, Column) and self._columns.get(column.name) is not column:
                    self._declare(column, type(pipeline).__name__)
        if absent := [name for name in needed if name not in self._columns]:
            raise UserError(
                f"the model needs the column {absent[0]}, which no pipeline declares; "
                "add that pipeline, or train again with --drop"
            )

    def _declare(self, column: Column, pipeline: str) -> None:
        if column.name in self._columns:
            raise UserError(f"{pipeline} declares {column.name}, which exists; rename it")
        self._columns[column.name] = column
        self.extra_columns.append(column)

    def cast(self, features: Mapping[str, Value]) -> dict[str, Value]:
        """The row with every column, in order, and each value in its column's type."""
        ordered = dict.fromkeys(self._columns) | dict(features)
        return {name: self._column(name, value).cast(value) for name, value in ordered.items()}

    def _column(self, name: str, value: object) -> Column:
        if name in self._columns:
            return self._columns[name]
        kind = int if isinstance(value, Integral) else float if isinstance(value, Real) else str
        return unmeasured(name, kind)
