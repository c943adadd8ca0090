"""List the blogs that are like a given one, by their links and by their words."""

import argparse
from dataclasses import asdict
from pathlib import Path

from blogquality.cli.terminal import add_json, add_limit, say, say_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a collection")
    add("url", metavar="URL", help="a blog, or any page of it")
    add("--by", choices=("both", "links", "words"), default="both", help="default: both")
    add("--all", action="store_true", help="also list sites that are only linked to")
    add_limit(parser, 10)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from blogquality.analysis.related.blogs import RelatedBlogFinder
    from blogquality.analysis.topics.vectors import TermVectors
    from blogquality.storage.index.blog_graph import BlogGraph
    from blogquality.storage.index.store import Index

    with Index(args.folder) as index:
        web = BlogGraph(index)
        node = web.directory.node(args.url)
        vectors = TermVectors(index, web.directory)
        found = RelatedBlogFinder(web, vectors).of(node, args.limit, args.by, any_site=args.all)
    if args.json:
        say_json([asdict(relative) for relative in found])
        return 0
    if keywords := vectors.keywords(node):
        say(f"{web.nodes.names[node]} writes of {', '.join(keywords)}.", "")
    if not found:
        say(f"No blog is related to {web.nodes.names[node]}.")
    for relative in found:
        say(f"{relative.score:.3f}  {relative.url}  {relative.title or ''}".rstrip())
        for what, evidence in (
            ("both are linked from", relative.cited_with_by),
            ("both link to", relative.both_link_to),
            ("both write of", relative.shared_words),
        ):
            if evidence:
                say(f"       {what} {', '.join(evidence)}")
    return 0
