"""The tables of blogs and of rejections, and a selection's export."""

import tempfile
from pathlib import Path

import pandas as pd
from flask import Blueprint, Response, abort, render_template, request

from blogquality.analysis.changes.timeline import key_for
from blogquality.app.context import given, paged, workspace
from blogquality.app.sheet import Sheet, records
from blogquality.tables.exporting import export

views = Blueprint("listing", __name__)
_FILTERED = ("language", "label", "verdict")
_SHOWN = (
    "title",
    "language",
    "label",
    "score",
    "verdict",
    "feed_entry_count",
    "feed_last_post_age_days",
)
_TYPES = {
    "opml": "text/x-opml",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def _order(sheet: Sheet) -> tuple[str, bool]:
    """Text goes from A on, and numbers from the highest."""
    usual = "score" if sheet.blogs["score"].notna().any() else "title"
    sort = given("sort") if given("sort") in sheet.blogs else usual
    return sort, given("order") == "asc" if given("order") else sheet.blogs[sort].dtype != float


def _selection(sheet: Sheet) -> pd.Index:
    sort, ascending = _order(sheet)
    equal = {name: given(name) for name in _FILTERED if given(name)}
    least = request.values.get("least", type=float)
    return sheet.select(given("q"), equal, least, sort, ascending=ascending)


@views.get("/blogs")
def blogs() -> str:
    sheet = workspace().sheet
    chosen, (sort, ascending) = _selection(sheet), _order(sheet)
    rows, pager = paged(len(chosen))
    columns = list(dict.fromkeys([*_SHOWN, sort]))
    shown = list(dict.fromkeys(["url", *columns, *(rule.column for rule in sheet.rules)]))
    return render_template(
        "blogs.html",
        sheet=sheet,
        rows=records(sheet.blogs.loc[chosen[rows], shown]),
        pager=pager,
        columns=columns,
        sort=sort,
        ascending=ascending,
        choices={name: sorted(sheet.blogs[name].fillna("-").unique()) for name in _FILTERED},
    )


@views.get("/export")
def download() -> Response:
    """The ticked blogs, or else all that the filters leave."""
    sheet, kind = workspace().sheet, given("format")
    if kind not in _TYPES:
        abort(400, f"The formats are {', '.join(_TYPES)}.")
    frame = sheet.blogs.loc[_selection(sheet)]
    if ticked := request.args.getlist("blog"):
        frame = frame[frame["url"].isin(ticked)]
    with tempfile.TemporaryDirectory() as scratch:
        export(frame, kind, Path(scratch, "blogs"))
        headers = {"Content-Disposition": f"attachment; filename=blogs.{kind}"}
        return Response(Path(scratch, "blogs").read_bytes(), headers=headers, mimetype=_TYPES[kind])


@views.get("/rejected")
def rejected() -> str:
    sheet = workspace().sheet
    frame = sheet.rejected
    if given("reason"):
        frame = frame[frame["reason"] == given("reason")]
    if given("q"):
        frame = frame[frame["seed"].astype(str).str.contains(given("q"), case=False, regex=False)]
    page, pager = paged(len(frame))
    rows = records(frame.iloc[page])
    for row in rows:
        n = sheet.row_of(key_for(row["duplicate_of"])) if row["duplicate_of"] else None
        row["original"] = None if n is None else sheet.blogs.at[n, "title"]
    reasons = sheet.rejected["reason"].value_counts().to_dict()
    return render_template("rejected.html", rows=rows, pager=pager, reasons=reasons)
