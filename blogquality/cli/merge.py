"""Join collections, with each blog once. The first folder's seeds and labels win."""

import argparse
from pathlib import Path

from blogquality.cli.terminal import say, say_json, warn
from blogquality.utils.messages import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, metavar="DIR", help="a collection")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the joined one")


def run(args: argparse.Namespace) -> None:
    from blogquality.storage.merging import merge

    merged = merge(args.sources, args.out)
    if merged.has_revisits:
        from blogquality.crawling.recrawl.merged_sites import settle_owners

        lost = settle_owners(args.out)
        merged.warnings += (f"{url} has changed hands. It keeps its earlier row." for url in lost)
    warn(merged.warnings)
    warn(
        f"Conflicting labels for {what}: {', '.join(labels)}. The first is kept."
        for what, labels in merged.label_conflicts.items()
    )
    if args.json:
        say_json(
            {
                "collection": str(args.out),
                "blogs": merged.blogs,
                "rejected": merged.rejected,
                "label_conflicts": merged.label_conflicts,
            }
        )
    else:
        rejections = counted(merged.rejected.total(), "rejection")
        say(f"{args.out} has {counted(merged.blogs, 'blog')} and {rejections}.")
