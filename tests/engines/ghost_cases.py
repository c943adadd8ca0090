"""Rows and posts beside what Ghost's database holds. test_servers.py runs this in a namespace."""

import os
import re
import sys

import pytest
from hugo_sites import assert_hugo_keeps_every_url

from corpora import assert_makes_a_dataset
from instances import (
    Instance,
    assert_makes_a_valid_book,
    assert_makes_an_offline_site,
    assert_whole,
    bring_up_loopback,
    running,
    watch,
)
from programs import GHOST_CACHE
from support import SHARED, crawl

SCRIPTS = SHARED / "ghost"
BARRED_BY_ROBOTS = ("/ghost/", "/members/api/comments/counts/")


class Ghost(Instance):
    steps = (sys.executable, SCRIPTS / "blog.py")

    def paths_asked_in(self, run):
        """Gives the result of `run`, and the paths of its requests."""
        log = self.folder / "server.log"
        before = log.stat().st_size
        return run(), re.findall(r'"GET (\S+)"', log.read_bytes()[before:].decode())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    bring_up_loopback()
    folder = tmp_path_factory.mktemp("ghost") / "blog"
    words = [SCRIPTS / "ghost.sh", "127.0.1.2", "2368", folder]
    environment = {**os.environ, "GHOST_CACHE": str(GHOST_CACHE)}
    with running(words, (folder / "ready").exists, env=environment):
        yield Ghost(folder, "http://127.0.1.2:2368/")


def assert_harvests(site, out, theme, **options):
    site.do("configure", f"theme={theme}")
    result, paths = site.paths_asked_in(lambda: crawl(out, [site.url], spider="posts", **options))
    assert_whole(result, site, truth := site.truth())
    assert len(paths) > len(truth["posts"])
    assert [path for path in paths if path.startswith(BARRED_BY_ROBOTS)] == []
    row = result.rows[site.url]
    assert (row["generator"], row["comment_system"]) == ("ghost", "native")


def test_a_harvest_of_texts_takes_no_teaser_from_the_feed_for_whole(site, out):
    assert_harvests(site, out, "casper", text_only=1)
    assert_makes_a_dataset(out, site.truth())


def test_a_harvest_and_then_new_comments_on_old_posts(site, out, chromium, epubcheck, hugo):
    assert_harvests(site, out, "source")
    old = [post["id"] for post in site.truth()["posts"] if post["visibility"] == "public"][-2:]

    site.do("comment", old[0])
    assert_whole(crawl(out, None, spider="posts"), site, site.truth())

    site.do("comment", old[1])
    assert_whole(watch(out)[1], site, site.truth())
    assert_makes_a_valid_book(out, site, epubcheck)
    assert_makes_an_offline_site(out, site, chromium)
    assert_hugo_keeps_every_url(out, site, hugo)
