"""Give each blog a model's score, and the features that moved it most."""

import argparse
from pathlib import Path
from typing import Any

from blogquality.cli.terminal import (
    add_json,
    add_limit,
    output_file,
    say,
    say_json,
    say_table,
    say_written,
)
from blogquality.errors import UserError
from blogquality.utils.messages import counted

_COLUMNS = ("url", "score", "reasons")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a collection, or a CSV or ARFF file")
    add("--model", type=Path, metavar="FILE", help="a model.json (default: the collection's own)")
    add("--out", type=Path, metavar="FILE", help="write a CSV of url, score and reasons")
    add_limit(parser, 3)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.analysis.learning.model import Model
    from blogquality.storage.folder import model_file, own_model
    from blogquality.storage.tables import replace_table
    from blogquality.tables.reading import read_table

    frame, path = read_table(args.table), args.model or own_model(args.table)
    if path is None:
        raise UserError(f"{args.table} has no model of its own; train one, or add --model FILE")
    model = Model.load(path)
    addresses = frame["url"].fillna("") if "url" in frame else [""] * len(frame)
    rows: list[dict[str, Any]] = [
        {"url": url, "score": score, "reasons": reasons}
        for url, (score, reasons) in zip(addresses, model.score(frame), strict=True)
    ]
    if args.out:
        replace_table(output_file(args.out, args.table, model_file(path)), _COLUMNS, rows)
    if args.json:
        say_json(rows)
        return 0
    positive = model.classes[model.positive]
    say(f"Of {counted(len(rows), 'row')}, these have the highest chance of {positive}:")
    for row in sorted(rows, key=lambda row: -row["score"])[: args.limit]:
        say_table(
            [(f"{row['score']:.3f}", row["url"]), *(("", r) for r in row["reasons"].split("; "))]
        )
    say_written(args.out)
    return 0
