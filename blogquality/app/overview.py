"""The first pages: a collection's shortlist, and its counts, alerts and running crawl."""

from typing import Any

import numpy as np
from flask import Blueprint, render_template

from blogquality.analysis.curation.shortlist import CAUSES
from blogquality.api.blog_table import records
from blogquality.app.context import (
    JUDGED_FILTERS,
    choices_for,
    given,
    given_filters,
    paged,
    workspace,
)

views = Blueprint("overview", __name__)
_ALERTS = 20
_LISTED = ["url", "title", "language", "label", "description", "score"]


@views.get("/")
def home() -> str:
    """A collection without labels opens on its shortlist, unless a crawl is filling it."""
    space = workspace()
    is_unlabelled = space.table.blogs["label"].isna().all()
    is_listed = is_unlabelled and space.table.has_judgement and not space.progress()
    return shortlist() if is_listed else overview()


@views.get("/overview")
def overview() -> str:
    space = workspace()
    counts = _counts()
    table, visits = space.table, space.archive("listed").listed
    scores = table.blogs["score"].dropna()
    return render_template(
        "overview.html",
        **counts,
        progress=space.progress(),
        alerts=visits and visits.alerts[:_ALERTS],
        reasons=table.rejected["reason"].value_counts().to_dict(),
        languages=table.blogs["language"].fillna("-").value_counts().head(10).to_dict(),
        verdicts=table.blogs["verdict"].value_counts().to_dict(),
        histogram=np.histogram(scores, 20, (0, 1))[0].tolist() if len(scores) else None,
    )


@views.get("/shortlist")
def shortlist() -> str:
    """The best blogs by the shipped judgement, or those that are set aside for one cause."""
    counts = _counts()
    table = counts["table"]
    narrowed = table.select(
        "", given_filters(JUDGED_FILTERS), None, "judged_quality", ascending=False
    )
    statuses = table.judged["status"][narrowed]
    totals = statuses.value_counts()
    status = given("status") if given("status") in CAUSES else "shortlist"
    if not given("status") and status not in totals and len(totals):
        status = totals.index[0]  # as for the kind `spam`, of which all are set aside
    chosen = narrowed[statuses == status]
    rows, pager = paged(len(chosen))
    columns = [*_LISTED, *(name for name in table.blogs if name.startswith("judged_"))]
    return render_template(
        "shortlist.html",
        **counts,
        rows=records(table.blogs.loc[chosen[rows]].reindex(columns=columns)),
        pager=pager,
        status=status,
        statuses={k: totals[k] for k in ("shortlist", *CAUSES) if k in totals},
        choices=choices_for(table, JUDGED_FILTERS),
    )


def _counts() -> dict[str, Any]:
    """Whether the counts are behind is asked first, so that no old count passes for the last."""
    space = workspace()
    space.archive("listed")
    is_counting, visits = space.is_behind, space.archive("listed").listed
    return {
        "is_counting": is_counting,
        "table": space.table,
        "captures": visits and visits.captures,
    }
