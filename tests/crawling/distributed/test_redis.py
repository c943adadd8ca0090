import asyncio
import json
import shutil
import signal
from contextlib import closing
from types import SimpleNamespace

import pytest

from blogquality.crawling.distributed import redis_queue
from blogquality.crawling.distributed.redis_client import RedisClient
from blogquality.crawling.distributed.redis_queue import RedisQueue
from blogquality.crawling.sources.base import VisitSpec
from blogquality.storage.seed import Seed

from fakeweb import settings_of
from support import (
    HOME,
    Crawl,
    crawl,
    gated,
    html,
    pauses,
    plant,
    read_csv,
    robots,
    rss,
    targets,
    wait_for,
)


def finish(*processes):
    for process in processes:
        stderr = process.communicate(timeout=120)[1]
        assert (process.returncode, "Traceback" in stderr) == (0, False), stderr


def merged(cli, tmp_path, *names):
    cli("merge", *names, "--out", "all")
    return Crawl(tmp_path / "all", 0, "", "")


def hold(site, path, is_open):
    site.pages[path] = gated(site.pages[path], is_open)


def test_a_killed_workers_blogs_go_to_the_others(cli, web, server, worker, tmp_path):
    sites, killed = [web.blog(posts=4) for _ in range(20)], []
    hold(sites[1], "/index.xml", lambda: killed)
    for site in sites[4:]:
        hold(site, "/", lambda: killed)
    victim = worker("a", sites)
    wait_for(lambda: "/index.xml" in targets(sites[1]) and sites[4].hits)
    others = [worker(name, sites) for name in "bc"]
    wait_for(lambda: server.workers() == 3)
    (stored,) = server.client.keys("*:seeds")
    assert json.loads(server.client.hget(stored, sites[0].url))["url"] == sites[0].url + "/"
    victim.kill()
    killed.append(True)
    finish(*others)
    result = merged(cli, tmp_path, "a", "b", "c")
    assert list(result.rows) == [site.url for site in sites]
    assert {row["feed_status"] for row in result.rows.values()} == {"ok"}
    assert all(read_csv(tmp_path / name / "features.csv") for name in "abc")
    result.assert_valid_warc()


def test_machines_share_a_harvest_and_a_later_one(cli, web, server, worker, tmp_path):
    sites, go = [web.blog(posts=12) for _ in range(6)], []
    for site in sites:
        hold(site, "/", lambda: go)
    workers = [worker(name, sites, spider="posts") for name in "ab"]
    wait_for(lambda: server.workers() == 2)
    go.append(True)
    finish(*workers)
    assert len(merged(cli, tmp_path, "a", "b").posts) == 72
    assert [targets(site).count("/posts/1/") for site in sites] == [1] * 6
    own = read_csv(tmp_path / "a/harvest.csv")
    for site in sites:
        site.hits.clear()
    crawl(tmp_path / "a", sites, spider="posts", REDIS_URL=server.url)
    assert [site.url for site in sites if site.hits] == [row["seed"] for row in own]
    assert not any("/posts/1/" in targets(site) for site in sites)


def test_machines_discover_what_one_alone_would(cli, web, server, worker, tmp_path):
    seeds, go = plant(web, 60)[1][:2], []
    alone = crawl(tmp_path / "alone", seeds, discover=12, strategy="random")
    hold(seeds[0], "/", lambda: go)
    workers = [worker(name, seeds, discover=12, strategy="random") for name in "ab"]
    wait_for(lambda: server.workers() == 2)
    go.append(True)
    finish(*workers)
    assert sorted(merged(cli, tmp_path, "a", "b").rows) == sorted(alone.rows)
    assert all(len(read_csv(tmp_path / name / "features.csv")) > 1 for name in "ab")


def test_politeness_and_duplicates_hold_across_workers_that_join_at_will(
    cli, web, server, worker, tmp_path
):
    original, copy, slow, go = web.blog(text="a"), web.blog(text="a"), web.blog(), []
    hold(slow, "/", lambda: go)
    host = web.host(
        {"/robots.txt": robots("Crawl-delay: 1"), "/feed/": rss(), "/a/": html(), "/b/": html()}
    )
    hold(host, "/robots.txt", lambda: server.workers() == 2)
    first = worker("a", [original, slow, host.url + "/a/"], REDIS_CRAWL="x", REDIS_LEASE=60)
    wait_for(lambda: host.hits and server.client.hlen("blogquality:1:x:fingerprints"))
    # The first worker is paused, so the seeds that the second brings are left to it.
    first.send_signal(signal.SIGSTOP)
    second = worker("b", [copy, host.url + "/b/"], REDIS_CRAWL="x", REDIS_LEASE=60)
    wait_for(lambda: copy.hits)
    first.send_signal(signal.SIGCONT)
    wait_for(lambda: "/b/" in targets(host))
    assert second.poll() is None
    go.append(True)
    finish(first, second)
    assert min(pauses(host)) >= 0
    assert min(pauses(host)[1:]) >= 1
    (rejection,) = read_csv(tmp_path / "b/rejected.csv")
    assert (rejection["seed"], rejection["duplicate_of"]) == (copy.url, original.url + "/")
    assert merged(cli, tmp_path, "a", "b").reasons == {copy.url: "duplicate"}


