"""Judge proposed blogs by rules. Exits 0 if all pass, 3 if one fails, else 4 if one is unknown."""

import argparse
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.spider import add_allow_local, add_settings, settings_of
from blogquality.cli.terminal import say
from blogquality.errors import FAILED, CrawlFailed, UserError, complain

_FAILS, _NOT_JUDGED = 3, 4


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("urls", nargs="+", metavar="URL", help="a blog's or a feed's URL")
    add("--rules", type=Path, metavar="FILE", help="a TOML file (default: the small-web example)")
    add("--listed", type=Path, metavar="FILE", help="fail a blog that this list already has")
    add("--markdown", action="store_true", help="print Markdown, for a review")
    add_allow_local(parser)
    add_settings(parser)


def run(args: argparse.Namespace) -> int:
    if args.json and args.markdown:
        raise UserError("give either --json or --markdown")
    settings = settings_of(args)

    from blogquality.analysis.curation.rules import FAIL, UNKNOWN
    from blogquality.analysis.curation.vetting_report import markdown_lines, plain_lines
    from blogquality.api.vetting import vet

    try:
        vettings = vet(args.urls, args.rules, args.listed, settings, allow_local=args.allow_local)
    except CrawlFailed as failure:
        return complain(str(failure), FAILED)
    try:
        if args.json:  # GitHub Actions takes `##[` for a command, anywhere in a line
            print(json.dumps(list(map(asdict, vettings))).replace("##[", r"#\u0023["))
        else:
            say(*(markdown_lines if args.markdown else plain_lines)(vettings))
        sys.stdout.flush()
    except BrokenPipeError:  # under `| head`, the status must still be the verdict
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    verdicts = {vetting.verdict for vetting in vettings}
    return _FAILS if FAIL in verdicts else _NOT_JUDGED if UNKNOWN in verdicts else 0
