"""The search page."""

from flask import Blueprint, render_template

from blogquality.api.search import SearchOptions, search
from blogquality.app.context import given, workspace
from blogquality.storage.index.documents import BLOCKS

views = Blueprint("searching", __name__)
_AT_FIRST, _AT_MOST = 20, 200


@views.get("/search")
def results() -> str:
    space, limit = workspace(), _AT_MOST if given("all") else _AT_FIRST
    options = SearchOptions.parse(
        language=given("language"),
        site=given("site"),
        since=given("since"),
        until=given("until"),
        in_block=given("block"),
        limit=limit,
    )
    analyses = space.analyses
    hits = search(analyses, given("q"), options) if analyses else []
    return render_template(
        "search.html",
        hits=[(hit, hit.pieces()) for hit in hits],
        has_more=len(hits) == _AT_FIRST == limit,
        documents=analyses and analyses.full_text.searcher.num_docs,
        blocks=BLOCKS,
        languages=sorted(space.table.blogs["language"].dropna().unique()),
    )
