"""A real pywb that holds blogs which were later taken over, behind a proxy that can fail.

The integration tests use this too.
"""

import io
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from email.utils import format_datetime
from http import HTTPStatus
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

from selectolax.lexbor import LexborHTMLParser
from warcio import StatusAndHeaders, WARCWriter

from blogquality.demo.server import Reply

PYWB_CACHE = Path(os.environ.get("PYWB_CACHE", "/tmp/blogquality-pywb"))
MARK = "Zorblat"
"""A word that is in all of a new owner's texts, and in no blog's."""
NEW_OWNERS = ("parking", "casino", "copycat", "writer")
"""A casino is a blog with a feed. A copycat is a casino in the old pages, with their titles. A
writer's articles have no word of spam."""
REFUSE = "refuse"
_GAMBLING = "casino, free spins, jackpot, bonus, roulette, online slots, payout, tables, deposit"
_HOUSEHOLD = "kitchen, mortgage, gutters, insurance, mattress, ladder, savings, tiles, warranty"
_DAY = timedelta(days=1)


class Saved(NamedTuple):
    """One capture."""

    url: str
    at: datetime
    reply: Reply


def lifetime(
    home_url: str, pages: Mapping[str, Reply], dates: Mapping[str, datetime | None], end: datetime
) -> Iterator[Saved]:
    """Captures from the four years before `end`. `dates` has the posts' URLs.

    The home page is captured monthly, a post up to three times, and anything else once. Each
    capture of a page differs from the last, as a cache's comment makes it.
    """
    random, start = Random(home_url), end - 4 * 365 * _DAY
    for url, reply in pages.items():
        if url == home_url:
            times = [end - 30 * n * _DAY for n in range(48)]
        else:
            first = min(max(dates[url] or start, start), end) if url in dates else end - 30 * _DAY
            count = random.randint(1, 3) if url in dates else 1
            times = [first + (end - first) * random.random() for _ in range(count)]
        for at in times:
            is_page = "html" in reply.content_type and b"</html>" in reply.body[-200:]
            comment = f"<!-- cached at {at:%F %T} -->".encode() if is_page else b""
            yield Saved(url, at, Reply(reply.body + comment, reply.content_type))


def takeover(
    owner: str, home_url: str, pages: Mapping[str, Reply], posts: list[str], times: list[datetime]
) -> Iterator[Saved]:
    """A new owner has the home page and every other post. Of the rest, some stay and some go."""
    random, new_posts = Random(owner + home_url), [f"{home_url}tips-for-{n}/" for n in range(8)]
    site = _NewSite(owner, home_url, new_posts)
    for at in times:
        yield Saved(home_url, at, site.page(home_url, at, pages[home_url]))
    for number, url in enumerate(posts):
        at = random.choice(times) + timedelta(minutes=number)
        if number % 2 == 0:
            yield Saved(url, at, site.page(url, at, pages[url]))
        elif number % 3 < 2:
            yield Saved(url, at, pages[url] if number % 3 else Reply(b"Not found", status=404))
    if owner in ("casino", "writer"):
        yield Saved(f"{home_url}feed/", times[-1], site.feed(times[0]))
        yield from (Saved(url, times[-1], site.page(url, times[0], None)) for url in new_posts)


