"""A curator's rules, each of which a blog passes or fails, or leaves unknown.

Rules can be read and applied without a table, and so without the time that pandas takes to load.
"""

import difflib
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.request import getproxies

from blogquality.analysis.curation.rule_values import RuleColumn, comparable, plain
from blogquality.errors import NO_SUCH_NAME, Cause, Refusal, UserError
from blogquality.features.column import Column
from blogquality.features.status import PARKED, SITE_STATUS, has_ended, site_status
from blogquality.tables.declared import BY_NAME, OWN_NAMES
from blogquality.tables.user_files import read_bytes, text_of
from blogquality.utils.messages import listed

if TYPE_CHECKING:
    import pandas as pd

VERDICTS = PASS, FAIL, UNKNOWN = "pass", "fail", "unknown"
NOT_ENDED = "has not ended"
"""The name of the rule that holds besides those of any file."""
MEASURED = "can be measured"
"""The name of the rule that stands for all others when a seed was rejected."""
_ALWAYS_FAIL = (Cause.INVALID_URL, Cause.ROBOTS, Cause.PRIVATE_ADDRESS)
_FAIL_IF_LASTING = (Cause.NOT_A_BLOG, Cause.UNREACHABLE, Cause.TOO_MANY_REDIRECTS)
_TESTS: dict[str, Callable[[str, Any, Any], object]] = {
    "equals": lambda column, cell, wanted: comparable(column, cell) == wanted,
    "one_of": lambda column, cell, wanted: comparable(column, cell) in wanted,
    "none_of": lambda column, cell, unwanted: comparable(column, cell) not in unwanted,
    "at_least": lambda _, cell, bound: plain(cell) >= bound,
    "at_most": lambda _, cell, bound: plain(cell) <= bound,
    "matches": lambda _, cell, pattern: pattern.search(cell),
}
_IF_UNKNOWN = "if_unknown"
_KEYS = ("name", "column", *_TESTS, _IF_UNKNOWN)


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
    if_unknown: str = UNKNOWN
    """The verdict on a blog whose value is unknown."""

    def apply(self, value: Any, findings: Sequence[str]) -> RuleResult:
        """Test a blog's value. `findings` are what the crawl noted behind it, added as evidence."""
        if value is None or value != value or value == "":  # only NaN differs from itself
            decided = {PASS: ", which this rule lets pass", FAIL: ", which fails this rule"}
            evidence = f"{self.column} is unknown{decided.get(self.if_unknown, '')}"
            return RuleResult(self.if_unknown, evidence)
        holds = all(_TESTS[test](self.column, value, given) for test, given in self.tests.items())
        shown = value if isinstance(value, str) else f"{value:.7g}"
        evidence = "; ".join((f"{self.column} is {shown}", *findings))
        return RuleResult(PASS if holds else FAIL, evidence)


def overall(results: Mapping[str, RuleResult]) -> str:
    """The verdict of all rules together. One failure decides, whatever else is unknown."""
    verdicts = {result.verdict for result in results.values()}
    return FAIL if FAIL in verdicts else UNKNOWN if UNKNOWN in verdicts else PASS


@dataclass(frozen=True)
class BlogCheck:
    """One blog's overall verdict, and the result of each rule by its name."""

    verdict: str
    rules: dict[str, RuleResult]

    @property
    def failed(self) -> list[str]:
        return [name for name, result in self.rules.items() if result.verdict == FAIL]


def check_blog(
    rules: Sequence[Rule], row: Mapping[Any, Any], evidence: Mapping[str, list[str]] | None = None
) -> BlogCheck:
    """Apply rules to a blog's row. `evidence` has the crawl's findings, by column.

    Whatever the rules say, a blog that has ended fails one more, named `NOT_ENDED`.
    """
    findings, status = evidence or {}, site_status(row)
    why = f"{SITE_STATUS.name} is {status}"
    results = {k.name: k.apply(row.get(k.column), findings.get(k.column, ())) for k in rules}
    if status == PARKED and row.get("spam_is_parked") != 1:  # it was measured before it was parked
        on_parking = (rule for rule in rules if rule.column == "spam_is_parked")
        results |= {k.name: RuleResult(k.apply(1, ()).verdict, why) for k in on_parking}
    if has_ended(row):
        results[NOT_ENDED] = RuleResult(FAIL, f"{why}; a blog that has ended passes no check")
    return BlogCheck(overall(results), results)


