"""Keep only the discovered blogs in the languages that were asked for."""

from scrapy.exceptions import DropItem

from blogquality.items import BlogItem
from blogquality.spiders.base import RunComponent


class LanguagePipeline(RunComponent):
    """Drops a discovered blog that is in none of the run's languages, if it has any. Seeds stay."""

    def process_item(self, item: BlogItem) -> BlogItem:
        wanted = self.run.config.languages
        is_discovered = isinstance(item, BlogItem) and item.seed.depth
        if wanted and is_discovered and item.blog.language not in wanted:
            language = item.blog.language or "unknown"
            raise DropItem(f"its language is {language}, not {' or '.join(wanted)}")
        return item
