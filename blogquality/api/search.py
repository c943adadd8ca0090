"""Search a collection: the options of a search, and the index, filters and weights they mean."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from blogquality.analysis.changes.coherence import MODES
from blogquality.analysis.changes.timeline import period_of
from blogquality.analysis.search import pruning as prunings
from blogquality.analysis.search import results
from blogquality.analysis.search.full_text import FullTextIndex, PageCount
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.search.results import SearchIndex, SearchResult, Weight
from blogquality.analysis.search.scope import SearchScope
from blogquality.errors import UserError
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.index.documents import BLOCKS
from blogquality.storage.index.store import Index
from blogquality.utils.options import option
from blogquality.utils.periods import Period

if TYPE_CHECKING:
    from blogquality.analysis.search.distilling import DistilledPage

Names = str | Iterable[str]
"""A list of names, or one string with commas between them."""
Time = str | int | date | Period
Jump = str | int | Sequence[int]
_MAX_LIMIT = 2**31 - 1
logger = logging.getLogger(__name__)


class SearchKeywords(TypedDict, total=False):
    """The options of `blogquality search`, each as the same text or as a Python value."""

    language: Names | None
    site: str | None
    since: Time | None
    until: Time | None
    weight: str | None
    model: str | os.PathLike[str] | None
    at: Time | None
    mode: str
    in_block: Names | None
    linked_from: str | None
    linking_to: str | None
    jump: Jump
    prune: float | str | None
    pruning: str
    limit: int | str


class SearchOptions:
    """The checked options of a search. A wrong value is a UserError.

    None and the empty string both leave an option out.
    """

    def __init__(self, **given: Unpack[SearchKeywords]) -> None:
        if unknown := given.keys() - SearchKeywords.__optional_keys__:
            raise TypeError(f"search() got an unexpected keyword argument {min(unknown)!r}")
        blocks = [_one_of("block", name, BLOCKS) for name in _names(given.get("in_block"))]
        self.prune = _share(given.get("prune"))
        """The share of postings that the compact index lacks; None for the full-text index."""
        if blocks and self.prune is not None:
            either = f"{option('prune')} or {option('in_block')}"
            raise UserError(f"a compact index knows no blocks; leave out {either}")
        times = given.get("since"), given.get("until"), given.get("at")
        since, until, at = (None if time in (None, "") else period_of(time) for time in times)
        self.filters = SearchFilters(
            language=",".join(_names(given.get("language"))),
            site=given.get("site"),
            since=since.start if since else None,
            before=until.end if until else None,
            blocks=blocks,
        )
        mode = _one_of("mode", given.get("mode", "recent"), MODES)
        depths = _depths(given.get("jump", 1))
        self.scope = SearchScope(
            at, mode, given.get("linked_from"), given.get("linking_to"), depths
        )
        weight, model = given.get("weight"), given.get("model")
        self.weight = _one_of("weight", weight, ("rank", "score")) if weight else None
        self.model = Path(model) if model else None
        self.pruning = _one_of("pruning", given.get("pruning", "gaussian"), list(prunings.METHODS))
        self.limit = _limit(given.get("limit", 10))


def _names(given: Names | None) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else given or ()
    return [part.strip() for part in parts if part.strip()]


def _one_of(what: str, given: str, known: Sequence[str]) -> str:
    if given not in known:
        raise UserError(f"no {what} {given}; there are {', '.join(known)}")
    return given


def _share(given: object) -> float | None:
    if given in (None, ""):
        return None
    with suppress(ValueError):
        if 0 <= (share := float(str(given))) < 1:
            return share
    raise UserError(f"{option('prune', given)} will not do; give a share, as 0.8 for 80%")


def _depths(given: Jump) -> tuple[int, int]:
    """The fewest and the most links, from `2`, `"1-3"` or `(1, 3)`."""
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    least, _, most = text.partition("-")
    with suppress(ValueError):
        if int(least) <= int(most or least):
            return int(least), int(most or least)
    raise UserError(f"{option('jump', text)} will not do; give a number of links, as 2 or 1-3")


def _limit(given: object) -> int:
    with suppress(ValueError):
        if (limit := int(str(given))) >= 1:
            return min(limit, _MAX_LIMIT)
    raise UserError(f"{option('limit', given)} will not do; give a whole number from 1 on")


def search(index: Index, words: str, options: SearchOptions) -> list[SearchResult]:
    """The best pages for some words, each once."""
    searched, filters = _index_and_filters(index, options)
    return results.search(searched, words, filters, options.limit, _weight(index, options))


@dataclass(frozen=True)
class ResultPage:
    """One page of a search's results, and how many pages of the archive it finds in all."""

    results: list[SearchResult]
    count: PageCount
    without: dict[str, int]
    """If nothing is found: how many are without one filter, by its name, or without `all`."""


def search_page(index: FullTextIndex, words: str, options: SearchOptions, skip: int) -> ResultPage:
    """The results after the first `skip`, up to the options' limit."""
    filters = options.filters
    count = index.count(words, filters)
    if count.pages:
        found = results.search(index, words, filters, options.limit, skip=skip)
        return ResultPage(found, count, {})
    others = {
        "language": replace(filters, language=""),
        "block": replace(filters, blocks=[]),
        "site": replace(filters, site=None),
        "since": replace(filters, since=None),
        "until": replace(filters, before=None),
        "all": SearchFilters(),
    }
    counts = {name: index.count(words, other).pages for name, other in others.items()}
    return ResultPage([], count, {name: pages for name, pages in counts.items() if pages})


def distill(index: Index, words: str, options: SearchOptions) -> dict[str, list["DistilledPage"]]:
    """The `authorities` and the `hubs` among the pages that a search finds and their neighbours."""
    from blogquality.analysis.search import distilling
    from blogquality.analysis.topics.vectors import TermVectors

    searched, filters = _index_and_filters(index, options)
    roots = [page["key"] for _, page in searched.best_pages(words, filters, distilling.ROOTS)]
    vectors = TermVectors(index, BlogDirectory(index.folder))
    return distilling.distill(index, vectors, roots, options.limit)


def _index_and_filters(index: Index, options: SearchOptions) -> tuple[SearchIndex, SearchFilters]:
    """The search index is opened first, which updates the documents that the scope reads."""
    searched: SearchIndex
    if options.prune is None:
        searched = FullTextIndex(index)
    else:
        from blogquality.analysis.search.compact import CompactIndex

        searched = CompactIndex(index, options.prune, options.pruning)
    return searched, replace(options.filters, documents=options.scope.documents(index))


def _weight(index: Index, options: SearchOptions) -> Weight | None:
    if not options.weight and not options.model:
        return None
    from blogquality.analysis.search import weights
    from blogquality.storage.index.blog_graph import BlogGraph

    if options.weight == "rank":
        if options.model:
            given = option("weight", "rank"), option("model")
            logger.warning("With %s, %s is not used; leave out one of them", *given)
        return weights.by_rank(BlogGraph(index))
    return weights.by_score(index.folder, BlogDirectory(index.folder), options.model)
