"""What the commands share: their usual arguments, and how they print."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from blogquality.errors import harmless
from blogquality.utils.periods import period

_Options = TypeVar("_Options")
_MODELS = {
    "default": "ensemble",
    "nb": "naive_bayes",
    "bayes": "naive_bayes",
    "naivebayes": "naive_bayes",
}


def comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def add_limit(parser: argparse.ArgumentParser, default: int) -> None:
    def number(text: str) -> int:
        if int(text) < 1:
            raise ValueError(text)
        return min(int(text), 2**31 - 1)

    about = f"list at most so many (default: {default})"
    parser.add_argument("--limit", type=number, default=default, metavar="N", help=about)


def add_time(parser: argparse.ArgumentParser) -> None:
    add, modes = parser.add_argument, ("recent", "nearest", "coherent", "exact")
    add("--at", type=period, metavar="DATE", help="only each page's version of that time")
    add("--mode", choices=modes, default="recent", help="how that is chosen (default: recent)")


def add_drop(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--drop",
        action="append",
        default=[],
        metavar="GLOB",
        help="leave out columns; may be repeated",
    )


def add_training(parser: argparse.ArgumentParser) -> None:
    def model(text: str) -> str:
        name = text.lower().replace("-", "_")
        return _MODELS.get(name, name)

    def seed(text: str) -> int:
        return int(text) % 2**31

    add = parser.add_argument
    add("tables", nargs="+", type=Path, metavar="TABLE", help="a collection, or a CSV or ARFF file")
    add(
        "--model",
        type=model,
        choices=("ensemble", "j48", "naive_bayes"),
        default="ensemble",
        help="default: ensemble",
    )
    add("--target", metavar="COLUMN", help="the column to predict (default: label)")
    add(
        "--classes", type=comma_list, default=[], metavar="A,B", help="use only these classes' rows"
    )
    add("--positive", metavar="LABEL", help="the class whose probability is the score")
    add(
        "--features",
        type=str.lower,
        choices=("all", "measured", "thesis"),
        help="the columns to learn from; measured leaves out judged_* "
        "(default: all to train an ensemble, otherwise measured)",
    )
    add_drop(parser)
    add(
        "--seed", type=seed, default=1, metavar="N", help="for the folds and the model (default: 1)"
    )


def options_of(args: argparse.Namespace, declared: Callable[..., _Options]) -> _Options:
    """Fill a dataclass or a TypedDict with the arguments that are named as its fields."""
    return declared(**{name: getattr(args, name) for name in declared.__annotations__})


def say(*lines: str) -> None:
    for line in lines:
        print(harmless(line))


def say_written(*paths: Path | None) -> None:
    say(*(f"Wrote {path}." for path in paths if path))


def say_json(data: object) -> None:
    print(json.dumps(data, allow_nan=False))


def say_table(rows: Sequence[Sequence[object]]) -> None:
    say(*table_lines(rows))


def table_lines(rows: Sequence[Sequence[object]]) -> list[str]:
    from rich.cells import cell_len, set_cell_size

    cells = [[harmless(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {harmless(warning)}", file=sys.stderr)


def approximate(missing: Sequence[str]) -> str:
    return (
        f"The rendering is approximate: the archive lacks {len(missing):,} of its style sheets and "
        "images. A crawl with --assets archives them."
    )
