"""Visit the seeds, and write their blogs' features and a WARC. Run it again to resume."""

import argparse
import os
import sys
from pathlib import Path

from blogquality.cli.terminal import add_json
from blogquality.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "seeds",
        nargs="?",
        metavar="SEEDS",
        help="a text, CSV, xlsx or OPML file, or URLs with commas",
    )
    add("--out", metavar="DIR", help="the collection (default: output/<the seed file's stem>)")
    add("--label", metavar="NAME", help="a label for the seeds that have none")
    add("--replay", metavar="PATH", help="read this collection's WARC files, not the network")
    add("--retry", action="store_const", const=1, help="visit the temporary failures again")
    add("--strict", action="store_const", const=1, help="accept only pages with an alternate link")
    add("--max-posts", metavar="N", help="posts to sample from each blog (default: 3)")
    add("--max-tags", metavar="N", help="topic pages to sample from each blog (default: 8)")
    add(
        "-s",
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting; may be repeated",
    )
    add("--discover", metavar="N", help="follow links until N more blogs are found")
    add("--strategy", metavar="NAME", help="for discovery: best (the default), random or breadth")
    add("--language", metavar="A,B", help="keep only the discovered blogs in these languages")
    add("--sample", metavar="N", help="crawl only N of the seeds, drawn at random")
    add("--seed", dest="random_seed", metavar="N", help="for random choices (default: 1)")
    add("--workers", metavar="N", help="processes to share the hosts among (default: 1)")
    add("--redis", metavar="URL", help="share the crawl with other machines through this Redis")
    add("--model", metavar="FILE", help="score each blog with this model.json")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    if wrong := [setting for setting in args.set if "=" not in setting]:
        raise UserError(f"-s {wrong[0]} has no value; write -s NAME=VALUE")
    # As in a Scrapy project, a pipeline's module may lie in the current folder.
    sys.path.append(str(Path.cwd()))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "blogquality.settings")

    from scrapy.cmdline import execute
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("blogquality.settings", "project")
    settings.setmodule(os.environ["SCRAPY_SETTINGS_MODULE"], "project")
    settings.set("RETRY_HINT", "--retry")

    # Only now: the settings module prepares the process before numpy is loaded.
    from blogquality.options import ARGUMENTS

    argv = ["scrapy", "crawl", "blogs", *(["--json"] if args.json else [])]
    for name in ARGUMENTS:
        if (value := getattr(args, name)) is not None:
            argv += ["-a", f"{name}={value}"]
    named = {"MODEL": args.model, "REDIS_URL": args.redis}
    for setting in (*args.set, *(f"{name}={value}" for name, value in named.items() if value)):
        argv += ["-s", setting]
    try:
        execute(argv, settings)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
