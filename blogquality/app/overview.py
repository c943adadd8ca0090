"""The first page."""

import numpy as np
from flask import Blueprint, render_template

from blogquality.app.context import workspace

views = Blueprint("overview", __name__)
_ALERTS = 20


@views.get("/")
def overview() -> str:
    space = workspace()
    sheet, visits = space.sheet, space.visits
    scores = sheet.blogs["score"].dropna()
    return render_template(
        "overview.html",
        sheet=sheet,
        progress=space.progress(),
        captures=visits and visits.captures,
        alerts=visits.alerts[:_ALERTS] if visits else [],
        reasons=sheet.rejected["reason"].value_counts().to_dict(),
        languages=sheet.blogs["language"].fillna("-").value_counts().head(10).to_dict(),
        verdicts=sheet.blogs["verdict"].value_counts().to_dict(),
        histogram=np.histogram(scores, 20, (0, 1))[0].tolist() if len(scores) else None,
    )
