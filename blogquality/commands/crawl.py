"""`scrapy crawl`, with a closing summary and an exit status that tells what happened."""

import argparse
import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TextIO

from scrapy import signals
from scrapy.commands import crawl
from scrapy.utils.defer import deferred_from_coro

from blogquality.errors import FAILED, INTERRUPTED, MISTAKE, UserError, complain, explain, harmless
from blogquality.utils.process import prepare_process

if TYPE_CHECKING:
    from blogquality.crawling.ending import RunResult
    from blogquality.crawling.summary import RoundSummary


class Command(crawl.Command):
    """Scrapy's `crawl` command. For any spider but ours, it is that and no more."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        # This comes before Scrapy logs its versions, and imports numpy.
        if args in (["blogs"], ["posts"], ["watch"]):
            assert self.settings is not None
            self.settings.set("LOG_LEVEL", "WARNING", "default")
            prepare_process()
            if self.settings["LOG_FILE"]:  # which Scrapy opens, and may empty, before any spider
                from blogquality.spiders.feed_files import check_feed_files

                try:
                    check_feed_files(self.settings, args[0], opts.spargs)
                except UserError as error:
                    sys.exit(complain(str(error), MISTAKE))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from blogquality.spiders.base import VisitingSpider

        assert self.crawler_process
        loader = self.crawler_process.spider_loader
        if (
            len(args) != 1
            or args[0] not in loader.list()
            or not issubclass(loader.load(args[0]), VisitingSpider)
        ):
            super().run(args, opts)
            return
        prepare_process()
        try:
            self.exitcode = self._crawl(args[0], opts)
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
        except UserError as error:
            self.exitcode = complain(str(error), MISTAKE)
        except OSError as error:
            self.exitcode = complain(explain(error), FAILED)

    def _crawl(self, name: str, opts: argparse.Namespace) -> int:
        from blogquality.spiders.base import RUN_ENDED
        from blogquality.spiders.watch import ROUND_ENDED

        assert self.crawler_process
        crawler = self._create_crawler(name)
        endings: list[RunResult] = []
        errors: list[BaseException] = []

        def on_round(result: "RoundSummary") -> None:
            say_round(result, as_json=opts.json)

        def on_ending(ending: "RunResult") -> None:
            endings.append(ending)

        def on_opened(spider: Any) -> None:
            if "out" not in spider.arguments and not opts.json:
                folder = harmless(str(spider.run.sink.folder))
                print(f"Writing to {folder}.", file=sys.stderr, flush=True)

        crawler.signals.connect(on_opened, signals.spider_opened)
        crawler.signals.connect(on_round, ROUND_ENDED)
        crawler.signals.connect(on_ending, RUN_ENDED)
        crawling: Any = deferred_from_coro(self.crawler_process.crawl(crawler, **opts.spargs))
        crawling.addErrback(lambda failure: errors.append(failure.value))
        self.crawler_process.start()
        if errors:
            raise errors[0]
        if not endings:  # a second Ctrl-C
            return INTERRUPTED
        feeds = crawler.settings.getdict("FEEDS")
        stream = sys.stderr if any(str(uri).startswith("stdout:") for uri in feeds) else sys.stdout
        return say_ending(endings[0], stream, as_json=opts.json)


def say_round(result: "RoundSummary", *, as_json: bool) -> None:
    print(json.dumps(asdict(result)) if as_json else result.text(), flush=True)


def say_ending(ending: "RunResult", stream: TextIO, *, as_json: bool) -> int:
    """Print the summary and any problem, and return the exit status."""
    if summary := ending.summary:
        text = json.dumps(asdict(summary)) if as_json else str(summary)
        print(text, file=stream, flush=True)
    if problem := ending.problem:
        return complain(str(problem), MISTAKE if isinstance(problem, UserError) else FAILED)
    return INTERRUPTED if ending.is_interrupted else 0
