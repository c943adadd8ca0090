"""The page of one blog, or of a seed that was rejected."""

from typing import Any

from flask import Blueprint, render_template

from blogquality.analysis.changes.timeline import key_for
from blogquality.app.context import given, given_row, paged, workspace
from blogquality.errors import Cause
from blogquality.features import GROUPS
from blogquality.features.column import Group, unmeasured
from blogquality.storage.index.posts import newest_posts
from blogquality.tables.declared import BY_NAME

views = Blueprint("blog", __name__)
_POSTS_A_PAGE = 200


@views.get("/blog")
def blog() -> str | tuple[str, int]:
    space, key = workspace(), key_for(given("url"))
    table = space.table
    if table.row_of(key) is None and (rejection := table.rejection_of(key)):
        return _rejected(rejection)
    n = given_row(table)
    row = table.blog(n)
    detail = space.detail(row)
    own = [unmeasured(name, float) for name in table.numeric if name not in BY_NAME]
    listed, pager = paged(len(detail.posts), _POSTS_A_PAGE)
    return render_template(
        "blog.html",
        table=table,
        blog=row,
        detail=detail,
        posts=detail.posts[listed],
        pager=pager,
        percentiles=table.percentiles(n),
        groups=[*GROUPS[1:], *([Group("Your own", "", tuple(own))] if own else [])],
    )


def _rejected(row: dict[str, Any]) -> tuple[str, int]:
    """A harvest saves the posts of a site that has no feed, or no home page in an archive."""
    space = workspace()
    may_have_posts = row["reason"] == Cause.NOT_A_BLOG and space.archive("parsed").parsed
    posts = newest_posts(space.index, row["url"], 0) if may_have_posts and row["url"] else []
    listed, pager = paged(len(posts), _POSTS_A_PAGE)
    page = render_template("rejection.html", row=row, posts=posts[listed], pager=pager)
    return page, 200 if posts else 404
