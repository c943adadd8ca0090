"""Two spiders with Scrapy's defaults: `python baselines.py floor|plain URLS`."""

import sys
from io import BytesIO
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse


class Floor(scrapy.Spider):
    """Only downloads. Redirects are in the list, hop by hop."""

    name = "baseline"

    async def start(self):
        for line in Path(sys.argv[2]).read_text().splitlines():
            role, url = line.split("\t")
            meta = {"dont_redirect": True, "role": role}
            yield scrapy.Request(url, meta=meta, dont_filter=True)

    def parse(self, response):
        pass


class Plain(Floor):
    """Finds the links of pages, and reads feeds with feedparser."""

    def __init__(self):
        from scrapy.linkextractors import LinkExtractor

        super().__init__()
        self.extractor = LinkExtractor()

    def parse(self, response):
        import feedparser

        if response.meta["role"].endswith("feed"):
            feedparser.parse(BytesIO(response.body))
        elif isinstance(response, HtmlResponse):
            self.extractor.extract_links(response)


if __name__ == "__main__":
    settings = {
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl({"floor": Floor, "plain": Plain}[sys.argv[1]])
    process.start()
