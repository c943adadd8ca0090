"""Apply a curator's rules: each blog passes, fails or is unknown, with the evidence."""

import argparse
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import say, say_json, say_table, say_written
from blogquality.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", nargs="?", type=Path, metavar="DIR", help="a collection, or a table")
    add("--rules", type=Path, metavar="FILE", help="a TOML file (default: the small-web example)")
    add("--example", action="store_true", help="print the example rules, to copy and change")
    add("--out", type=Path, metavar="FILE", help="write a CSV with a row for each blog and rule")
    add("--opml", type=Path, metavar="FILE", help="write the blogs that pass as OPML")


def run(args: argparse.Namespace) -> None:
    from blogquality.analysis.curation.rules import PASS, VERDICTS, example_rules
    from blogquality.api.exporting import export_rows
    from blogquality.api.outputs import output_file, require_distinct, write_rows
    from blogquality.api.rules import COLUMNS, check_table

    if args.example:
        print(example_rules(), end="")
        return
    if args.table is None:
        raise UserError("name a collection, as in blogquality check output/blogs")
    require_distinct(args.out, args.opml)
    if args.out:  # before the other file is written
        output_file(args.out, args.table, args.rules, columns=COLUMNS)
    checked = check_table(args.table, args.rules)
    if args.opml:
        export_rows(checked.passing(), args.opml, "opml", args.table, args.rules)
    if args.out:
        write_rows(args.out, COLUMNS, checked.rows(), args.table, args.rules)
    if args.json:
        say_json([{"url": url, **asdict(check)} for url, check in checked.blogs])
        return
    if not (args.out or args.opml):
        for url, check in checked.blogs:
            say(f"{check.verdict:<8} {url}")
            for name, result in check.rules.items():
                if result.verdict != PASS:
                    say(f"           {name}: {result.verdict}: {result.evidence}")
        say("")
    tallies = [(name, checked.tally(name)) for name in checked.rule_names]
    tallies.append(("all rules", checked.tally()))
    counts = [(name, *(tally[verdict] for verdict in VERDICTS)) for name, tally in tallies]
    say_table([("", *VERDICTS), *counts])
    say_written(args.out, args.opml)
