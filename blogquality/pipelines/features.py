"""Pipelines that fill columns."""

import logging
from collections.abc import Sequence
from typing import Self

from scrapy.crawler import Crawler

from blogquality.features import COLUMNS, GROUPS
from blogquality.features.column import Column, Measure
from blogquality.items import BlogItem

logger = logging.getLogger(__name__)
_EVIDENCE_KEPT = 5
_EVIDENCE_CHARS = 400
_BUILT_IN = frozenset(map(id, COLUMNS))


class FeaturePipeline:
    """A pipeline that fills the `columns` that its subclass lists.

    A column that raises is left empty, logged and counted. Other spiders' items pass untouched.
    """

    columns: Sequence[Column] = ()
    crawler: Crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls()
        pipeline.crawler = crawler
        if wanted := getattr(crawler.spider, "only_columns", None):
            pipeline.columns = [column for column in cls.columns if column.name in wanted]
        return pipeline

    def process_item(self, item: BlogItem) -> BlogItem:
        if not isinstance(item, BlogItem):
            return item
        failures: dict[str, Exception] = {}
        for column in self.columns:
            try:
                item.features[column.name] = item.compute(column.value)
                if column.evidence and (found := item.compute(column.evidence)):
                    kept = [str(text)[:_EVIDENCE_CHARS] for text in found[:_EVIDENCE_KEPT]]
                    item.evidence[column.name] = kept
            except MemoryError:
                raise  # says nothing of the blog, which is rejected and can be retried
            except Exception as error:
                item.features[column.name] = None
                failures[column.name] = error
        if failures:
            self._report(item, failures)
        return item

    def work_ahead(self) -> list[Measure]:
        """What a heavy blog has measured in a thread. Users' columns may not be fit for one."""
        ours = [column for column in self.columns if id(column) in _BUILT_IN]
        return [work for column in ours for work in (column.value, column.evidence) if work]

    def _report(self, item: BlogItem, failures: dict[str, Exception]) -> None:
        """The traceback is logged once; a fault that hits every blog would bury the log."""
        stats, key = self.crawler.stats, f"features/failed/{type(self).__name__}"
        first = next(iter(failures.values()))
        logger.error(
            "%s left %s empty for %s: %r",
            *(type(self).__name__, ", ".join(failures), item.blog.url, first),
            exc_info=None if stats.get_value(key) else first,
        )
        stats.inc_value(key)
        item.failed_pipelines.append(type(self).__name__)


def _of(*titles: str) -> tuple[Column, ...]:
    """The columns of these groups, less the two that the seed list fills."""
    groups = {group.title: group for group in GROUPS}
    columns = (column for title in titles for column in groups[title].columns)
    return tuple(column for column in columns if column.name not in ("seed", "label"))


class PagePipeline(FeaturePipeline):
    """The columns on the blog's identity and its home page's markup."""

    columns = _of("Identity", "URL", "HTML", "Tables", "Lists", "Colours", "Images", "Links")


class TextPipeline(FeaturePipeline):
    """The columns on the home page's text."""

    columns = _of("Text", "Ratios")


class FeedPipeline(FeaturePipeline):
    """The columns on the feed, and the blog's activity and lifetime."""

    columns = _of("Feed", "Activity", "Lifetime")


class BlogPipeline(FeaturePipeline):
    """The columns on the posts, topics, comments and blogroll."""

    columns = _of("Posts", "Tags and categories", "Comments", "Blogroll")


class CoherencePipeline(FeaturePipeline):
    """The columns on how well the blog keeps to its topics."""

    columns = _of("Coherence")


class SpamPipeline(FeaturePipeline):
    """The columns on commerce, spam and neglect."""

    columns = _of("Commerce", "Spam", "Mass production and neglect")
