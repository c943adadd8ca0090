"""Read Weka's ARFF format."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from blogquality.errors import UserError
from blogquality.tables.delimited import lines_of

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[^\s,{{}}%]+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def looks_like_arff(text: str) -> bool:
    _, first = next(_lines(text), (0, ""))
    return first.lower().startswith("@relation")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(text), 1):
        if (line := line.strip()) and not line.startswith("%"):
            yield number, line


def _tokens(text: str) -> list[str | None]:
    """None stands for a missing value."""
    found = (token for token in _TOKEN.findall(text) if token[0] != "%")
    return [None if token == "?" else _unquote(token) for token in found]


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def read_arff(text: str, source: str) -> pd.DataFrame:
    """The table in an ARFF text. `source` names the file in messages.

    Nominal attributes become categoricals in their declared order, which J48's trees follow.
    """
    kinds: dict[str, Any] = {}
    rows, lines = [], _lines(text)
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.fullmatch(line):
            kinds[_unquote(match[1])] = _kind(match[2], f"{source}, line {number}")
    declared = list(kinds.items())
    for number, line in lines:
        try:
            rows.append(_row(line, declared))
        except (ValueError, IndexError, TypeError) as error:
            raise UserError(f"{source}, line {number}: {error}; mend that line") from error
    frame = pd.DataFrame(rows, columns=list(kinds), dtype=object)
    return pd.DataFrame(
        {
            name: pd.Categorical(frame[name], kind)
            if isinstance(kind, list)
            else frame[name].astype(kind)
            for name, kind in declared
        }
    )


def _kind(declaration: str, where: str) -> Any:
    if declaration.startswith("{"):
        return list(dict.fromkeys(value or "" for value in _tokens(declaration)))
    word = declaration.split()[0].lower()
    if word not in ("numeric", "real", "integer", "string", "date"):
        raise UserError(f"{where}: attributes of type {word} cannot be read; remove it")
    return object if word in ("string", "date") else float


def _row(line: str, declared: list[tuple[str, Any]]) -> list[Any]:
    cells = _tokens(line)
    if line.startswith("{"):  # sparse: what is not named is 0, or the first value
        given = {
            int(index or ""): value for index, value in zip(cells[::2], cells[1::2], strict=True)
        }
        cells = [
            given.get(n, k[0] if isinstance(k, list) else "0") for n, (_, k) in enumerate(declared)
        ]
    if len(cells) != len(declared):
        raise ValueError(f"{len(cells)} values for {len(declared)} attributes")
    row: list[Any] = []
    for cell, (name, kind) in zip(cells, declared, strict=True):
        if cell is not None and isinstance(kind, list) and cell not in kind:
            raise ValueError(f"{cell!r} is not declared for {name}")
        row.append(float(cell) if kind is float and cell is not None else cell)
    return row
