import shutil
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

import pytest

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Site
from blogquality.demo.writing import Habits, write_posts

from browsing import chromium_window, served_in_process
from support import NOW, App, Web, article, crawl, imported

HOSTILE = """
<script>document.title = top.document.title = 'pwned'; fetch('{live}/script')</script>
<img src="x" onerror="document.body.append('pwned')"><img src="{live}/image" srcset="{live}/set 2x">
<link rel="stylesheet" href="{live}/sheet"><link rel="prefetch" href="{live}/prefetch">
<style>@import "{live}/import"; p {{ background: url({live}/css) }}</style>
<iframe src="{live}/frame"></iframe><video poster="{live}/poster" src="{live}/video"></video>
<a id="out" href="{live}/link" ping="{live}/ping">out</a>
<a id="js" href="javascript:alert(1)">js</a>
<svg><a xlink:href="{live}/svg"><text y="20">svg</text></a></svg>
<form method="post" action="/model"><button id="post">post</button></form>
<link rel="stylesheet" href="/own.css">
"""
DRESSED = """<style>@font-face { font-family: F; src: url(f) } h1 { font-family: F }</style>
<img src="lost.svg" srcset="lost.svg 1x, saved.svg 2x">"""
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>'
FONT = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf/cmr10.ttf"
TITLE = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


@dataclass
class Served:
    folder: Path
    app: App
    sites: list[Site]
    live: Site
    """What the hostile blog tries to reach."""
    hostile_title: str = TITLE


@pytest.fixture
def homes(crawled):
    """For a module whose fixture `crawled` gives a collection and its blogs' home pages."""
    return crawled[1]


@pytest.fixture
def folder(crawled, tmp_path):
    return shutil.copytree(crawled[0], tmp_path / "blogs")


@pytest.fixture
def serve():
    return served_in_process


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Twelve blogs, of which the first is hostile; a copy; and two old sites with versions."""
    folder = tmp_path_factory.mktemp("app") / "blogs"
    with Web() as web:
        sites, live, blogs = [web.host() for _ in range(13)], web.host(), []
        for n, site in enumerate(sites):
            posts = write_posts(str(n % 12), "en", NOW, Habits(posts=9 - n % 2 * 5, topics=2))
            title = {0: TITLE, 1: "باغ من", 2: "花园"}.get(n, f"Blog {n}")
            blogs.append(
                Publication(site.url, title, "en", ENGINES["hugo"], posts, (sites[4].url,))
            )
        blogs[0] = replace(
            blogs[0], extra_html=HOSTILE.format(live=live.url) + '<ins class="adsbygoogle"></ins>'
        )
        for site, blog in zip(sites, blogs, strict=True):
            site.pages = blog.pages() | {
                "/own.css": Reply(b"#out { color: rgb(1, 2, 3) }", "text/css")
            }
        crawl(folder, sites, assets=1)
        sites[3].pages = dict.fromkeys(sites[3].pages, Reply(status=410))
        crawl(folder, spider="watch", once=1, all=1)
        link, tick = '<a href="http://b.test/">next door</a>' + DRESSED, timedelta(days=1)
        pages = {
            "http://a.test/f": Reply(FONT.read_bytes(), "application/octet-stream"),
            "http://a.test/saved.svg": Reply(SVG, "image/svg+xml"),
            ("http://a.test/", NOW): article("A", "lighthouse", link),
            ("http://b.test/", NOW - 9 * tick): article("Old B", "before"),
            ("http://b.test/", NOW + tick): article("New B", "after"),
        }
        imported(folder, pages)
        live.hits.clear()
        with served_in_process(folder) as app:
            yield Served(folder, app, sites, live)


@pytest.fixture(scope="module")
def window(chromium):
    with chromium_window(chromium) as opened:
        yield opened


@pytest.fixture
def tab(window):
    """A new tab, since some views go on reloading themselves. No script may open a dialog."""
    dialogs = []

    def dismiss(dialog):
        dialogs.append(dialog.message)
        dialog.dismiss()

    with window.new_page() as opened:
        opened.on("dialog", dismiss)
        yield opened
    assert dialogs == []
