"""Take WARC, ARC and WACZ files or saved pages into a collection. Importing twice adds nothing."""

import argparse
from collections import Counter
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
    add("--url", help="the blog's address, for a folder from wget, HTTrack or a Wayback downloader")
    add("--keep-all", action="store_true", help="with --url: take no page for a later owner's")


def run(args: argparse.Namespace) -> None:
    from blogquality.api.archives import import_into

    if args.url is not None:
        _import_folder(args)
        return
    result = import_into(args.out, args.archives)
    _warn_of(list(map(str, result.damage)))
    if args.json:
        say_json({"collection": str(args.out), **asdict(result)})
        return
    captures, files = counted(result.captures, "capture"), counted(result.files, "file")
    say(f"Imported {captures} from {files} into {args.out}.")
    if result.known_records:
        say(f"It had {counted(result.known_records, 'record')} already.")
    if result.captures:
        say(f"To measure their blogs: blogquality crawl --replay {args.out} --out {args.out}")


def _import_folder(args: argparse.Namespace) -> None:
    from blogquality.api.archives import import_saved_pages

    result = import_saved_pages(args.out, args.archives, args.url, keep_all=args.keep_all)
    _warn_of([f"left out {each.file}: {each.problem}" for each in result.left_out])
    if args.json:
        say_json({"collection": str(args.out), **asdict(result)})
        return
    say(f"Imported {result.captures:,} of {counted(result.files, 'file')} into {args.out}.")
    if result.known_records:
        say(f"It had {result.known_records:,} of them already.")
    if result.copies:
        say(f"{result.copies:,} of them only repeated another.")
    if result.saved_already:
        say(f"For {result.saved_already:,} of them it keeps the version that it had saved.")
    for shown, count in Counter(each.problem for each in result.foreign).items():
        example = next(each.file for each in result.foreign if each.problem == shown)
        say(f"Left out {counted(count, 'file')} with {shown}, such as {example}")
    if result.foreign:
        say("--json lists them. If they are the blog's own, add --keep-all.")
    say(f"It has {counted(result.posts, 'post')} of {result.blog}")
    if result.posts:
        say(f"To read them: blogquality export {args.out} --format site --out site")


def _warn_of(problems: list[str]) -> None:
    warn(problems[:_SHOWN])
    if len(problems) > _SHOWN:
        warn([f"and {len(problems) - _SHOWN:,} more, which --json lists"])
