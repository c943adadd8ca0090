"""report.html: one page that needs nothing else."""

from importlib.resources import files
from typing import Any

import jinja2

from blogquality.analysis.learning import charts
from blogquality.analysis.learning.dataset import Dataset
from blogquality.analysis.learning.j48 import J48
from blogquality.tables.declared import explanation_of

_DISTRIBUTIONS = 9
# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8a00", "#777777")


def with_interval(estimate: dict[str, Any]) -> str:
    if estimate["value"] is None:
        return "none"
    return "{value:.3f} ({low:.2f} to {high:.2f})".format(**estimate)


def render_report(evaluation: dict[str, Any], data: Dataset, tree: J48) -> str:
    index = {attribute.name: n for n, attribute in enumerate(data.attributes)}
    leaders = [index[row["feature"]] for row in evaluation["information_gain"][:_DISTRIBUTIONS]]
    boxes = charts.tree_boxes(tree, data.attributes, data.classes)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["interval"] = with_interval
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    return environment.from_string(source).render(
        e=evaluation,
        classes=[(n, name) for n, name in enumerate(data.classes) if name in evaluation["classes"]],
        colour=lambda n: _COLOURS[n % len(_COLOURS)],
        meaning=explanation_of,
        boxes=boxes,
        tree_size=(max(box.x + box.width for box in boxes) + 4, boxes[-1].y + 18),
        tree_text=tree.text(data.attributes, data.classes),
        distributions=[charts.distribution(data, n) for n in leaders],
        curve=charts.curve_points(evaluation["by_features_kept"]),
    )
