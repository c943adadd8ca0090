"""Give each blog a model's score, and the features that moved it most."""

import argparse
from pathlib import Path
from typing import Any

from blogquality.cli.terminal import add_json, output_file, say, say_json, say_table

_SHOWN = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a collection, or a CSV or ARFF file")
    add("--model", type=Path, required=True, metavar="FILE", help="a model.json, or its folder")
    add("--out", type=Path, required=True, metavar="FILE", help="a CSV of url, score and reasons")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.collection.tables import replace_table
    from blogquality.learning.model import Model
    from blogquality.tables.reading import read_table

    model, frame = Model.load(args.model), read_table(args.table)
    addresses = frame["url"].fillna("") if "url" in frame else [""] * len(frame)
    rows: list[dict[str, Any]] = [
        {"url": url, "score": score, "reasons": reasons}
        for url, (score, reasons) in zip(addresses, model.score(frame), strict=True)
    ]
    replace_table(output_file(args.out, args.table, args.model), ("url", "score", "reasons"), rows)
    if args.json:
        say_json(rows)
        return 0
    positive = model.classes[model.positive]
    say(f"Wrote the chance of {positive} for {len(rows):,} rows to {args.out}. The highest:")
    for row in sorted(rows, key=lambda row: -row["score"])[:_SHOWN]:
        say_table(
            [(f"{row['score']:.3f}", row["url"]), *(("", r) for r in row["reasons"].split("; "))]
        )
    return 0
