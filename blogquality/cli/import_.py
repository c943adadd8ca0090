"""Take other tools' WARC, ARC and WACZ files into a collection. Importing twice adds nothing."""

import argparse
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import say, say_json, warn
from blogquality.utils.messages import counted

_SHOWN = 50


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "archives",
        nargs="+",
        type=Path,
        metavar="WARC",
        help="plain, gzip, xz or WACZ; or a folder",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="a new or an existing collection")


def run(args: argparse.Namespace) -> None:
    from blogquality.api.archives import import_into

    result = import_into(args.out, args.archives)
    warn(map(str, result.damage[:_SHOWN]))
    if len(result.damage) > _SHOWN:
        warn([f"and {len(result.damage) - _SHOWN:,} more, which --json lists"])
    if args.json:
        say_json({"collection": str(args.out), **asdict(result)})
        return
    captures, files = counted(result.captures, "capture"), counted(result.files, "file")
    say(f"Imported {captures} from {files} into {args.out}.")
    if result.known_records:
        say(f"It had {counted(result.known_records, 'record')} already.")
    if result.captures:
        say(f"To measure their blogs: blogquality crawl --replay {args.out} --out {args.out}")
