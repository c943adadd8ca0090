"""`scrapy crawl posts` on real sockets: pipelines, feeds, workers and kills."""

import json
import signal
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from scrapy import signals

from blogquality import PostPipeline
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from harvesting import publish
from support import BIN, NOW, command, crawl, read_csv, run, start, wait_for


def timeless(post):
    return post.to_row() | {"captured_at": None, "record_id": None}


def test_posts_pass_through_pipelines_into_the_collection_and_a_feed(web, out, tmp_path):
    site, feed = web.blog(posts=12), tmp_path / "posts.jsonl"
    pipelines = {"fakes.PostEditor": 500, "fakes.Whereabouts": 600}
    result = crawl(
        out, [site], "-O", feed, spider="posts", tracebacks=True, ITEM_PIPELINES=pipelines
    )
    rows = {row["url"]: row for row in map(json.loads, feed.read_text().splitlines())}
    assert rows.keys() == result.posts.keys() == {f"{site.url}/posts/{n}/" for n in range(2, 13)}
    as_found, edited = rows[f"{site.url}/posts/2/"], rows[f"{site.url}/posts/12/"]
    assert (as_found["extra"], as_found["title"].isupper()) == ({}, False)
    assert (edited["title"].isupper(), edited["text"], edited["tags"][-1]) == (
        True,
        "Withheld",
        "seen",
    )
    assert edited["extra"] == {"words": len(edited["markdown"].split())}
    assert edited["published_at"] == "2025-06-01T00:00:00+00:00"
    assert result.rows[site.url]["mine_source"]
    assert "KeyError" in result.stderr


def test_a_post_pipeline_serves_a_harvest_and_watch_and_lets_blogs_pass(web, out):
    site, written = web.host(), write_posts("x", "en", NOW, Habits(posts=8))
    ours = {"ITEM_PIPELINES": {"fakes.PostsOnly": 500}}

    def publish(posts):
        site.pages = Publication(
            site.url, "A blog", "en", ENGINES["hugo"], written[-posts:]
        ).pages()

    def extras():
        with Index(out) as index:
            return {int(post.url.split("/")[-2]): post.extra for post in stored_posts(index)}

    publish(3)
    crawl(out, [site], spider="posts", **ours)
    publish(7)
    result = crawl(out, None, spider="watch", once=1, all=1, tracebacks=True, **ours)
    assert result.rows[site.url]["feed_entry_count"] == "7"
    assert extras() == {n: {"number": n} for n in (1, 2, 4, 7)} | {5: {}}
    assert "PostsOnly.process_post must return the post" in result.stderr
    assert "no PostPipeline" not in result.stderr
    publish(8)
    assert "no PostPipeline" in crawl(out, None, spider="watch", once=1, all=1).stderr
    assert extras()[8] == {}


@pytest.mark.parametrize("spider", ["watch", "posts"])
def test_an_edited_post_keeps_its_extra_unless_a_pipeline_for_posts_runs(web, out, spider):
    site, (written,) = web.host(), write_posts("x", "en", NOW, Habits(posts=1))
    again = {"once": 1, "all": 1} if spider == "watch" else {}

    class Unchanged(PostPipeline):
        def process_post(self, post):
            return post

    def saved(words, spider, *pipelines, **options):
        edited = replace(written, title=words, paragraphs=[*written.paragraphs, words * 40])
        site.pages = Publication(site.url, "A blog", "en", ENGINES["hugo"], [edited]).pages()
        options["ITEM_PIPELINES"] = dict.fromkeys(pipelines, 500)
        result = crawl(out, None if out.exists() else [site], spider=spider, **options)
        (post,) = result.posts.values()
        assert words.strip() in post.text
        return post.extra

    assert saved("Moss grows. ", "posts", "fakes.PostsOnly") == {"number": 1}
    assert saved("Ferns unroll. ", spider, **again) == {"number": 1}
    assert saved("Lichens wait. ", spider, Unchanged, **again) == {}


def test_a_pipeline_sees_the_post_that_the_table_has(web, out):
    seen = {}

    def as_on_its_page(post):
        return timeless(post) | {"comments": post.comments and [k.text for k in post.comments]}

    def note(item):
        seen[item.url] = as_on_its_page(item)

    sites = [web.blog(engine, posts=13) for engine in ("wordpress", "blogger", "jekyll")]
    result = crawl(out, sites, spider="posts", signals={signals.item_scraped: note})
    assert len(seen) == 39
    assert seen == {url: as_on_its_page(post) for url, post in result.posts.items()}


class Pseudonyms(PostPipeline):
    def process_post(self, post):
        if post.url.endswith("/1/"):
            post.authors = ["A", "B"]
        else:
            post.author = "C" if post.url.endswith("/2/") else None
        return post


def test_a_pipeline_may_change_the_first_author_or_all(web, out):
    publish(site := web.host(), posts=3)
    posts = crawl(out, [site], spider="posts", ITEM_PIPELINES={Pseudonyms: 500}).posts
    assert [(k.author, k.authors) for k in posts.values()] == [
        ("A", ["A", "B"]),
        ("C", ["C"]),
        (None, []),
    ]


def test_the_command_with_workers(web, out, tmp_path):
    sites = [web.blog(engine, posts=30) for engine in ("wordpress", "hugo", "ghost")]
    seeds, quick = ",".join(site.url for site in sites), ["-s", "DOWNLOAD_DELAY=0"]
    words = [
        BIN / "blogquality",
        "harvest",
        seeds,
        "--out",
        out,
        "--workers",
        "2",
        *quick,
        "--json",
    ]
    summary = json.loads(run([str(word) for word in words], out).stdout)
    assert (summary["found"], summary["saved"], summary["fetched"]) == (90, 90, 90)
    assert summary["requests"] == sum(len(site.hits) for site in sites)
    crawl(out, None, "-O", tmp_path / "posts.csv", spider="posts")
    assert len({row["url"] for row in read_csv(tmp_path / "posts.csv")}) == 90


def test_ten_kills_end_with_the_posts_of_an_unbroken_harvest(web, tmp_path):
    sites = [
        web.blog(engine, posts=n, paragraphs=1) for engine, n in (("wordpress", 150), ("hexo", 150))
    ]
    unbroken = crawl(tmp_path / "unbroken", sites, spider="posts")
    usual, out, random = sum(len(site.hits) for site in sites), tmp_path / "out", Random(1)
    for site in sites:
        site.hits.clear()
    for _ in range(10):
        requests = sum(len(site.hits) for site in sites) + random.randint(15, 50)
        process = start(command(out, sites, spider="posts"))
        wait_for(lambda requests=requests: sum(len(site.hits) for site in sites) >= requests)
        process.send_signal(signal.SIGKILL)
        process.wait()
    result = crawl(out, sites, spider="posts")
    assert len(result.posts) == 300
    assert [*map(timeless, result.posts.values())] == [*map(timeless, unbroken.posts.values())]
    assert {k["certainty"] for k in result.reports.values()} == {"certain"}
    assert 0 < sum(int(k["fetched"]) for k in result.reports.values()) < 300
    assert sum(len(site.hits) for site in sites) <= usual + 10 * 2 * 27
    saved = Counter(p[0] for k in result.outcomes() for p in k.get("harvest", {}).get("posts", ()))
    assert set(saved.values()) == {1}
    result.assert_valid_warc()
