"""Drop the blogs that an earlier-listed seed has already brought."""

from blogquality.analysis.similarity.fingerprint import Fingerprint
from blogquality.analysis.similarity.writing import own_writing
from blogquality.blog.blog import Blog
from blogquality.errors import CrawlFailed
from blogquality.features.column import Measure
from blogquality.items import BlogItem
from blogquality.spiders.base import RunComponent


class DuplicatesPipeline(RunComponent):
    """Fingerprints each blog's writing, and drops aliases and near-duplicates."""

    def work_ahead(self) -> list[Measure]:
        return [self._fingerprints]

    def _fingerprints(self, blog: Blog) -> dict[str, Fingerprint]:
        writing = own_writing(blog, self.run.config.duplicate_min_words)
        return {view: Fingerprint.of(texts) for view, texts in writing.items()}

    async def process_item(self, item: BlogItem) -> BlogItem:
        if not isinstance(item, BlogItem):
            return item
        item.fingerprints = item.compute(self._fingerprints)
        if self.run.replayed:  # those of the seed's first visit take the place of new ones
            item.fingerprints |= self.run.replayed.archive.first_fingerprints(item.seed)
        try:
            await self.run.duplicates.admit(item.seed, item.blog.url, item.fingerprints)
        except CrawlFailed as error:  # Redis is gone, which is no fault of this blog's
            self.run.fail(error)
        return item
