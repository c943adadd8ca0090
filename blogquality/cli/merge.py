"""Join collections, with each blog once. The first folder's seeds and labels win."""

import argparse
from collections import Counter
from pathlib import Path

from blogquality.cli.terminal import add_json, say, say_json, warn
from blogquality.utils.messages import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, metavar="DIR", help="a collection")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the joined one")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.storage.merging import merge

    merged = merge(args.sources, args.out)
    reasons = Counter(str(verdict.reason) for verdict in merged.verdicts if verdict.reason)
    blogs = len(merged.verdicts) - reasons.total()
    warn(merged.warnings)
    warn(
        f"Conflicting labels for {what}: {', '.join(labels)}. The first is kept."
        for what, labels in merged.conflicts.items()
    )
    if args.json:
        say_json(
            {
                "collection": str(args.out),
                "blogs": blogs,
                "rejected": reasons,
                "label_conflicts": merged.conflicts,
            }
        )
    else:
        say(f"{args.out} has {counted(blogs, 'blog')} and {counted(reasons.total(), 'rejection')}.")
    return 0
