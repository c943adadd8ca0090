"""Write a collection's features for spreadsheets, Weka, data frames or feed readers."""

import argparse
from pathlib import Path

from blogquality.cli.terminal import (
    add_drop,
    add_json,
    comma_list,
    output_file,
    say,
    say_json,
    warn,
)
from blogquality.errors import UserError
from blogquality.utils.messages import counted, listed

_FORMATS = ("csv", "xlsx", "arff", "parquet", "opml", "cdxj")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tables", nargs="+", type=Path, metavar="DIR", help="collections or tables, to be joined")
    add("--out", type=Path, required=True, metavar="FILE", help="the file to write")
    add("--format", choices=_FORMATS, help="default: by the file's ending")
    add(
        "--names",
        choices=("own", "thesis"),
        default="own",
        help="the thesis's names where it has them",
    )
    add("--only", type=comma_list, metavar="A,B", help="only the rows with these labels")
    add_drop(parser)
    add(
        "--keep-text",
        action="store_true",
        help="ARFF: keep URLs and titles, which classifiers refuse",
    )
    add("--labels", type=comma_list, default=[], metavar="A,B", help="ARFF: the labels to declare")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    kind = args.format or args.out.suffix[1:].lower()
    if kind not in _FORMATS:
        raise UserError(f"cannot tell a format from {args.out}; add --format {'|'.join(_FORMATS)}")
    path = output_file(args.out, *args.tables)
    rows = _export_index(args.tables, path) if kind == "cdxj" else _export_table(args, kind, path)
    if args.json:
        say_json({"file": str(path), "format": kind, "rows": rows})
    else:
        say(f"Wrote {counted(rows, 'row')} to {path}.")
    return 0


def _export_index(folders: list[Path], path: Path) -> int:
    from blogquality.storage.index.cdxj import write_cdxj
    from blogquality.storage.index.store import Index

    if len(folders) > 1:
        raise UserError("a CDXJ index is of one collection; merge them first")
    with Index(folders[0]) as index:
        return write_cdxj(index, path)


def _export_table(args: argparse.Namespace, kind: str, path: Path) -> int:
    from blogquality.tables.exporting import export
    from blogquality.tables.reading import read_tables

    frame = read_tables(args.tables, args.drop)
    warn(frame.attrs.get("warnings", ()))
    if args.only:
        labels = sorted(set(frame["label"].dropna()) - {""}) if "label" in frame else []
        if not labels:
            raise UserError("no row has a label yet; give some under Review in blogquality serve")
        frame = frame[frame["label"].isin(args.only)]
        if frame.empty:
            wanted = " or ".join(args.only)
            raise UserError(f"no row has the label {wanted}; the labels are {listed(labels)}")
    export(
        frame,
        kind,
        path,
        thesis_names=args.names == "thesis",
        keep_text=args.keep_text,
        labels=args.labels,
    )
    return len(frame)
