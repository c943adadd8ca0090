"""Search a collection: the options of a search, and the index, filters and weights they mean."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from blogquality.analysis.changes.coherence import MODES
from blogquality.analysis.changes.timeline import period_of
from blogquality.analysis.search import pruning as prunings
from blogquality.analysis.search import results
from blogquality.analysis.search.queries import SearchFilters
from blogquality.analysis.search.results import SearchIndex, SearchResult, Weight
from blogquality.analysis.search.scope import SearchScope
from blogquality.api.analyses import Analyses
from blogquality.errors import UserError
from blogquality.storage.index.documents import BLOCKS
from blogquality.utils.options import option
from blogquality.utils.periods import Period

if TYPE_CHECKING:
    from blogquality.analysis.search.distilling import DistilledPage
    from blogquality.analysis.search.full_text import PageCount

Names = str | Iterable[str]
"""A list of names, or one string with commas between them."""
Time = str | int | date | Period
Jump = str | int | Sequence[int]
_MAX_LIMIT = 2**31 - 1
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SearchOptions:
    """The checked options of a search. Make them with `parse`."""

    filters: SearchFilters
    scope: SearchScope
    weight: str | None
    model: Path | None
    prune: float | None
    """The share of postings that the compact index lacks; None for the full-text index."""
    pruning: str
    limit: int

    @classmethod
    def parse(
        cls,
        *,
        language: Names | None = None,
        site: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        weight: str | None = None,
        model: str | os.PathLike[str] | None = None,
        at: Time | None = None,
        mode: str = "recent",
        in_block: Names | None = None,
        linked_from: str | None = None,
        linking_to: str | None = None,
        jump: Jump = 1,
        prune: float | str | None = None,
        pruning: str = "gaussian",
        limit: int | str = 10,
    ) -> Self:
        """Check the options of `blogquality search`, given as text or as Python values.

        None and the empty string both leave an option out. A mistake is a UserError.
        """
        blocks = [_one_of("block", name, BLOCKS) for name in _names(in_block)]
        share = None if prune in (None, "") else _share(prune)
        if blocks and share is not None:
            either = f"{option('prune')} or {option('in_block')}"
            raise UserError(f"a compact index knows no blocks; leave out {either}")
        first, last, then = (None if k in (None, "") else period_of(k) for k in (since, until, at))
        return cls(
            SearchFilters(
                language=",".join(_names(language)),
                site=site,
                since=first.start if first else None,
                before=last.end if last else None,
                blocks=blocks,
            ),
            SearchScope(then, _one_of("mode", mode, MODES), linked_from, linking_to, _depths(jump)),
            _one_of("weight", weight, ("rank", "score")) if weight else None,
            Path(model) if model else None,
            share,
            _one_of("pruning", pruning, list(prunings.METHODS)),
            _limit(limit),
        )


def _names(given: Names | None) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else given or ()
    return [part.strip() for part in parts if part.strip()]


def _one_of(what: str, given: str, known: Sequence[str]) -> str:
    if given not in known:
        raise UserError(f"no {what} {given}; there are {', '.join(known)}")
    return given


def _share(given: object) -> float:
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


def search(analyses: Analyses, words: str, options: SearchOptions) -> list[SearchResult]:
    """The best pages for some words, each once."""
    index, filters = _index_and_filters(analyses, options)
    return results.search(index, words, filters, options.limit, _weight(analyses, options))


@dataclass(frozen=True)
class ResultPage:
    """One page of a search's results, and how many pages of the archive it finds in all."""

    results: list[SearchResult]
    count: "PageCount"
    without: dict[str, int]
    """If nothing is found: how many are without one filter, by its name, or without `all`."""


def search_page(analyses: Analyses, words: str, options: SearchOptions, skip: int) -> ResultPage:
    """The results after the first `skip`, up to the options' limit, from the full-text index."""
    index, filters = analyses.full_text, options.filters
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


def distill(
    analyses: Analyses, words: str, options: SearchOptions
) -> dict[str, list["DistilledPage"]]:
    """The `authorities` and the `hubs` among the pages that a search finds and their neighbours."""
    from blogquality.analysis.search import distilling
    from blogquality.analysis.topics.vectors import TermVectors
    from blogquality.storage.index.directory import BlogDirectory

    index, filters = _index_and_filters(analyses, options)
    roots = [page["key"] for _, page in index.best_pages(words, filters, distilling.ROOTS)]
    vectors = TermVectors(analyses.index, BlogDirectory(analyses.index.folder))
    return distilling.distill(analyses.index, vectors, roots, options.limit)


def _index_and_filters(
    analyses: Analyses, options: SearchOptions
) -> tuple[SearchIndex, SearchFilters]:
    """The index comes first: opening it brings up to date the documents that the scope reads."""
    index: SearchIndex
    if options.prune is None:
        index = analyses.full_text
    else:
        from blogquality.analysis.search.compact import CompactIndex

        index = CompactIndex(analyses.index, options.prune, options.pruning)
    return index, replace(options.filters, documents=options.scope.documents(analyses.index))


def _weight(analyses: Analyses, options: SearchOptions) -> Weight | None:
    if not options.weight and not options.model:
        return None
    from blogquality.analysis.search import weights
    from blogquality.storage.index.directory import BlogDirectory

    if options.weight == "rank":
        if options.model:
            given = option("weight", "rank"), option("model")
            logger.warning("With %s, %s is not used; leave out one of them", *given)
        return weights.by_rank(analyses.blog_graph)
    folder = analyses.index.folder
    return weights.by_score(folder, BlogDirectory(folder), options.model)
