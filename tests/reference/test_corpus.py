"""Real blogs, crawled inside a network namespace in which only they exist."""

import csv
import subprocess
from collections import Counter

import pytest

from browsing import chromium_window
from offline_site import assert_works_offline, exported_site
from support import ENVIRONMENT, command, need, read_csv, require, run


@pytest.fixture
def miniweb(shared, tmp_path):
    need("ip")
    may_isolate = subprocess.run([need("unshare"), "-rn", "true"], check=False).returncode == 0
    require(may_isolate, "leave to make network namespaces")

    def crawl(seeds, sites=None, **options):
        out = tmp_path / "out"
        words = [shared / "bin/miniweb", *(["--sites", sites] if sites else [])]
        words += ["--log", tmp_path / "log", "--", *command(out, seeds, **options)]
        # miniweb keeps the unpacked corpus in TMPDIR, and that is too much to leave in memory.
        on_disk = dict(ENVIRONMENT.items() - {("TMPDIR", "/dev/shm")})
        return run(words, out, env=on_disk)

    return crawl


def read_tsv(path):
    return csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")


def test_the_blogs(miniweb, shared, tmp_path):
    """A quarter of them. benchmarks/unattended.py crawls them all."""
    listed = [row["url"] for row in read_tsv(shared / "corpus/blogs.tsv")][::4]
    result = miniweb(listed)
    assert "ERROR" not in result.stderr
    assert len(result.rows) + len(result.reasons) == len(listed)
    assert len(result.rows) >= len(listed) - 2
    assert set(result.reasons.values()) <= {"not_a_blog", "robots"}
    rows = read_csv(result.out / "features.csv")
    assert sum(len({row[name] for row in rows} - {""}) > 1 for name in rows[0]) >= 170
    hosts = Counter(line.split("\t")[1] for line in (tmp_path / "log").read_text().splitlines())
    assert max(hosts.values()) <= 16
    result.assert_valid_warc()


def test_whole_blogs_make_an_offline_site(miniweb, shared, chromium):
    """A few posts of each, since a harvest of all takes minutes."""
    listed = [row["url"] for row in read_tsv(shared / "corpus/whole/blogs.tsv")]
    result = miniweb(listed, shared / "corpus/whole", spider="posts", assets=1, max_posts=3)
    site = exported_site(result.out)
    assert len(list(site.glob("*/index.html"))) == len(listed)
    title = next(post.title for post in result.posts.values() if post.language == "zh")
    with chromium_window(chromium) as window:
        assert assert_works_offline(window, site, title)["images shown"]


def test_discovery_finds_every_linked_blog_that_has_a_feed(miniweb, shared):
    """A search of the files for each other's host names shows that two seeds lead to them all."""
    blogs = list(read_tsv(shared / "corpus/linked/blogs.tsv"))
    seeds = [blogs[0]["url"], blogs[10]["url"]]
    result = miniweb(seeds, shared / "corpus/linked", discover=50)
    rows = {row["url"]: row for row in result.rows.values()}
    assert set(rows) == {blog["url"] for blog in blogs if "no-feed" not in blog["note"]}
    kinds = Counter(row["discovery_link_kind"] for url, row in rows.items() if url not in seeds)
    assert kinds == {"blogroll": 6, "post": 1}
