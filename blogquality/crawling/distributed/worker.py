"""The program of one process of `--workers`: the leader's spider, on a channel to the leader."""

import sys
from typing import Any

from blogquality.errors import explain
from blogquality.utils.options import called_from
from blogquality.utils.process import prepare_process


def main() -> int:
    prepare_process()  # before numpy is imported

    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.utils.misc import load_object

    from blogquality.crawling.distributed.channel import Channel

    channel = Channel(int(sys.argv[1]))
    process = AsyncCrawlerProcess(channel.worker_config.scrapy_settings())
    crawler: Any = process.create_crawler(load_object(channel.worker_config.spider))
    crawling = process.crawl(crawler, _channel=channel)
    with called_from(channel.worker_config.caller):
        process.start()
    if failure := crawling.exception() or crawler.spider.run.failure:
        channel.send(failure=explain(failure))
        return 1
    reason = crawler.stats.get_value("finish_reason")
    if reason in (None, "shutdown", "start_error"):
        return 1
    if reason != "finished":
        channel.send(closed=reason)
    return 0


if __name__ == "__main__":
    sys.exit(main())
