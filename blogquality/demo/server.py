"""Serve sites on loopback addresses, from a thread."""

import asyncio
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self
from urllib.parse import parse_qsl


@dataclass
class Reply:
    """An HTTP response that a site gives for one path."""

    body: bytes = b""
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        fields = {
            "Content-Type": self.content_type,
            "Content-Length": len(self.body),
            **self.headers,
        }
        head = f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\n"
        head += "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        return head.encode() + b"\r\n" + self.body


Script = Callable[[asyncio.StreamWriter], Awaitable[Reply | None]]
"""A computed page. It returns a reply, or writes raw bytes and returns None to hang up."""


@dataclass
class Endpoint(Reply):
    """The reply for a path that takes parameters too, as an API's or a paged feed's does."""

    respond: Callable[[dict[str, str]], Reply] = field(kw_only=True, compare=False)

    @classmethod
    def of(cls, respond: Callable[[dict[str, str]], Reply]) -> Self:
        return cls(**vars(respond({})), respond=respond)


def look_up(pages: dict[str, Reply | Script], target: str) -> Reply | Script | None:
    """The page for a request's target: its own, or else the answer of its path's endpoint."""
    path, _, query = target.partition("?")
    page = pages.get(target)
    if page is None and path in pages and isinstance(endpoint := pages[path], Endpoint):
        return endpoint.respond(dict(parse_qsl(query)))
    return page


@dataclass
class ReceivedRequest:
    """A request as the server saw it. Its times, by the monotonic clock, let tests check delays."""

    target: str
    headers: dict[str, str]
    began: float
    ended: float = float("inf")


@dataclass
class Site:
    """One served site: its pages by path, which may change at any time, and its request log."""

    url: str
    """The origin, without a final slash."""
    pages: dict[str, Reply | Script] = field(default_factory=dict)
    hits: list[ReceivedRequest] = field(default_factory=list)

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answer the requests of one connection until it closes. An unknown path gets a 404."""
        try:
            while True:
                first, *lines = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
                )
                headers = dict(line.partition(": ")[::2] for line in lines if line)
                hit = ReceivedRequest(first.split(" ")[1], headers, time.monotonic())
                self.hits.append(hit)
                page = look_up(self.pages, hit.target) or Reply(b"<h1>Not found</h1>", status=404)
                reply = page if isinstance(page, Reply) else await page(writer)
                hit.ended = time.monotonic()
                if reply is None:
                    break
                writer.write(reply.to_bytes())
                await writer.drain()
        except (asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            pass  # the client left, or the server is closing
        finally:
            writer.close()


class Server:
    """An HTTP server for any number of sites, each on a port of its own. Use it in a `with`.

    It runs in a thread, so that its owner can change the pages while a crawl reads them.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._listeners: list[asyncio.Server] = []
        self._held: list[socket.socket] = []

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def site(self, address: str = "127.0.0.1") -> Site:
        """Start a new site, without pages, on a free port of `address`."""
        listener = socket.create_server((address, 0), backlog=1024)
        site = Site(f"http://{address}:{listener.getsockname()[1]}")
        started = asyncio.start_server(site.answer, sock=listener, backlog=1024)
        self._listeners.append(asyncio.run_coroutine_threadsafe(started, self._loop).result())
        return site

    def dead_url(self, address: str = "127.0.0.1") -> str:
        """A URL that refuses connections: its port is held, but nothing listens there."""
        held = socket.socket()
        held.bind((address, 0))
        self._held.append(held)
        return f"http://{address}:{held.getsockname()[1]}/"

    async def _close(self) -> None:
        for listener in self._listeners:
            listener.close()
        for held in self._held:
            held.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
