"""How a message names an option: as the user would write it, in the command that was typed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SCRAPY, _PYTHON = "scrapy", "python"
SETTING_OPTIONS = {"model": "MODEL", "redis": "REDIS_URL"}
"""The options that a spider takes as settings, and the names of those settings."""
_callers: list[str] = []


def current_caller() -> str:
    """`scrapy`, `python` for a user's program, or a command such as `blogquality crawl`."""
    if _callers:
        return _callers[-1]
    return _SCRAPY if _SCRAPY in Path(sys.argv[0]).parts[-2:] else _PYTHON  # or `python -m scrapy`


@contextmanager
def called_from(caller: str) -> Iterator[None]:
    """Within the block, messages of all threads name the options of this caller."""
    _callers.append(caller)
    try:
        yield
    finally:
        _callers.pop()


def option(name: str, value: object = None) -> str:
    """`--out DIR`, `-a out=DIR` or `out=DIR`. A name in capitals is a setting.

    The value True turns a switch on. Without a value, only the name is given.
    """
    caller = current_caller()
    if caller == _SCRAPY:
        name, value = SETTING_OPTIONS.get(name, name), 1 if value is True else value
    pair = name if value is None else f"{name}={value}"
    if name.isupper():
        return f"settings={{{name!r}: {value}}}" if caller == _PYTHON else f"-s {pair}"
    if caller == _SCRAPY:
        return f"-a {pair}"
    if caller == _PYTHON:
        return pair
    flag = {"seeds": caller, "random_seed": "--seed"}.get(name, "--" + name.replace("_", "-"))
    return flag if value is None or value is True else f"{flag} {value}"
