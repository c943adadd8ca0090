"""Search results with their snippets, from the full-text index or a compact one."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from blogquality.analysis.search.queries import SearchFilters, parse_query
from blogquality.analysis.search.snippets import Span, snippet
from blogquality.storage.index.documents import BLOCKS

_RERANKED = 200
Weight = Callable[[str, str | None], float]
"""Gives a factor for a page's score, from its URL and the blog that it was fetched for."""


@dataclass(frozen=True)
class SearchResult:
    """A page that a search found. Its fields are the keys of `search --json`."""

    url: str
    title: str | None
    score: float
    snippet: str
    matches: list[Span]
    """The start and end of each match in the snippet."""
    blog: str | None
    language: str | None
    date: str
    """The date of publication if a feed gives it, and else that of the capture."""
    captured_at: str
    found_in: str
    published_on: str | None
    """The day of publication by the blog's own calendar, if it is known."""
    digest: str | None
    """Of the version that matched."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"matches": [list(span) for span in self.matches]}

    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet in pieces, each with whether it is a match."""
        pieces, at = [], 0
        for start, stop in self.matches:
            pieces += [(self.snippet[at:start], False), (self.snippet[max(at, start) : stop], True)]
            at = max(at, stop)
        return [*pieces, (self.snippet[at:], False)]


class SearchIndex(Protocol):
    """What a search needs of an index: `FullTextIndex` and `CompactIndex` both have it."""

    def best_pages(
        self, text: str, filters: SearchFilters, limit: int
    ) -> list[tuple[float, dict[str, Any]]]:
        """The scores and stored fields of the best pages, each once, by its best version."""


def search(
    source: SearchIndex,
    text: str,
    filters: SearchFilters,
    limit: int,
    weight: Weight | None = None,
    skip: int = 0,
) -> list[SearchResult]:
    """The best pages for a query, less the first `skip`. A `weight` reranks the best 200."""
    found = source.best_pages(text, filters, max(limit, _RERANKED) if weight else limit)
    if weight:
        found = [(score * weight(page["url"], page["blog"]), page) for score, page in found]
        found.sort(key=lambda pair: -pair[0])
    wanted = [word for part in parse_query(text) for word in part]
    return [_hit(score, page, wanted, filters) for score, page in found[skip:limit]]


def _hit(
    score: float, page: dict[str, Any], wanted: list[str], filters: SearchFilters
) -> SearchResult:
    texts = (page[name] for name in filters.blocks or ("article", "anchors", "comments", *BLOCKS))
    passage, matches = snippet(texts, wanted, page["language"])
    own = {name: page[name] for name in SearchResult.__annotations__ if name in page}
    return SearchResult(score=round(score, 4), snippet=passage, matches=matches, **own)
