"""Recheck a list of blogs, and mend it. See docs/directories.md."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from blogquality.analysis.curation.decisions import Decisions
from blogquality.analysis.curation.plan import Finding, Plan
from blogquality.analysis.curation.rules import Rule, read_rules
from blogquality.api import crawling
from blogquality.api.outputs import output_file, writing
from blogquality.crawling.recrawl.standings import standings
from blogquality.crawling.setup import out_folder
from blogquality.errors import UserError
from blogquality.storage.files import replacing
from blogquality.storage.seed import Seed
from blogquality.tables.list_file import ListEntry, ListFile
from blogquality.tables.overwriting import check_place, is_same_file


def tend_list(
    path: Path,
    out: Path | None = None,
    *,
    rules_file: Path | None = None,
    write: bool = False,
    report: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    allow_local: bool = False,
) -> Plan:
    """Visit the list's blogs, keep their history in the collection `out`, and plan the changes.

    A mistake raises UserError before any request, and an outage raises CrawlFailed. Changing the
    list, with `write`, is the last step.
    """
    listed = ListFile(path)
    path = listed.path
    rules = read_rules(rules_file, added=crawling.added_columns(settings)) if rules_file else None
    out = out_folder(out, str(path), None)
    _check_paths(path, out, report, rules_file)
    if write:
        listed.check_writable()
    seeds = listed.seeds
    if any(seed.url or seed.feed_url for seed in seeds):
        crawling.recheck(seeds, out, {**(settings or {}), "ALLOW_LOCAL": allow_local})
    if path.is_file():  # its keeper may have edited it during a long run
        listed = ListFile(path)
    findings = _findings(listed, seeds, out, rules)
    plan = Plan(str(path), len(listed.entries), findings, writes=write)
    if report is None:
        if plan.is_written:
            listed.write()
        return plan
    # The report appears only if the list could be changed as it says.
    with writing(report, path, out, rules_file), replacing(report) as file:
        file.write(plan.markdown())
        file.flush()
        if plan.is_written:
            listed.write()
    return plan


def _check_paths(path: Path, out: Path, report: Path | None, rules_file: Path | None) -> None:
    if is_same_file(path, out):
        raise UserError(f"{out} is the list itself; name a folder for the collection with --out")
    check_place(path, [out])
    if report is None:
        return
    output_file(report, path, out, rules_file)
    if report.exists() and not report.is_file():
        raise UserError(f"{report} is no ordinary file; name one for the report")
    try:
        tempfile.TemporaryFile(dir=report.parent).close()
    except OSError as error:
        raise UserError(f"cannot write {report}: {error.strerror}; name another file") from error


def _findings(
    listed: ListFile, visited: Sequence[Seed], out: Path, rules: Sequence[Rule] | None
) -> list[Finding]:
    """Decide on each entry, with one blog's row in memory at a time."""
    known = {(seed.text, seed.feed_url) for seed in visited if seed.url or seed.feed_url}
    decisions = Decisions(listed, rules)
    by_text: defaultdict[str, list[ListEntry]] = defaultdict(list)
    for entry in listed.entries:
        by_text[entry.seed.text].append(entry)
    seeds = [seed for seed in listed.seeds if (seed.text, seed.feed_url) in known]
    for standing in standings(out, seeds) if seeds else ():
        for entry in by_text.pop(standing.seed.text):
            decisions.add(entry, standing)
    for entries in by_text.values():
        for entry in entries:
            decisions.add(entry, None)
    return decisions.findings()
