"""A curator's rules, each of which a blog passes or fails, or leaves unknown."""

import difflib
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from blogquality.errors import UserError
from blogquality.tables.user_files import read_bytes, text_of

PASS, FAIL, UNKNOWN = "pass", "fail", "unknown"
NOT_ENDED = "has not ended"
"""The name of the rule that holds besides those of any file."""
_TESTS: dict[str, Callable[[Any, Any], object]] = {
    "equals": lambda value, wanted: value == wanted,
    "one_of": lambda value, wanted: value in wanted,
    "none_of": lambda value, unwanted: value not in unwanted,
    "at_least": lambda value, bound: value >= bound,
    "at_most": lambda value, bound: value <= bound,
    "matches": lambda value, pattern: re.search(pattern, value),
}


@dataclass(frozen=True)
class RuleResult:
    """What one rule says of one blog: `pass`, `fail` or `unknown`, and the value behind that."""

    verdict: str
    evidence: str


@dataclass(frozen=True)
class Rule:
    """A named condition on one column, made of tests such as `at_least` that must all hold."""

    name: str
    column: str
    tests: dict[str, Any]

    def apply(self, value: Any, findings: Sequence[str]) -> RuleResult:
        """Test a blog's value. `findings` are what the crawl noted behind it, added as evidence."""
        if pd.isna(value):
            return RuleResult(UNKNOWN, f"{self.column} is unknown")
        holds = all(_TESTS[test](value, argument) for test, argument in self.tests.items())
        shown = value if isinstance(value, str) else f"{value:.7g}"
        return RuleResult(
            PASS if holds else FAIL, "; ".join((f"{self.column} is {shown}", *findings))
        )


def overall(results: Mapping[str, RuleResult]) -> str:
    """The verdict of all rules together. One failure decides, whatever else is unknown."""
    verdicts = {result.verdict for result in results.values()}
    return FAIL if FAIL in verdicts else UNKNOWN if UNKNOWN in verdicts else PASS


def example_rules() -> str:
    """The text of the rules file that is shipped."""
    return files(__package__).joinpath("small-web.toml").read_text()


def read_rules(path: Path | None, frame: pd.DataFrame) -> list[Rule]:
    """The file's rules, or the shipped ones, checked against the table's columns.

    For a table that was made without the judgement, the shipped rules on that are left out.
    """
    source = path or "the example rules"
    try:
        document = tomllib.loads(
            text_of(read_bytes(path, "rules file")) if path else example_rules()
        )
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{source} is no valid TOML: {error}") from error
    tables = document.get("rule")
    if set(document) != {"rule"} or not tables or not all(isinstance(t, dict) for t in tables):
        raise UserError(f"{source} must hold only [[rule]] tables; see blogquality check --example")
    if not path and ("judged_reasons" not in frame or frame["judged_reasons"].isna().all()):
        tables = [table for table in tables if not table["column"].startswith("judged_")]
    rules = [_rule(table, frame, f"{source}, rule {n}") for n, table in enumerate(tables, 1)]
    if len({rule.name for rule in rules}) < len(rules):
        raise UserError(f"{source}: two rules have the same name; rename one")
    return rules


def _rule(table: dict[str, Any], frame: pd.DataFrame, where: str) -> Rule:
    column = str(table.get("column", ""))
    if column not in frame:
        near = difflib.get_close_matches(column, list(frame), 1)
        hint = f"did you mean {near[0]}?" if near else "name one of features.csv"
        raise UserError(f"{where}: no column {column!r}; {hint}")
    tests = {key: value for key, value in table.items() if key not in ("name", "column")}
    if not tests or tests.keys() - _TESTS:
        raise UserError(f"{where}: give one or more of {', '.join(_TESTS)}, and no other keys")
    is_number = pd.api.types.is_numeric_dtype(frame[column])
    for test, argument in tests.items():
        if frame[column].notna().any() and not _fits(test, argument, is_number):
            holds = "numbers" if is_number else "text"
            raise UserError(
                f"{where}: {test} = {argument!r} does not fit {column}, which has {holds}"
            )
    return Rule(str(table.get("name", column)), column, tests)


def _fits(test: str, argument: Any, is_number: bool) -> bool:
    kind = (int, float) if is_number else (str,)
    if test in ("one_of", "none_of"):
        return isinstance(argument, list) and all(isinstance(each, kind) for each in argument)
    if test == "matches":
        try:
            return not is_number and bool(re.compile(argument))
        except (re.error, TypeError):
            return False
    return isinstance(argument, kind)
