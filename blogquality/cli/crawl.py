"""Visit the seeds, and write their blogs' features and a WARC. Run it again to resume."""

import argparse

from blogquality.cli.spider import add_shared, run_spider


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "seeds",
        nargs="?",
        metavar="SEEDS",
        help="a text, CSV, xlsx or OPML file, or URLs with commas",
    )
    add("--out", metavar="DIR", help="the collection (default: output/<the seed file's stem>)")
    add("--label", metavar="NAME", help="a label for the seeds that have none")
    add("--replay", metavar="PATH", help="read this collection's WARC files, not the network")
    add("--retry", action="store_const", const=1, help="visit the temporary failures again")
    add("--strict", action="store_const", const=1, help="accept only pages with an alternate link")
    add("--max-posts", metavar="N", help="posts to sample from each blog (default: 3)")
    add("--max-tags", metavar="N", help="topic pages to sample from each blog (default: 8)")
    add("--assets", action="store_const", const=1, help="archive style sheets and images too")
    add("--discover", metavar="N", help="follow links until N more blogs are found")
    add("--strategy", metavar="NAME", help="for discovery: best (the default), random or breadth")
    add("--language", metavar="A,B", help="keep only the discovered blogs in these languages")
    add("--sample", metavar="N", help="crawl only N of the seeds, drawn at random")
    add("--seed", dest="random_seed", metavar="N", help="for random choices (default: 1)")
    add_shared(parser)


def run(args: argparse.Namespace) -> int:
    return run_spider("blogs", args)
