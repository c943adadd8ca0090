"""Label blogs, train on the labels, and see the model's report."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from blogquality.analysis.changes.timeline import key_for
from blogquality.api.blog_table import BlogTable
from blogquality.api.training import report_of
from blogquality.app.context import given, given_row, workspace
from blogquality.extract.text.words import squeeze

views = Blueprint("review", __name__)
_KEYS = 9
_LABEL_CHARS = 60
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


def label_choices(table: BlogTable) -> list[str]:
    """The labels to offer, in an order that stays the same, since users learn their keys."""
    labels = table.blogs["label"]
    used = set(labels.dropna()) | set(table.model.classes if table.model else ())
    if len(used) < 2 or (labels[~table.is_reviewed].isna().all() and not table.model):
        used |= {"good", "bad"}
    return sorted(used, key=lambda label: (label != "good", label != "bad", label))[:_KEYS]


@views.get("/review")
def review() -> str:
    """Show the next blog to label. `skip` passes over so many, and `url` names one to see again."""
    space = workspace()
    table, skip = space.table, max(0, request.args.get("skip", 0, int))
    waiting = table.least_certain()
    n = given_row(table) if given("url") else waiting[skip % len(waiting)] if len(waiting) else None
    row = None if n is None else table.blog(n)
    return render_template(
        "review.html",
        table=table,
        blog=row,
        detail=row and space.detail(row),
        choices=label_choices(table),
        skip=skip,
        done=int(table.is_reviewed.sum()),
    )


@views.post("/review")
def label() -> Redirect:
    space, text = workspace(), squeeze(given("label"))
    url = space.table.blogs.at[given_row(space.table), "url"]
    if not 0 < len(text) <= _LABEL_CHARS:
        abort(400, f"A label has from 1 to {_LABEL_CHARS} characters.")
    space.set_label(key_for(url), text)
    return redirect(url_for(".review", skip=request.form.get("skip", type=int) or None), 303)


@views.post("/review/undo")
def undo() -> Redirect:
    space = workspace()
    n = space.table.row_of(space.undo() or "")
    return redirect(
        url_for(".review", url=None if n is None else space.table.blogs.at[n, "url"]), 303
    )


@views.get("/model")
def model() -> str:
    space = workspace()
    return render_template(
        "model.html",
        table=space.table,
        labels=space.table.blogs["label"].value_counts().to_dict(),
        has_report=bool(report_of(space.model)),
    )


@views.post("/model")
def retrain() -> Redirect:
    workspace().retrain()
    return redirect(url_for(".model"), 303)


@views.get("/model/report")
def report() -> Response:
    path = report_of(workspace().model)
    if not path:
        abort(404, "There is no report yet.")
    return Response(path.read_bytes(), headers={"Content-Security-Policy": _REPORT_POLICY})
