"""Write a collection's features, its posts or its archive, in a format for other programs."""

import argparse
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import (
    add_drop,
    add_json,
    comma_list,
    say,
    say_json,
    warn,
)
from blogquality.errors import UserError
from blogquality.utils.messages import counted, listed

_FORMATS = ("csv", "xlsx", "arff", "parquet", "opml", "cdxj", "wacz", "jsonl", "markdown")
_OF_FEATURES = ("csv", "xlsx", "arff", "parquet")
_OF_POSTS = ("jsonl", "markdown", "parquet")
_CHANGES = {
    "kept": "Kept {files} that you edited or added: {names}. Delete one to have it written anew.",
    "outdated": "Kept {files} that you edited, though the post is now renamed or gone: {names}.",
    "removed": "Removed {files} of posts that are now renamed or gone: {names}.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tables", nargs="+", type=Path, metavar="DIR", help="collections or tables, to be joined")
    add("--out", type=Path, required=True, metavar="FILE", help="the file or folder to write")
    add("--format", choices=_FORMATS, help="default: by the file's ending")
    add("--posts", action="store_true", help="Parquet: a row for each post, not for each blog")
    add(
        "--names",
        choices=("own", "thesis"),
        default="own",
        help="the thesis's names where it has them",
    )
    add(
        "--only", type=comma_list, default=[], metavar="A,B", help="only the rows with these labels"
    )
    add(
        "--features",
        type=str.lower,
        choices=("all", "thesis"),
        default="all",
        help="thesis: only the columns that the thesis had, with url and label",
    )
    add_drop(parser)
    add(
        "--keep-text",
        action="store_true",
        help="ARFF: keep URLs and titles, which classifiers refuse",
    )
    add("--labels", type=comma_list, default=[], metavar="A,B", help="ARFF: the labels to declare")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.api.exporting import export_tables

    kind = args.format or args.out.suffix[1:].lower()
    if kind not in _FORMATS:
        raise UserError(f"cannot tell a format from {args.out}; add --format {'|'.join(_FORMATS)}")
    if args.features == "thesis" and (args.posts or kind not in _OF_FEATURES):
        raise UserError(
            f"--features is for a table of blogs, as {listed(_OF_FEATURES)}; leave it out"
        )
    if args.posts or kind in ("jsonl", "markdown"):
        return _write_posts(args, kind)
    if kind == "wacz":
        return _write_wacz(args)
    rows = export_tables(
        args.tables,
        args.out,
        kind,
        only=args.only,
        drop=args.drop,
        thesis_features=args.features == "thesis",
        thesis_names=args.names == "thesis",
        keep_text=args.keep_text,
        labels=args.labels,
        warn=warn,
    )
    if args.json:
        say_json({"file": str(args.out), "format": kind, "rows": rows})
    else:
        say(f"Wrote {counted(rows, 'row')} to {args.out}.")
    return 0


def _write_posts(args: argparse.Namespace, kind: str) -> int:
    from blogquality.api.posts import export_posts

    if kind not in _OF_POSTS:
        raise UserError(f"posts cannot be written as {kind}; add --format {'|'.join(_OF_POSTS)}")
    posts, duplicates, changes = export_posts(args.tables, args.out, kind, only=args.only)
    files = asdict(changes) if changes else {}
    if args.json:
        summary = {"file": str(args.out), "format": kind, "rows": posts, "duplicates": duplicates}
        say_json(summary | files)
        return 0
    marked = f"; near-duplicates marked: {duplicates:,}" if duplicates else ""
    written = posts - len(files.get("kept", ()))
    say(f"Wrote {counted(written, 'post')} to {args.out}{marked}.")
    for what, names in files.items():
        if names:
            say(_CHANGES[what].format(files=counted(len(names), "file"), names=listed(names)))
    return 0


def _write_wacz(args: argparse.Namespace) -> int:
    from blogquality.api.exporting import export_wacz

    held = export_wacz(args.tables, args.out, only=args.only)
    if args.json:
        say_json({"file": str(args.out), "format": "wacz", **vars(held)})
    else:
        captures, pages = counted(held.captures, "capture"), counted(held.pages, "page")
        say(f"Wrote {captures} and a list of {pages} to {args.out}. Open it in ReplayWeb.page.")
    return 0
