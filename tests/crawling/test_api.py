"""`blogquality.crawl()`."""

import asyncio
import logging
import signal
import threading

import pytest

import blogquality
from blogquality import Column, CrawlFailed, FeaturePipeline, UserError

import zygote
from support import Crawl, html, read_csv, targets

QUICK = {"DOWNLOAD_DELAY": 0}


def test_any_number_of_times_and_inside_a_running_loop(web, out):
    class Mine(FeaturePipeline):
        columns = (Column("mine_post_count", int, "count", "Posts.", lambda blog: len(blog.posts)),)

    sites, settings = [web.blog().url for _ in range(2)], QUICK | {"ITEM_PIPELINES": {Mine: 500}}
    handlers = list(logging.root.handlers)
    first = blogquality.crawl(sites[:1], out=out, settings=settings, label="good", max_posts=2)

    async def in_a_notebook():
        logged = settings | {"LOG_FILE": out.with_suffix(".log"), "LOG_LEVEL": "INFO"}
        return blogquality.crawl(iter([*sites, "no url"]), out=out, settings=logged, max_posts=2)

    second = asyncio.run(in_a_notebook())
    assert (first.blogs, second.blogs, second["visited"]) == (1, 2, 2)
    assert dict(second)["rejected"] == {"invalid_url": 1}
    assert str(second).startswith("Visited 2 seeds")
    rows = read_csv(out / "features.csv")
    assert [(row["label"], row["mine_post_count"]) for row in rows] == [("good", "2"), ("", "2")]
    assert "Spider closed" in out.with_suffix(".log").read_text()
    assert logging.root.handlers == handlers
    with blogquality.open_collection(out) as collection:
        assert collection.search(rows[0]["title"])


def test_mistakes_and_failures_are_raised_and_free_the_folder(web, out):
    class Unbuildable:
        def __init__(self):
            raise ZeroDivisionError

    class Local:
        def process_item(self, item):
            return item

    site = web.blog()
    with pytest.raises(UserError, match="no argument posts"):
        blogquality.crawl(site.url, out=out, posts=1)
    with pytest.raises(ZeroDivisionError) as kept:
        blogquality.crawl(site.url, out=out, settings={"ITEM_PIPELINES": {Unbuildable: 1}})
    with pytest.raises(UserError, match="worker process cannot be given ITEM_PIPELINES"):
        blogquality.crawl(site.url, out=out, workers=2, settings={"ITEM_PIPELINES": {Local: 1}})
    with pytest.raises(CrawlFailed, match="no seed could be reached"):
        blogquality.crawl(web.dead_url(), out=out, settings=QUICK)
    assert kept.traceback
    assert blogquality.crawl(site.url, out=out, settings=QUICK).blogs == 1


def test_a_handler_that_needs_twisteds_reactor_gets_a_process(web, out, monkeypatch):
    """This worker is started as a user's is. Those of the other tests are forked."""
    monkeypatch.setattr(asyncio, "create_subprocess_exec", zygote.start_afresh)
    site, handlers = (
        web.blog(),
        {"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"},
    )
    assert blogquality.crawl(
        site.url, out=out, settings=QUICK | {"DOWNLOAD_HANDLERS": handlers}
    ).blogs
    (outcome,) = Crawl(out, 0, "", "").outcomes()
    assert {fetch["source"] for fetch in outcome["fetches"]} == {"handler"}


def test_an_interrupt_keeps_what_was_committed(web, out):
    done, other = web.blog(), web.host()

    async def interrupt(_):
        other.pages["/"] = html()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(100)

    other.pages["/"] = interrupt
    seeds, settings = [done.url, other.url], QUICK | {"CONCURRENT_REQUESTS": 1}
    with pytest.raises(KeyboardInterrupt):
        blogquality.crawl(seeds, out=out, settings=settings)
    assert [row["seed"] for row in read_csv(out / "features.csv")] == [done.url]
    assert blogquality.crawl(seeds, out=out, settings=settings).visited == 1
    assert targets(done).count("/") == 1
