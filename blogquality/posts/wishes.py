"""Join what a post, its blog and its site say into the post's `licence` and `reservations`."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from blogquality.extract.rights.licences import strictest
from blogquality.extract.rights.reservations import (
    NOAI,
    NOINDEX,
    TDM,
    Directives,
    TdmRules,
    is_mining_reserved,
    overruling,
    reservations_in,
)
from blogquality.extract.rights.statements import Statement
from blogquality.extract.robots import RobotsRules

_LEAST_POSTS = 2


class SiteRules(NamedTuple):
    """The files in which a site speaks for all its URLs."""

    robots: RobotsRules | None = None
    tdm: TdmRules = ()

    def at(self, url: str) -> Directives:
        found = {NOAI} if self.robots and self.robots.bars_ai(url) else set()
        return frozenset(found | {TDM} if is_mining_reserved(self.tdm, url) else found)


def reservations_of(
    of_site: Directives, of_home: Directives, of_listing: Directives, of_page: Directives
) -> list[str]:
    """A post's reservations, from the least particular source to the most.

    `of_home` is what the home page says that the post's page has had no chance to say, because that
    was fetched earlier or never. `of_listing` is from the headers of the feed or the API that gave
    the text. Engines mark those `noindex` to keep the listing itself out of search results.
    """
    for_blog = frozenset(reservations_in(of_home) + reservations_in(of_listing - {NOINDEX}))
    return reservations_in(overruling(of_site | for_blog, of_page))


def post_licence(page: Statement, in_entry: str | None, of_blog: str | None) -> str | None:
    """A post's own statement counts first, then its page's for the blog, and then the blog's."""
    stated = (strictest([page.own, in_entry]), page.of_blog, of_blog)
    return next((licence for licence in stated if licence is not None), None) or None


def blog_licence(for_blog: Iterable[str | None], of_posts: Collection[str | None]) -> str | None:
    """From the statements for the whole blog, and the own licence of each post that was seen.

    A licence that all the posts state is the blog's too.
    """
    is_shared = len(of_posts) >= _LEAST_POSTS and len(set(of_posts)) == 1
    return strictest([*for_blog, next(iter(of_posts)) if is_shared else None]) or None
