"""`scrapy crawl posts`: harvest every post of some blogs."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure

from blogquality.crawling.config import HARVEST_ARGUMENTS
from blogquality.crawling.executor import FetcherFactory, LocalExecutor
from blogquality.crawling.harvest.setup import set_up_harvest
from blogquality.crawling.rows import RowSchema
from blogquality.crawling.setup import RunSetup
from blogquality.items import BlogItem, PostItem
from blogquality.spiders.base import VisitingSpider
from blogquality.spiders.item_flow import ItemFlow
from blogquality.spiders.post_flow import PostFlow


class PostsSpider(VisitingSpider):
    """The spider whose items are posts. docs/harvesting.md describes it.

    A blog that has no row yet gets one, from our own pipelines and those that declare columns.
    """

    name = "posts"
    known_arguments = HARVEST_ARGUMENTS

    def new_setup(self) -> RunSetup:
        own_seeds = {"seeds": self.start_urls} if self.start_urls else {}
        return set_up_harvest(self.settings, own_seeds | self.arguments)

    async def _items(
        self, flow: ItemFlow, web: FetcherFactory, schema: RowSchema
    ) -> AsyncIterator[BlogItem | PostItem]:
        assert self.setup
        run, connect = self.setup.run, self.crawler.signals.connect
        posts = self.post_flow = PostFlow(run, self._width)
        connect(posts.accept, signals.item_scraped)
        connect(posts.dropped, signals.item_dropped)
        connect(posts.failed, signals.item_error)
        visiting = run.start(LocalExecutor(web, flow.measure, posts.deliver), schema.extra_columns)
        measuring = asyncio.create_task(
            self._measure(flow, flow.items(visiting, web.let_responses_in))
        )
        async for item in posts.items(visiting):
            yield item
        await measuring

    async def _measure(self, flow: ItemFlow, blogs: AsyncIterator[BlogItem]) -> None:
        pipelines = _for_blogs(self._pipelines)
        async for item in blogs:
            try:
                for pipeline in pipelines:
                    await ensure_awaitable(pipeline.process_item(item))
                flow.accept(item)
            except DropItem as drop:
                flow.dropped(item, drop)
            except Exception:
                self.logger.exception("Measuring %s failed", item.blog.url)
                flow.failed(item, Failure())  # type: ignore[no-untyped-call]


def _for_blogs(pipelines: Sequence[Any]) -> list[Any]:
    return [
        pipeline
        for pipeline in pipelines
        if type(pipeline).__module__.startswith("blogquality.") or hasattr(pipeline, "columns")
        if hasattr(pipeline, "process_item")
    ]
