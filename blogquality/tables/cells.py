"""Give text cells their types back, and refuse what a spreadsheet has damaged."""

import math
import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

from blogquality.errors import UserError
from blogquality.storage.tables import plain_text
from blogquality.tables.declared import BY_NAME

_MISSING = frozenset(("", "?", "na", "n/a", "nan", "null", "#n/a", "#nv", "<na>", "-"))
_TRUTH = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "истина"), 1.0),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "ложь"), 0.0),
}
_NUMBER = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[+-]?[0-9]+)?")
_IN_BRACKETS = re.compile(r"\([0-9][0-9.,]*\)")
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DAMAGE = re.compile(
    r"\d+[./ -]+(?:\d+[./-]\d*|[^\W\d]{3}).*"
    r"|[^\W\d]{3,4}[. -]+\d\d(?:\d\d)?|#.*|\d+(?:[.,]\d{3}){2,}"
)
_REMEDY = "take the table from the collection again, or use export --format xlsx for spreadsheets"


def typed_frame(
    header: Sequence[str], rows: Sequence[Sequence[str]], lines: Sequence[int], source: str
) -> pd.DataFrame:
    """A table from text cells: floats where a column's cells are numbers, and text elsewhere.

    `lines` has each row's line number in the file `source`, to name a damaged cell.
    """
    columns = {name: [row[n].strip() for row in rows] for n, name in enumerate(header)}
    distinct = {name: set(cells) for name, cells in columns.items()}
    numeric = [name for name in header if _is_numeric(name, distinct[name])]
    mark = _decimal_mark([_folded(cell) for name in numeric for cell in distinct[name]])
    typed = {}
    for name, cells in columns.items():
        if name not in numeric:
            typed[name] = pd.Series([_text(cell) for cell in cells], dtype=object)
            continue
        numbers = {cell: _number(name, cell, mark) for cell in distinct[name]}
        values = [numbers[cell] for cell in cells]
        if None in values:
            at = values.index(None)
            raise UserError(
                f"{source}, line {lines[at]}: the column {name} is damaged, "
                f"{cells[at][:40]!r} cannot be one of its numbers; {_REMEDY}"
            )
        typed[name] = pd.Series(values, dtype=float)
    return pd.DataFrame(typed)


def _text(cell: str) -> str | None:
    return None if cell in ("", "?") else plain_text(cell)


def _folded(cell: str) -> str:
    """In lower case, with plain digits, and with `-` for a typeset or an accountant's minus."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    return (f"-{cell[1:-1]}" if _IN_BRACKETS.fullmatch(cell) else cell).lower()


def _is_numeric(name: str, cells: set[str]) -> bool:
    if name in BY_NAME:
        return BY_NAME[name].type is not str
    known = set(map(_folded, cells)) - _MISSING
    others = [cell for cell in known if not _NUMBER.fullmatch(cell)]
    # Numbers among dates, or among a few stray words, were all numbers once.
    is_damaged = len(others) < len(known) and all(map(_DAMAGE.fullmatch, others))
    return not others or is_damaged or 10 * len(others) < len(known)


def _decimal_mark(cells: list[str]) -> str:
    """The file's one decimal mark. `1,234` could be either, and so has no vote."""
    telling = [cell for cell in cells if not _GROUPED.fullmatch(cell)] or cells
    commas, points = (sum(cell.count(mark) == 1 for cell in telling) for mark in ",.")
    if commas == points:
        commas, points = (sum(mark in cell for cell in cells) for mark in ",.")
    return "," if commas > points else "."


def _number(name: str, cell: str, mark: str) -> float | None:
    """NaN for a missing value; None for one that the column cannot have held."""
    cell = _folded(cell)
    if cell in _MISSING:
        return math.nan
    if cell in _TRUTH:
        return _TRUTH[cell]
    if not _NUMBER.fullmatch(cell) or ("." if mark == "," else ",") in cell:
        return None
    value, column = float(cell.replace(",", ".")), BY_NAME.get(name)
    if not math.isfinite(value):
        return None
    if column and column.type is not float and value % 1:
        return None
    # A lost decimal point makes 0.4236 into 4236.
    is_bounded = column and (column.type is bool or column.unit.startswith("0 to"))
    return None if is_bounded and not 0 <= value <= 1 else value
