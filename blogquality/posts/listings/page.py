"""One page of a listing, in the same shape whatever kind of listing it is."""

from dataclasses import dataclass

from blogquality.posts.post import ListedPost


@dataclass
class ListingPage:
    """Some of a blog's posts: one reply of an API, or one feed, sitemap or HTML page."""

    posts: list[ListedPost]
    total: int | None = None
    """How many posts all the listing's pages have together, if it says so."""
    next_url: str | None = None
    """The page that follows; None on the last."""
