"""The blogs that a crawl has been to, so that a later seed for one of them can stop early."""

from collections.abc import Mapping

from blogquality.extract import urls
from blogquality.storage.commits import Commit
from blogquality.storage.fold import is_shortcut
from blogquality.storage.seed import Seed


class KnownBlogs:
    """For each blog, the rank of the earliest-listed seed that has led to it.

    A seed's rank is its place in `order`, by its text, or else the position that it carries.
    """

    def __init__(
        self, order: Mapping[str, int] | None = None, ranks: Mapping[str, int] | None = None
    ) -> None:
        self._order = order or {}
        self.ranks = dict(ranks or {})
        """By the blog's identity."""

    def rank(self, seed: Seed) -> int:
        return self._order.get(seed.text, seed.position)

    def has_earlier(self, url: str, seed: Seed) -> bool:
        """Whether a seed listed before this one has been to the blog at this URL."""
        rank = self.rank(seed)
        return self.ranks.get(urls.identity(url), rank) < rank

    def add(self, commit: Commit) -> None:
        if (identity := commit.identity) and not (is_shortcut(commit) or commit.is_detour):
            rank = self.rank(commit.seed)
            self.ranks[identity] = min(self.ranks.get(identity, rank), rank)
