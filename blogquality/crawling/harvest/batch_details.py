"""What a batch is told of the posts that are already known, as JSON data.

A batch may run in a worker, which cannot see the frontier.
"""

from typing import Any

from blogquality.crawling.harvest.coverage import NEARLY_ALL, whole_listings
from blogquality.crawling.harvest.frontier import BITS, RANKS, WAITING, FrontierUrl
from blogquality.crawling.harvest.moves import signs_of
from blogquality.crawling.harvest.plan import HarvestPlan
from blogquality.extract import urls
from blogquality.posts.post import ListedPost
from blogquality.storage.harvests import LeadKind, LeadSource

_KNOWN_POSTS = 30
_FEW = 3


def wanted_texts(plan: HarvestPlan, batch: list[FrontierUrl]) -> dict[str, Any] | None:
    """For a `TextTaker`, if this batch is to take posts from an API or a feed."""
    kinds = {task.kind for task in batch}
    listings = {LeadKind.API, LeadKind.FEED, LeadKind.OLDER_FEED, LeadKind.FEED_CAPTURE}
    if not ((plan.text_only or plan.survey) and kinds & listings):
        return None
    source = LeadSource.API if LeadKind.API in kinds else LeadSource.FEED
    room = None if plan.max_posts is None else plan.max_posts - plan.frontier.posts
    lacks_posts = plan.frontier.has(f"state = '{WAITING}' AND rank = {RANKS[LeadKind.NAMED]}")
    settled = plan.frontier.settled(source)
    if plan.survey:  # an archive replaces nothing
        settled, lacks_posts = dict.fromkeys(settled), True
    return {"settled": settled, "room": room, "lacks_posts": lacks_posts}


def old_feeds(plan: HarvestPlan, batch: list[FrontierUrl]) -> dict[str, Any]:
    """How many old captures of the feed a recovery has read, and the posts that they have named."""
    if not any(task.kind is LeadKind.FEED_CAPTURE for task in batch):
        return {"read": 0, "posts": []}
    is_read = f"rank = {RANKS[LeadKind.FEED_CAPTURE]} AND state <> '{WAITING}'"
    named = plan.frontier.select(f"sources & {BITS[LeadSource.FEED]}")
    return {"read": plan.frontier.count(is_read), "posts": [k.url for k in named]}


def saved_writing(plan: HarvestPlan, batch: list[FrontierUrl]) -> dict[str, Any]:
    """For a `SavedWriting`, if this batch may have posts."""
    if not any(task.kind.is_candidate for task in batch):
        return {}
    counts = plan.frontier.traits
    usual = [k for k, n in counts.items() if k and n >= max(_FEW, NEARLY_ALL * counts[""])]
    has_unusual = any(task.kind is LeadKind.UNUSUAL for task in batch)
    is_cross_checked = has_unusual and bool({*whole_listings(plan.frontier)} - {LeadSource.SITEMAP})
    saved = plan.frontier.writings(plan.home_url)
    return {**saved, "traits": usual, "is_cross_checked": is_cross_checked}


def blog_signs(plan: HarvestPlan, batch: list[FrontierUrl]) -> list[str]:
    """Titles and slugs by which the blog is recognised, should its home page have moved."""
    if not any(task.kind is LeadKind.HOME for task in batch):
        return []
    orders = "rank", "rowid DESC"
    ends = (k for order in orders for k in plan.frontier.select("was_post", _KNOWN_POSTS, order))
    return sorted(signs_of(ListedPost.from_json(k.url, k.from_feed) for k in ends))


def known_posts(plan: HarvestPlan) -> list[str]:
    """Some URLs that are surely posts, by which others are recognised."""
    rank = RANKS[LeadKind.NAMED]
    for condition in (
        f"state = 'post' AND rank = {rank}",
        f"state = '{WAITING}' AND rank = {rank}",
        "state = 'post'",
    ):
        site = urls.site_of(plan.home_url).replace("'", "''")
        here = plan.frontier.select(f"{condition} AND instr(key, 'p {site}') = 1", _KNOWN_POSTS)
        if found := [k.url for k in here]:
            return found
    return []
