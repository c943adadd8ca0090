"""Choose the good label and the keys, train on the labels, and see the model's report."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from blogquality.analysis.learning.cleansing import MIN_CLASS_SITES, MIN_ROWS
from blogquality.api.blog_table import BlogTable
from blogquality.api.training import report_of
from blogquality.app.context import given, sentence, workspace
from blogquality.app.review import queue_arguments
from blogquality.errors import UserError

views = Blueprint("model", __name__)
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


def lacking_labels(table: BlogTable) -> str | None:
    """Why there is nothing to train on yet, if so."""
    counts = table.blogs["label"].value_counts()
    usable = counts[counts >= MIN_CLASS_SITES]
    if len(usable) > 1 and usable.sum() >= MIN_ROWS:
        return None
    has = ", ".join(f"{count} {label}" for label, count in counts.items()) or "none yet"
    return (
        f"A model needs {MIN_ROWS} labelled blogs, with {MIN_CLASS_SITES} or more under each of "
        f"two labels. You have {has}; label some more under Review."
    )


@views.get("/model")
def model(problem: str | None = None) -> str:
    space = workspace()
    return render_template(
        "model.html",
        training=space.training,
        table=space.table,
        labels=space.table.blogs["label"].value_counts().to_dict(),
        has_report=bool(report_of(space.model)),
        problem=problem,
    )


@views.post("/model")
def retrain() -> Redirect:
    space = workspace()
    if problem := lacking_labels(space.table):
        space.training_problem = problem
    else:
        space.retrain()
    return _back("trained")


@views.post("/model/labels")
def choose() -> Redirect | tuple[str, int]:
    """Take the good label, or the labels of the number keys."""
    space = workspace()
    try:
        with space.changing_review() as labelling:
            if "key" in request.form:
                labelling.choose_keys(request.form.getlist("key"), space.table.labels)
            if "good" in request.form:
                labelling.choose_good(given("good"), space.table.labels)
    except UserError as error:
        return model(sentence(error)), 400
    return _back("chosen")


def _back(did: str) -> Redirect:
    if given("from") == "review":
        url = given("url") or None
        return redirect(url_for("review.review", url=url, did=did, **queue_arguments()), 303)
    return redirect(url_for(".model", did=did if did == "chosen" else None), 303)


@views.get("/model/report")
def report() -> Response:
    path = report_of(workspace().model)
    if not path:
        abort(404, "There is no report yet.")
    return Response(path.read_bytes(), headers={"Content-Security-Policy": _REPORT_POLICY})
