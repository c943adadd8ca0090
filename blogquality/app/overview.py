"""The first page: a collection's counts, its recent alerts, and the progress of a crawl."""

import numpy as np
from flask import Blueprint, render_template

from blogquality.app.context import workspace

views = Blueprint("overview", __name__)
_ALERTS = 20


@views.get("/")
def overview() -> str:
    space = workspace()
    table, visits = space.table, space.visits
    scores = table.blogs["score"].dropna()
    return render_template(
        "overview.html",
        table=table,
        progress=space.progress(),
        captures=visits and visits.captures,
        alerts=visits.alerts[:_ALERTS] if visits else [],
        reasons=table.rejected["reason"].value_counts().to_dict(),
        languages=table.blogs["language"].fillna("-").value_counts().head(10).to_dict(),
        verdicts=table.blogs["verdict"].value_counts().to_dict(),
        histogram=np.histogram(scores, 20, (0, 1))[0].tolist() if len(scores) else None,
    )
