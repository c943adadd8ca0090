"""Choose the good label and the keys, train on the labels, and see the model's report."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from blogquality.api.training import report_of
from blogquality.app.context import given, sentence, workspace
from blogquality.app.review import queue_arguments
from blogquality.errors import UserError

views = Blueprint("model", __name__)
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


@views.get("/model")
def model(problem: str | None = None) -> str:
    space = workspace()
    return render_template(
        "model.html",
        training=space.training,
        table=space.table,
        labels=space.table.label_counts,
        has_report=bool(report_of(space.model)),
        problem=problem,
    )


@views.post("/model")
def retrain() -> Redirect:
    workspace().retrain()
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
