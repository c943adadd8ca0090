"""Read the values in a rule as people type them, and refuse those that no blog can have."""

import difflib
import logging
import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from blogquality.errors import UserError, harmless
from blogquality.extract import urls
from blogquality.extract.text.language import COMMON_LANGUAGES, known_languages
from blogquality.extract.typed_urls import typed_url
from blogquality.features.column import Column
from blogquality.utils.messages import listed

logger = logging.getLogger(__name__)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_LANGUAGES = ("language", "text_language")
_URLS = ("url", "seed", "feed_url", "discovery_via")
_OPEN_SETS = (
    *("label", "generator", "judged_topic", "html_charset"),
    *("feed_source", "feed_status", "discovery_link_kind"),
)
"""Columns of short names, of which no list is complete."""
_RANGES = {"0 to 1": (0, 1), "0 to 0.5": (0, 0.5), "-1 to 1": (-1, 1), "count": (0, math.inf)}


def plain(value: Any) -> Any:
    """Text without regard to letter case or spacing. A number stays as it is."""
    if not isinstance(value, str):
        return value
    return " ".join(unicodedata.normalize("NFKC", value).casefold().split())


def comparable(column: str, value: Any) -> Any:
    """The form in which a cell is tested for being equal to a rule's value."""
    url = column in _URLS and isinstance(value, str) and typed_url(value.strip())
    return plain(urls.identity(url) if url else value)


class RuleColumn:
    """The column that a rule names, which says what arguments make sense for the rule's tests.

    `cells` are its distinct values in a table, if there is one. `where` names the rule in messages.
    """

    def __init__(
        self, name: str, declared: Column | None, cells: Sequence[Any], where: str
    ) -> None:
        self._name, self._where = name, where
        self._declared, self._cells = declared, cells
        self._is_number: bool | None = None
        """None for an empty column that is not one of ours."""
        if cells:
            self._is_number = all(isinstance(cell, int | float) for cell in cells)
        elif self._declared:
            self._is_number = self._declared.type is not str
        has_fixed_values = bool(self._declared and self._declared.values)
        self._has_names = has_fixed_values or name in (*_LANGUAGES, *_OPEN_SETS)

    def argument(self, test: str, typed: Any) -> Any:
        """A test's argument in the form that the test needs."""
        if test == "matches":
            return self._pattern(typed)
        if test in ("at_least", "at_most"):
            return plain(self._value(test, typed))
        if test == "equals" and isinstance(typed, list):
            raise self._unfit(test, typed, "takes one value; use one_of for several")
        given = typed if isinstance(typed, list) else [typed]
        if not given:
            raise self._unfit(test, typed, "names no value; give one or more")
        parts = given if test == "equals" else [k for each in given for k in self._split(each)]
        values = [comparable(self._name, self._value(test, part)) for part in parts]
        for part, value in zip(parts, values, strict=True):
            if isinstance(value, str):
                self._check_text(test, part, value)
        return values[0] if test == "equals" else values

    def _split(self, typed: Any) -> list[Any]:
        """`"en, de"` means two values, unless a cell says just that."""
        if not (isinstance(typed, str) and "," in typed and self._has_names):
            return [typed]
        parts = [part for part in typed.split(",") if part.strip()]
        return parts if parts and plain(typed) not in self._present else [typed]

    @cached_property
    def _present(self) -> set[Any]:
        return {comparable(self._name, cell) for cell in self._cells}

    def _pattern(self, typed: Any) -> re.Pattern[str]:
        if self._is_number or not isinstance(typed, str):
            raise self._wrong_type("matches", typed)
        try:
            return re.compile(typed, re.IGNORECASE if self._has_names else 0)
        except re.error as error:
            problem = f"does not fit: it is no regular expression ({error})"
            raise self._unfit("matches", typed, problem) from error

    def _value(self, test: str, typed: Any) -> Any:
        value: Any = typed
        if self._is_number and isinstance(typed, str):
            value = _TRUTH.get(plain(typed), typed)
        is_number = isinstance(value, int | float) and not math.isnan(value)
        if not (is_number or isinstance(value, str)) or self._is_number not in (None, is_number):
            raise self._wrong_type(test, typed)
        if is_number:
            self._check_number(test, value)
        elif not value.strip():
            raise self._unfit(test, typed, "is empty, and an empty cell is always unknown")
        return value

    def _check_number(self, test: str, value: float) -> None:
        if not (column := self._declared):
            return
        is_bound = test in ("at_least", "at_most")
        low, high = _RANGES.get(column.unit, (-math.inf, math.inf))
        if column.type is bool and value not in (0, 1):
            raise self._impossible(test, value, "is true or false")
        if not low <= value <= high:
            scale = f"from {low} to {high}" if high < math.inf else f"{low} or more"
            raise self._impossible(test, value, f"is {scale}")
        if column.type is int and value % 1 and not is_bound:
            raise self._impossible(test, value, "has whole numbers")

    def _check_text(self, test: str, typed: str, value: str) -> None:
        """A value that no row has is an error if no row can have it, and else draws a warning."""
        present = self._present
        if value in present or (self._declared and value in self._declared.values):
            return
        if self._name in _LANGUAGES and value in COMMON_LANGUAGES:  # spares loading the model
            return
        if value in (possible := self._possible()):
            return
        if possible and present <= set(possible):  # another tool's table may use other words
            if self._name in _LANGUAGES:
                raise self._impossible(test, typed, "has two-letter ISO 639-1 codes, such as en")
            raise self._impossible(test, typed, f"is one of {', '.join(possible)}")
        near = difflib.get_close_matches(value, present, 1, 0.8) if self._has_names else []
        if present and (near or test != "none_of"):
            hint = f"did you mean {near[0]}?" if near else f"there are {listed(sorted(present))}"
            message = f"{self._where}: no blog has the {self._name} {typed.strip()!r}; {hint}"
            logger.warning("%s", harmless(message))

    def _possible(self) -> Collection[str]:
        """All values that the column can have, or none if there is no end to them."""
        if self._name in _LANGUAGES:
            return known_languages()
        return self._declared.values if self._declared and self._name not in _OPEN_SETS else ()

    def _wrong_type(self, test: str, typed: Any) -> UserError:
        holds = "numbers; give one without quotes" if self._is_number else "text; put it in quotes"
        return self._unfit(test, typed, f"does not fit {self._name}, which has {holds}")

    def _impossible(self, test: str, typed: Any, fact: str) -> UserError:
        return self._unfit(test, typed, f"does not fit {self._name}, which {fact}")

    def _unfit(self, test: str, typed: Any, problem: str) -> UserError:
        return UserError(f"{self._where}: {test} = {typed!r} {problem}")
