"""Keep only the discovered blogs in the languages that were asked for."""

from scrapy.exceptions import DropItem

from blogquality.items import BlogItem
from blogquality.pipelines.base import JobComponent


class LanguagePipeline(JobComponent):
    def process_item(self, item: BlogItem) -> BlogItem:
        wanted = self.job.options.languages
        if wanted and item.visit.outcome.seed.depth and item.blog.language not in wanted:
            language = item.blog.language or "unknown"
            raise DropItem(f"its language is {language}, not {' or '.join(wanted)}")
        return item
