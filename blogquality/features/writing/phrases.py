"""Find the phrases of phrases.toml in a text."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_UNSPACED = ("zh", "ja", "any")
_PLAIN = dict(zip("’‘“”ёيك", "''\"\"еیک", strict=True))


def plain(text: str) -> str:
    """Lower-cased, and with one spelling of quotation marks and of some letters."""
    text = text.lower()
    for variant, usual in _PLAIN.items():  # `translate` would look up every character
        text = text.replace(variant, usual)
    return text


def phrases_in(text: str, kind: str, language: str | None) -> list[str] | None:
    """The phrases of a kind in a `plain` text. None if none is known in its language."""
    pattern = pattern_of(kind, language)
    return pattern.findall(text) if pattern else None


@cache
def pattern_of(kind: str, language: str | None) -> re.Pattern[str] | None:
    known = _phrases()
    wanted = {language, "any", *(["en"] if kind in known["everywhere"] else [])}
    parts = [_bounded(k, v) for k, v in known[kind].items() if k in wanted]
    return re.compile("|".join(parts)) if parts else None


def _bounded(language: str, written: str) -> str:
    pattern = re.sub(r"\s", "", written).replace("_", " ")
    if language in _UNSPACED:
        return f"(?<![a-zа-я])(?:{pattern})(?![a-zа-я])" if language == "any" else pattern
    return rf"(?<!\w)(?:{pattern})(?![\w'])"


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))
