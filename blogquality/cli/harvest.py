"""Fetch every post of some blogs. Run it again to resume, or to fetch what is new or changed."""

import argparse

from blogquality.cli.spider import add_shared, run_spider


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("seeds", nargs="?", metavar="SEEDS|DIR", help="seeds as for crawl, or a collection")
    add("--out", metavar="DIR", help="the collection to make or add to (default: DIR itself)")
    add("--only", metavar="A,B", help="only the blogs with these labels")
    add("--label", metavar="NAME", help="a label for the seeds that have none")
    add("--assets", action="store_const", const=1, help="save images, style sheets and fonts too")
    add(
        "--text-only",
        action="store_const",
        const=1,
        help="fetch no page of a post that an API or a feed has whole",
    )
    add("--max-posts", metavar="N", help="stop at this many posts of a blog (default: all)")
    add(
        "--archive",
        metavar="wayback|URL",
        help="read from the Wayback Machine or a pywb collection, in place of the live web",
    )
    add("--until", metavar="DATE", help="with --archive: the blog's last day (default: find it)")
    add_shared(parser)


def run(args: argparse.Namespace) -> int:
    return run_spider("posts", args)
