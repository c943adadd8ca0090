"""One request over a real socket, to servers and proxies that misbehave."""

import asyncio
import socket
import ssl
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from blogquality.crawling.downloader.connection import PROXY_FAILED, Connection, Transfer
from blogquality.crawling.downloader.tls import tls_context
from blogquality.crawling.visit.fetcher import SizeLimit
from blogquality.extract.headers import header_value, parse_head

from fakeweb import settings_of
from support import need

OK = b"HTTP/1.1 200 OK\r\n"
MOSS = b"Content-Length: 4\r\n\r\nmoss"
CHUNKS = b"\r\n4\r\nmoss\r\n0\r\n\r\n"


class Deaf:
    def head_received(self, response, length):
        pass

    def bytes_received(self, data):
        pass

    def accepts_part(self, refusal):
        return False


def fetched(*pieces, url="http://moss.test:{}/", proxy=None, tls=None, server_tls=None, times=1):
    """The last of some fetches from a server that sends these pieces. `{}` is its port."""

    async def answer(reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            for _ in range(times):
                await reader.readuntil(b"\r\n\r\n")
                for piece in pieces:
                    writer.write(piece)
                    await asyncio.sleep(0.001)
        writer.close()

    async def ask():
        async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=server_tls) as server:
            port, connection = server.sockets[0].getsockname()[1], Connection()
            transfer = Transfer(
                url.format(port), "GET", [], b"", ["127.0.0.1"], SizeLimit(999, 999), 20, "slow",
                tls, proxy and URL(proxy.format(port)), {}, None,
            )  # fmt: skip
            fetches = [await connection.fetch(transfer, Deaf()) for _ in range(times)]
            await connection.close()
            return fetches[-1]

    return asyncio.run(ask())


READABLE = {
    "many": OK + b"Link: </a>\r\n" * 2000 + MOSS,
    "long": OK + b"Policy: " + b"x" * 200_000 + b"\r\n" + MOSS,
    "length twice": OK + b"content-length: 4\r\n" + MOSS,
    "length as a list": OK + b"Content-Length: 4, 04\r\n\r\nmoss",
    "length in words": OK + b"Content-Length: four\r\nConnection: close\r\n\r\nmoss",
    "length and chunks": OK + b"Content-Length: 99\r\nTransfer-Encoding: chunked\r\n" + CHUNKS,
    "chunked twice": OK + b"Transfer-Encoding: Chunked\r\n" * 2 + CHUNKS,
    "identity": OK + b"Transfer-Encoding: identity\r\n" + MOSS,
    "bytes after the body": OK + MOSS + b"\n<!-- cached -->",
    "folded": OK + b"Content-Length:\r\n\t4\r\n\r\nmoss",
    "odd lines": OK + b"no colon\r\nA b : c\r\n: d\r\nK\xe4se: \0\x01\r\n" + MOSS,
    "bare line feeds": b"HTTP/1.0 200 OK\nContent-Length: 4\n\nmoss",
    "odd status line": b"\r\nhttp/1.1  200\r\n" + MOSS,
    "hints": b"HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 103 Hints\r\nA b: c\r\n\r\n" + OK + MOSS,
}


@pytest.mark.parametrize("name", READABLE)
def test_what_browsers_read_is_read(name):
    fetch = fetched(READABLE[name], times=1 if b"close" in READABLE[name] else 2)
    assert fetch.failure is None
    assert (fetch.response.status, fetch.response.body) == (200, b"moss")
    assert fetch.response.head().startswith(b"HTTP/1.1 200 " if "bare" not in name else b"HTTP/1.0")


def test_a_head_may_come_byte_by_byte_and_is_kept_as_it_was_sent():
    sent = b"\r\nHTTP/1.1 103 A\n\n" + OK + b"x-ODD: 1\r\nx-odd: 2\r\n" + MOSS
    response = fetched(*(bytes([byte]) for byte in sent)).response
    assert response.head() + response.body == sent[sent.index(OK) :]


