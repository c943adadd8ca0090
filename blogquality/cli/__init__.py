"""The `blogquality` command. Each module here imports what it needs only when it runs."""

import argparse
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

from blogquality import __version__
from blogquality.errors import FAILED, INTERRUPTED, MISTAKE, UserError, complain
from blogquality.utils.options import called_from
from blogquality.utils.process import prepare_process

COMMANDS = {
    "everyday": ("crawl", "shortlist", "harvest", "export", "serve"),
    "keep a directory": ("vet", "tend", "check", "watch", "related", "categorize", "merge"),
    "study blogs": ("query", "search", "rank", "similar", "train", "score", "compare"),
    "archives and their pages": ("import", "diff", "segment"),
}
"""The commands by task, as `--help` lists them. Each is a module with `configure` and `run`."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see {self.prog} --help")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="blogquality",
        description="Find, measure and archive blogs.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"blogquality {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, help="one of those below")
    lines, width = [], max(40, shutil.get_terminal_size().columns - 2)
    for task, names in COMMANDS.items():
        lines.append(f"\n{task}:")
        for name in names:
            module = import_module(f"{__name__}.{name}{'_' if iskeyword(name) else ''}")
            command = commands.add_parser(name, description=module.__doc__)
            module.configure(command)
            if name != "serve":
                command.add_argument("--json", action="store_true", help="print the result as JSON")
            command.set_defaults(run=module.run, command=command.prog)
            about = str(module.__doc__).partition(". ")[0].removesuffix(".")
            lines += textwrap.wrap(f"  {name:<12}{about}", width, subsequent_indent=" " * 14)
    parser.epilog = "\n".join([*lines, "\nFor a command's options: blogquality COMMAND --help"])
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
            return args.run(args) or 0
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
