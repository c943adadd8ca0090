"""What users of scrapy-redis expect: its start URLs, its settings and its pipeline."""

import json
import pickle
import signal

import pytest

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.setup import crawl_name
from blogquality.demo.server import Reply
from blogquality.spiders.blogs import BlogsSpider
from blogquality.tables.seeds import read_seeds

from fakeweb import settings_of
from support import HOME, NO_COLUMNS, Crawl, crawl, gated, read_csv, targets, wait_for

KEY = "blogs:start_urls"
PIPELINE = {"scrapy_redis.pipelines.RedisPipeline": 300}


def drain(server, out, status=0, **options):
    """Crawl what has been pushed, and end."""
    where = {"REDIS_HOST": "127.0.0.1", "REDIS_PORT": str(server.port)}
    return crawl(out, None, status=status, **where, MAX_IDLE_TIME_BEFORE_CLOSE=0.1, **options)


def stored_in(server):
    read = {"hash": "HGETALL", "set": "SMEMBERS", "string": "GET"}
    words = {"zset": ("ZRANGE", 0, -1), "list": ("LRANGE", 0, -1)}
    found = []
    for key in server.client.scan_iter():
        name, *rest = words.get(kind := server.client.type(key)) or [read[kind]]
        found.append((key, server.client.execute_command(name, key, *rest)))
    return str(found)


def test_a_crawl_without_seeds_waits_and_loses_no_pushed_url_to_a_kill(
    web, server, worker, tmp_path
):
    (first, *sites), killed = [web.blog(posts=3) for _ in range(8)], []
    for site in sites:
        site.pages["/"] = gated(site.pages["/"], lambda: killed)
    victim = worker("a", None, REDIS_LEASE=1)
    wait_for(lambda: server.workers() == 1)
    server.client.lpush(KEY, first.url)
    wait_for(lambda: read_csv(tmp_path / "a/features.csv"))
    server.client.lpush(KEY, *(site.url for site in sites))
    wait_for(lambda: sum("/" in targets(site) for site in sites) == 2)
    assert server.client.llen(KEY) == 3  # it takes no more than it has room for
    victim.kill()
    victim.wait()
    killed.append(True)
    result = drain(server, tmp_path / "a")
    assert result.rows.keys() == {site.url for site in (first, *sites)}
    assert (server.client.llen(KEY), targets(first).count("/")) == (0, 1)
    assert f"waiting for URLs on the key {KEY}" in result.stderr


def test_machines_share_one_key(web, server, worker, tmp_path):
    sites = [web.blog(posts=3) for _ in range(10)]
    for site in sites:
        site.pages["/"] = gated(site.pages["/"], lambda: sum(bool(k.hits) for k in sites) > 2)
    workers = [worker("a", None), worker("b", None, workers=2, CONCURRENT_REQUESTS=1)]
    wait_for(lambda: server.workers() == 2)
    server.client.lpush(KEY, *(site.url for site in sites))
    wait_for(lambda: server.client.scard(f"blogquality:1:{KEY}:done") == 10)
    for process in workers:
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    seeds = [seed for name in "ab" for seed in Crawl(tmp_path / name, 0, "", "").rows]
    assert sorted(seeds) == sorted(site.url for site in sites)
    assert [targets(site).count("/") for site in sites] == [1] * 10


def test_messages_of_every_kind(web, server, out):
    plain, secret, in_json, twice = (web.blog(posts=3) for _ in range(4))
    unusable = [b"", b"\xff\xfe", pickle.dumps(HOME), '{"password": "hunter2"}', '{"url": 1}']
    unusable += ['{"url": "http:\\/\\/a:hunter2@a.test', '["a"]', '{"url": "\\ud800"}', "[" * 9999]
    server.client.rpush(
        KEY,
        f" {plain.url}\r\n",
        secret.url.replace("//", "//ann:hunter2@"),
        json.dumps({"url": in_json.url, "label": "good", "meta": {"token": "hunter2"}}),
        *(twice.url, twice.url, "no url", "file:///x", *unusable),
    )
    result = drain(server, out, label="pushed", REDIS_DECODE_RESPONSES=1)
    labels = {seed: row["label"] for seed, row in result.rows.items()}
    assert labels == {k.url: "pushed" for k in (plain, secret, twice)} | {in_json.url: "good"}
    assert result.reasons == {"no url": "invalid_url", "file:///x": "invalid_url"}
    assert (targets(twice).count("/"), server.client.exists(KEY)) == (1, 0)
    assert result.stderr.count("Dropped a message") == len(unusable)
    assert "only url and label are used" in result.stderr
    assert "hunter2" not in stored_in(server) + result.stderr + str(result.outcomes())


def test_a_url_that_is_pushed_again_is_visited_again_despite_a_kill(web, server, worker, tmp_path):
    site, killed = web.blog(posts=3), []
    server.client.lpush(KEY, site.url)
    drain(server, tmp_path / "a")
    site.pages["/"] = gated(site.pages["/"], lambda: killed)
    server.client.lpush(KEY, site.url)
    victim = worker("a", None, REDIS_LEASE=1)
    wait_for(lambda: targets(site).count("/") == 2)
    victim.kill()
    victim.wait()
    killed.append(True)
    result = drain(server, tmp_path / "a")
    assert (list(result.rows), len(result.outcomes())) == ([site.url], 2)
    server.client.lpush(KEY, site.url)
    assert list(drain(server, tmp_path / "b").rows) == [site.url]


