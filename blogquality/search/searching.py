"""Search: each page once, by its best version."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from blogquality.search.engine import Engine
from blogquality.search.queries import Filters, build_query, parts_of
from blogquality.search.snippets import Span, snippet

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


def search(
    engine: Engine, text: str, filters: Filters, limit: int, weight: Weight | None = None
) -> list[Hit]:
    found = best_pages(engine, text, filters, max(limit, _RERANKED) if weight else limit)
    if weight:
        found = [(score * weight(page["url"], page["blog"]), page) for score, page in found]
        found.sort(key=lambda pair: -pair[0])
    wanted = [word for part in parts_of(text) for word in part]
    return [hit_of(score, page, wanted) for score, page in found[:limit]]


def hit_of(score: float, page: dict[str, Any], wanted: list[str]) -> Hit:
    texts = (page[name] for name in ("text", "anchors", "rest"))
    passage, matches = snippet(texts, wanted, page["language"])
    own = {name: page[name] for name in Hit.__annotations__ if name in page}
    return Hit(score=round(score, 4), snippet=passage, matches=matches, **own)


def best_pages(
    engine: Engine, text: str, filters: Filters, limit: int
) -> list[tuple[float, dict[str, Any]]]:
    parts, searcher = parts_of(text), engine.searcher
    if not parts or not searcher.num_docs:
        return []
    query, asked = build_query(parts, engine.rules, filters), 4 * limit
    while True:
        asked = min(asked, searcher.num_docs)
        hits = searcher.search(query, asked, count=False).hits
        addresses = [address for _, address in hits]
        pages, ids = (searcher.fast_field_values(name, addresses) for name in ("page", "id"))
        best: dict[Any, tuple[float, Any]] = {}
        for n in sorted(range(len(hits)), key=lambda n: (-hits[n][0], -int(ids[n] or 0))):
            best.setdefault(pages[n], hits[n])
        if len(best) >= limit or len(hits) < asked or asked == searcher.num_docs:
            break
        asked *= 8
    chosen = list(best.values())[:limit]
    return [(score, json.loads(searcher.doc(address)["shown"][0])) for score, address in chosen]
