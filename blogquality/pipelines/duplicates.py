"""Drop blogs that an earlier-listed seed has already brought."""

from functools import cached_property

from scrapy.exceptions import DropItem

from blogquality.errors import Cause, Refusal
from blogquality.items import BlogItem
from blogquality.parsing.seeds import Seed
from blogquality.pipelines.base import JobComponent
from blogquality.similarity.fingerprint import Fingerprint
from blogquality.similarity.index import DuplicateIndex
from blogquality.similarity.writing import own_writing


class DuplicatesPipeline(JobComponent):
    """A copy that arrives before its earlier-listed original passes here; the fold drops it."""

    @cached_property
    def _kept(self) -> DuplicateIndex[tuple[Seed, str]]:
        index: DuplicateIndex[tuple[Seed, str]] = DuplicateIndex(self.job.options.duplicates)
        for commit in (verdict.commit for verdict in self.job.verdicts if not verdict.reason):
            index.add((commit.seed, commit.url or ""), commit.fingerprints)
        return index

    def process_item(self, item: BlogItem) -> BlogItem:
        outcome, url = item.visit.outcome, item.blog.url
        writing = own_writing(item.blog, self.job.options.duplicate_min_words)
        outcome.fingerprints = {view: Fingerprint.of(texts) for view, texts in writing.items()}
        if self.job.is_known(url, outcome.seed):
            outcome.duplicate_of = url
            outcome.rejection = Refusal(Cause.ALIAS, "the same blog as an earlier seed")
            raise DropItem(outcome.rejection.detail)
        for match in self._kept.matches(outcome.fingerprints):
            seed, original = match.original
            if self.job.rank(seed) < self.job.rank(outcome.seed):
                outcome.duplicate_of = original
                outcome.rejection = Refusal(Cause.DUPLICATE, match.describe(original))
                raise DropItem(outcome.rejection.detail)
        self._kept.add((outcome.seed, url), outcome.fingerprints)
        return item

    def close_spider(self) -> None:
        self.__dict__.pop("_kept", None)  # the fold is about to build an index of its own
