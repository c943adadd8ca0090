"""Search the pages' titles and texts, and the texts of the links to them."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from blogquality.cli.terminal import add_limit, add_time, options_of, say, say_json, say_table
from blogquality.errors import harmless

if TYPE_CHECKING:
    from blogquality.analysis.search.distilling import DistilledPage
    from blogquality.analysis.search.results import SearchResult

_PRUNINGS = ("gaussian", "sliding", "fixed", "tcp", "random")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("words", nargs="*", metavar="WORDS", help='all must occur; "double quotes" make a phrase')
    add("--language", metavar="A,B", help="only pages in these languages")
    add("--site", metavar="HOST", help="only pages on this host and its subdomains")
    add("--since", metavar="DATE", help="only from then on, as 2020 or 2020-03-15")
    add("--until", metavar="DATE", help="only up to the end of that")
    add("--weight", choices=("rank", "score"), help="prefer blogs with links to them, or good ones")
    add("--model", type=Path, metavar="FILE", help="weight by this model's scores")
    add_time(parser)
    add("--in-block", metavar="A,B", help="match only there, as in article or comments")
    add("--linked-from", metavar="URL", help="only pages that this one linked to")
    add("--linking-to", metavar="URL", help="only pages that linked to this one")
    add("--jump", default=1, metavar="MIN-MAX", help="over so many links (default: 1)")
    add("--prune", metavar="RATIO", help="use a compact index without this share of postings")
    add("--pruning", choices=_PRUNINGS, default=_PRUNINGS[0], help=f"default: {_PRUNINGS[0]}")
    add("--distill", action="store_true", help="list the topic's hubs and authorities")
    add_limit(parser, 10)


def run(args: argparse.Namespace) -> None:
    from blogquality.api.search import SearchKeywords, SearchOptions, distill, search
    from blogquality.storage.index.store import Index

    words, options = " ".join(args.words), SearchOptions(**options_of(args, SearchKeywords))
    with Index(args.folder) as index:
        if args.distill:
            _say_distilled(distill(index, words, options), as_json=args.json)
        else:
            _say_results(search(index, words, options), as_json=args.json)


def _say_results(results: list["SearchResult"], *, as_json: bool) -> None:
    if as_json:
        say_json([result.to_json() for result in results])
        return
    if not results:
        say("Nothing was found.")
    for n, result in enumerate(results, 1):
        day = result.published_on or f"captured {result.captured_at[:10]}"
        print(f"{n:>2}. {_marked(result.title_pieces()) or harmless(result.url)}")
        say(f"    {result.url}  {day}")
        print(f"    {_marked(result.pieces())}\n" if result.snippet else "")


def _marked(pieces: list[tuple[str, bool]]) -> str:
    """A title or a snippet, with its matches in bold on a terminal."""
    bold = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    return "".join((bold if is_match else "{}").format(harmless(k)) for k, is_match in pieces)


def _say_distilled(found: dict[str, list["DistilledPage"]], *, as_json: bool) -> None:
    if as_json:
        say_json({kind: list(map(asdict, pages)) for kind, pages in found.items()})
        return
    for kind, pages in found.items():
        say(f"{kind.capitalize()}:" + ("" if pages else " none, for want of links between sites."))
        say_table([(f"{page.score:.3f}", page.url, (page.title or "")[:70]) for page in pages])
