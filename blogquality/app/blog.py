"""One blog."""

from flask import Blueprint, render_template

from blogquality.app.context import given_row, workspace
from blogquality.app.portrait import Portrait
from blogquality.features import GROUPS
from blogquality.features.column import Group, unmeasured
from blogquality.tables.declared import BY_NAME

views = Blueprint("blog", __name__)


@views.get("/blog")
def blog() -> str:
    space = workspace()
    sheet = space.sheet
    n = given_row(sheet)
    row = sheet.blog(n)
    portrait = Portrait(space, row)
    own = [unmeasured(name, float) for name in sheet.numeric if name not in BY_NAME]
    return render_template(
        "blog.html",
        sheet=sheet,
        blog=row,
        portrait=portrait,
        results=sheet.results(row, portrait.evidence),
        percentiles=sheet.percentiles(n),
        groups=[*GROUPS[1:], *([Group("Your own", "", tuple(own))] if own else [])],
    )
