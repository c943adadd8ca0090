"""Serve generated blogs, each at a loopback address of its own, from a process of its own."""

import asyncio
import gzip
import multiprocessing
import os
import socket
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from blogquality.crawling.fetching.addresses import Resolver
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import LANGUAGES, Habits, write_posts

from planted import PlantedGraph

NOW = datetime(2025, 6, 1, tzinfo=UTC)
MISSING = Reply(status=404).to_bytes()
# About the corpus's medians: 20 KB and 200 elements a page, 13 entries and 30 KB a feed.
REALISTIC = Habits(posts=13, paragraphs=8, topics=4)
SMALL = Habits(posts=3, paragraphs=2, topics=1)
THEME = (
    '<aside class="sidebar"><ul>'
    + "".join(
        f'<li class="archive-item"><a href="/archive/{n}/" title="Archive {n}">Month {n}</a></li>'
        for n in range(60)
    )
    + f"</ul></aside><script>{'window.theme = window.theme || {}; ' * 150}</script>"
    + f"<style>{'.post .meta a:hover { color: #369; margin: 0 } ' * 80}</style>"
)


def address(n: int) -> str:
    return f"127.{10 + n // 62_500}.{n // 250 % 250}.{n % 250 + 1}"


class OneAddress(Resolver):
    """Gives every name the first blog's address, as a blog platform's names have one."""

    def look_up(self, host: str) -> list[str]:
        return [address(0)]


def replies(host: str, is_small: bool) -> dict[bytes, bytes]:
    n = sum(map(int, host.partition(":")[0].split(".")))
    language, engine = LANGUAGES[n % len(LANGUAGES)], list(ENGINES.values())[n % len(ENGINES)]
    posts = write_posts(host.partition(":")[0], language, NOW, SMALL if is_small else REALISTIC)
    blog = Publication(
        f"http://{host}", host, language, engine, posts, (), "" if is_small else THEME
    )
    zipped = {"Content-Encoding": "gzip"}
    return {
        path.encode(): Reply(gzip.compress(page.body, 1), page.content_type, 200, zipped).to_bytes()
        for path, page in blog.pages().items()
    }


def serve(listener: socket.socket, pages_of, prepared: int, latency, ready) -> None:
    port = listener.getsockname()[1]
    site = lru_cache(max(2_000, prepared))(pages_of)
    for n in range(prepared):
        site(f"{address(n)}:{port}")

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport
            self.pages = site(f"{transport.get_extra_info('sockname')[0]}:{port}")

        def data_received(self, request):  # on loopback a short request comes whole
            reply = self.pages.get(request.split(b" ", 2)[1], MISSING)
            asyncio.get_running_loop().call_later(latency.value, self.transport.write, reply)

    async def run():
        server = await asyncio.get_running_loop().create_server(
            Connection, sock=listener, backlog=4096
        )
        ready.set()
        await server.serve_forever()

    asyncio.run(run())


class Generated:
    def __init__(self, port: int, process, latency) -> None:
        self.port, self._process, self.latency = port, process, latency

    def seeds(self, path: Path, blogs: int) -> Path:
        path.write_text("\n".join(f"http://{address(n)}:{self.port}/" for n in range(blogs)))
        return path

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def serving_blogs(blogs: int, *, is_small: bool = False):
    return serving(lambda host: replies(host, is_small), 0 if is_small else blogs)


def serving_planted(world: PlantedGraph):
    numbers = {address(n): n for n in range(len(world.sites))}

    class Pages:
        def __init__(self, host: str) -> None:
            name, _, port = host.partition(":")
            self._pages = world.pages(numbers[name], lambda n: f"http://{address(n)}:{port}")

        def get(self, target: bytes, missing: bytes) -> bytes:
            reply = self._pages.get(target.decode())
            return reply.to_bytes() if reply else missing

    return serving(Pages)


@contextmanager
def serving(pages_of, prepared: int = 0):
    """`pages_of` gives a host's responses by target. The first hosts' are `prepared` at once."""
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        listener.bind(("", 0))
        context = multiprocessing.get_context("fork")
        latency, ready = context.Value("d", 0, lock=False), context.Event()
        process = context.Process(target=serve, args=(listener, pages_of, prepared, latency, ready))
        process.start()
        try:
            while not ready.is_set() and process.is_alive():
                time.sleep(0.1)
            yield Generated(listener.getsockname()[1], process, latency)
        finally:
            process.kill()
