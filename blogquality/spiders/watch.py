"""`scrapy crawl watch`: the same visits and pipelines, on the blogs that a collection has."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from scrapy.exceptions import DropItem

from blogquality.crawling.config import WATCH_ARGUMENTS
from blogquality.crawling.executor import FetcherFactory, LocalExecutor
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.setup import RunSetup, set_up_watch
from blogquality.crawling.summary import RoundSummary
from blogquality.items import BlogItem, PostItem
from blogquality.spiders.base import VisitingSpider
from blogquality.spiders.item_flow import ItemFlow
from blogquality.spiders.post_flow import PostFlow

ROUND_ENDED = object()
"""A signal, with the argument `result`."""


class WatchSpider(VisitingSpider):
    """The spider that keeps a collection fresh. docs/watching.md describes its rounds.

    Its items are blogs. The posts that it saves go to each PostPipeline, and to no other.
    """

    name = "watch"
    known_arguments = WATCH_ARGUMENTS

    def set_up(self) -> None:
        super().set_up()
        if self.settings.getbool("HTTPCACHE_ENABLED"):
            if not self._channel:
                self.logger.warning(
                    "HTTPCACHE_ENABLED has no effect on the spider watch: a cache would hide "
                    "changes, and the collection serves as one"
                )
            self.settings.set("HTTPCACHE_ENABLED", False, "cmdline")

    def new_setup(self) -> RunSetup:
        return set_up_watch(self.settings, self.arguments, self._round_ended)

    @property
    def _post_pipelines(self) -> list[Any]:
        return [pipeline for pipeline in self._pipelines if hasattr(pipeline, "process_post")]

    async def _items(
        self, flow: ItemFlow, web: FetcherFactory, schema: RowSchema
    ) -> AsyncIterator[BlogItem]:
        assert self.setup
        posts = PostFlow(self.setup.run, self._width)
        executor = LocalExecutor(web, flow.measure, posts.deliver)
        visiting = self.setup.run.start(executor, schema.extra_columns)
        processing = asyncio.create_task(self._process(posts, posts.items(visiting)))
        async for item in flow.items(visiting, web.let_responses_in):
            yield item
            del item
        await processing

    async def _process(self, flow: PostFlow, posts: AsyncIterator[PostItem]) -> None:
        async for post in posts:
            processed: object = post
            try:
                for pipeline in self._post_pipelines:
                    processed = await pipeline.process_item(processed)
                flow.accept(processed)
            except DropItem:
                flow.dropped(post)
            except Exception:
                self.logger.exception("Processing %s failed", post.url)
            flow.failed(post)  # no effect if it is through

    def _round_ended(self, result: RoundSummary) -> None:
        from blogquality.storage.index.posts import has_work_of_pipelines

        is_unprocessed = result.harvested_posts and not self._post_pipelines
        if is_unprocessed and has_work_of_pipelines(Path(result.collection)):
            self.logger.warning(
                "Pipelines have dropped or added to this collection's posts, but this run has no "
                "PostPipeline: its posts are stored as they were found"
            )
        if not self.crawler.signals.send_catch_log(ROUND_ENDED, result=result):
            self.logger.info("%s", result.text())
