"""Recheck a list of blogs, and mend what has moved, ended or is listed twice."""

import argparse
from pathlib import Path

from blogquality.cli.spider import add_allow_local, add_settings, settings_of
from blogquality.cli.terminal import say, say_json, say_written
from blogquality.errors import FAILED, CrawlFailed, complain


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("list", type=Path, metavar="LIST", help="a text, CSV or OPML file of blogs or feeds")
    add("--out", type=Path, metavar="DIR", help="keeps the history (default: output/NAME)")
    add("--rules", type=Path, metavar="FILE", help="report the blogs that fail these rules")
    add("--write", action="store_true", help="change the list, and not only print the changes")
    add("--report", type=Path, metavar="FILE", help="write Markdown for a pull request")
    add_allow_local(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_of(args)

    from blogquality.api.tending import tend_list

    try:
        plan = tend_list(
            args.list,
            args.out,
            rules_file=args.rules,
            write=args.write,
            report=args.report,
            settings=settings,
            allow_local=args.allow_local,
        )
    except CrawlFailed as failure:
        return complain(str(failure), FAILED)
    if args.json:
        say_json(plan.to_json())
        return 0
    say(*plan.lines())
    if plan.has_changes and not plan.is_written:
        say("The list is unchanged. Add --write to change it.")
    say_written(args.list if plan.is_written else None, args.report)
    return 0
