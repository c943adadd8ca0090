"""Search results with their snippets, from the full-text index or a compact one."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from blogquality.analysis.search.queries import SearchFilters, words_of_query
from blogquality.analysis.search.snippets import Span, matching_spans, pieces, snippet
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
    title_matches: list[Span]
    """The start and end of each match in the title."""

    def to_json(self) -> dict[str, Any]:
        spans = {"matches": self.matches, "title_matches": self.title_matches}
        return asdict(self) | {name: list(map(list, own)) for name, own in spans.items()}

    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet in pieces, each with whether it is a match."""
        return pieces(self.snippet, self.matches)

    def title_pieces(self, most: int | None = None) -> list[tuple[str, bool]]:
        """The title in pieces, each with whether it is a match; cut after `most` characters."""
        title = self.title or ""
        shown = title[:most]
        return pieces(shown, self.title_matches) + [("…", False)] * (shown != title)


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
    wanted = words_of_query(text)
    return [_hit(score, page, wanted, filters) for score, page in found[skip:limit]]


def _hit(
    score: float, page: dict[str, Any], wanted: list[str], filters: SearchFilters
) -> SearchResult:
    texts = (page[name] for name in filters.blocks or ("article", "anchors", "comments", *BLOCKS))
    passage, matches = snippet(texts, wanted, page["language"])
    own = {name: page[name] for name in SearchResult.__annotations__ if name in page}
    in_title = matching_spans(page["title"] or "", wanted, page["language"])
    return SearchResult(
        score=round(score, 4), snippet=passage, matches=matches, title_matches=in_title, **own
    )
