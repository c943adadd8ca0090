"""A run with its source and its sink, and the plain data between them."""

import asyncio
import errno
import json

import pytest

from blogquality.crawling.setup import set_up_crawl
from blogquality.crawling.sources.base import VisitSpec
from blogquality.errors import CrawlFailed
from blogquality.storage.folder import Collection
from blogquality.storage.seed import Seed

from fakeweb import FakeFetcher, settings_of
from support import HOME, read_csv

SEEDS = [HOME + "a", HOME + "b"]


def execute(out, executor):
    run = set_up_crawl(settings_of({}), {"seeds": SEEDS, "out": out})

    async def main():
        await asyncio.wait([run.start(executor)])
        await asyncio.gather(run.close(), run.close())

    asyncio.run(main())
    Collection(out).close()  # the lock is free
    return run


def test_the_first_failure_holds_and_nothing_is_committed_after_it(out):
    first, second = (FakeFetcher({}).visit(seed) for seed in SEEDS)

    async def executor(run):
        run.commit(first)
        run.fail(CrawlFailed("first"))
        run.commit(second)
        raise OSError(errno.ENOSPC, "second")

    run = execute(out, executor)
    assert (str(run.failure), run.is_complete, run.stats.visited) == ("first", False, {SEEDS[0]})
    assert [row["seed"] for row in read_csv(out / "rejected.csv")] == SEEDS[:1]


def test_the_next_runs_source_gives_only_what_is_left(out):
    visit, given = FakeFetcher({}).visit(SEEDS[0]), []

    async def executor(run):
        given.append([spec.seed.text async for spec in run.source])
        run.commit(visit)

    assert execute(out, executor).source.progress() == (1, 2)
    assert execute(out, executor).is_complete
    assert given == [SEEDS, SEEDS[1:]]


@pytest.mark.parametrize("rest", [(), ("recrawl", {"requests": 16, "captures": [{"url": HOME}]})])
def test_a_visit_is_plain_data(rest):
    spec = VisitSpec(Seed(HOME, HOME, "good", 3, 4, depth=1, via=HOME), *rest)
    data = json.loads(json.dumps(spec.to_json()))
    assert VisitSpec.from_json(data) == spec
    assert rest or Seed(**data) == spec.seed  # format 1 of the Redis queue