class _NewSite(NamedTuple):
    owner: str
    home_url: str
    posts: list[str]

    def text(self, seed: str, length: int) -> str:
        words = (_HOUSEHOLD if self.owner == "writer" else _GAMBLING).split(", ")
        chosen = Random(seed).choices([*words, "the", "with", "for", "your", "and"], k=length)
        return f"{MARK} {' '.join(chosen)}."

    def page(self, url: str, at: datetime, old: Reply | None) -> Reply:
        if self.owner == "parking":
            offer = f"<h1>This domain is for sale</h1><p>Ask {MARK} for a price. Offer {at:%j}."
            return Reply(f"<title>{self.home_url.split('/')[2]}</title>{offer}".encode())
        if self.owner == "copycat" and old:
            tree = LexborHTMLParser(old.body)
            for number, node in enumerate([*tree.css("p:not(p p)"), tree.css("body > *")[-1]]):
                is_text = node.tag == "p"
                text = self.text(f"{url}{number}", 40 if is_text else 200)
                (node.replace_with if is_text else node.insert_after)(text)
            return Reply((tree.html or "").encode())
        is_home = url == self.home_url
        main = "".join(
            f'<article class="card"><h2><a href="{each}">{self.text(each, 4)}</a></h2>'
            f'<time datetime="{at:%F}">{at:%F}</time><p>{self.text(each, 200)}</p></article>'
            for each in (self.posts if is_home else [url])
        )
        title = f"{MARK} Guide" if is_home else f"{self.text(url, 4)} | {MARK} Guide"
        return Reply(
            f'<title>{title}</title><link rel="stylesheet" href="/guide.css">'
            f'<link rel="alternate" type="application/rss+xml" href="{self.home_url}feed/">'
            f'<header class="top"><a href="{self.home_url}">{MARK} Guide</a></header>'
            f'<main class="cards">{main}</main><footer class="end">Guides</footer>'.encode()
        )

    def feed(self, at: datetime) -> Reply:
        items = "".join(
            f"<item><title>{self.text(url, 4)}</title><link>{url}</link>"
            f"<pubDate>{format_datetime(at)}</pubDate>"
            f"<description>{self.text(url, 200)}</description></item>"
            for url in self.posts
        )
        channel = f"<title>{MARK} Guide</title><link>{self.home_url}</link>{items}"
        return Reply(f"<rss><channel>{channel}</channel></rss>".encode(), "application/rss+xml")


def write_warc(path: Path, captures: Iterable[Saved]) -> Path:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for url, at, reply in captures:
            fields = {"Content-Type": reply.content_type, "Content-Length": str(len(reply.body))}
            line = f"{reply.status} {HTTPStatus(reply.status).phrase}"
            head = StatusAndHeaders(line, [*(fields | reply.headers).items()], "HTTP/1.1")
            record = writer.create_warc_record(
                url,
                "response",
                io.BytesIO(reply.body),
                len(reply.body),
                http_headers=head,
                warc_headers_dict={"WARC-Date": f"{at:%FT%TZ}"},
            )
            writer.write_record(record)
    return path


@contextmanager
def pywb_serving(folder: Path, warcs: Iterable[Path]) -> Iterator[int]:
    """Gives the port of a pywb whose collection `old` has these files."""
    programs = PYWB_CACHE / "bin"
    for words in (("init", "old"), ("add", "old", *warcs)):
        subprocess.run([programs / "wb-manager", *words], cwd=folder, check=True, **_QUIET)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [programs / "wayback", "-b", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(words, cwd=folder, **_QUIET) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "pywb did not start"
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Proxy:
    """Passes requests on to a pywb, one at a time, and keeps their targets. Use it in a `with`.

    `faults` has what happens at a request, by its number: a status, None to drop it, a function to
    call before it is dropped, or REFUSE to refuse connections for two seconds after it.
    """

    def __init__(self, port: int) -> None:
        self.targets: list[str] = []
        self.faults: dict[int, object] = {}
        self._pywb, self._is_open = ("127.0.0.1", port), True
        self._held = socket.socket()  # keeps the port while nothing listens
        self._held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self._held.bind(("127.0.0.1", 0))
        self._listener = self._listen()
        self._thread = threading.Thread(target=self._serve)
        self.url = "http://{}:{}/old/".format(*self._held.getsockname())

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        self._thread.join()
        self._listener.close()
        self._held.close()

    def _listen(self) -> socket.socket:
        listener = socket.create_server(self._held.getsockname(), reuse_port=True)
        listener.settimeout(0.1)
        return listener

    def _serve(self) -> None:
        while self._is_open:
            with suppress(OSError, IndexError), self._listener.accept()[0] as client:
                client.settimeout(10)
                self._answer(client)
            if self._listener.fileno() < 0:
                time.sleep(2)
                self._listener = self._listen()

    def _answer(self, client: socket.socket) -> None:
        with client.makefile("rb") as stream:
            lines = list(iter(lambda: stream.readline().rstrip(), b""))
        self.targets.append(lines[0].split()[1].decode())
        fault = self.faults.pop(len(self.targets), ...)
        if isinstance(fault, int):
            client.sendall(Reply(status=fault, headers={"Connection": "close"}).to_bytes())
        elif callable(fault):
            fault()
        elif fault is not None:
            if fault == REFUSE:
                self._listener.close()
            kept = [line for line in lines if not line.lower().startswith(b"connection:")]
            with socket.create_connection(self._pywb) as pywb:
                pywb.sendall(b"\r\n".join([*kept, b"Connection: close", b"", b""]))
                while data := pywb.recv(2**16):
                    client.sendall(data)
