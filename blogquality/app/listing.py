"""The tables of blogs and of rejections, and a selection's export."""

import pandas as pd
from flask import Blueprint, Response, abort, render_template, request

from blogquality.analysis.changes.timeline import key_for
from blogquality.api.blog_table import BlogTable, records
from blogquality.api.exporting import exported_bytes
from blogquality.app.context import given, paged, workspace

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


def _order(table: BlogTable) -> tuple[str, bool]:
    """The column to sort by, and whether ascending. By default text ascends and numbers descend."""
    usual = "score" if table.blogs["score"].notna().any() else "title"
    sort = given("sort") if given("sort") in table.blogs else usual
    return sort, given("order") == "asc" if given("order") else table.blogs[sort].dtype != float


def _selection(table: BlogTable) -> pd.Index:
    sort, ascending = _order(table)
    equal = {name: given(name) for name in _FILTERED if given(name)}
    least = request.values.get("least", type=float)
    return table.select(given("q"), equal, least, sort, ascending=ascending)


@views.get("/blogs")
def blogs() -> str:
    table = workspace().table
    chosen, (sort, ascending) = _selection(table), _order(table)
    rows, pager = paged(len(chosen))
    columns = list(dict.fromkeys([*_SHOWN, sort]))
    shown = list(dict.fromkeys(["url", *columns, *(rule.column for rule in table.rules)]))
    return render_template(
        "blogs.html",
        table=table,
        rows=records(table.blogs.loc[chosen[rows], shown]),
        pager=pager,
        columns=columns,
        sort=sort,
        ascending=ascending,
        choices={name: sorted(table.blogs[name].fillna("-").unique()) for name in _FILTERED},
    )


@views.get("/export")
def download() -> Response:
    """Export the ticked blogs, or else all that the filters leave."""
    table, kind = workspace().table, given("format")
    if kind not in _TYPES:
        abort(400, f"The formats are {', '.join(_TYPES)}.")
    frame = table.blogs.loc[_selection(table)]
    if ticked := request.args.getlist("blog"):
        frame = frame[frame["url"].isin(ticked)]
    headers = {"Content-Disposition": f"attachment; filename=blogs.{kind}"}
    return Response(exported_bytes(frame, kind), headers=headers, mimetype=_TYPES[kind])


@views.get("/rejected")
def rejected() -> str:
    table = workspace().table
    frame = table.select_rejected(given("reason"), given("q"))
    page, pager = paged(len(frame))
    rows = records(frame.iloc[page])
    for row in rows:
        n = table.row_of(key_for(row["duplicate_of"])) if row["duplicate_of"] else None
        row["original"] = None if n is None else table.blogs.at[n, "title"]
    reasons = table.rejected["reason"].value_counts().to_dict()
    return render_template("rejected.html", rows=rows, pager=pager, reasons=reasons)
