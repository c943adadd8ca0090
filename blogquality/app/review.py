"""Label blogs one after the other."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response as Redirect

from blogquality.analysis.changes.timeline import key_for
from blogquality.api.labelling import ReviewAction
from blogquality.app.context import (
    JUDGED_FILTERS,
    given,
    given_filters,
    given_row,
    sentence,
    workspace,
)
from blogquality.errors import UserError
from blogquality.extract import urls

views = Blueprint("review", __name__)
_QUEUE = JUDGED_FILTERS | {"status": "status"}


def queue_arguments() -> dict[str, Any]:
    """Where the reviewer is: the filters, and how many blogs were skipped."""
    skip = max(0, request.values.get("skip", 0, int))
    return {name: given(name) for name in _QUEUE if given(name)} | ({"skip": skip} if skip else {})


@views.get("/review")
def review(problem: str | None = None) -> str:
    """Show the next blog to label. `skip` passes over so many, and `url` names one to see again.

    `did` and `of` say what was just done, and to which blog, for the page to confirm.
    """
    space, queue = workspace(), queue_arguments()
    table = space.table
    waiting, skip = table.to_review(given_filters(_QUEUE)), queue.get("skip", 0)
    n = given_row(table) if given("url") else waiting[skip % len(waiting)] if len(waiting) else None
    row, last = None if n is None else table.blog(n), table.row_of(key_for(given("of")))
    return render_template(
        "review.html",
        table=table,
        blog=row,
        detail=row and space.detail(row),
        queue=queue,
        waiting=len(waiting),
        last=None if last is None else table.blog(last),
        done=int(table.is_reviewed.sum()),
        problem=problem,
    )


@views.post("/review")
def label() -> Redirect | tuple[str, int]:
    space = workspace()
    url = space.table.blogs.at[given_row(space.table), "url"]
    try:
        action = space.give_label(urls.identity(url), given("label"))
    except UserError as error:
        return review(sentence(error)), 400
    return _confirmed(action, url)


@views.post("/review/undo")
def undo() -> Redirect:
    space = workspace()
    action = space.undo()
    n = space.table.row_of(action.blog) if action else None
    url = None if n is None else space.table.blogs.at[n, "url"]
    return _confirmed(action, url, url)


def _confirmed(action: ReviewAction | None, of: str | None, url: str | None = None) -> Redirect:
    said: dict[str, Any] = {"did": action.kind if action else "nothing", "of": of}
    return redirect(url_for(".review", url=url, **queue_arguments(), **said), 303)
