"""Sort blogs or posts into categories that you give examples of."""

import argparse
from collections import Counter
from pathlib import Path

from blogquality.cli.terminal import (
    add_json,
    output_file,
    say,
    say_json,
    say_table,
    say_written,
    warn,
)
from blogquality.errors import UserError
from blogquality.utils.messages import counted

_COLUMNS = ("url", "title", "category", "confidence", "words")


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
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.analysis.topics.examples import Categorizer, read_examples
    from blogquality.analysis.topics.vectors import TermVectors
    from blogquality.storage.index.directory import BlogDirectory
    from blogquality.storage.index.store import Index
    from blogquality.storage.tables import replace_table

    if not 0 <= args.confidence <= 1:
        raise UserError(f"--confidence {args.confidence} will not do; give a number from 0 to 1")
    examples = read_examples(args.examples)
    with Index(args.folder) as index:
        directory = BlogDirectory(args.folder)
        categorizer = Categorizer(TermVectors(index, directory), directory, examples)
        of_blogs = args.unit == "blogs" if args.unit else categorizer.by_blogs
        rows = categorizer.rows(of_blogs=of_blogs, least=args.confidence)
    warn(
        f"{args.examples}, line {each.line}: the collection has no text for {each.content[:100]}"
        for each in categorizer.unusable
    )
    if args.out:
        replace_table(output_file(args.out, args.examples), _COLUMNS, rows)
    if args.json:
        say_json(rows)
        return 0
    clear = sorted(
        (row for row in rows if row["category"]), key=lambda r: (r["category"], -r["confidence"])
    )
    if not args.out:
        say_table([(r["category"], f"{r['confidence']:.2f}", r["url"], r["words"]) for r in clear])
    counts = [f"{n:,} {name}" for name, n in Counter(row["category"] for row in clear).items()]
    counts.append(f"{len(rows) - len(clear):,} without a clear match")
    say(f"Of {counted(len(rows), 'blog' if of_blogs else 'post')}: {', '.join(counts)}.")
    say_written(args.out)
    return 0
