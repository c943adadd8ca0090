"""The `blogquality` command. Each module here imports what it needs only when it runs."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from blogquality import __version__
from blogquality.cli import (
    categorize,
    check,
    compare,
    crawl,
    diff,
    export,
    harvest,
    import_,
    merge,
    query,
    rank,
    related,
    score,
    search,
    segment,
    serve,
    shortlist,
    similar,
    train,
    watch,
)
from blogquality.errors import FAILED, INTERRUPTED, MISTAKE, UserError, complain
from blogquality.utils.options import called_from
from blogquality.utils.process import prepare_process

COMMANDS = (
    *(
        crawl,
        shortlist,
        harvest,
        import_,
        merge,
        export,
        train,
        score,
        compare,
        check,
        rank,
        related,
    ),
    *(query, search, categorize, similar, segment, diff, watch, serve),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see {self.prog} --help")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="blogquality", description="Find, measure and archive blogs.")
    parser.add_argument("--version", action="version", version=f"blogquality {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMANDS:
        name, about = module.__name__.rpartition(".")[2].rstrip("_"), module.__doc__
        command = commands.add_parser(name, help=about, description=about)
        module.configure(command)
        command.set_defaults(run=module.run, command=command.prog)
    return parser


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """A search takes any words, even those that start with a hyphen."""
    parser = build_parser()
    args, rest = parser.parse_known_args(argv)
    if "words" in args and not any(re.match(r"--[a-z]", word) for word in rest):
        args.words += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parse(argv)
        prepare_process()
        with called_from(args.command):
            status: int = args.run(args)
    except UserError as error:
        return complain(str(error), MISTAKE)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        is_mistake = isinstance(error, PermissionError | FileExistsError | NotADirectoryError)
        where = f"{error.filename}: " if error.filename else ""
        return complain(f"{where}{error.strerror or error}", MISTAKE if is_mistake else FAILED)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status
