"""Which of a blog's listings name all its posts, going by what a harvest has found."""

from blogquality.crawling.harvest.frontier import BITS, HAS_FAILED, RANKS, Frontier
from blogquality.storage.harvests import LeadKind, LeadSource

_WINDOWS = (10, 15, 20, 25, 30, 40, 50, 100)
"""The usual lengths of a feed that has only the newest posts."""
NEARLY_ALL = 0.95
IS_API = f"rank = {RANKS[LeadKind.API]}"
_API_HAS_FAILED = f"{HAS_FAILED} AND {IS_API}"
GAPS = {
    LeadSource.API: _API_HAS_FAILED,
    LeadSource.PAGINATION: f"{HAS_FAILED} AND rank = {RANKS[LeadKind.PAGINATION]}",
    LeadSource.ARCHIVE: f"{HAS_FAILED} AND rank = {RANKS[LeadKind.ARCHIVE]}",
    LeadSource.SITEMAP: f"rank = {RANKS[LeadKind.SITEMAP]} AND detail <> '' "
    f"AND (state = 'saved' OR sources & {BITS[LeadSource.SITEMAP]})",
}
"""Conditions for a page of a listing that could not be read. A guessed sitemap does not count."""


def is_api_whole(frontier: Frontier) -> bool:
    """Whether an API has listed all the posts that it counts, and those that the feed has.

    Caches drop an API's parameters or headers, and plug-ins hide posts from it.
    """
    by_api, by_feed = (f"sources & {BITS[k]}" for k in (LeadSource.API, LeadSource.FEED))
    return (
        (total := frontier.total) is not None
        and not frontier.has(_API_HAS_FAILED)
        and frontier.count(by_api) >= total
        and not frontier.has(f"state = 'post' AND {by_feed} AND NOT {by_api}")
    )


def whole_listings(frontier: Frontier) -> list[LeadSource]:
    """The sources that name nearly all the posts that were found, and not only the newest."""
    named = {k: frontier.count(f"state = 'post' AND sources & {bit}") for k, bit in BITS.items()}
    in_feed = frontier.count(f"sources & {BITS[LeadSource.FEED]}")

    def is_window(source: LeadSource) -> bool:
        if source is LeadSource.FEED:
            return frontier.pages[source] < 2 and in_feed in _WINDOWS
        is_short = frontier.pages[source] < 2 and named[source] <= in_feed
        is_no_listing = source in (LeadSource.LINK, LeadSource.CAPTURES)
        return is_no_listing or (source is LeadSource.PAGINATION and is_short)

    least = max(1, NEARLY_ALL * frontier.posts)
    return [source for source, n in named.items() if n >= least and not is_window(source)]


def sound_listings(frontier: Frontier) -> list[LeadSource]:
    """The whole listings of which no part is missing."""
    return [k for k in whole_listings(frontier) if k not in GAPS or not frontier.has(GAPS[k])]
