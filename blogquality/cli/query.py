"""Run SQL over the tables blogs, rejected, visits, alerts, captures, posts and links."""

import argparse
import glob
import re
import sys
from contextlib import closing
from itertools import chain
from pathlib import Path

from blogquality.cli.terminal import add_time, say_written
from blogquality.errors import UserError

_FORMATS = ("table", "csv", "json", "parquet")
_NAME = re.compile(r"""'([^'\0]+\.\w+)'|"([^"\0]+\.\w+)"|\b(?:from|join)\s+(\w+\.\w+)""", re.I)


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


def _files_in(sql: str) -> list[Path]:
    """The files that a query may read, as in `FROM 'notes.csv'`, and the one that it came from."""
    names = filter(None, chain(*_NAME.findall(sql)))
    found = (file for name in names for file in glob.iglob(name))  # noqa: PTH207
    return [*map(Path, found), Path("/dev/stdin")]


def run(args: argparse.Namespace) -> None:
    from blogquality.analysis.sql.database import SqlDatabase
    from blogquality.analysis.sql.functions import read_functions
    from blogquality.api.outputs import writing
    from blogquality.cli.results import print_result, write_result
    from blogquality.storage.index.store import Index

    ending = args.out.suffix[1:].lower() if args.out else ""
    usual = "table" if sys.stdout.isatty() and not args.out else "csv"
    kind = "json" if args.json else args.format or (ending if ending in _FORMATS else usual)
    if kind == "parquet" and not args.out:
        raise UserError("Parquet needs a file; add --out FILE")
    sql = sys.stdin.read() if args.sql == "-" else args.sql.encode(errors="replace").decode()
    functions = read_functions(args.functions) if args.functions else ()
    with (
        closing(Index(args.folder)) as index,
        SqlDatabase(index, functions).query(
            sql, args.sample, args.seed, args.at, args.mode
        ) as rows,
    ):
        if args.out:
            inputs = (args.folder, args.functions, *_files_in(sql))
            with writing(args.out, *inputs, columns=rows.schema.names) as path:
                write_result(rows, kind, path)
        else:
            print_result(rows, kind)
    if not args.json:
        say_written(args.out)