def check_rejected(rules: Sequence[Rule], rejection: Refusal) -> BlogCheck:
    """The check of a seed that has no row. It never passes, whatever the rules' `if_unknown`.

    A site that is no blog, is gone or forbids robots fails. After a timeout or a 503 it is unknown.
    """
    verdict = FAIL if _is_of_the_site(rejection) else UNKNOWN
    results = {rule.name: RuleResult(UNKNOWN, "the seed was rejected") for rule in rules}
    results[MEASURED] = RuleResult(verdict, f"rejected as {rejection.cause}: {rejection.detail}")
    return BlogCheck(verdict, results)


def _is_of_the_site(rejection: Refusal) -> bool:
    """Whether a rejection says what the site is, and not that we met a wall or a bad day."""
    cause, detail = rejection.cause, rejection.detail
    if cause in _ALWAYS_FAIL or detail.startswith("a parked domain"):
        return True
    if cause is Cause.UNREACHABLE and detail.endswith(NO_SUCH_NAME):
        # Behind a proxy, this machine's name service may know no public name at all.
        return getproxies().keys().isdisjoint(("http", "https", "all"))
    is_odd_status = detail.startswith("HTTP ") and not detail.startswith(("HTTP 404", "HTTP 410"))
    is_unsure = rejection.temporary or is_odd_status or "MAX_VISIT_REQUESTS" in detail
    return cause in _FAIL_IF_LASTING and not is_unsure


def example_rules() -> str:
    """The text of the rules file that is shipped."""
    return files(__package__).joinpath("small-web.toml").read_text()


def read_rules(
    path: Path | None, frame: "pd.DataFrame | None" = None, added: Iterable[Column] = ()
) -> list[Rule]:
    """The file's rules, or the shipped ones, checked against a table's columns.

    Without a table, the columns are our own and those that a user's pipelines have `added`.
    For a table that was made without the judgement, the shipped rules on that are left out.
    """
    source = str(path or "the example rules")
    text = text_of(read_bytes(path, "rules file")) if path else example_rules()
    tables = _rule_tables(text, source)
    is_judged = frame is None or ("judged_reasons" in frame and frame["judged_reasons"].count())
    if not path and not is_judged:
        tables = [table for table in tables if not table["column"].startswith("judged_")]
    declared = {column.name: column for column in added} | BY_NAME
    rules = [_rule(k, frame, declared, f"{source}, rule {n}") for n, k in enumerate(tables, 1)]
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


def _rule(
    table: dict[str, Any], frame: "pd.DataFrame | None", declared: Mapping[str, Column], where: str
) -> Rule:
    _check_keys(table, where)
    columns = list(declared if frame is None else frame)
    column = _column_named(str(table.get("column", "")), columns, where)
    typed = {key: value for key, value in table.items() if key in _TESTS}
    cells = [] if frame is None else frame[column].dropna().unique().tolist()
    reader = RuleColumn(column, declared.get(column), cells, where)
    tests = {test: reader.argument(test, argument) for test, argument in typed.items()}
    low, high = tests.get("at_least"), tests.get("at_most")
    is_ordered = isinstance(low, str) == isinstance(high, str)
    if low is not None and high is not None and is_ordered and low > high:
        raise UserError(f"{where}: at_least is above at_most, so no blog can pass; swap them")
    name = str(table.get("name", "")).strip() or column
    return Rule(name, column, tests, _verdict_named(table.get(_IF_UNKNOWN, UNKNOWN), where))


def _check_keys(table: dict[str, Any], where: str) -> None:
    advice = f"give one or more of {', '.join(_TESTS)}"
    for key in table:
        if key not in _KEYS:
            near = difflib.get_close_matches(key, _KEYS, 1)
            hint = f"did you mean {near[0]}?" if near else f"{advice}, and perhaps {_IF_UNKNOWN}"
            raise UserError(f"{where}: a rule has no key {key!r}; {hint}")
    if not table.keys() & _TESTS:
        raise UserError(f"{where}: {advice}")


def _verdict_named(typed: Any, where: str) -> str:
    verdict = plain(typed)
    if verdict in VERDICTS:
        return str(verdict)
    near = difflib.get_close_matches(str(verdict), VERDICTS, 1)
    hint = f'did you mean "{near[0]}"?' if near else 'write "pass", "fail" or "unknown"'
    raise UserError(f"{where}: {_IF_UNKNOWN} = {typed!r} is no verdict; {hint}")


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
