"""List the blogs that are like a given one, by their links and by their words."""

import argparse
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import add_limit, say, say_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("url", metavar="URL", help="a blog, or any page of it")
    add("--by", choices=("both", "links", "words"), default="both", help="default: both")
    add("--all", action="store_true", help="also list sites that are only linked to")
    add_limit(parser, 10)


def run(args: argparse.Namespace) -> None:
    from blogquality.api.related import related_blogs

    found = related_blogs(args.folder, args.url, args.limit, args.by, any_site=args.all)
    if args.json:
        say_json([asdict(blog) for blog in found.blogs])
        return
    if found.keywords:
        say(f"{found.url} writes of {', '.join(found.keywords)}.", "")
    if not found.blogs:
        say(f"No blog is related to {found.url}.")
    for blog in found.blogs:
        say(f"{blog.score:.3f}  {blog.url}  {blog.title or ''}".rstrip())
        for what, evidence in (
            ("both are linked from", blog.cited_with_by),
            ("both link to", blog.both_link_to),
            ("both write of", blog.shared_words),
        ):
            if evidence:
                say(f"       {what} {', '.join(evidence)}")
