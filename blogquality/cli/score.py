"""Give each blog a model's score, and the features that moved it most."""

import argparse
from pathlib import Path

from blogquality.cli.terminal import add_limit, say, say_json, say_table, say_written
from blogquality.utils.messages import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a collection, or a CSV or ARFF file")
    add("--model", type=Path, metavar="FILE", help="a model.json (default: the collection's own)")
    add("--out", type=Path, metavar="FILE", help="write a CSV of url, score and reasons")
    add_limit(parser, 3)


def run(args: argparse.Namespace) -> None:
    from blogquality.api.outputs import write_rows
    from blogquality.api.scoring import COLUMNS, listed_reasons, score_table

    scored = score_table(args.table, args.model)
    rows = scored.rows
    if args.out:
        write_rows(args.out, COLUMNS, rows, args.table, scored.model_file)
    if args.json:
        say_json(rows)
        return
    say(f"Of {counted(len(rows), 'row')}, these have the highest probability of {scored.positive}:")
    for row in sorted(rows, key=lambda row: -row["score"])[: args.limit]:
        reasons = [("", reason) for reason in listed_reasons(row["reasons"])]
        say_table([(f"{row['score']:.3f}", row["url"]), *reasons])
    say_written(args.out)
