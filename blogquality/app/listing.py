"""The tables of blogs and of rejections, and a selection's export."""

import pandas as pd
from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from blogquality.analysis.changes.timeline import key_for
from blogquality.api.blog_table import BlogTable, records
from blogquality.api.exporting import download_name, export_for_download
from blogquality.app.context import (
    JUDGED_FILTERS,
    choices_for,
    given,
    given_filters,
    paged,
    sentence,
    workspace,
)
from blogquality.errors import UserError
from blogquality.exports.formats import FORMATS, name_of
from blogquality.exports.selection import Selection
from blogquality.extract import urls
from blogquality.storage.files import NO_ROOM, scratch_folder

views = Blueprint("listing", __name__)
_FILTERED = JUDGED_FILTERS | {"label": "label", "verdict": "verdict", "site": "site_status"}
_SHOWN = (
    "title",
    "language",
    "label",
    "score",
    "judged_quality",
    "verdict",
    "feed_entry_count",
    "feed_last_post_age_days",
)


def _has_values(table: BlogTable, column: str) -> bool:
    return column in table.blogs and bool(table.blogs[column].notna().any())


def _order(table: BlogTable) -> tuple[str, bool]:
    """The column to sort by, and whether ascending.

    By default text ascends, numbers descend, and scores run from the good label to the others.
    """
    usual = next((k for k in ("score", "judged_quality") if _has_values(table, k)), "title")
    sort = given("sort") if given("sort") in table.blogs else usual
    if given("order"):
        return sort, given("order") == "asc"
    return sort, table.is_low_score_good if sort == "score" else table.blogs[sort].dtype != float


def _selection(table: BlogTable) -> pd.Index:
    sort, ascending = _order(table)
    equal = given_filters(_FILTERED | {"status": "status"})
    least = request.values.get("least", type=float)
    return table.select(given("q"), equal, least, sort, ascending=ascending)


@views.get("/blogs")
def blogs() -> str:
    activity, table = workspace().activity(), workspace().table
    chosen, (sort, ascending) = _selection(table), _order(table)
    rows, pager = paged(len(chosen))
    unknown = [k for k in ("score", "judged_quality") if not _has_values(table, k)]
    columns = list(dict.fromkeys([*(k for k in _SHOWN if k not in unknown), sort]))
    return render_template(
        "blogs.html",
        activity=activity,
        table=table,
        rows=records(table.blogs.loc[chosen[rows]]),
        pager=pager,
        columns=columns,
        sort=sort,
        ascending=ascending,
        choices=choices_for(table, _FILTERED),
    )


@views.route("/export", methods=["GET", "POST"])
def download() -> ResponseReturnValue:
    """Export the ticked blogs, whatever the filters; or else all that the filters leave."""
    space, kind = workspace(), given("format")
    table = space.table
    if kind not in FORMATS:
        abort(400, f"The formats are {', '.join(FORMATS)}.")
    rows = list(_selection(table))
    if ticked := [*request.values.getlist("blog"), *given("ticked").split()]:
        found = {url: table.row_of(key_for(url)) for url in ticked}
        if gone := [url for url, n in found.items() if n is None]:
            abort(409, f"The collection no longer has {gone[0]}. Clear the ticks, and tick again.")
        sort, ascending = _order(table)
        ordered = table.select("", {}, None, sort, ascending=ascending)
        rows = list(ordered[ordered.isin(list(found.values()))])
    if kind == "opml" and rows and not (rows := [n for n in rows if not table.is_ended[n]]):
        abort(400, "All of these blogs have ended, so there is no feed to follow.")
    frame = table.for_export(rows) if FORMATS[kind].holds == "blogs" else table.blogs.loc[rows]
    blog = table.blog(rows[0]) if len(rows) == 1 else None
    name = download_name(kind, (blog["title"] or urls.identity(blog["url"])) if blog else None)
    try:
        # Not in the system's temporary folder, which may be kept in memory.
        with scratch_folder(space.index.home) as scratch:
            export_for_download(Selection.of(frame, space.index), kind, scratch / name)
            file = (scratch / name).open("rb")  # which outlives its name
    except UserError as error:
        problem, status = str(error), 400
    except OSError as error:
        problem, status = error.strerror or str(error), 507 if error.errno in NO_ROOM else 500
    else:
        return send_file(file, FORMATS[kind].mime, True, name)
    about = {"blog": blog, "problem": sentence(problem), "format": name_of(kind)}
    return render_template("not_exported.html", **about), status


@views.get("/rejected")
def rejected() -> str:
    activity, table = workspace().activity(), workspace().table
    frame = table.select_rejected(given("reason"), given("q"))
    page, pager = paged(len(frame))
    rows = records(frame.iloc[page])
    for row in rows:
        n = table.row_of(key_for(row["duplicate_of"])) if row["duplicate_of"] else None
        row["original"] = None if n is None else table.blogs.at[n, "title"]
    reasons = table.rejected["reason"].value_counts().to_dict()
    return render_template(
        "rejected.html", activity=activity, rows=rows, pager=pager, reasons=reasons
    )
