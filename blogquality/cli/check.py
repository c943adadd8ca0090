"""Apply a curator's rules: each blog passes, fails or is unknown, with the evidence."""

import argparse
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import add_json, output_file, say, say_json, say_table, say_written
from blogquality.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", nargs="?", type=Path, metavar="DIR", help="a collection, or a table")
    add("--rules", type=Path, metavar="FILE", help="a TOML file (default: the small-web example)")
    add("--example", action="store_true", help="print the example rules, to copy and change")
    add("--out", type=Path, metavar="FILE", help="write a CSV with a row for each blog and rule")
    add("--opml", type=Path, metavar="FILE", help="write the blogs that pass as OPML")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.analysis.curation.rules import (
        FAIL,
        PASS,
        UNKNOWN,
        example_rules,
        overall,
        read_rules,
    )
    from blogquality.storage.archive import read_evidence
    from blogquality.storage.tables import replace_table
    from blogquality.tables.exporting import write_opml
    from blogquality.tables.reading import read_table

    if args.example:
        print(example_rules(), end="")
        return 0
    if args.table is None:
        raise UserError("name a collection, as in blogquality check output/blogs")
    frame = read_table(args.table)
    rules = read_rules(args.rules, frame)
    evidence = read_evidence(args.table) if args.table.is_dir() else {}
    blogs = []
    for n, row in enumerate(frame.to_dict("records"), 1):
        found = evidence.get(row.get("seed", ""), {})
        results = {
            rule.name: rule.apply(row[rule.column], found.get(rule.column, ())) for rule in rules
        }
        url = row["url"] if isinstance(row.get("url"), str) else f"row {n}"
        blogs.append((url, overall(results), results))

    if args.opml:
        passing = [verdict == PASS for _, verdict, _ in blogs]
        write_opml(frame.loc[passing], output_file(args.opml, args.table))
    if args.out:
        rows = (
            {"url": url, "overall": verdict, "rule": name, **asdict(result)}
            for url, verdict, results in blogs
            for name, result in results.items()
        )
        columns = ("url", "overall", "rule", "verdict", "evidence")
        replace_table(output_file(args.out, args.table), columns, rows)
    if args.json:
        say_json(
            [
                {"url": u, "verdict": v, "rules": {k: asdict(r) for k, r in rs.items()}}
                for u, v, rs in blogs
            ]
        )
        return 0
    if not (args.out or args.opml):
        for url, verdict, results in blogs:
            say(f"{verdict:<8} {url}")
            for name, result in results.items():
                if result.verdict != PASS:
                    say(f"           {name}: {result.verdict}: {result.evidence}")
        say("")
    tallies = {rule.name: Counter(rs[rule.name].verdict for *_, rs in blogs) for rule in rules}
    totals = [*tallies.items(), ("all rules", Counter(verdict for _, verdict, _ in blogs))]
    verdicts = (PASS, FAIL, UNKNOWN)
    say_table([("", *verdicts)] + [(name, *(tally[v] for v in verdicts)) for name, tally in totals])
    say_written(args.out, args.opml)
    return 0
