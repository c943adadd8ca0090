"""What the views share: the workspace, and how they read their arguments."""

import re

from flask import abort, current_app, request

from blogquality.analysis.changes.timeline import key_for, period_of
from blogquality.api.blog_table import BlogTable
from blogquality.app.workspace import Workspace
from blogquality.errors import UserError
from blogquality.utils.periods import Period

PAGE_ROWS = 50
JUDGED_FILTERS = {"kind": "judged_kind", "topic": "judged_topic", "language": "language"}
"""The arguments that narrow the shortlist and the review, with their columns."""


def workspace() -> Workspace:
    found: Workspace = current_app.extensions["workspace"]
    return found


def given(name: str) -> str:
    return request.values.get(name, "").strip()


def given_time(name: str) -> Period | None:
    return period_of(given(name)) if given(name) else None


def given_filters(columns: dict[str, str]) -> dict[str, str]:
    """The wanted cell of each column whose argument is given."""
    return {column: given(name) for name, column in columns.items() if given(name)}


def given_row(table: BlogTable) -> int:
    n = table.row_of(key_for(given("url")))
    if n is None:
        abort(404, f"The collection has no blog at {given('url')}.")
    return n


def choices_for(table: BlogTable, columns: dict[str, str]) -> dict[str, list[str]]:
    return {name: sorted(table.cells(column).unique()) for name, column in columns.items()}


def paged(total: int, size: int = PAGE_ROWS) -> tuple[slice, dict[str, int]]:
    pages = max(1, -(-total // size))
    page = min(max(1, request.args.get("page", 1, int)), pages)
    return slice((page - 1) * size, page * size), {"page": page, "pages": pages, "total": total}


def sentence(error: UserError | str) -> str:
    """An error's message as a sentence. One that starts with a URL or a value keeps that."""
    text = str(error).removesuffix(".")
    is_word = re.match(r"[a-z]+ (?!is no time)", text)
    return (text[0].upper() + text[1:] if is_word else text) + "."
