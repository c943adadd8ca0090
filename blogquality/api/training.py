"""Train and evaluate models on labelled blogs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from blogquality.analysis.learning.cleansing import CleansedTable, cleanse
from blogquality.analysis.learning.comparison import compare
from blogquality.analysis.learning.evaluation import KEPT, Tracker
from blogquality.analysis.learning.training import EVALUATION, REPORT, train
from blogquality.errors import UserError
from blogquality.storage.folder import MODEL_FILE, MODEL_FOLDER
from blogquality.storage.labels import label_key
from blogquality.storage.review import ReviewState
from blogquality.tables.overwriting import check_place
from blogquality.tables.reading import read_tables
from blogquality.utils.progress import tracked

_FOLDS_BAR: Tracker = partial(tracked, title="Cross-validating")


@dataclass(frozen=True)
class TrainingOptions:
    """What to learn from which rows and columns: the options that `train` and `compare` share."""

    tables: Sequence[Path]
    model: str = "ensemble"
    target: str | None = None
    positive: str | None = None
    classes: Sequence[str] = ()
    drop: Sequence[str] = ()
    seed: int = 1
    features: str | None = None
    """`all`, `measured` or `thesis`. By default only `train`'s ensemble sees the judgement, which
    was fitted to labels: an experiment that learns from it may find those labels again."""


@dataclass(frozen=True)
class TrainedModel:
    """The outcome of training: the model's file, and the content of evaluation.json."""

    file: Path
    evaluation: dict[str, Any]
    tree_leaves: int
    """The number of leaves of the decision tree that the report shows."""


def train_model(
    options: TrainingOptions,
    out: Path | None = None,
    *,
    features_kept: Sequence[int] = KEPT,
    warn: Callable[[list[str]], None] = lambda _: None,
    track: Tracker = _FOLDS_BAR,
    on_model: Callable[[], None] | None = None,
) -> TrainedModel:
    """Train a model into the folder `out`, by default the collection's own `model`.

    Each number in `features_kept` is a point on the report's curve, and costs ten more models.
    `warn` hears of doubts about the data before the slow work starts. `on_model` is called as
    soon as the model can be used, before it is evaluated.
    """
    frame, out = read_tables(options.tables, options.drop), out or _own_folder(options.tables)
    cleansed = _cleansed(frame, options, "all" if options.model == "ensemble" else "measured")
    file = out / MODEL_FILE
    for name in (MODEL_FILE, EVALUATION, REPORT):
        check_place(out / name, options.tables, is_model=True)
        if (out / name).is_dir():
            raise UserError(f"will not write over the folder {out / name}; give another --out")
    out.mkdir(parents=True, exist_ok=True)
    warn(cleansed.warnings)
    evaluation, tree = train(
        cleansed, out, options.model, options.seed, track, features_kept, on_model
    )
    warn(evaluation["warnings"][len(cleansed.warnings) :])
    return TrainedModel(file, evaluation, sum(1 for _ in tree.root.leaves()))


def compare_groups(options: TrainingOptions, by: str) -> dict[str, Any]:
    """Train a model for each value of the column `by`, and test each on every group."""
    cleansed = _cleansed(read_tables(options.tables, options.drop), options, "measured")
    return compare(cleansed, by, options.model, options.seed, partial(tracked, title="Training"))


def report_of(model_file: Path | None) -> Path | None:
    """The report.html that training wrote beside a model, if it is there."""
    report = model_file and model_file.with_name(REPORT)
    return report if report and report.is_file() else None


def _cleansed(frame: Any, options: TrainingOptions, default_features: str) -> CleansedTable:
    """By default the score is the probability of the label that was called good in review."""
    features = options.features or default_features
    cleansed = cleanse(frame, options.target, options.positive, options.classes, features)
    if options.positive is None and cleansed.target == "label":
        chosen = (ReviewState.read(table).good for table in options.tables)
        keys = list(map(label_key, cleansed.data.classes))
        good = (keys.index(label_key(k)) for k in chosen if k and label_key(k) in keys)
        cleansed.positive = next(good, cleansed.positive)
    return cleansed


def _own_folder(tables: Sequence[Path]) -> Path:
    if len(tables) > 1 or not tables[0].is_dir():
        raise UserError("only a single collection has a place for its model; add --out DIR")
    return tables[0] / MODEL_FOLDER
