"""Check blogs against a curator's rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from blogquality.analysis.curation.rules import (
    MEASURED,
    NOT_ENDED,
    PASS,
    BlogCheck,
    Rule,
    check_blog,
    check_rejected,
    read_rules,
)
from blogquality.api.judging import judged_table
from blogquality.errors import Cause, Refusal
from blogquality.storage.fold import CurrentCommits
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import REJECTED, read_rows

COLUMNS = ("url", "overall", "rule", "verdict", "evidence")


@dataclass(frozen=True)
class TableCheck:
    """The check of every blog in a table."""

    frame: pd.DataFrame
    rules: list[Rule]
    blogs: list[tuple[str, BlogCheck]]
    """Each row's URL and its check, in the table's order; then each rejected seed and its."""
    aliases: list[tuple[str, str]]
    """The seeds that led to a blog which another seed stands for, each with the details."""

    def passing(self) -> pd.DataFrame:
        """The table's rows of the blogs that pass all rules."""
        return self.frame.loc[[check.verdict == PASS for _, check in self.blogs[: len(self.frame)]]]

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
        """Those of the rules, and `NOT_ENDED` and `MEASURED` if a blog has not passed them."""
        extra = (k for k in (NOT_ENDED, MEASURED) if self.tally(k)[PASS] < len(self.blogs))
        return list(dict.fromkeys((*(rule.name for rule in self.rules), *extra)))


def check_table(table: Path, rules_file: Path | None) -> TableCheck:
    """Check a collection or a table, by default against the example rules."""
    frame = judged_table(table)
    rules = read_rules(rules_file, frame)
    commits = CurrentCommits.read(table) if table.is_dir() else CurrentCommits()
    blogs = []
    for n, row in enumerate(frame.to_dict("records"), 1):
        url = row["url"] if isinstance(row.get("url"), str) else f"row {n}"
        commit = commits.get(row.get("seed", ""))
        blogs.append((url, check_blog(rules, row, commit.load_row().evidence if commit else None)))
    aliases, measured = [], {url for url, _ in blogs}
    for seed, rejection in _rejected_seeds(table, commits):
        if rejection.cause is Cause.ALIAS or seed in measured:
            aliases.append((seed, rejection.detail))
        else:
            blogs.append((seed, check_rejected(rules, rejection)))
    return TableCheck(frame, rules, blogs, aliases)


def _rejected_seeds(folder: Path, commits: CurrentCommits) -> Iterator[tuple[str, Refusal]]:
    """The user's own seeds that have no row. What discovery tried in vain is left out."""
    if not commits:
        return
    for seed, reason, detail in read_rows(
        trusted_table(folder, REJECTED), "seed", "reason", "detail"
    ):
        if (commit := commits.get(seed)) and not commit.seed.depth:
            is_temporary = bool(commit.rejection and commit.rejection.temporary)
            yield seed, Refusal(Cause(reason), detail, temporary=is_temporary)
