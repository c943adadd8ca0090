"""Parse a collection's blogs again from its archive, without a run and without writing."""

import asyncio
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scrapy.settings import Settings

from blogquality import settings as own_settings
from blogquality.blog.blog import Blog
from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.fetching.replay import ReplayedWeb, ReplayFetcher
from blogquality.crawling.visit.visit import Visit
from blogquality.storage.archive import Archive


def reread_blogs(folder: Path, seeds: Container[str] | None = None) -> Iterator[tuple[str, Blog]]:
    """The blogs of these seeds, or of all, each after its seed's text."""
    archive, settings = Archive(folder), Settings()
    settings.setmodule(own_settings, "default")
    config = CrawlConfig.read(settings, {}, archive.settings).visit
    with ThreadPoolExecutor(1) as thread:  # a notebook has an event loop running already
        for seed in archive.seeds():
            if seeds is None or seed.text in seeds:
                visit = Visit(seed, ReplayFetcher(ReplayedWeb(archive, config.agent), seed), config)
                thread.submit(asyncio.run, visit.run(lambda _: False)).result()
                if visit.has_blog:
                    yield seed.text, visit.blog()
