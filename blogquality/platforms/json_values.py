"""Take values out of an API's JSON, in which any field may be missing or of another type."""

from datetime import datetime
from typing import Any

from blogquality.extract.dates import parse_local_date


def text_in(item: Any, name: str) -> str | None:
    """A JSON object's text or number. None if that is empty, or if `item` is no object."""
    value = item.get(name) if isinstance(item, dict) else None
    return str(value) if value and type(value) in (str, int) else None


def time_in(item: Any, name: str) -> datetime | None:
    return parse_local_date(text_in(item, name) or "")


def array(value: Any) -> list[Any]:
    """Raises a TypeError for anything else, such as an error's object, which is no empty list."""
    if not isinstance(value, list):
        raise TypeError("a list was expected")
    return value


def list_or_empty(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def dict_or_empty(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