def test_a_retry_visits_the_pushed_urls_that_failed(web, server, out):
    good, bad = web.blog(posts=3), web.blog(posts=3)
    pages, bad.pages = bad.pages, {"/": Reply(b"", status=503)}
    server.client.lpush(KEY, good.url, bad.url)
    assert list(drain(server, out, RETRY_TIMES=0).rejected) == [bad.url]
    bad.pages = pages
    assert len(drain(server, out, RETRY_TIMES=0).rows) == 1
    assert len(drain(server, out, RETRY_TIMES=0, retry=1).rows) == 2
    assert targets(good).count("/") == 1


def test_sets_and_sorted_sets_and_other_keys(web, server, out):
    class Mine(BlogsSpider):
        name, redis_key = "mine", "%(name)s:urls"

    low, high, other = (web.host() for _ in range(3))
    server.client.zadd("todo", {low.url: 1, high.url: 2})
    drain(server, out, redis_key="todo", REDIS_START_URLS_AS_ZSET=1, CONCURRENT_REQUESTS=1)
    assert high.hits[0].began < low.hits[0].began
    server.client.sadd("mine:urls", f"{other.url}/caf\xe9".encode("latin-1"))
    drain(server, out, spider=Mine, REDIS_START_URLS_AS_SET=1, REDIS_ENCODING="latin-1")
    assert "/caf%C3%A9" in targets(other)
    assert not server.client.exists("todo", "mine:urls")


def test_the_settings_of_the_connection_and_the_key(web, server, out):
    site = web.host()
    server.client.lpush("q:blogs", site.url)
    server.client.move("q:blogs", 3)
    server.client.config_set("requirepass", "hunter2")
    parameters = {"host": "127.0.0.1", "port": server.port, "password": "hunter2"}
    options = {"REDIS_DB": "3", "REDIS_START_URLS_KEY": "q:%(name)s", "max_idle_time": "0.1"}
    result = crawl(out, None, REDIS_PARAMS=parameters, **options, **NO_COLUMNS)
    assert list(result.rejected) == [site.url]
    wrong = crawl(out, None, REDIS_PARAMS=parameters | {"password": "hunter3"}, status=2)
    assert f"cannot use Redis at 127.0.0.1:{server.port}" in wrong.stderr
    assert "hunter" not in wrong.stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"redis_key": "text"}, "the Redis key text is no list or set"),
        ({"redis_key": "%(nome)s"}, "cannot use the key"),
        ({"REDIS_ENCODING": "moss"}, "unknown encoding"),
        ({"REDIS_PARAMS": {"moss": 1}}, "cannot use Redis"),
        ({"max_idle_time": "soon"}, "MAX_IDLE_TIME_BEFORE_CLOSE=soon"),
        ({"discover": 5}, "need seeds"),
    ],
)
def test_a_mistake_is_named(server, out, options, said):
    server.client.set("text", HOME)
    assert said in drain(server, out, status=2, **options).stderr
    assert server.client.get("text") == HOME


def test_its_scheduler_is_replaced_and_its_keys_are_left_alone(web, server, tmp_path):
    site = web.blog(posts=3)
    pasted = {
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": server.url,
    }
    server.client.zadd("blogs:requests", {"no pickle": 0})
    result = crawl(tmp_path / "a", [site], **pasted)
    (warning,) = result.stderr.splitlines()
    assert "In place of scrapy-redis's SCHEDULER" in warning
    assert (list(result.rows), server.client.zcard("blogs:requests")) == ([site.url], 1)
    assert "other runs have done all these seeds" in crawl(tmp_path / "b", [site], **pasted).stderr


def test_its_pipeline_gets_rows_and_posts(web, server, worker, tmp_path):
    site = web.blog(posts=3)
    for spider in ("blogs", "posts"):
        process = worker(spider, [site], spider=spider, ITEM_PIPELINES=PIPELINE)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    (row,) = map(json.loads, server.client.lrange("blogs:items", 0, -1))
    stored = Crawl(tmp_path / "blogs", 0, "", "").rows[site.url]
    assert row.keys() <= stored.keys()
    assert (row["seed"], row["url"], row["feed_entry_count"]) == (site.url, stored["url"], 3)
    posts = [json.loads(post) for post in server.client.lrange("posts:items", 0, -1)]
    assert {post["url"]: post["text"] for post in posts} == {
        url: post.text for url, post in Crawl(tmp_path / "posts", 0, "", "").posts.items()
    }
    assert len(posts) == 3


def test_its_pipeline_works_in_a_script(web, server, out):
    site = web.blog(posts=3)
    result = crawl(out, [site], REDIS_URL=server.url, ITEM_PIPELINES=PIPELINE)
    assert (list(result.rows), server.client.llen("blogs:items")) == ([site.url], 1)


def test_a_discovery_is_named_by_all_that_decides_its_visits():
    def name(urls=("http://a.test", "http://b.test"), **arguments):
        return crawl_name(read_seeds(urls), CrawlConfig.read(settings_of({}), arguments, {}))

    assert name() == name(("http://b.test", "http://a.test"))
    assert name(discover=1) == name(discover=9)
    others = ({}, {"strategy": "random"}, {"random_seed": 2}, {"language": "de"})
    assert len({name(), *(name(discover=1, **options) for options in others)}) == 5
