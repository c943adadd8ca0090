"""Run SQL over the tables blogs, rejected, visits, alerts, captures, posts and links."""

import argparse
import sys
from pathlib import Path

from blogquality.cli.terminal import add_json, add_time, say_written
from blogquality.errors import UserError

_FORMATS = ("table", "csv", "json", "parquet")


def configure(parser: argparse.ArgumentParser) -> None:
    def share(text: str) -> float:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)

    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("sql", metavar="SQL", help="in DuckDB's dialect; - reads it from standard input")
    add("--functions", type=Path, metavar="FILE", help="a Python file of virtual columns")
    add("--sample", type=share, default=1, metavar="P", help="use this share of each table's rows")
    add("--seed", type=int, default=1, metavar="N", help="for the sample (default: 1)")
    add_time(parser)
    add("--format", choices=_FORMATS, help="default: by the file's ending; CSV when piped")
    add("--out", type=Path, metavar="FILE", help="write the result here")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.api.collection import open_with_functions
    from blogquality.api.outputs import output_file
    from blogquality.cli.results import print_result, write_result

    ending = args.out.suffix[1:].lower() if args.out else ""
    usual = "table" if sys.stdout.isatty() and not args.out else "csv"
    kind = "json" if args.json else args.format or (ending if ending in _FORMATS else usual)
    if kind == "parquet" and not args.out:
        raise UserError("Parquet needs a file; add --out FILE")
    sql = sys.stdin.read() if args.sql == "-" else args.sql.encode(errors="replace").decode()
    options = {name: getattr(args, name) for name in ("sample", "seed", "at", "mode")}
    with (
        open_with_functions(args.folder, args.functions) as collection,
        collection.stream_query(sql, **options) as rows,
    ):
        if args.out:
            write_result(rows, kind, output_file(args.out, *filter(None, [args.functions])))
        else:
            print_result(rows, kind)
    if not args.json:
        say_written(args.out)
    return 0
