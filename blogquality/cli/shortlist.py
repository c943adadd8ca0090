"""List a collection's best blogs, and those that are set aside. It needs no labels."""

import argparse
from dataclasses import asdict
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING

from blogquality.cli.terminal import comma_list, say, say_json, say_written
from blogquality.errors import UserError
from blogquality.utils.messages import clipped, counted

if TYPE_CHECKING:
    from blogquality.analysis.curation.shortlist import Shortlist

_WIDTH = 100
_SHOWN_ASIDE = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="DIR", help="a collection")
    add("--top", type=int, default=20, metavar="N", help="how many to list (default: 20)")
    add("--topic", type=comma_list, default=[], metavar="A,B", help="only these topics")
    add("--language", type=comma_list, default=[], metavar="A,B", help="only these, as in en,de")
    add("--rules", type=Path, metavar="FILE", help="set aside the blogs that fail these rules")
    add("--out", type=Path, metavar="FILE", help="write a .csv, .opml or .html file")
    add(
        "--best-only",
        action="store_true",
        help="for publishing: leave out the blogs that are set aside, and all scores and reasons",
    )


def run(args: argparse.Namespace) -> None:
    from blogquality.api.shortlist import ENDINGS, make_shortlist, write_shortlist

    if args.top < 1:
        raise UserError("--top must be 1 or more")
    if args.out and args.out.suffix.lower() not in ENDINGS:
        raise UserError(f"cannot tell a format from {args.out}; end it in {', '.join(ENDINGS)}")
    found = make_shortlist(
        args.table, args.top, topics=args.topic, languages=args.language, rules_file=args.rules
    )
    if args.out:
        inputs = filter(None, [args.rules])
        write_shortlist(found, args.out, args.table, *inputs, best_only=args.best_only)
    if args.json:
        say_json({"best": found.public_rows()} if args.best_only else asdict(found))
        return
    _say_best(found, with_scores=not args.best_only)
    if not args.best_only:
        _say_set_aside(found)
    say_written(args.out)


def _indented(text: str | None) -> list[str]:
    return wrap(text or "", _WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6)


def _say_best(found: "Shortlist", *, with_scores: bool) -> None:
    total = counted(found.total, "blog")
    say(f"The best {len(found.best):,} of {total}:" if found.best else f"None of {total} is left.")
    for rank, blog in enumerate(found.best, 1):
        score, reasons = (f"  {blog.quality:.2f}", blog.reasons) if with_scores else ("", None)
        say("", f"{rank:>4}. {blog.name}  {blog.url}{score}")
        say(*_indented(blog.description and f"“{clipped(blog.description, 170)}”"))
        say(*_indented(f"{blog.about} {reasons or ''}"))
        say(*(f"      Read: {clipped(post.title, 70)}  {post.url}" for post in blog.best_posts))


def _say_set_aside(found: "Shortlist") -> None:
    from blogquality.analysis.curation.shortlist import CAUSES

    for cause, blogs in found.set_aside.items():
        say("", f"{CAUSES[cause]} ({len(blogs):,}):")
        for blog in blogs[:_SHOWN_ASIDE]:
            has_evidence = cause in ("ended", "spam", "machine", "doubtful", "rules")
            say(f"    {blog.url}", *_indented(blog.reasons if has_evidence else ""))
        if len(blogs) > _SHOWN_ASIDE:
            say(f"    and {len(blogs) - _SHOWN_ASIDE:,} more; --out lists them all")
