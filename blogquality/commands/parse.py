"""`scrapy parse URL`, which prints a blog's row."""

import argparse
from typing import Any

from scrapy import Request
from scrapy.commands import parse


class Command(parse.Command):
    """Scrapy's `parse` command, which takes the spider `blogs` where no other claims the URL."""

    def set_spidercls(self, url: str, opts: argparse.Namespace) -> None:
        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        if not opts.spider and not loader.find_by_request(Request(url)):
            opts.spider = "blogs"
        opts.pipelines |= opts.spider == "blogs"  # they fill the row
        super().set_spidercls(url, opts)

    def add_items(self, lvl: int, new_items: list[Any]) -> None:
        from blogquality.items import BlogItem

        super().add_items(lvl, [k.features if isinstance(k, BlogItem) else k for k in new_items])
