"""Let a blog's standing weigh on its place in a search, and on how often it is checked."""

import math
from pathlib import Path
from statistics import median

from blogquality.analysis.graph import scores
from blogquality.analysis.search.searching import Weight
from blogquality.errors import UserError
from blogquality.storage.folder import own_model
from blogquality.storage.index.blogosphere import Blogosphere
from blogquality.storage.index.members import Members
from blogquality.storage.tables import FEATURES, read_rows


def of_rank(over_unlinked: float) -> float:
    """1 without votes, and 2 at ten times that PageRank."""
    return 1 + math.log10(max(1, over_unlinked))


def of_score(score: float) -> float:
    return 0.2 + score


def by_rank(web: Blogosphere) -> Weight:
    ranks = scores.over_unlinked(web.graph, scores.pagerank(web.graph))
    return lambda url, blog: of_rank(ranks[web.members.owner(url, blog)])


def by_score(folder: Path, members: Members, model: Path | None) -> Weight:
    """What has no score gets the median."""
    known = {
        members.nodes.add_blog(url): score for url, score in blog_scores(folder, model).items()
    }
    usual = median(known.values())
    return lambda url, blog: of_score(known.get(members.owner(url, blog), usual))


def blog_scores(folder: Path, model: Path | None) -> dict[str, float]:
    """By a model, by default the collection's own; or else as they were given during the crawl."""
    if model := model or own_model(folder):
        from blogquality.analysis.learning.model import Model
        from blogquality.tables.reading import read_table

        frame = read_table(folder)
        found = dict(zip(frame["url"], Model.load(model).chances(frame).tolist(), strict=True))
    else:
        found = {url: float(k) for url, k in read_rows(folder / FEATURES, "url", "score") if k}
    if not found:
        raise UserError(f"the blogs of {folder} have no scores; add --model FILE")
    return found
