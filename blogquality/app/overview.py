"""The first pages: a collection's shortlist, and its counts, alerts and running crawl."""

from typing import Any

import numpy as np
import pandas as pd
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
_TABS = ("shortlist", *CAUSES)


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
    status = _tab(totals.index)
    chosen = narrowed[statuses == status]
    rows, pager = paged(len(chosen))
    return render_template(
        "shortlist.html",
        **counts,
        rows=records(table.blogs.loc[chosen[rows]]),
        pager=pager,
        status=status,
        statuses={k: totals.get(k, 0) for k in _TABS if k in totals or k == status},
        choices=choices_for(table, JUDGED_FILTERS),
    )


def _tab(filled: pd.Index) -> str:
    """The status to list: the one that was asked for, even if the filters leave it empty.

    The exception is a kind such as `spam`, all of whose blogs are under the tab of that name.
    """
    if given("kind") in filled and given("status") not in filled:
        return given("kind")
    if given("status") in _TABS:
        return given("status")
    return next((name for name in _TABS if name in filled), "shortlist")


def _counts() -> dict[str, Any]:
    """Whether the counts are behind is asked first, so that no old count passes for the last."""
    space = workspace()
    space.archive("listed")
    activity, is_counting = space.activity(), space.is_behind
    visits = space.archive("listed").listed
    return {
        "activity": activity,
        "is_counting": is_counting,
        "table": space.table,
        "captures": visits and visits.captures,
    }
