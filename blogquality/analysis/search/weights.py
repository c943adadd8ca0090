"""Weights from a blog's PageRank or score, for its place in a search and its turn in `watch`."""

import math
from pathlib import Path
from statistics import median

from blogquality.analysis.graph import scores
from blogquality.analysis.search.results import Weight
from blogquality.errors import UserError
from blogquality.storage.folder import own_model
from blogquality.storage.index.blog_graph import BlogGraph
from blogquality.storage.index.directory import BlogDirectory
from blogquality.storage.rebuilding import trusted_table
from blogquality.storage.tables import FEATURES, read_rows
from blogquality.utils.options import option


def of_rank(over_unlinked: float) -> float:
    """The weight for a PageRank: 1 for that of an unlinked site, and 2 at ten times as much."""
    return 1 + math.log10(max(1, over_unlinked))


def of_score(score: float) -> float:
    """The weight for a model's score. Even the worst blog keeps some."""
    return 0.2 + score


def by_rank(blog_graph: BlogGraph) -> Weight:
    """A function that weights each page by its blog's PageRank."""
    ranks = scores.over_unlinked(blog_graph.graph, scores.pagerank(blog_graph.graph))
    return lambda url, blog: of_rank(ranks[blog_graph.directory.owner(url, blog)])


def by_score(folder: Path, directory: BlogDirectory, model: Path | None) -> Weight:
    """A function that weights each page by its blog's score, or the median if it has none."""
    known = {
        directory.nodes.add_blog(url): score for url, score in blog_scores(folder, model).items()
    }
    usual = median(known.values())
    return lambda url, blog: of_score(known.get(directory.owner(url, blog), usual))


def blog_scores(folder: Path, model: Path | None) -> dict[str, float]:
    """Each blog's score by its URL.

    The scores come from `model`, or the collection's own model, or else from the crawl.
    """
    if model := model or own_model(folder):
        from blogquality.analysis.learning.model import Model
        from blogquality.tables.reading import read_table

        frame = read_table(folder)
        predicted = Model.load(model).predict_scores(frame)
        found = dict(zip(frame["url"], predicted.tolist(), strict=True))
    else:
        rows = read_rows(trusted_table(folder, FEATURES), "url", "score")
        found = {url: float(k) for url, k in rows if k}
    if not found:
        raise UserError(f"the blogs of {folder} have no scores; add {option('model', 'FILE')}")
    return found
