"""Find kinds of phrases in a text. Each language has a file here, and en.toml explains them."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

_ANY = "any"
_PLAIN = {
    **dict(zip("’‘ʼ´“”ёيك\u00a0", "''''\"\"еیک ", strict=True)),
    "i\u0307": "i",  # what `lower` makes of the Turkish İ
}


def plain(text: str) -> str:
    """Lower-cased, and with one spelling of accents, of quotation marks and of some letters."""
    text = unicodedata.normalize("NFC", text).lower()
    for variant, usual in _PLAIN.items():  # `translate` would look up every character
        text = text.replace(variant, usual)
    return text


def has_list(kind: str, language: str | None) -> bool:
    """Whether the language has its own list. Without one, finding nothing tells nothing."""
    return kind in vocabulary(language)


def scale_of(kind: str, language: str | None) -> float:
    """The factor that makes a kind's rate in a language comparable with its rate in English."""
    return float(vocabulary(language).get("scale", {}).get(kind, 1))


def phrases_in(text: str, kind: str, language: str | None) -> list[str] | None:
    """The phrases of a kind in a `plain` text. None if it has none and its language has no list."""
    pattern = pattern_of(kind, language)
    found = pattern.findall(text) if pattern else []
    return found if found or has_list(kind, language) else None


def vice_in(text: str) -> list[str]:
    """The words of gambling, pills and the like in a text whose language is not known."""
    return _vice_pattern().findall(plain(text))


@cache
def _vice_pattern() -> re.Pattern[str]:
    lists = [vocabulary(k) for k in languages() if has_list("vice", k)]
    parts = [_international("vice", None)]
    for is_spaced in (True, False):  # one test for the start of a word serves many languages
        written = "|".join(k["vice"] for k in lists if k.get("spaced", True) == is_spaced)
        parts.append(_bounded(written, is_spaced))
    return re.compile("|".join(parts))


@cache
def pattern_of(kind: str, language: str | None) -> re.Pattern[str] | None:
    """Matches a kind's phrases in a language, and those that are sought in every language."""
    own = vocabulary(language)
    parts = [_bounded(own[kind], own.get("spaced", True))] if kind in own else []
    if has_list(kind, _ANY):
        parts.append(_international(kind, own.get("false_friends")))
    return re.compile("|".join(parts)) if parts else None


def _international(kind: str, false_friends: str | None) -> str:
    unless = rf"(?!(?:{_expression(false_friends)})\b)" if false_friends else ""
    return f"(?<![a-zа-я]){unless}(?:{_expression(vocabulary(_ANY)[kind])})(?![a-zа-я])"


def _bounded(written: str, is_spaced: bool) -> str:
    pattern = _expression(written)
    return rf"(?<!\w)(?:{pattern})(?![\w'])" if is_spaced else pattern


def _expression(written: str) -> str:
    return re.sub(r"\s", "", written).replace("_", " ")


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that have a file."""
    names = (file.name.partition(".") for file in files(__package__).iterdir())
    return tuple(sorted(code for code, _, end in names if end == "toml" and code != _ANY))


@cache
def vocabulary(language: str | None) -> dict[str, Any]:
    """A language's file, read when it is first needed. Empty if there is none."""
    if language != _ANY and language not in languages():
        return {}
    read = tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text("utf-8"))
    return vocabulary(read["same_as"]) if "same_as" in read else read
