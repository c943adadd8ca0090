"""From a cleansed table to a model's folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from blogquality.analysis.learning.cleansing import CleansedTable
from blogquality.analysis.learning.evaluation import KEPT, Tracker, evaluate
from blogquality.analysis.learning.j48 import J48
from blogquality.analysis.learning.model import Model
from blogquality.analysis.learning.report import render_report
from blogquality.storage.files import replacing, write_json
from blogquality.storage.folder import MODEL_FILE

EVALUATION, REPORT = "evaluation.json", "report.html"


def train(
    cleansed: CleansedTable,
    out: Path,
    kind: str = "ensemble",
    seed: int = 1,
    track: Tracker = iter,
    kept: Sequence[int] = KEPT,
    on_model: Callable[[], None] | None = None,
) -> tuple[dict[str, Any], J48]:
    """Evaluate and train a model, and write its three files into the existing folder `out`.

    Returns the evaluation, and the decision tree that the report shows. With `on_model` the model
    is written first, and that is called before the evaluation, which takes ten times as long.
    """
    data = cleansed.data
    model = Model.train(cleansed, kind, seed)
    if on_model:
        for outdated in (EVALUATION, REPORT):
            (out / outdated).unlink(missing_ok=True)
        model.save(out / MODEL_FILE)
        on_model()
    evaluation = evaluate(cleansed, kind, seed, track, kept)
    tree = model.classifier if isinstance(model.classifier, J48) else J48.fit(data, seed)
    evaluation["tree"] = tree.text(data.attributes, data.classes)
    write_json(out / EVALUATION, evaluation)
    with replacing(out / REPORT) as file:
        file.write(render_report(evaluation, data, tree))
    if not on_model:
        model.save(out / MODEL_FILE)
    return evaluation, tree
