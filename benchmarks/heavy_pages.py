"""Pages that are costly to parse: their CPU time at two sizes, and what they do to a crawl.

`python heavy_pages.py [sizes] [crawl]`. The crawl is of loopback sites that serve the larger pages,
beside small blogs.
"""

import asyncio
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from large_page import comment_thread, measure
from scrapy import signals

from blogquality.api.crawling import run_spider
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import Habits, write_posts
from blogquality.errors import Refusal
from blogquality.spiders.blogs import BlogsSpider
from blogquality.utils.process import prepare_process

from harness import read_csv

HEAD = '<link rel="alternate" type="application/rss+xml" href="/feed">'
FEED = Reply(b"<rss><channel><item><title>Moss</title></item></channel></rss>", "text/xml")
SMALL_BLOGS = 40
TICK_SECONDS = 0.01


def repeated(pattern: str, times: int) -> str:
    return "".join(pattern.replace("{}", str(n)) for n in range(times))


PAGES: dict[str, Callable[[int], str]] = {
    "script with i<n": lambda k: (
        f"<p>A chart.<script>for(i=0;i<n;i++);d=[{repeated('{}.5, ', 3_000 * k)}]</script>"
    ),
    "> in attributes": lambda k: repeated('<p title="a > b" data-n="{}">Moss and fern.', 900 * k),
    "> before many attributes": lambda k: f'<p title=">" {repeated("a{} ", 10_000 * k)}>Moss',
    "unclosed <font>": lambda k: repeated('<p><font color="#{}">Moss and fern.', 900 * k),
    "unclosed <b>, no <p>": lambda k: repeated("<b>Moss and fern.<br>", 900 * k),
    "unclosed long link": lambda k: f'<p><a href="/{"a" * 5_000 * k}">' + "<p>Moss" * 900 * k,
    "unclosed <div>": lambda k: repeated(
        '<div class="comment"><p>Moss <a href="/{}">and</a> <img src="{}.png"> fern.</p>', 190 * k
    ),
    "many <body> tags": lambda k: repeated("<body a{}>Moss ", 3_000 * k),
    "many names": lambda k: repeated("<x{}>Moss </x{}>", 25_000 * k),
    "table": lambda k: "<table>" + repeated("<tr>" + "<td>Moss, row {}</td>" * 5, 8_000 * k),
    "comment thread": lambda k: comment_thread(1_500 * k).decode(),
    "one paragraph": lambda k: "<p>" + repeated("Moss and fern {}. ", 45_000 * k),
}


def cost(body: bytes) -> tuple[float, str]:
    began = time.process_time()
    try:
        return measure(body)[0], "measured"
    except Refusal as refusal:
        return time.process_time() - began, refusal.cause


def sizes() -> None:
    measure(comment_thread(10))  # loads the language model
    for name, page in PAGES.items():
        small, large = page(1).encode(), page(10).encode()
        (once, _), (tenfold, verdict) = min(cost(small) for _ in range(2)), cost(large)
        print(
            f"{name:25} {len(small) / 1e3:6,.0f} kB {once:6.3f} s {len(large) / 1e3:7,.0f} kB "
            f"{tenfold:6.3f} s {tenfold / once:5.1f} times  {verdict}"
        )


def serve(pipe) -> None:
    with Server() as server:
        sites = [server.site(f"127.0.1.{n + 1}") for n in range(len(PAGES) + SMALL_BLOGS)]
        for site, (name, page) in zip(sites, PAGES.items(), strict=False):
            body = f"{HEAD}<title>{name.replace('<', '&lt;')}</title>{page(10)}"
            site.pages.update({"/": Reply(body.encode()), "/feed": FEED})
        for site in sites[len(PAGES) :]:
            posts = write_posts(site.url, "en", datetime.now(UTC), Habits())
            site.pages.update(Publication(site.url, "A blog", "en", ENGINES["hugo"], posts).pages())
        pipe.send([site.url for site in sites])
        pipe.recv()


@contextmanager
def serving() -> Iterator[list[str]]:
    """In another process, so that the server takes none of the crawl's time."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(theirs,))
    process.start()
    try:
        yield ours.recv()
    finally:
        process.kill()


class Stalls:
    """The longest that a timer on the event loop was kept waiting, up to the last blog's commit."""

    def __init__(self) -> None:
        self.seconds = self.cpu_seconds = 0.0
        self.longest = (0.0, 0.0)
        self.commits: dict[str, float] = {}

    def start(self) -> None:
        self._began = time.monotonic()
        self._tick(self._began, time.process_time())

    def commit(self, item) -> None:
        self.commits[item.seed.text] = time.monotonic() - self._began
        self._tick(*self._last, again=False)
        self.longest = self.seconds, self.cpu_seconds

    def _tick(self, then: float, cpu_then: float, *, again: bool = True) -> None:
        now, cpu = time.monotonic(), time.process_time()
        self.seconds = max(self.seconds, now - then)
        self.cpu_seconds = max(self.cpu_seconds, min(now - then, cpu - cpu_then))
        if again:
            self._last = now, cpu
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick, now, cpu)


def crawl() -> None:
    stalls = Stalls()
    with serving() as urls, tempfile.TemporaryDirectory() as folder:
        seeds, out = Path(folder, "seeds.txt"), Path(folder, "out")
        seeds.write_text("\n".join(urls))
        receivers = {signals.spider_opened: stalls.start, signals.item_scraped: stalls.commit}
        settings = {"DOWNLOAD_DELAY": 0.1, "MAX_HELD_BYTES": 2**30}
        run_spider(BlogsSpider, {"seeds": seeds, "out": out}, settings, receivers)
        reasons = sorted(row["reason"] for row in read_csv(out / "rejected.csv"))
    small = [stalls.commits[url] for url in urls[len(PAGES) :]]
    print(f"{len(stalls.commits)} blogs were measured; rejected: {', '.join(reasons)}")
    print(
        f"Small blogs were committed after {median(small):.1f} s (median) and {max(small):.1f} s "
        f"(the last), the last heavy one after {max(stalls.commits.values()):.1f} s."
    )
    print("Longest stall of the event loop: {:.2f} s, or {:.2f} s of CPU.".format(*stalls.longest))


def main() -> None:
    prepare_process()
    for part in (crawl, sizes):  # the crawl first, so that it has the language model to load
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
