"""The search page."""

from typing import Any

from flask import Blueprint, render_template, request

from blogquality.api.search import SearchOptions, search_page
from blogquality.app.context import given, paged, sentence, workspace
from blogquality.errors import UserError
from blogquality.storage.index.documents import BLOCKS

views = Blueprint("searching", __name__)
_USUAL, _MANY = 20, 200
_LAST_PAGE = 500


@views.get("/search")
def results() -> tuple[str, int]:
    analyses, size = workspace().archive().analyses, _MANY if given("all") else _USUAL
    shown: dict[str, Any] = {
        "documents": analyses and analyses.full_text.searcher.num_docs,
        "languages": analyses.languages if analyses else [],
        "blocks": BLOCKS,
    }
    skip = size * (min(max(1, request.args.get("page", 1, int)), _LAST_PAGE) - 1)
    try:
        options = SearchOptions(
            language=given("language"),
            site=given("site"),
            since=given("since"),
            until=given("until"),
            in_block=given("block"),
            limit=skip + size,
        )
    except UserError as error:
        return render_template("search.html", problem=sentence(error), **shown), 400
    if analyses and given("q"):
        found = search_page(analyses.full_text, given("q"), options, skip)
        reached = min(found.count.pages, _LAST_PAGE * size)
        shown |= {"found": found, "skip": skip, "reached": reached}
        shown["pager"] = paged(reached, size)[1]
    return render_template("search.html", **shown), 200
