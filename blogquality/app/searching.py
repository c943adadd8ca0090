"""Search."""

from flask import Blueprint, render_template

from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.search.results import search
from blogquality.app.context import given, given_time, workspace
from blogquality.storage.index.documents import BLOCKS

views = Blueprint("searching", __name__)
_AT_FIRST, _AT_MOST = 20, 200


@views.get("/search")
def results() -> str:
    space, since, until = workspace(), given_time("since"), given_time("until")
    blocks = [given("block")] if given("block") in BLOCKS else []
    filters = SearchFilters(
        given("language"), given("site"), since and since.start, until and until.end, blocks
    )
    limit, analyses = _AT_MOST if given("all") else _AT_FIRST, space.analyses
    hits = search(analyses.engine, given("q"), filters, limit) if analyses else []
    return render_template(
        "search.html",
        hits=[(hit, hit.pieces()) for hit in hits],
        has_more=len(hits) == _AT_FIRST == limit,
        documents=analyses and analyses.engine.searcher.num_docs,
        blocks=BLOCKS,
        languages=sorted(space.sheet.blogs["language"].dropna().unique()),
    )
