"""Start a real engine, change its blog, and check what a collection has of it."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from blogquality.api.exporting import export
from blogquality.exports.selection import Selection

from browsing import chromium_window
from offline_site import assert_works_offline, exported_site
from support import crawl, wait_for
from truths import disagreements


@dataclass
class Instance:
    """A running blog. `steps` are the words of the script that changes it."""

    folder: Path
    url: str
    steps = ()

    @property
    def environment(self):
        return {**os.environ, "BLOG_DIR": str(self.folder), "BLOG_URL": self.url.rstrip("/")}

    def do(self, *words):
        step = [*self.steps, *map(str, words)]
        subprocess.run(step, env=self.environment, check=True, capture_output=True)

    def truth(self):
        self.do("truth")
        return json.loads((self.folder / "truth.json").read_text())


def bring_up_loopback():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run test_servers.py instead"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextmanager
def running(words, is_ready, **options):
    with subprocess.Popen(words, **options) as process:
        try:
            wait_for(lambda: is_ready() or process.poll() is not None, seconds=300)
            assert process.poll() is None, f"{words[0]} has ended"
            yield
        finally:
            process.terminate()


def watch(out):
    result = crawl(out, None, "--json", spider="watch", once=1, all=1)
    return json.loads(result.stdout), result


def assert_whole(result, site, truth, **options):
    """Gives the posts."""
    posts = list(result.posts.values())
    wrong = disagreements(posts, truth, **options)
    assert not wrong, "\n".join(wrong[:20])
    assert result.reports[site.url]["certainty"] == "certain"
    return posts


def assert_makes_an_offline_site(out, site, chromium):
    folder, posts = exported_site(out), site.truth()["posts"]
    pages = [page.read_text("utf-8") for page in folder.rglob("*.html")]
    assert sum('<article class="post"' in page for page in pages) == len(posts)
    title = next(k["title"] for k in posts if k["title"].replace(" ", "").isalpha())
    with chromium_window(chromium) as window:
        assert_works_offline(window, folder, title, opened=10)


def assert_makes_a_valid_book(out, site, epubcheck):
    summary = export(Selection([out]), book := out.with_suffix(".epub"), "epub")
    assert (summary.data["rows"], epubcheck(book)) == (len(site.truth()["posts"]), [])
