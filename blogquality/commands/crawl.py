"""`scrapy crawl`, with a closing summary and an exit status that tells what happened."""

import argparse
import json
import sys
import time
from dataclasses import asdict
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object

from blogquality.errors import FAILED, INTERRUPTED, MISTAKE, UserError, complain, explain


class Command(crawl.Command):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args not in (["blogs"], ["watch"]):
            super().run(args, opts)
            return
        try:
            self.exitcode = self._crawl(args[0], opts)
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
        except UserError as error:
            self.exitcode = complain(str(error), MISTAKE)
        except OSError as error:
            self.exitcode = complain(explain(error), FAILED)

    def _crawl(self, name: str, opts: argparse.Namespace) -> int:
        from blogquality.spiders.watch import ROUND_ENDED

        assert self.crawler_process
        began = time.monotonic()
        crawler = self._create_crawler(name)

        def say_round(result: Any) -> None:
            print(json.dumps(asdict(result)) if opts.json else result.text(), flush=True)

        crawler.signals.connect(say_round, ROUND_ENDED)
        _check_pipelines(crawler)
        errors: list[BaseException] = []
        crawling: Any = deferred_from_coro(self.crawler_process.crawl(crawler, **opts.spargs))
        crawling.addErrback(lambda failure: errors.append(failure.value))
        self.crawler_process.start()
        if errors:
            raise errors[0]
        return self._conclude(crawler, opts, time.monotonic() - began)

    def _conclude(self, crawler: Crawler, opts: argparse.Namespace, seconds: float) -> int:
        from blogquality.crawling.job import Job
        from blogquality.crawling.summary import Summary

        job = getattr(crawler.spider, "job", None)
        if not isinstance(job, Job):
            return INTERRUPTED
        ending = crawler.stats.get_value("finish_reason")
        if job.failure:
            return complain(
                explain(job.failure), MISTAKE if isinstance(job.failure, UserError) else FAILED
            )
        if ending == "start_error":
            return complain(
                "the crawl failed; see the log, then run the same command again", FAILED
            )
        if ending is None:  # a second Ctrl-C
            return INTERRUPTED
        if crawler.spidercls.name == "watch":
            return INTERRUPTED if ending == "shutdown" else 0
        summary = Summary.of(job, seconds)
        text = (
            json.dumps(asdict(summary))
            if opts.json
            else summary.text(crawler.settings.get("RETRY_HINT", "-a retry=1"))
        )
        is_stdout_taken = any(
            str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS")
        )
        print(text, file=sys.stderr if is_stdout_taken else sys.stdout, flush=True)
        if ending == "shutdown":
            return INTERRUPTED
        if ending == "memusage_exceeded":
            return complain("stopped at MEMUSAGE_LIMIT_MB; run the same command again", FAILED)
        if ending != "finished" or job.has_reached_any():
            return 0
        if job.seeds and not any(seed.url for seed in job.seeds):
            return complain("no seed is a web address; write one URL on each line", MISTAKE)
        return complain(
            "no seed could be reached; check the network, and the same command will try them again",
            FAILED,
        )


def _check_pipelines(crawler: Crawler) -> None:
    try:
        pipelines = crawler.settings.getdict("ITEM_PIPELINES")
    except ValueError as error:
        raise UserError('ITEM_PIPELINES is no JSON; write {"module.Class": 500}') from error
    for path in pipelines:
        try:
            load_object(path)
        except (ImportError, NameError, ValueError) as error:
            raise UserError(f"cannot load the pipeline {path}: {error}") from error
