"""Run SQL over the tables blogs, rejected, visits, alerts, captures, posts and links."""

import argparse
import io
import sys
from pathlib import Path

from blogquality.cli.terminal import add_json, add_time, output_file, say_written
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
    from blogquality.analysis.sql.database import SqlDatabase
    from blogquality.analysis.sql.functions import read_functions
    from blogquality.cli.results import WRITERS
    from blogquality.storage.files import replacing, replacing_path
    from blogquality.storage.index.store import Index

    ending = args.out.suffix[1:].lower() if args.out else ""
    usual = "table" if sys.stdout.isatty() and not args.out else "csv"
    kind = "json" if args.json else args.format or (ending if ending in _FORMATS else usual)
    if kind == "parquet" and not args.out:
        raise UserError("Parquet needs a file; add --out FILE")
    functions = read_functions(args.functions) if args.functions else []
    sql = sys.stdin.read() if args.sql == "-" else args.sql.encode(errors="replace").decode()
    with (
        Index(args.folder) as index,
        SqlDatabase(index, functions).query(
            sql, args.sample, args.seed, args.at, args.mode
        ) as rows,
    ):
        if args.out:
            path = output_file(args.out, *filter(None, [args.functions]))
            with (replacing_path if kind == "parquet" else replacing)(path) as target:
                WRITERS[kind](rows, target)
        else:
            if kind == "csv" and isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            WRITERS[kind](rows, sys.stdout)
    if not args.json:
        say_written(args.out)
    return 0