def test_a_worker_without_seeds_waits_for_some_and_other_crawls_stay_apart(
    web, server, worker, tmp_path
):
    ours, theirs = [web.blog() for _ in range(8)], [web.blog()]
    for site in ours:
        hold(site, "/", lambda: sum(bool(each.hits) for each in ours) >= 3)
    idle = worker("idle", None, REDIS_CRAWL="ours", workers=2)
    wait_for(lambda: server.workers() == 1)
    finish(worker("other", theirs))
    assert idle.poll() is None
    finish(worker("late", ours, REDIS_CRAWL="ours", CONCURRENT_REQUESTS=1), idle)
    seeds = {
        name: [row["seed"] for row in read_csv(tmp_path / name / "features.csv")]
        for name in ("idle", "late", "other")
    }
    assert seeds["other"] == [theirs[0].url]
    assert seeds["idle"]
    assert sorted(seeds["idle"] + seeds["late"]) == sorted(site.url for site in ours)


def test_a_worker_rides_out_a_restart_that_loses_everything(web, server, worker, tmp_path):
    sites, restarted = [web.blog(posts=4) for _ in range(12)], []
    hold(sites[5], "/", lambda: restarted)
    process = worker("a", sites, CONCURRENT_REQUESTS=1)
    wait_for(lambda: "/" in targets(sites[5]))
    server.stop()
    restarted.append(True)
    wait_for(lambda: "is away" in process.printed()[1])
    server.start()
    finish(process)
    assert len(read_csv(tmp_path / "a/features.csv")) == 12
    assert [targets(site).count("/") for site in sites] == [1] * 12


@pytest.mark.parametrize("lost", ["queue", "seeds", "ranks", "done", "seeds ranks", "queue done"])
def test_a_lost_key_loses_no_seed(server, monkeypatch, lost):
    monkeypatch.setattr(redis_queue, "_SETTLE_SECONDS", 0)
    specs = [VisitSpec(Seed(f"s{n}", HOME, "", n, n)) for n in range(9)]
    commits, visited = {}, []

    class Listed(list):
        async def __aiter__(self):
            for spec in self:
                yield spec

        done = list.count

    async def run(stop_after):
        with closing(RedisClient(settings_of({"REDIS_URL": server.url}))) as client:
            waiting = Listed(spec for spec in specs if spec.seed.text not in commits)
            queue = RedisQueue(client, "x", waiting, specs, commits, 2)
            async for spec in queue:
                visited.append(spec.seed.text)
                commit = commits[spec.seed.text] = SimpleNamespace(seed=spec.seed, was_reached=True)
                queue.done(SimpleNamespace(commit=commit))
                if len(visited) in (2, 6):
                    server.client.delete(*(f"blogquality:1:x:{key}" for key in lost.split()))
                if len(visited) == stop_after:
                    return

    asyncio.run(run(6))  # one loss within a run, and one between two
    asyncio.run(run(None))
    assert sorted(visited) == [spec.seed.text for spec in specs]


def test_a_crawl_that_an_earlier_release_began_goes_on(web, server, tmp_path):
    sites = [web.blog(posts=3) for _ in range(2)]
    for n, site in enumerate(sites):
        server.client.hset("blogquality:1:x:ranks", site.url, n)
        spec = VisitSpec(Seed(site.url, site.url + "/", "", n, n))
        server.client.hset("blogquality:1:x:seeds", site.url, json.dumps(spec.to_json()))
    server.client.zadd("blogquality:1:x:queue", {sites[1].url: 1})
    server.client.config_set("maxmemory-policy", "allkeys-lru")
    result = crawl(tmp_path / "out", sites, REDIS_URL=server.url, REDIS_CRAWL="x")
    assert list(result.rows) == [sites[1].url]
    assert "maxmemory-policy from allkeys-lru to noeviction" in result.stderr


def test_machines_watch_within_one_budget(web, server, worker, tmp_path):
    sites, go = [web.blog(posts=3) for _ in range(4)], []
    crawl(tmp_path / "a", sites)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    options = {"spider": "watch", "once": 1, "all": 1, "REDIS_URL": server.url}

    def checks(name, **more):
        for site in sites:
            site.hits.clear()
        crawl(tmp_path / name, **options, **more)
        return [targets(site).count("/") for site in sites]

    assert sum(checks("a", budget=7)) == 2
    assert sum(checks("b", budget=7)) == 0  # it comes late to a round whose budget is spent
    for site in sites:
        site.hits.clear()
    hold(sites[0], "/index.xml", lambda: go)
    victim = worker("a", None, **options, REDIS_LEASE=1, CONCURRENT_REQUESTS=4)
    wait_for(lambda: all("/index.xml" in targets(site) for site in sites))
    other = worker("b", None, **options)
    wait_for(
        lambda: len(server.client.hget(*server.client.keys("*:round"), "members").split()) == 2
    )
    victim.kill()
    go.append(True)
    finish(other)
    assert targets(sites[0]).count("/") == 1
    assert all("/" in targets(site) for site in sites)


def test_the_queue_carries_any_kind_of_visit_to_another_machine(server):
    spec = VisitSpec(Seed(HOME, HOME, "", 0, 1), "recrawl", {"requests": 16})

    async def source(*specs):
        for each in specs:
            yield each

    async def lease_elsewhere():
        settings = settings_of({"REDIS_URL": server.url})
        with (
            closing(RedisClient(settings)) as one,
            closing(RedisClient(settings)) as other,
        ):
            giving = asyncio.ensure_future(
                anext(aiter(RedisQueue(one, "x", source(spec), [], {}, 0)))
            )
            try:
                return await anext(aiter(RedisQueue(other, "x", source(), [], {}, 1)))
            finally:
                giving.cancel()

    assert asyncio.run(lease_elsewhere()) == spec


def test_an_unreachable_redis_is_one_line_without_its_password(web, tmp_path):
    url = web.dead_url().replace("http://", "redis://:hunter2@")
    (line,) = crawl(tmp_path / "out", [web.blog()], REDIS_URL=url, status=2).stderr.splitlines()
    assert "cannot use Redis" in line
    assert "hunter2" not in line
    assert not (tmp_path / "out").exists()
