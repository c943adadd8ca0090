"""Apply a curator's rules: each blog passes, fails or is unknown, with the evidence."""

import argparse
import os
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import say, say_json, say_table, say_written
from blogquality.errors import UserError
from blogquality.utils.messages import counted

_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".arff", ".xlsx", ".parquet", ".gz", ".xz")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", nargs="?", metavar="DIR", help="a collection, or a table")
    add("--rules", type=Path, metavar="FILE", help="a TOML file (default: the small-web example)")
    add("--example", action="store_true", help="print the example rules, to copy and change")
    add("--out", type=Path, metavar="FILE", help="write a CSV with a row for each blog and rule")
    add("--opml", type=Path, metavar="FILE", help="write the blogs that pass as OPML")


def run(args: argparse.Namespace) -> None:
    from blogquality.analysis.curation.rules import MEASURED, PASS, VERDICTS, example_rules
    from blogquality.api.exporting import export_rows
    from blogquality.api.outputs import output_file, require_distinct, write_rows
    from blogquality.api.rules import COLUMNS, check_table

    if args.example:
        print(example_rules(), end="")
        return
    if args.table is None:
        raise UserError("name a collection, as in blogquality check output/blogs")
    table = _table_named(args.table)
    require_distinct(args.out, args.opml)
    if args.out:  # before the other file is written
        output_file(args.out, table, args.rules, columns=COLUMNS)
    checked = check_table(table, args.rules)
    if args.opml:
        export_rows(checked.passing(), args.opml, "opml", table, args.rules)
    if args.out:
        write_rows(args.out, COLUMNS, checked.rows(), table, args.rules)
    if args.json:
        say_json([{"url": url, **asdict(check)} for url, check in checked.blogs])
        return
    if not (args.out or args.opml):
        for n, (url, check) in enumerate(checked.blogs):
            say(f"{check.verdict:<8} {url}")
            for name in [MEASURED] if n >= len(checked.frame) else check.rules:
                if (result := check.rules[name]).verdict != PASS:
                    say(f"           {name}: {result.verdict}: {result.evidence}")
        for seed, detail in checked.aliases:
            say(f"alias    {seed}", f"           {detail}")
        say("")
    tallies = [(name, checked.tally(name)) for name in checked.rule_names]
    tallies.append(("all rules", checked.tally()))
    counts = [(name, *(tally[verdict] for verdict in VERDICTS)) for name, tally in tallies]
    say_table([("", *VERDICTS), *counts])
    if rejected := len(checked.blogs) - len(checked.frame):
        say(f"{counted(rejected, 'seed')} could not be measured; see {table / 'rejected.csv'}.")
    say_written(args.out, args.opml)


def _table_named(typed: str) -> Path:
    """The path of a table or collection. Someone who gives a blog's URL is sent to `vet`."""
    from blogquality.extract.typed_urls import typed_url

    path = Path(typed)
    is_url = "://" in typed or (typed_url(typed) and path.suffix.lower() not in _TABLE_ENDINGS)
    if is_url and not os.path.exists(typed):  # noqa: PTH110 (Path.exists raises for a long URL)
        advice = "to check a blog by its URL, use blogquality vet"
        raise UserError(f"no table or collection {typed}; {advice}")
    return path
