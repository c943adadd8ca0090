"""Label blogs, train on the labels, and see the model's report."""

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from blogquality.analysis.changes.timeline import key_for
from blogquality.analysis.learning.training import REPORT
from blogquality.app.context import given, given_row, workspace
from blogquality.app.portrait import Portrait
from blogquality.app.sheet import Sheet
from blogquality.extract.text.words import squeeze

views = Blueprint("review", __name__)
_KEYS = 9
_LABEL_CHARS = 60
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"


def label_choices(sheet: Sheet) -> list[str]:
    """In an order that does not change as labels are given, since hands learn their keys."""
    labels = sheet.blogs["label"]
    used = set(labels.dropna()) | set(sheet.model.classes if sheet.model else ())
    if len(used) < 2 or (labels[~sheet.is_reviewed].isna().all() and not sheet.model):
        used |= {"good", "bad"}
    return sorted(used, key=lambda label: (label != "good", label != "bad", label))[:_KEYS]


@views.get("/review")
def review() -> str:
    """`skip` is how many of the least certain to pass over, and `url` names a blog to see again."""
    space = workspace()
    sheet, skip = space.sheet, max(0, request.args.get("skip", 0, int))
    waiting = sheet.least_certain()
    n = given_row(sheet) if given("url") else waiting[skip % len(waiting)] if len(waiting) else None
    row = None if n is None else sheet.blog(n)
    return render_template(
        "review.html",
        sheet=sheet,
        blog=row,
        portrait=row and Portrait(space, row),
        choices=label_choices(sheet),
        skip=skip,
        done=int(sheet.is_reviewed.sum()),
    )


@views.post("/review")
def label() -> Redirect:
    space, text = workspace(), squeeze(given("label"))
    url = space.sheet.blogs.at[given_row(space.sheet), "url"]
    if not 0 < len(text) <= _LABEL_CHARS:
        abort(400, f"A label has from 1 to {_LABEL_CHARS} characters.")
    space.set_label(key_for(url), text)
    return redirect(url_for(".review", skip=request.form.get("skip", type=int) or None), 303)


@views.post("/review/undo")
def undo() -> Redirect:
    space = workspace()
    n = space.sheet.row_of(space.undo() or "")
    return redirect(
        url_for(".review", url=None if n is None else space.sheet.blogs.at[n, "url"]), 303
    )


@views.get("/model")
def model() -> str:
    space = workspace()
    return render_template(
        "model.html",
        sheet=space.sheet,
        labels=space.sheet.blogs["label"].value_counts().to_dict(),
        has_report=bool(space.model and space.model.with_name(REPORT).is_file()),
    )


@views.post("/model")
def retrain() -> Redirect:
    workspace().retrain()
    return redirect(url_for(".model"), 303)


@views.get("/model/report")
def report() -> Response:
    path = workspace().model
    if not path or not path.with_name(REPORT).is_file():
        abort(404, "There is no report yet.")
    return Response(
        path.with_name(REPORT).read_bytes(), headers={"Content-Security-Policy": _REPORT_POLICY}
    )
