"""Results with their snippets, from the full index or a compact one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from blogquality.analysis.search.queries import Filters, parts_of
from blogquality.analysis.search.snippets import Span, snippet
from blogquality.storage.index.documents import BLOCKS

_RERANKED = 200
Weight = Callable[[str, str | None], float]
"""Of a page's URL, and the blog that it was fetched for."""


@dataclass(frozen=True)
class Hit:
    url: str
    title: str | None
    score: float
    snippet: str
    matches: list[Span]
    """Where in the snippet."""
    blog: str | None
    language: str | None
    date: str
    """Of publication if a feed gives it, and else of the capture."""
    captured_at: str
    found_in: str

    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet in pieces, each with whether it is a match."""
        pieces, at = [], 0
        for start, stop in self.matches:
            pieces += [(self.snippet[at:start], False), (self.snippet[max(at, start) : stop], True)]
            at = max(at, stop)
        return [*pieces, (self.snippet[at:], False)]


class Source(Protocol):
    def best_pages(
        self, text: str, filters: Filters, limit: int
    ) -> list[tuple[float, dict[str, Any]]]:
        """Each page once, by its best version, with its score."""


def search(
    source: Source, text: str, filters: Filters, limit: int, weight: Weight | None = None
) -> list[Hit]:
    found = source.best_pages(text, filters, max(limit, _RERANKED) if weight else limit)
    if weight:
        found = [(score * weight(page["url"], page["blog"]), page) for score, page in found]
        found.sort(key=lambda pair: -pair[0])
    wanted = [word for part in parts_of(text) for word in part]
    return [_hit(score, page, wanted, filters) for score, page in found[:limit]]


def _hit(score: float, page: dict[str, Any], wanted: list[str], filters: Filters) -> Hit:
    texts = (page[name] for name in filters.blocks or ("article", "anchors", "comments", *BLOCKS))
    passage, matches = snippet(texts, wanted, page["language"])
    own = {name: page[name] for name in Hit.__annotations__ if name in page}
    return Hit(score=round(score, 4), snippet=passage, matches=matches, **own)
