"""Split a captured page into labelled blocks with weights."""

import argparse
from pathlib import Path

from blogquality.cli.terminal import approximate, say, say_json, say_table, warn
from blogquality.errors import FAILED, complain
from blogquality.utils.periods import period

_LOOKS = {
    True: "It looks the same in Chromium, pixel for pixel.",
    False: "",
    None: "Add --render to check that it looks the same.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("url", metavar="URL", help="a page")
    add("--at", type=period, metavar="DATE", help="default: the last capture")
    add("--render", action="store_true", help="use the rectangles that Chromium gives")
    add("--out", type=Path, metavar="FILE", help="write the page with its blocks as HTML5 elements")


def run(args: argparse.Namespace) -> int:
    from blogquality.api.changes import segment_page

    version, migration = segment_page(args.folder, args.url, args.at, args.out, render=args.render)
    if version.missing:
        warn([approximate(version.missing)])
    segments = [block.segment for block in version.blocks]
    if args.json:
        say_json(
            [
                {"label": k.label, "weight": round(k.weight, 4), "box": k.box, "text": k.text}
                for k in segments
            ]
        )
    else:
        say_table([(k.label, f"{k.weight:.2f}", k.text[:80]) for k in segments])
        if migration:
            ways = ", ".join(f"{n} {way}" for way, n in sorted(migration.ways.items()))
            say(f"Wrote {args.out} (blocks: {ways or 'none'}). {_LOOKS[migration.is_unchanged]}")
    if migration and migration.is_unchanged is False:
        return complain(f"{args.out} does not look like the capture; compare the two", FAILED)
    return 0
