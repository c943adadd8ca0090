"""Test two pages for the same text and the same template, or list a collection's groups."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from blogquality.cli.terminal import add_limit, say, say_json, say_table
from blogquality.errors import UserError
from blogquality.utils.messages import counted
from blogquality.utils.periods import period

if TYPE_CHECKING:
    from blogquality.api.similarity import Markup

_MEMBERS_SHOWN = 8
_GROUPS = {"near_duplicates": "near-duplicate pages", "templates": "blogs that share a template"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("one", metavar="A|DIR", help="an HTML file or a capture; or a collection alone")
    add("other", nargs="?", metavar="B", help="another")
    add(
        "--collection", type=Path, metavar="DIR", help="where captures are, written URL or URL@DATE"
    )
    add_limit(parser, 20)


def run(args: argparse.Namespace) -> None:
    if args.other is None:
        _list_groups(Path(args.one), args)
        return
    from blogquality.api.similarity import all_similarities

    found = all_similarities(*(_page(given, args.collection) for given in (args.one, args.other)))
    if args.json:
        verdicts = {question: bool(next(iter(each.values()))) for question, each in found.items()}
        tests = {
            n: vars(r) | {"alike": bool(r)} for each in found.values() for n, r in each.items()
        }
        say_json(verdicts | tests)
        return
    say_table(
        [
            (
                question.replace("_", " "),
                f"by {name}",
                "yes" if result else "no",
                f"{result.value:.2f}, from {result.threshold}",
            )
            for question, each in found.items()
            for name, result in each.items()
        ]
    )


def _page(given: str, collection: Path | None) -> "Markup":
    """Read an argument as a file's name, or as a capture written URL or URL@DATE."""
    from blogquality.api.changes import find_capture

    if collection is None and "://" in given:
        raise UserError(f"{given} is not fetched; add --collection DIR to take its capture")
    if collection is None or ("://" not in given and Path(given).is_file()):
        return Path(given)
    url, _, date = given.rpartition("@")
    try:
        when = period(date)
    except ValueError:
        url, when = given, None
    return find_capture(collection, url, when)


def _list_groups(folder: Path, args: argparse.Namespace) -> None:
    from blogquality.api.related import similar_groups

    if not folder.is_dir():
        raise UserError(f"{folder} is no collection; name one, or two pages")
    found = similar_groups(folder)
    if args.json:
        say_json(found)
        return
    for kind, groups in found.items():
        ending = "; --json lists all." if groups else "."
        say(f"{counted(len(groups), 'group')} of {_GROUPS[kind]}{ending}")
        for first, *others in groups[: args.limit]:
            say("", f"{1 + len(others):>5}  {first}")
            say(*(f"       {url}" for url in others[: _MEMBERS_SHOWN - 1]))
        say("")
