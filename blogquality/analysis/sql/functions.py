"""A user's functions for virtual columns, and their types in SQL."""

import inspect
import runpy
import typing
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from types import GenericAlias
from typing import Any

from blogquality.errors import UserError

_TYPES: dict[Any, str] = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE",
    str: "VARCHAR",
    datetime: "TIMESTAMP",
    list[str]: "VARCHAR[]",
    list[int]: "BIGINT[]",
    list[float]: "DOUBLE[]",
}


def declared_type(function: Callable[..., Any]) -> str | None:
    """The SQL type of a function's return annotation, or None if it has no known one."""
    try:
        hint = typing.get_type_hints(function).get("return")
    except NameError:
        return None
    options = typing.get_args(hint) if type(None) in typing.get_args(hint) else (hint,)
    return next((_TYPES[option] for option in options if option in _TYPES), None)


def type_of(values: Iterable[Any]) -> str:
    """The SQL type that fits some values; text if they are mixed."""
    kinds = {
        GenericAlias(list, type(v[0])) if isinstance(v, list) else type(v)
        for v in values
        if v not in (None, [])
    }
    kinds = {float} if kinds == {int, float} else kinds
    return _TYPES.get(kinds.pop(), "VARCHAR") if len(kinds) == 1 else "VARCHAR"


def read_functions(path: Path) -> list[Callable[..., Any]]:
    """The public functions of one argument that a user's file defines. This runs the file."""
    if not path.is_file():
        raise UserError(f"no file {path}; name a Python file")
    try:
        names = runpy.run_path(str(path), run_name="columns")
    except Exception as error:
        raise UserError(f"cannot load {path}: {error!r}; mend it") from error
    functions: list[Callable[..., Any]] = [
        function
        for name, function in names.items()
        if inspect.isfunction(function)
        and function.__module__ == "columns"
        and name == function.__name__
        and not name.startswith("_")
        and len(inspect.signature(function).parameters) == 1
    ]
    if not functions:
        raise UserError(f"{path} defines no column; write def name(page): or def name(capture):")
    return functions