@pytest.mark.parametrize(
    ("sent", "detail"),
    [
        (OK + b"Content-Length: 3\r\n" + MOSS, "Content-Length headers differ"),
        (OK + b"A: b\r\n" * 5001 + MOSS, "more than 5,000 headers"),
        (OK + b"A: " + b"b" * 400_000, "larger than 300 kB"),
        (b"HTTP/1.1 100 Continue\r\n\r\n" * 13_000, "larger than 300 kB"),
        (b"SSH-2.0-moss\r\n", "not valid HTTP"),
        (b"HTTP/1.1 fine\r\n\r\n", "not valid HTTP"),
        (OK + b"Content-Le", "dropped"),
        (OK + b"Content-Length: 9\r\n" * 2 + b"\r\nmoss", "broke off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_unbounded_or_ambiguous_is_refused(sent, detail):
    failure = fetched(sent).failure
    assert detail in failure.detail and failure.temporary


@pytest.mark.parametrize(
    ("name", "values", "meant"),
    [
        ("Content-Encoding", ["gzip", "br"], "gzip, br"),
        ("Content-Type", ["text/plain", "text/html; charset=gbk"], "text/html; charset=gbk"),
        ("Content-Type", ["text/html;charset=gbk", "text/html", "*/*"], "text/html;charset=gbk"),
        ("Content-Type", ["text/plain; charset=gbk, text/html", ""], "text/html"),
        ("Content-Type", ['text/html; a="b, c/d"'], 'text/html; a="b, c/d"'),
        ("Content-Type", ["html"], "html"),
        ("Location", ["/a,b", "/c"], "/a,b"),
        ("Location", [], ""),
    ],
)
def test_what_a_repeated_header_means(name, values, meant):
    assert header_value([(name.upper().encode(), v.encode()) for v in values], name) == meant


WORD = st.binary(min_size=1, max_size=4).map(lambda data: data.hex().encode())


@given(st.lists(st.tuples(WORD, WORD, WORD)), st.sampled_from([b"\n", b"\r\n"]), st.booleans())
def test_heads_are_read_back(fields, end, is_folded):
    gap = end + b" \t" if is_folded else b" "
    head = end.join([OK.strip(), *(name + b":" + one + gap + two for name, one, two in fields)])
    assert parse_head(head) == (OK.strip(), [(name, a + b" " + b) for name, a, b in fields])


@pytest.mark.parametrize(("status", "is_the_proxys"), [(407, True), (403, False), (502, False)])
def test_a_refused_tunnel_is_the_proxys_failure_only_if_it_wants_a_password(status, is_the_proxys):
    sent = b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % status
    proxy = "http://ann:secret@127.0.0.1:{}"
    detail = fetched(sent, url="https://moss.test/", proxy=proxy).failure.detail
    assert detail.startswith(PROXY_FAILED) == is_the_proxys
    assert str(status) in detail and "secret" not in detail


@pytest.mark.parametrize("url", ["http://moss.test/", "https://moss.test/"])
def test_a_proxy_that_cannot_be_reached_is_named(url, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        detail = fetched(url=url, proxy=f"http://ann:secret@{place}").failure.detail
        assert detail.startswith(f"{PROXY_FAILED} {place} cannot be") and "secret" not in detail
        assert fetched(url=f"http://{place}/").failure.detail.startswith("cannot connect")

    async def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "no such name")

    monkeypatch.setattr("aiohttp.ThreadedResolver.resolve", unknown)
    detail = fetched(url=url, proxy="http://gate.test:3128").failure.detail
    assert detail == f"{PROXY_FAILED} gate.test:3128 has a name that does not resolve"


def test_a_failed_handshake_in_a_tunnel_is_the_sites():
    fetch = fetched(OK + b"\r\n", url="https://moss.test/", proxy="http://127.0.0.1:{}")
    assert not fetch.failure.detail.startswith(PROXY_FAILED)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    need("openssl")
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=moss.test".split()
    subprocess.run([*words, "-keyout", path, "-out", path], check=True, capture_output=True)
    return path


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"])
def test_older_ciphers_are_spoken_and_certificates_still_verified(certificate, cipher, monkeypatch):
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(certificate)
    server.maximum_version = ssl.TLSVersion.TLSv1_2
    server.set_ciphers(cipher)

    def failure(host="moss.test", **settings):
        tls = tls_context(settings_of(settings))
        return fetched(OK + MOSS, url=f"https://{host}:{{}}/", tls=tls, server_tls=server).failure

    assert "bad certificate" in failure().detail
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert failure() is None
    assert "bad certificate" in failure("fern.test").detail
    assert failure(DOWNLOADER_CLIENT_TLS_CIPHERS="ECDHE+AESGCM")
    assert failure(DOWNLOAD_TLS_MIN_VERSION="TLSv1.3")
