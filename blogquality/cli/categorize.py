"""Sort blogs or posts into categories that you give examples of."""

import argparse
from collections import Counter
from pathlib import Path

from blogquality.cli.terminal import say, say_json, say_table, say_written, warn
from blogquality.utils.messages import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add(
        "--examples",
        type=Path,
        required=True,
        metavar="FILE",
        help="a table of category and url or text",
    )
    add("--unit", choices=("blogs", "posts"), help="default: posts if any example is a single page")
    add(
        "--confidence",
        type=float,
        default=0.7,
        metavar="P",
        help="the least for a match (default: 0.7)",
    )
    add("--out", type=Path, metavar="FILE", help="write a CSV with a row for each")


def run(args: argparse.Namespace) -> None:
    from blogquality.api.categories import COLUMNS, categorize
    from blogquality.api.outputs import write_rows

    result = categorize(args.folder, args.examples, args.unit, args.confidence)
    rows = result.rows
    warn(
        f"{args.examples}, line {each.line}: the collection has no text for {each.content[:100]}"
        for each in result.unusable
    )
    if args.out:
        write_rows(args.out, COLUMNS, rows, args.folder, args.examples)
    if args.json:
        say_json(rows)
        return
    clear = sorted(
        (row for row in rows if row["category"]), key=lambda r: (r["category"], -r["confidence"])
    )
    if not args.out:
        say_table([(r["category"], f"{r['confidence']:.2f}", r["url"], r["words"]) for r in clear])
    counts = [f"{n:,} {name}" for name, n in Counter(row["category"] for row in clear).items()]
    counts.append(f"{len(rows) - len(clear):,} without a clear match")
    say(f"Of {counted(len(rows), 'blog' if result.of_blogs else 'post')}: {', '.join(counts)}.")
    say_written(args.out)
