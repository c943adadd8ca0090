"""Run one of the spiders as `scrapy crawl` would, from any folder."""

import argparse
import os
import re
import sys
from pathlib import Path

from blogquality.errors import UserError
from blogquality.utils.options import SETTING_OPTIONS

_NAMES_CODE = re.compile("PIPELINES|MIDDLEWARES|EXTENSIONS|ADDONS|HANDLERS|PLATFORMS|RESOLVER")


def add_shared(parser: argparse.ArgumentParser) -> None:
    """The options that all three spiders take."""
    add = parser.add_argument
    add("--workers", metavar="N", help="processes to share the hosts among (default: 1)")
    add("--redis", metavar="URL", help="share the work with other machines through this Redis")
    add("--model", metavar="FILE", help="score each blog with this model.json")
    add_settings(parser)


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s",
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting; may be repeated",
    )


def add_allow_local(parser: argparse.ArgumentParser) -> None:
    """For a command whose URLs come from strangers. It passes this on as ALLOW_LOCAL."""
    about = "let the given URLs be at local or private addresses"
    parser.add_argument("--allow-local", action="store_true", help=about)


def settings_of(args: argparse.Namespace) -> dict[str, str]:
    """The settings given with `-s`. The modules that they name can be imported afterwards."""
    if wrong := [setting for setting in args.set if "=" not in setting]:
        name = re.split(r"[\s:]", wrong[0].strip())[0]  # the rest may be a password
        raise UserError(f"-s {name} has no value; write -s NAME=VALUE")
    settings = dict(setting.split("=", 1) for setting in args.set)
    # Only if the user names code: in CI, the current folder may hold a stranger's files.
    if "SCRAPY_SETTINGS_MODULE" in os.environ or any(map(_NAMES_CODE.search, settings)):
        sys.path.append(str(Path.cwd()))
    return settings


def run_spider(name: str, args: argparse.Namespace) -> int:
    """The options that have the names of the spider's arguments become those."""
    given = settings_of(args)
    given |= {v: getattr(args, k) for k, v in SETTING_OPTIONS.items() if getattr(args, k)}
    # As in a Scrapy project, a pipeline's module may lie in the current folder.
    sys.path.append(str(Path.cwd()))
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "blogquality.settings")

    from scrapy.cmdline import execute
    from scrapy.settings import Settings

    from blogquality.crawling.config import ARGUMENTS, HARVEST_ARGUMENTS, WATCH_ARGUMENTS

    settings = Settings()
    settings.setmodule("blogquality.settings", "project")
    settings.setmodule(os.environ["SCRAPY_SETTINGS_MODULE"], "project")
    argv = ["scrapy", "crawl", name, *(["--json"] if args.json else [])]
    arguments = {"blogs": ARGUMENTS, "posts": HARVEST_ARGUMENTS, "watch": WATCH_ARGUMENTS}
    for argument in arguments[name]:
        if (value := getattr(args, argument)) is not None:
            argv += ["-a", f"{argument}={value}"]
    for setting, value in given.items():
        argv += ["-s", f"{setting}={value}"]
    try:
        execute(argv, settings)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0
