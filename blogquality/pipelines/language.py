"""Keep only the discovered blogs in the languages that were asked for."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from blogquality.items import BlogItem
from blogquality.spiders.base import running_spider


class LanguagePipeline:
    """Drops a discovered blog that is not in one of `languages`, if any are named. Seeds stay."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._languages = languages

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(running_spider(crawler)[1].run.config.languages)

    def process_item(self, item: BlogItem) -> BlogItem:
        wanted = self._languages
        if (
            wanted
            and isinstance(item, BlogItem)
            and item.seed.depth
            and item.blog.language not in wanted
        ):
            language = item.blog.language or "unknown"
            raise DropItem(f"its language is {language}, not {' or '.join(wanted)}")
        return item
