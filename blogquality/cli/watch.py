"""Keep a collection fresh within a budget, and report blogs that died, moved or changed."""

import argparse

from blogquality.cli.spider import add_shared, run_spider


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("out", metavar="DIR", help="a collection")
    add("--once", action="store_const", const=1, help="make one round and exit, as for cron")
    add("--all", action="store_const", const=1, help="check every blog, due or not")
    add("--budget", metavar="N", help="requests in each round (default: 10000)")
    add("--interval", metavar="SECONDS", help="from one round to the next (default: 3600)")
    add(
        "--weight",
        metavar="NAME",
        help="whom a short budget favours: rank (the default), score, quality or none",
    )
    add("--assets", action="store_const", const=1, help="archive style sheets and images too")
    add_shared(parser)


def run(args: argparse.Namespace) -> int:
    return run_spider("watch", args)
