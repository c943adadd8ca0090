"""Show what changed between two captures of a page, and how much that matters."""

import argparse
from pathlib import Path
from typing import Any

from blogquality.cli.terminal import add_limit, approximate, say, say_json, say_table, say_written
from blogquality.utils.messages import clipped, counted
from blogquality.utils.periods import period


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("url", metavar="URL", help="a page")
    add(
        "--from",
        dest="old",
        type=period,
        metavar="DATE",
        help="default: the last version that differs",
    )
    add("--to", dest="new", type=period, metavar="DATE", help="default: the last capture")
    add("--against", type=Path, metavar="DIR", help="take the old capture from this collection")
    add("--render", action="store_true", help="lay both out in Chromium, and compare their looks")
    add("--out", type=Path, metavar="FILE", help="write an HTML page with both side by side")
    add_limit(parser, 40)


def run(args: argparse.Namespace) -> None:
    from blogquality.api.changes import compare_captures
    from blogquality.api.outputs import write_text

    comparison = compare_captures(
        args.folder, args.url, args.old, args.new, against=args.against, render=args.render
    )
    if args.out:
        write_text(args.out, [comparison.html()], args.folder, args.against)
    if args.json:
        say_json(comparison.to_json())
    else:
        _say(comparison.to_json(), args.limit)
        say_written(args.out)


def _say(data: dict[str, Any], limit: int) -> None:
    say(f"{data['url']} from {data['old']} to {data['new']}: importance {data['importance']:.2f}")
    say(*(f"New post: {url}" for url in data["new_posts"][:limit]))
    if "layout" in data:
        verdict = "They look the same" if data["looks_same"] else "They look different"
        say(f"{verdict}; their blocks overlap by {data['layout'] or 0:.0%}.")
    if data.get("approximate"):
        say(approximate(data["missing"]))
    changes = [k for k in data["changes"] if (k["kind"], k["operation"]) != ("block", "updated")]
    largest = sorted(changes, key=lambda k: (k["kind"] != "block", -k["amount"]))[:limit]
    say_table([(k["operation"], k["kind"], f"in {k['block']}", _shown(k)) for k in largest])
    if not changes:
        say("Nothing has changed.")
    elif len(changes) > len(largest):
        say(f"And {counted(len(changes) - len(largest), 'smaller change')}.")


def _shown(change: dict[str, Any]) -> str:
    sides = [side for side in (change["old"], change["new"]) if side]
    texts = dict.fromkeys(f"{side['text']} {side['url'] or ''}".strip() for side in sides)
    width = 100 // max(1, len(texts))
    return " -> ".join(clipped(text, width) for text in texts)
