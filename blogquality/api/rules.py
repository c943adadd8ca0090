"""Check blogs against a curator's rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from blogquality.analysis.curation.rules import (
    FAIL,
    NOT_ENDED,
    PASS,
    BlogCheck,
    Rule,
    check_blog,
    read_rules,
)
from blogquality.api.judging import judged_table
from blogquality.storage.archive import read_evidence

COLUMNS = ("url", "overall", "rule", "verdict", "evidence")


@dataclass(frozen=True)
class TableCheck:
    """The check of every blog in a table."""

    frame: pd.DataFrame
    rules: list[Rule]
    blogs: list[tuple[str, BlogCheck]]
    """Each row's URL and its check, in the table's order."""

    def passing(self) -> pd.DataFrame:
        """The table's rows of the blogs that pass all rules."""
        return self.frame.loc[[check.verdict == PASS for _, check in self.blogs]]

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each blog and rule, with the keys `COLUMNS`."""
        for url, check in self.blogs:
            for name, result in check.rules.items():
                yield {"url": url, "overall": check.verdict, "rule": name, **asdict(result)}

    def tally(self, rule: str | None = None) -> Counter[str]:
        """The number of blogs with each verdict, by one rule or by all together."""
        results = (k if rule is None else k.rules.get(rule) for _, k in self.blogs)
        return Counter(result.verdict if result else PASS for result in results)

    @property
    def rule_names(self) -> list[str]:
        """Those of the rules, and `NOT_ENDED` if a blog has failed that."""
        names = [rule.name for rule in self.rules] + [NOT_ENDED] * bool(self.tally(NOT_ENDED)[FAIL])
        return list(dict.fromkeys(names))


def check_table(table: Path, rules_file: Path | None) -> TableCheck:
    """Check a collection or a table, by default against the example rules."""
    frame = judged_table(table)
    rules = read_rules(rules_file, frame)
    evidence = read_evidence(table) if table.is_dir() else {}
    blogs = [
        (
            row["url"] if isinstance(row.get("url"), str) else f"row {n}",
            check_blog(rules, row, evidence.get(row.get("seed", ""))),
        )
        for n, row in enumerate(frame.to_dict("records"), 1)
    ]
    return TableCheck(frame, rules, blogs)
