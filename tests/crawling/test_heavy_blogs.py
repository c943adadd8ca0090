import asyncio
import gc
import sys
import threading
from functools import partial

import pytest

from blogquality import Column, FeaturePipeline
from blogquality.crawling.fetching import heavy_work
from blogquality.crawling.fetching.heavy_work import HeavyWork
from blogquality.extract.html.page import Page
from blogquality.items import BlogItem
from blogquality.pipelines.features import PagePipeline
from blogquality.tables.seeds import read_seeds

from support import HOME, blog, crawl, page, zipped

HUGE = 10**7


def test_users_pipelines_and_a_replay_see_no_difference_in_a_heavy_blog(web, tmp_path, monkeypatch):
    threads, search = {}, Page.css

    def spy(self, selector):
        if selector == "table table":
            threads[self.url] = threading.current_thread()
        return search(self, selector)

    def is_at_home(_):
        return threading.current_thread() is threads["pipeline"]

    class Mine(FeaturePipeline):
        columns = (Column("mine_is_at_home", bool, "", "", is_at_home),)

        def process_item(self, item):
            threads["pipeline"] = threading.current_thread()
            item = super().process_item(item)
            item.features["mine_cells"] = item.features["table_cell_count"]
            return item

    monkeypatch.setattr(Page, "css", spy)
    heavy, small = web.blog(), web.blog()
    heavy.pages["/"] = zipped(heavy.pages["/"].body + b"<table>" + b"<tr><td>moss</td>" * 6_000)
    live = crawl(tmp_path / "live", [heavy, small], ITEM_PIPELINES={Mine: 500})
    assert threads[heavy.url + "/"] is not threads["pipeline"] is threads[small.url + "/"]
    assert [(row["mine_is_at_home"], row["mine_cells"]) for row in live.rows.values()] == [
        ("1", "6000"),
        ("1", "0"),
    ]
    replayed = crawl(tmp_path / "again", replay=live.out, ITEM_PIPELINES={Mine: 500})
    assert replayed.rows == live.rows


def measured_ahead(subject):
    item = BlogItem(subject, {}, read_seeds([HOME])[0])
    for work in PagePipeline().work_ahead():
        item.compute_ahead(work)
    return item


def test_a_blog_that_a_pipeline_has_changed_is_measured_again():
    item = measured_ahead(blog("<ul></ul>"))
    item.blog.home = page("<ul></ul><ul></ul>")
    assert PagePipeline().process_item(item).features["list_unordered_count"] == 2


def test_an_exception_waits_for_its_pipeline():
    item, calls = measured_ahead(blog()), []

    def broken(subject):
        calls.append(subject)
        raise KeyError

    item.compute_ahead(broken)
    with pytest.raises(KeyError):
        item.compute(broken)
    assert calls == [item.blog]


def test_the_loop_runs_during_heavy_work_and_the_process_is_left_as_it_was():
    async def main():
        work, loop, answered = HeavyWork(), asyncio.get_running_loop(), threading.Event()

        def ask_the_loop():
            loop.call_soon_threadsafe(answered.set)
            return answered.wait(30)

        assert await work.run(ask_the_loop, HUGE)
        with pytest.raises(ZeroDivisionError):
            await work.run(lambda: 1 / 0, HUGE)
        work.close()

    before = sys.getswitchinterval(), gc.isenabled(), gc.get_freeze_count()
    asyncio.run(main())
    assert (sys.getswitchinterval(), gc.isenabled(), gc.get_freeze_count()) == before


def test_smaller_work_does_not_wait_for_the_end_of_huge_work(monkeypatch):
    done = []
    monkeypatch.setattr(heavy_work, "monotonic", lambda: 0.6 * len(done))

    async def main():
        work = HeavyWork()
        await asyncio.gather(
            work.run_steps([partial(done.append, "step")] * 3, HUGE),
            work.run(partial(done.append, "huge"), HUGE),
            work.run(partial(done.append, "large"), 500_000),
            work.run(partial(done.append, "small"), 1),
        )
        work.close()

    asyncio.run(main())
    assert done == ["step", "small", "large", "step", "step", "huge"]
