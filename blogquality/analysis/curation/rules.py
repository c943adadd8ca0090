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

from blogquality.analysis.curation.rule_values import RuleColumn, comparable, plain
from blogquality.errors import UserError
from blogquality.tables.declared import OWN_NAMES
from blogquality.tables.user_files import read_bytes, text_of
from blogquality.utils.messages import listed

PASS, FAIL, UNKNOWN = "pass", "fail", "unknown"
NOT_ENDED = "has not ended"
"""The name of the rule that holds besides those of any file."""
_TESTS: dict[str, Callable[[str, Any, Any], object]] = {
    "equals": lambda column, cell, wanted: comparable(column, cell) == wanted,
    "one_of": lambda column, cell, wanted: comparable(column, cell) in wanted,
    "none_of": lambda column, cell, unwanted: comparable(column, cell) not in unwanted,
    "at_least": lambda _, cell, bound: plain(cell) >= bound,
    "at_most": lambda _, cell, bound: plain(cell) <= bound,
    "matches": lambda _, cell, pattern: pattern.search(cell),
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
        holds = all(_TESTS[test](self.column, value, given) for test, given in self.tests.items())
        shown = value if isinstance(value, str) else f"{value:.7g}"
        evidence = "; ".join((f"{self.column} is {shown}", *findings))
        return RuleResult(PASS if holds else FAIL, evidence)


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
    source = str(path or "the example rules")
    text = text_of(read_bytes(path, "rules file")) if path else example_rules()
    tables = _rule_tables(text, source)
    if not path and ("judged_reasons" not in frame or frame["judged_reasons"].isna().all()):
        tables = [table for table in tables if not table["column"].startswith("judged_")]
    rules = [_rule(table, frame, f"{source}, rule {n}") for n, table in enumerate(tables, 1)]
    if len({rule.name for rule in rules}) < len(rules):
        raise UserError(f"{source}: two rules have the same name; rename one")
    return rules


def _rule_tables(text: str, source: str) -> list[dict[str, Any]]:
    try:
        document = _with_plain_keys(tomllib.loads(text), source)
    except tomllib.TOMLDecodeError as error:
        advice = 'put text in straight quotes, as in "en", and write true and false in lower case'
        raise UserError(f"{source} is no valid TOML: {error}; {advice}") from error
    found = document.get("rule", document.get("rules"))
    tables: list[Any] = found if isinstance(found, list) else [found]
    if len(document) != 1 or not tables or not all(isinstance(t, dict) for t in tables):
        raise UserError(f"{source} must hold only [[rule]] tables; see blogquality check --example")
    return [_with_plain_keys(table, f"{source}, rule {n}") for n, table in enumerate(tables, 1)]


def _with_plain_keys(table: dict[str, Any], where: str) -> dict[str, Any]:
    renamed = {_snake_case(key): value for key, value in table.items()}
    if len(renamed) < len(table):
        raise UserError(f"{where}: {listed(list(table))} name one key twice; spell it one way")
    return renamed


def _snake_case(name: str) -> str:
    return re.sub(r"[ -]+", "_", plain(name))


def _rule(table: dict[str, Any], frame: pd.DataFrame, where: str) -> Rule:
    column = _column_named(str(table.get("column", "")), list(frame), where)
    typed = {key: value for key, value in table.items() if key not in ("name", "column")}
    if not typed or typed.keys() - _TESTS:
        raise UserError(f"{where}: give one or more of {', '.join(_TESTS)}, and no other keys")
    reader = RuleColumn(column, frame[column], where)
    tests = {test: reader.argument(test, argument) for test, argument in typed.items()}
    low, high = tests.get("at_least"), tests.get("at_most")
    is_ordered = isinstance(low, str) == isinstance(high, str)
    if low is not None and high is not None and is_ordered and low > high:
        raise UserError(f"{where}: at_least is above at_most, so no blog can pass; swap them")
    return Rule(str(table.get("name", "")).strip() or column, column, tests)


def _column_named(typed: str, columns: Sequence[str], where: str) -> str:
    """The column with this name, or this name in the thesis, however it is capitalized."""
    if typed in columns:
        return typed
    aliases = {_snake_case(alias): name for alias, name in OWN_NAMES.items() if name in columns}
    key = _snake_case(typed)
    alike = [name for name in columns if _snake_case(name) == key]
    if len(alike) == 1 or (not alike and key in aliases):
        return alike[0] if alike else aliases[key]
    near = alike or difflib.get_close_matches(key, columns, 1)
    hint = f"did you mean {' or '.join(near)}?" if near else "name one of features.csv"
    raise UserError(f"{where}: no column {typed!r}; {hint}")
