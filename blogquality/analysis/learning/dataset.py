"""A table as numbers, ready for a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blogquality.errors import UserError
from blogquality.utils.messages import listed

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Attribute:
    """A column that a model reads, either numeric or nominal."""

    name: str
    values: tuple[str, ...] | None = None
    """The values of a nominal attribute; a row holds the index of its value. None for a number."""
    median: float | None = None
    """A number's median in the table, which the reason for a score shows beside the value."""

    def code_of(self, value: Any) -> float:
        if self.values is None:
            return np.nan if value is None else float(value)
        return self.values.index(value) if value in self.values else np.nan


@dataclass(frozen=True)
class Dataset:
    """Labelled rows as numbers: `x` has a column for each attribute, and `y` each row's class."""

    attributes: tuple[Attribute, ...]
    x: Floats
    """NaN where a value is missing."""
    classes: tuple[str, ...]
    y: Ints
    sites: Ints
    """Rows with the same number are never on both sides of a test."""

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, chosen: Ints | NDArray[np.bool_]) -> Self:
        return replace(self, x=self.x[chosen], y=self.y[chosen], sites=self.sites[chosen])

    def columns(self, chosen: Sequence[int]) -> Self:
        attributes = tuple(self.attributes[n] for n in chosen)
        return replace(self, attributes=attributes, x=self.x[:, list(chosen)])

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.y, minlength=len(self.classes))


def as_text(column: pd.Series) -> pd.Series:
    """A column's values as text, for labels and nominal values: the class 1 is not `1.0`."""
    if pd.api.types.is_numeric_dtype(column):
        return column.map(lambda number: f"{number:.15g}", na_action="ignore").astype(object)
    return column.astype(object)


def values_of(column: pd.Series) -> tuple[str, ...]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(column.cat.categories)
    return tuple(sorted(as_text(column).dropna().unique()))


def attribute_of(name: str, column: pd.Series) -> Attribute:
    if not pd.api.types.is_numeric_dtype(column):
        return Attribute(name, values_of(column))
    known = column[np.isfinite(column.astype(float))].astype(float)
    return Attribute(name, median=float(np.median(known)) if len(known) else None)


def encode(frame: pd.DataFrame, attributes: Sequence[Attribute]) -> Floats:
    """A table's attributes as a matrix. A nominal value that training never saw is missing."""
    if absent := [a.name for a in attributes if a.name not in frame]:
        raise UserError(
            f"the table lacks {listed(absent)}, which the model needs; "
            "measure it with the same pipelines, or train again with --drop"
        )
    x = np.empty((len(frame), len(attributes)))
    for n, attribute in enumerate(attributes):
        column = frame[attribute.name]
        if attribute.values is not None:
            codes = {value: code for code, value in enumerate(attribute.values)}
            column = as_text(column).map(codes)
        elif not pd.api.types.is_numeric_dtype(column) and column.notna().any():
            raise UserError(f"the column {attribute.name} has text where the model needs numbers")
        x[:, n] = column.astype(float)
    x[np.isinf(x)] = np.nan
    return x
