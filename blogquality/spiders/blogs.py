"""`scrapy crawl blogs`: visit a list of seeds, and the blogs that discovery finds from them."""

from collections.abc import AsyncIterator
from contextlib import closing
from typing import Any

from scrapy.http import Response

from blogquality.crawling.config import ARGUMENTS, CrawlConfig
from blogquality.crawling.downloader.engine import live_web
from blogquality.crawling.fetching.pool import VisitPool
from blogquality.crawling.run import CrawlRun
from blogquality.crawling.setup import set_up_crawl
from blogquality.crawling.visit.visit import Visit
from blogquality.items import BlogItem
from blogquality.spiders.base import VisitingSpider
from blogquality.spiders.item_flow import item_of
from blogquality.spiders.scrapy_settings import REDIS_ATTRIBUTES
from blogquality.tables.seeds import read_seeds


class BlogsSpider(VisitingSpider):
    """The spider that fills a collection. docs/scrapy.md lists its arguments."""

    name = "blogs"
    known_arguments = (*ARGUMENTS, *REDIS_ATTRIBUTES)

    def new_run(self) -> CrawlRun:
        own_seeds = {"seeds": self.start_urls} if self.start_urls else {}
        return set_up_crawl(self.settings, own_seeds | self.arguments, self.name)

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[BlogItem]:
        """For `scrapy parse URL`: visit that one URL, and store nothing."""
        config = CrawlConfig.read(self.settings, self.arguments, {})
        (seed,) = read_seeds([response.url], self.arguments.get("label", ""))
        slot = await VisitPool(1, config.held_bytes).enter()
        with closing(live_web(self.crawler, config)) as web:
            async with web.fetcher(seed, slot) as fetcher:
                visit = Visit(seed, fetcher, config.visit)
                await visit.run(lambda _: False)
        if rejection := visit.outcome.rejection:
            self.logger.warning(
                "%s is rejected as %s: %s", seed.url, rejection.cause, rejection.detail
            )
        else:
            yield item_of(visit)
