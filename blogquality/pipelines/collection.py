"""The last pipeline."""

from blogquality.items import BlogItem
from blogquality.spiders.base import RunComponent


class CollectionPipeline(RunComponent):
    """Commits each blog's row, or a post, to the collection. Later pipelines cannot change it."""

    def process_item(self, item: BlogItem) -> BlogItem:
        if self.spider.flow:
            self.spider.flow.accept(item)
        return item
