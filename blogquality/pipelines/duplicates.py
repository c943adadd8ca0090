"""Drop blogs that an earlier-listed seed has already brought."""

from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.exceptions import DropItem

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.index import DuplicateIndex, Match
from blogquality.analysis.similarity.writing import own_writing
from blogquality.errors import Cause, CrawlFailed, Refusal
from blogquality.items import BlogItem
from blogquality.pipelines.base import JobComponent
from blogquality.storage.outcome import Outcome

if TYPE_CHECKING:
    from blogquality.crawling.distributed.redis_index import RedisDuplicateIndex

Owner = tuple[int, str]
"""A seed's rank in the list, and its blog's URL."""


class DuplicatesPipeline(JobComponent):
    """A copy that arrives before its earlier-listed original passes here; the fold drops it."""

    @cached_property
    def _kept(self) -> DuplicateIndex[Owner]:
        index: DuplicateIndex[Owner] = DuplicateIndex(self.job.options.duplicates)
        for commit in (verdict.commit for verdict in self.job.verdicts if not verdict.reason):
            index.add((self.job.rank(commit.seed), commit.url or ""), commit.fingerprints)
        return index

    @cached_property
    def _shared(self) -> "RedisDuplicateIndex | None":
        if self.spider.setup.redis is None:
            return None
        from blogquality.crawling.distributed.redis_index import RedisDuplicateIndex

        return RedisDuplicateIndex(
            self.spider.setup.redis, self.job.crawl_name, self.job.options.duplicates
        )

    async def process_item(self, item: BlogItem) -> BlogItem:
        outcome, url = item.visit.outcome, item.blog.url
        writing = own_writing(item.blog, self.job.options.duplicate_min_words)
        outcome.fingerprints = {view: Fingerprint.of(texts) for view, texts in writing.items()}
        if archive := self.spider.setup.archive:
            outcome.fingerprints |= archive.first_fingerprints(outcome.seed)
        if self.job.is_known(url, outcome.seed):
            _drop(outcome, Cause.ALIAS, url, "the same blog as an earlier seed")
        own = (self.job.rank(outcome.seed), url)
        for match in await self._matches(outcome, own):
            rank, original = match.original
            if rank < own[0]:
                _drop(outcome, Cause.DUPLICATE, original, match.describe(original))
        if self._shared is None:
            self._kept.add(own, outcome.fingerprints)
        return item

    async def _matches(self, outcome: Outcome, own: Owner) -> list[Match[Owner]]:
        if self._shared is None:
            return self._kept.matches(outcome.fingerprints)
        try:
            return await self._shared.add(outcome.seed.text, own, outcome.fingerprints)
        except CrawlFailed as error:
            self.job.failure = error
            return []

    def close_spider(self) -> None:
        self.__dict__.pop("_kept", None)  # the fold is about to build an index of its own


def _drop(outcome: Outcome, cause: Cause, original: str, detail: str) -> None:
    outcome.duplicate_of, outcome.rejection = original, Refusal(cause, detail)
    raise DropItem(detail)
