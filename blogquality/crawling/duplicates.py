"""Tell, while a crawl runs, whether an earlier-listed seed has already brought a blog."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.exceptions import DropItem

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateIndex, DuplicateRule
from blogquality.crawling.sink import OutcomeSink
from blogquality.errors import Cause, Refusal
from blogquality.storage.seed import Seed

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_index import RedisDuplicateIndex

Owner = tuple[int, str]
"""A seed's rank in the list, and its blog's URL."""


class DropCopy(DropItem):
    """Drops a blog as an alias or a near-duplicate of the blog at the URL `original`."""

    def __init__(self, original: str, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.original, self.rejection = original, Refusal(cause, detail)


class DuplicateFilter:
    """Finds aliases and near-duplicates as they arrive.

    A copy that arrives before its earlier-listed original passes here; the fold drops it.
    """

    def __init__(
        self, rule: DuplicateRule, sink: OutcomeSink, shared: "RedisDuplicateIndex | None"
    ) -> None:
        self._rule, self._sink, self._shared = rule, sink, shared

    async def admit(self, seed: Seed, url: str, fingerprints: Mapping[str, Fingerprint]) -> None:
        """Raises DropCopy unless the blog is new. Later blogs are then compared with it."""
        if self._sink.known.has_earlier(url, seed):
            raise DropCopy(url, Cause.ALIAS, "the same blog as an earlier seed")
        own = (self._sink.known.rank(seed), url)
        if self._shared:
            matches = await self._shared.add(seed.text, own, fingerprints)
        else:
            matches = self._kept.matches(fingerprints)
        for match in matches:
            rank, original = match.original
            if rank < own[0]:
                raise DropCopy(original, Cause.DUPLICATE, match.describe(original))
        if not self._shared:
            self._kept.add(own, fingerprints)

    @cached_property
    def _kept(self) -> DuplicateIndex[Owner]:
        index: DuplicateIndex[Owner] = DuplicateIndex(self._rule)
        for commit in (verdict.commit for verdict in self._sink.verdicts if not verdict.reason):
            owner = self._sink.known.rank(commit.seed), commit.url or ""
            index.add(owner, commit.load_fingerprints())
        return index

    def forget(self) -> None:
        """Free the index, before the fold builds one of its own."""
        self.__dict__.pop("_kept", None)
