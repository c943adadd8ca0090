"""Write a collection's features, its posts or its archive, in a format for other programs."""

import argparse
from pathlib import Path

from blogquality.cli.terminal import add_drop, comma_list, say, say_json, warn
from blogquality.errors import UserError
from blogquality.exports.dataset.exclusions import EXCLUSIONS, option_for
from blogquality.exports.formats import FORMATS, name_of
from blogquality.utils.messages import listed

_NAMES = list(dict.fromkeys(map(name_of, FORMATS)))


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tables", nargs="+", type=Path, metavar="DIR", help="collections or tables, to be joined")
    add("--out", type=Path, required=True, metavar="FILE", help="the file or folder to write")
    add("--format", choices=_NAMES, help="default: by the file's ending")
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
        "--blog",
        action="append",
        default=[],
        metavar="URL",
        help="only this blog's posts or captures; can be repeated",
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
    for reason, description in EXCLUSIONS.items():
        add(
            option_for(reason),
            action="append_const",
            const=reason,
            dest="included",
            default=[],
            help=f"dataset: keep {description}",
        )


def run(args: argparse.Namespace) -> None:
    from blogquality.api.exporting import export
    from blogquality.exports.selection import Selection

    kind = _kind(args)
    selection = Selection(
        args.tables,
        only=args.only,
        blog_urls=args.blog,
        drop=args.drop if FORMATS[kind].has_columns else (),
        thesis_features=args.features == "thesis",
        thesis_names=args.names == "thesis",
        keep_text=args.keep_text,
        labels=args.labels,
        included=args.included,
        warn=warn,
    )
    summary = export(selection, args.out, kind)
    if args.json:
        say_json({"file": str(args.out), "format": name_of(kind), **summary.data})
    else:
        say(*summary.lines)


def _kind(args: argparse.Namespace) -> str:
    """The key in `FORMATS` that the options ask for."""
    kind: str = args.format or args.out.suffix[1:].lower()
    if kind not in _NAMES:
        raise UserError(f"cannot tell a format from {args.out}; add --format {'|'.join(_NAMES)}")
    if args.features == "thesis" and (args.posts or not FORMATS[kind].has_columns):
        tables = listed([name for name, each in FORMATS.items() if each.has_columns])
        raise UserError(f"--features is for a table of blogs, as {tables}; leave it out")
    if args.included and kind != "dataset":
        option = option_for(args.included[0])
        raise UserError(f"{option} is for --format dataset, and {kind} has all; leave it out")
    of_posts = {name_of(key): key for key, each in FORMATS.items() if each.holds == "posts"}
    if args.posts and kind not in of_posts:
        names = "|".join(sorted(of_posts))
        raise UserError(f"posts cannot be written as {kind}; add --format {names}")
    if args.blog and not args.posts and FORMATS[kind].holds == "blogs":
        raise UserError(f"--blog chooses posts, and {kind} is a table of blogs; leave it out")
    return of_posts[kind] if args.posts else kind
