"""Learn what tells the labels apart; write model.json, evaluation.json and report.html."""

import argparse
from pathlib import Path
from typing import Any

from blogquality.cli.terminal import add_training, options_of, say, say_json, say_table, warn
from blogquality.utils.messages import listed

_SHOWN_FEATURES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    add_training(parser)
    about = "the model's folder (default: model, within the one collection given)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=about)


def run(args: argparse.Namespace) -> None:
    from blogquality.api.training import TrainingOptions, train_model

    trained = train_model(options_of(args, TrainingOptions), args.out, warn=warn)
    evaluation = trained.evaluation
    if args.json:
        say_json(evaluation)
        return
    _say_data(evaluation)
    if args.model == "j48":
        say("", *evaluation["tree"].splitlines(), "", f"Leaves: {trained.tree_leaves}")
    _say_results(evaluation)
    say(
        "",
        f"Wrote {trained.file}, evaluation.json and report.html.",
        f"Scores are the probability of {evaluation['positive']}; --positive names another class.",
    )


def _say_data(e: dict[str, Any]) -> None:
    counts = ", ".join(f"{n:,} {name}" for name, n in e["class_counts"].items())
    say(f"{e['model']} on {e['rows']:,} rows ({counts}) and {e['features']} features.", *e["notes"])
    say(*(f"Dropped as {reason}: {listed(names)}." for reason, names in e["dropped"].items()))


def _say_results(e: dict[str, Any]) -> None:
    from blogquality.analysis.learning.report import with_interval

    titles = {"auc": "AUC", "balanced_accuracy": "balanced accuracy", "accuracy": "accuracy"}
    say("", f"{e['folds']}-fold cross-validation, with 95% intervals:")
    say_table(
        [("", "model", "always the majority")]
        + [(t, with_interval(e[k]), f"{e['baseline'][k]['value']:.3f}") for k, t in titles.items()]
    )
    say("")
    say_table(
        [("is, taken for", *e["classes"], "precision", "recall")]
        + [
            (name, *row, with_interval(own["precision"]), with_interval(own["recall"]))
            for (name, own), row in zip(e["classes"].items(), e["confusion"], strict=True)
        ]
    )
    say("", "Information gain, in bits:")
    say_table(
        [(f"{row['bits']:.3f}", row["feature"]) for row in e["information_gain"][:_SHOWN_FEATURES]]
    )
    say("")
    curve = e["by_features_kept"]
    say_table(
        [
            ("features kept", *(p["features"] for p in curve)),
            ("AUC", *(f"{p['auc']:.3f}" for p in curve)),
        ]
    )
