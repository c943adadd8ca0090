"""What the views share: the workspace, and how they read their arguments."""

from flask import abort, current_app, request

from blogquality.analysis.changes.timeline import key_for, period_of
from blogquality.api.blog_table import BlogTable
from blogquality.app.workspace import Workspace
from blogquality.utils.periods import Period

PAGE_ROWS = 50


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["workspace"]
    return found


def given(name: str) -> str:
    return request.values.get(name, "").strip()


def given_time(name: str) -> Period | None:
    return period_of(given(name)) if given(name) else None


def given_row(table: BlogTable) -> int:
    n = table.row_of(key_for(given("url")))
    if n is None:
        abort(404, f"The collection has no blog at {given('url')}.")
    return n


def paged(total: int) -> tuple[slice, dict[str, int]]:
    pages = max(1, -(-total // PAGE_ROWS))
    page = min(max(1, request.args.get("page", 1, int)), pages)
    return slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS), {
        "page": page,
        "pages": pages,
        "total": total,
    }
