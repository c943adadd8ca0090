"""Let a blog's standing weigh on its pages' places in a search."""

import math
from pathlib import Path
from statistics import median

from blogquality.collection.tables import FEATURES, read_rows
from blogquality.errors import UserError
from blogquality.graph import scores
from blogquality.index.blogosphere import Blogosphere
from blogquality.index.members import Members
from blogquality.search.searching import Weight


def by_rank(web: Blogosphere) -> Weight:
    """1 without votes, and 2 at ten times that PageRank."""
    ranks = scores.over_unlinked(web.graph, scores.pagerank(web.graph))
    return lambda url, blog: 1 + math.log10(max(1, ranks[web.members.owner(url, blog)]))


def by_score(folder: Path, members: Members, model: Path | None) -> Weight:
    """From 0.2 to 1.2. What has no score gets the median."""
    known = {
        members.nodes.add_blog(url): score for url, score in blog_scores(folder, model).items()
    }
    if not known:
        raise UserError(f"the blogs of {folder} have no scores; add --model FILE")
    usual = median(known.values())
    return lambda url, blog: 0.2 + known.get(members.owner(url, blog), usual)


def blog_scores(folder: Path, model: Path | None) -> dict[str, float]:
    """By a model, or else as they were given during the crawl."""
    if model is None:
        return {
            url: float(score)
            for url, score in read_rows(folder / FEATURES, "url", "score")
            if score
        }
    from blogquality.learning.model import Model
    from blogquality.tables.reading import read_table

    frame = read_table(folder)
    return dict(zip(frame["url"], Model.load(model).chances(frame).tolist(), strict=True))
