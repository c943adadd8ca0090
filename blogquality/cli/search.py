"""Search the pages' titles and texts, and the texts of the links to them."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from blogquality.cli.terminal import (
    add_json,
    add_limit,
    add_time,
    comma_list,
    say,
    say_json,
    say_table,
)
from blogquality.errors import UserError, harmless
from blogquality.utils.periods import period

if TYPE_CHECKING:
    from blogquality.analysis.search.queries import SearchFilters
    from blogquality.analysis.search.results import SearchIndex, SearchResult, Weight
    from blogquality.storage.index.store import Index


_PRUNINGS = ("gaussian", "sliding", "fixed", "tcp", "random")


def _depths(text: str) -> tuple[int, int]:
    least, _, most = text.partition("-")
    return int(least), int(most or least)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("words", nargs="*", metavar="WORDS", help='all must occur; "double quotes" make a phrase')
    add("--language", metavar="A,B", help="only pages in these languages")
    add("--site", metavar="HOST", help="only pages on this host and its subdomains")
    add("--since", type=period, metavar="DATE", help="only from then on, as 2020 or 2020-03-15")
    add("--until", type=period, metavar="DATE", help="only up to the end of that")
    add("--weight", choices=("rank", "score"), help="prefer blogs with links to them, or good ones")
    add("--model", type=Path, metavar="FILE", help="weight by this model's scores")
    add_time(parser)
    add(
        "--in-block",
        type=comma_list,
        default=[],
        metavar="A,B",
        help="match only there, as in article or comments",
    )
    add("--linked-from", metavar="URL", help="only pages that this one linked to")
    add("--linking-to", metavar="URL", help="only pages that linked to this one")
    add(
        "--jump",
        type=_depths,
        default=(1, 1),
        metavar="MIN-MAX",
        help="over so many links (default: 1)",
    )
    add(
        "--prune",
        type=float,
        metavar="RATIO",
        help="use a compact index without this share of postings",
    )
    add("--pruning", choices=_PRUNINGS, default=_PRUNINGS[0], help=f"default: {_PRUNINGS[0]}")
    add("--distill", action="store_true", help="list the topic's hubs and authorities")
    add_limit(parser, 10)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.analysis.search.results import search
    from blogquality.storage.index.store import Index

    text = " ".join(args.words)
    with Index(args.folder) as index:
        filters, source = _filters(index, args), _source(index, args)
        if args.distill:
            return _distill(index, source, text, filters, args)
        hits = search(source, text, filters, args.limit, _weight(index, args))
    if args.json:
        say_json([asdict(hit) for hit in hits])
    elif not hits:
        say("Nothing was found.")
    for n, hit in enumerate([] if args.json else hits, 1):
        say(f"{n:>2}. {hit.title or hit.url}", f"    {hit.url}  {hit.date[:10]}")
        print(f"    {_marked(hit)}\n" if hit.snippet else "")
    return 0


def _filters(index: "Index", args: argparse.Namespace) -> "SearchFilters":
    from blogquality.analysis.search.queries import SearchFilters
    from blogquality.analysis.search.scope import SearchScope
    from blogquality.storage.index.documents import BLOCKS

    if wrong := [name for name in args.in_block if name not in BLOCKS]:
        raise UserError(f"no block {wrong[0]}; there are {', '.join(BLOCKS)}")
    index.update_documents()
    scope = SearchScope(args.at, args.mode, args.linked_from, args.linking_to, args.jump)
    since, before = args.since and args.since.start, args.until and args.until.end
    return SearchFilters(
        args.language, args.site, since, before, args.in_block, scope.documents(index)
    )


def _source(index: "Index", args: argparse.Namespace) -> "SearchIndex":
    if args.prune is None:
        from blogquality.analysis.search.full_text import FullTextIndex

        return FullTextIndex(index)
    from blogquality.analysis.search.compact import CompactIndex

    if not 0 <= args.prune < 1:
        raise UserError(f"--prune {args.prune:g} will not do; give a share, as 0.8 for 80%")
    if args.in_block:
        raise UserError("a compact index knows no blocks; leave out --prune or --in-block")
    return CompactIndex(index, args.prune, args.pruning)


def _marked(hit: "SearchResult") -> str:
    bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    return "".join((bold if is_match else "{}").format(harmless(k)) for k, is_match in hit.pieces())


def _weight(index: "Index", args: argparse.Namespace) -> "Weight | None":
    if not args.weight and not args.model:
        return None
    from blogquality.analysis.search import weights
    from blogquality.storage.index.blog_graph import BlogGraph
    from blogquality.storage.index.directory import BlogDirectory

    if args.weight == "rank":
        return weights.by_rank(BlogGraph(index))
    return weights.by_score(index.folder, BlogDirectory(index.folder), args.model)


def _distill(
    index: "Index",
    source: "SearchIndex",
    text: str,
    filters: "SearchFilters",
    args: argparse.Namespace,
) -> int:
    from blogquality.analysis.search.distilling import ROOTS, distill
    from blogquality.analysis.topics.vectors import TermVectors
    from blogquality.storage.index.directory import BlogDirectory

    roots = [page["key"] for _, page in source.best_pages(text, filters, ROOTS)]
    found = distill(index, TermVectors(index, BlogDirectory(index.folder)), roots, args.limit)
    if args.json:
        say_json({kind: list(map(asdict, pages)) for kind, pages in found.items()})
        return 0
    for kind, pages in found.items():
        say(f"{kind.capitalize()}:" + ("" if pages else " none, for want of links between sites."))
        say_table([(f"{page.score:.3f}", page.url, (page.title or "")[:70]) for page in pages])
    return 0
