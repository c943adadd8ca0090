"""Recover blogs that were taken over from a real pywb, behind a proxy that can fail."""

from dataclasses import dataclass
from datetime import timedelta

import pytest

from benchmarks.old_web import (
    MARK,
    NEW_OWNERS,
    REFUSE,
    Proxy,
    lifetime,
    pywb_serving,
    takeover,
    write_warc,
)
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Site
from blogquality.demo.writing import Habits, write_posts

from support import BIN, NOW, Web, crawl, run, start

END = NOW - timedelta(days=400)
TAKEN = [END + timedelta(days=days) for days in range(30, 390, 6)]


@dataclass
class OldBlog:
    site: Site
    posts: dict


@pytest.fixture(scope="module")
def old_web(pywb, tmp_path_factory):
    """The port of the pywb, and a blog for each kind of new owner. Their hosts log any request."""
    folder, blogs, captures = tmp_path_factory.mktemp("pywb"), {}, []
    with Web() as web:
        for owner, name in zip(NEW_OWNERS, ("hexo", "blogger", "pelican", "hugo"), strict=True):
            site, engine = web.host(), ENGINES[name]
            written = write_posts(owner, "en", END - timedelta(40), Habits(posts=40, gap_days=30))
            served = Publication(site.url, f"{name} notes", "en", engine, written).pages()
            pages = {
                site.url + path: page.respond({}) if hasattr(page, "respond") else page
                for path, page in served.items()
            }
            posts = {site.url + engine.post_path.format(d=k.date, n=k.number): k for k in written}
            captures += lifetime(site.url + "/", pages, {u: k.date for u, k in posts.items()}, END)
            captures += takeover(owner, site.url + "/", pages, list(posts), TAKEN)
            blogs[owner] = OldBlog(site, posts)
        with pywb_serving(folder, [write_warc(folder / "old.warc", captures)]) as port:
            yield port, blogs


def assert_recovered(result, blogs):
    wanted, posts = {url: k for blog in blogs for url, k in blog.posts.items()}, result.posts
    assert {url: post.title for url, post in posts.items()} == {
        url: post.title for url, post in wanted.items()
    }
    assert all(post.paragraphs[-1] in posts[url].text for url, post in wanted.items())
    assert not [url for url, post in posts.items() if MARK in post.text]
    assert not [hit for blog in blogs for hit in blog.site.hits]
    result.assert_valid_warc()


def test_the_posts_come_back_without_the_new_owners_at_two_requests_each(old_web, out):
    port, blogs = old_web
    with Proxy(port) as proxy:
        result = crawl(out, [k.site for k in blogs.values()], spider="posts", archive=proxy.url)
    assert_recovered(result, blogs.values())
    assert len(proxy.targets) <= 2 * sum(len(blog.posts) for blog in blogs.values())
    for owner, blog in blogs.items():
        report = result.reports[blog.site.url]
        assert report["ending"] == ("parked" if owner == "parking" else "hijacked")
        assert f"{END:%F}" <= report["ended_on"] <= f"{TAKEN[0] + timedelta(31):%F}"


def test_kills_429s_and_refused_connections_lose_nothing(old_web, out):
    port, blogs = old_web
    blog = blogs["casino"]
    with Proxy(port) as proxy:
        words = [BIN / "blogquality", "harvest", blog.site.url, "--archive", proxy.url]
        words += ["--out", out, "-s", "DOWNLOAD_DELAY=0"]
        for requests in (6, 35):  # while it seeks the blog's end, and among the posts
            process = start(words)
            proxy.faults = {len(proxy.targets) + requests: process.kill}
            assert process.wait() != 0 and not proxy.faults
        done = len(proxy.targets)
        proxy.faults = {
            done + n: fault for n, fault in ((2, 429), (4, REFUSE), (8, 429), (9, None))
        }
        result = run(words, out)
        assert not proxy.faults
    assert_recovered(result, [blog])
