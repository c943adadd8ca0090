"""Train a model for each language or other group, and try each on the others."""

import argparse

from blogquality.cli.terminal import add_training, options_of, say, say_json, say_table, warn
from blogquality.utils.messages import listed


def configure(parser: argparse.ArgumentParser) -> None:
    add_training(parser)
    parser.add_argument("--by", default="language", metavar="COLUMN", help="default: language")


def run(args: argparse.Namespace) -> None:
    from blogquality.api.training import TrainingOptions, compare_groups

    result = compare_groups(options_of(args, TrainingOptions), args.by)
    warn(result["warnings"])
    if args.json:
        say_json(result)
        return
    groups = result["groups"]
    say(*result["notes"])
    if result["too_small"]:
        small = listed([f"{name} ({rows})" for name, rows in result["too_small"].items()], 10)
        say(f"Too few rows of two classes: {small}.")
    say("", "AUC of each group's model on each group. Its own is cross-validated; chance is 0.5.")
    say_table(
        [("trained on", "rows", *groups)]
        + [
            (name, groups[name], *("none" if auc is None else f"{auc:.3f}" for auc in row.values()))
            for name, row in result["auc"].items()
        ]
    )
    say("", "Information gain of each group's best features, in bits:")
    gains = result["information_gain"].items()
    say_table(
        [("", *groups)] + [(name, *(f"{b:.3f}" for b in bits.values())) for name, bits in gains]
    )
