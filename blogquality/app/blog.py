"""The page of one blog."""

from flask import Blueprint, render_template

from blogquality.app.context import given_row, workspace
from blogquality.features import GROUPS
from blogquality.features.column import Group, unmeasured
from blogquality.tables.declared import BY_NAME

views = Blueprint("blog", __name__)


@views.get("/blog")
def blog() -> str:
    space = workspace()
    table = space.table
    n = given_row(table)
    row = table.blog(n)
    detail = space.detail(row)
    own = [unmeasured(name, float) for name in table.numeric if name not in BY_NAME]
    return render_template(
        "blog.html",
        table=table,
        blog=row,
        detail=detail,
        results=table.check(row, detail.evidence).rules,
        percentiles=table.percentiles(n),
        groups=[*GROUPS[1:], *([Group("Your own", "", tuple(own))] if own else [])],
    )
