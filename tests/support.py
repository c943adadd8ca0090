"""Loopback sites, a way to crawl them in a subprocess, and small hand-made blogs."""

import asyncio
import csv
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import count, pairwise
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import pytest
from warcio.archiveiterator import ArchiveIterator

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.planted import Planted
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import Habits, write_posts
from blogquality.extract.blog.blog import Blog
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
from blogquality.features import COLUMNS
from blogquality.storage.importing.intake import import_archives
from blogquality.storage.tables import replace_table

import zygote

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
NOW = datetime(2025, 6, 1, tzinfo=UTC)
HOME = "http://moss.test/"
FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
ENVIRONMENT = {
    **{k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")},
    "PYTHONPATH": str(ROOT / "tests"),
}


class Web(Server):
    """Gives each site a loopback address, and so a host, of its own."""

    def __init__(self):
        super().__init__()
        self._numbers = count(2)

    def host(self, pages=None, address=None):
        n = next(self._numbers)
        site = self.site(address or f"127.0.{n // 250}.{n % 250 + 1}")
        site.pages.update(pages or {})
        return site

    def blog(self, engine="hugo", language="en", *, text=None, address=None, **habits):
        site = self.host(address=address)
        posts = write_posts(
            text or site.url.split(":")[1] + str(next(self._numbers)),
            language,
            NOW,
            Habits(**habits),
        )
        site.pages.update(Publication(site.url, "A blog", language, ENGINES[engine], posts).pages())
        return site


def plant(web, size):
    """Serve a planted blogosphere; gives its truth and its sites."""
    world, sites = Planted(size), [web.host() for _ in range(size)]
    for n, site in enumerate(sites):
        site.pages = world.pages(n, lambda k: sites[k].url)
    return world, sites


def html(body="", head=FEED_LINK):
    return Reply(f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode())


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def robots(rules):
    return Reply(f"User-agent: *\n{rules}\n".encode(), "text/plain")


def rss_text(*items, link=""):
    """Each item is a dict from element name to its XML content."""
    entries = ("".join(f"<{k}>{v}</{k}>" for k, v in item.items()) for item in items)
    return (
        '<?xml version="1.0"?><rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:slash="http://purl.org/rss/1.0/modules/slash/">'
        f"<channel><title>T</title><link>{link}</link>"
        + "".join(f"<item>{entry}</item>" for entry in entries)
        + "</channel></rss>"
    )


def rss(*items, link=""):
    return Reply(rss_text(*items, link=link).encode(), "application/rss+xml")


def prose(seed, length):
    """Invented words that no other seed's text shares."""
    random = Random(seed)
    return " ".join("".join(random.choices("abcdefghiklmnoprstu", k=6)) for _ in range(length))


def page(body="", head="", url=HOME):
    return Page(url, html(body, head).body)


def blog(body="", head="", items=None, url=HOME, **parts):
    feed = None if items is None else parse_feed(url + "feed/", rss_text(*items, link=url).encode())
    return Blog(page(body, head, url), NOW, feed, **parts)


def assert_measures(subject, **expected):
    columns = {column.name: column for column in COLUMNS}
    close = {k: pytest.approx(v, rel=1e-5) if type(v) is float else v for k, v in expected.items()}
    measured = {name: columns[name].value(subject) for name in expected}
    assert measured == close, measured


def warc_record(url, reply, at=NOW, kind="response", **fields):
    """As another tool would write it, without digests."""
    block = reply if isinstance(reply, bytes) else reply.to_bytes()
    at = at if isinstance(at, str) else f"{at:%FT%TZ}"
    named = {"Type": kind, "Target-URI": url, "Date": at, **fields}
    head = "".join(f"WARC-{k.replace('_', '-')}: {v}\r\n" for k, v in named.items())
    return f"WARC/1.0\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def imported(out, pages):
    """Add to a collection. `pages` has replies by URL, or by URL and time."""
    keys = [(key, NOW) if isinstance(key, str) else key for key in pages]
    records = (warc_record(url, r, at) for (url, at), r in zip(keys, pages.values(), strict=True))
    source = Path(out).with_suffix(".warc")
    source.write_bytes(b"".join(records))
    import_archives([source], Path(out))
    return Path(out)


def article(title, text, links=""):
    return html(
        f"<article><h1>{title}</h1><p>{text}</p>{links}</article>", f"<title>{title}</title>"
    )


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass
class Crawl:
    out: Path
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        return self._by_seed("features.csv")

    @property
    def rejected(self):
        return self._by_seed("rejected.csv")

    @property
    def reasons(self):
        return {seed: row["reason"] for seed, row in self.rejected.items()}

    def _by_seed(self, name):
        rows = read_csv(self.out / name)
        by_seed = {row["seed"]: row for row in rows}
        assert len(by_seed) == len(rows)
        return by_seed

    def timeless(self):
        """Both tables, less what depends on the moment of the crawl."""
        rows = [
            {k: v for k, v in row.items() if k != "captured_at" and not k.endswith("age_days")}
            for row in self.rows.values()
        ]
        return rows, list(self.rejected.values())

    def records(self):
        """Each WARC record as warcio reads it, with its decoded payload."""
        for path in sorted(self.out.glob("warc/*.warc.gz")):
            with path.open("rb") as file:
                for record in ArchiveIterator(file):
                    yield record, record.content_stream().read()

    def outcomes(self):
        return [
            json.loads(body) for record, body in self.records() if record.rec_type == "metadata"
        ]

    def assert_valid_warc(self):
        files = sorted(self.out.glob("warc/*.warc.gz"))
        assert files
        checks = [[BIN / "warcio", "check", *files]]
        checks += [[BIN / "fastwarc", "check", "--verify-payloads", file] for file in files]
        for check in checks:
            result = subprocess.run(check, capture_output=True, text=True, check=False)
            assert result.returncode == 0, result.stdout + result.stderr


def command(out, seeds=None, *extra, spider="blogs", **options):
    """`scrapy crawl`, without the polite wait unless it is asked for. Capitals are settings."""
    if isinstance(seeds, list):
        path = out.with_suffix(".txt")
        path.write_text("\n".join(getattr(seed, "url", seed) for seed in seeds), encoding="utf-8")
        seeds = path
    words = [BIN / "scrapy", "crawl", spider, *extra]
    for name, value in {"seeds": seeds, "out": out, "DOWNLOAD_DELAY": 0, **options}.items():
        if value is not None:
            words += ["-s" if name.isupper() else "-a", f"{name}={value}"]
    return [str(word) for word in words]


def run(words, out=None, *, status=0, cwd=ROOT, tracebacks=False, **popen):
    if not popen and Path(words[0]).name in ("scrapy", "blogquality"):
        process = zygote.Process(words, cwd, ENVIRONMENT)
        result = subprocess.CompletedProcess(words, process.wait(), *process.printed())
    else:
        popen.setdefault("env", ENVIRONMENT)
        result = subprocess.run(
            words, cwd=cwd, capture_output=True, text=True, timeout=240, check=False, **popen
        )
    assert result.returncode == status, result.stdout + result.stderr
    assert "DeprecationWarning" not in result.stderr
    assert tracebacks or "Traceback" not in result.stderr, result.stderr
    return Crawl(out, result.returncode, result.stdout, result.stderr)


def crawl(out, seeds=None, *extra, status=0, tracebacks=False, **options):
    return run(command(out, seeds, *extra, **options), out, status=status, tracebacks=tracebacks)


def start(words):
    return zygote.Process(words, ROOT, ENVIRONMENT)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def targets(site):
    return [hit.target for hit in site.hits]


def pauses(*sites):
    """From the end of each response to the start of the next request, as the server saw them."""
    hits = sorted((hit for site in sites for hit in site.hits), key=lambda hit: hit.began)
    return [later.began - earlier.ended for earlier, later in pairwise(hits)]


def need(program):
    """Skip without a program, except in CI, which must run everything."""
    if not shutil.which(program):
        assert not os.environ.get("CI"), f"CI needs {program}"
        pytest.skip(f"needs {program}")


def write_blogs(path, rows=60, seed=0, **columns):
    """A features table in which good blogs post more. A column may be a function of the row."""
    random, table = Random(seed), []
    for n in range(rows):
        is_good = n % 2 == 0
        row = {
            "url": f"http://blog{seed}-{n}.test/",
            "label": "good" if is_good else "bad",
            "title": f"Blog {n}",
            "language": "de" if n % 4 < 2 else "ru",
            "feed_url": f"http://blog{n}.test/feed?a&b",
            "feed_entry_count": round(random.gauss(30 if is_good else 18, 4)),
            "feed_mean_gap_days": None if n % 7 == 0 else round(random.uniform(1, 30), 2),
            "feed_regularity": round(random.random(), 4),
            "url_is_https": random.random() < 0.5,
        }
        table.append(row | {k: v(row) if callable(v) else v for k, v in columns.items()})
    replace_table(Path(path), list(table[0]), table)
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def gated(reply, is_open):
    """A page that answers only once the test says so."""

    async def script(_):
        while not is_open():
            await asyncio.sleep(0.02)
        return reply

    return script


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class App:
    def __init__(self, url):
        self.url = url

    def get(self, path, form=None, **headers):
        """With a form it posts. It follows no redirect."""
        with closing(HTTPConnection(self.url.split("/")[2])) as connection:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            body = None if form is None else urlencode(form)
            connection.request("GET" if form is None else "POST", f"/{path}", body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, dict(answer.headers), answer.read())

    def post(self, path, **form):
        token = re.search(r'name="token" value="(.*?)"', self.get("model").text)[1]
        return self.get(path, form | {"token": token})


@contextmanager
def serving(folder, *options):
    """`blogquality serve`, once its indexes are built. It ends by SIGKILL."""
    process = start([BIN / "blogquality", "serve", folder, "--port", "0", *options])
    try:
        wait_for(lambda: "\n" in "".join(process.printed()))
        app = App(re.search(r"http://\S+", "".join(process.printed()))[0])
        wait_for(lambda: "data-busy" not in app.get("").text)
        yield app
    finally:
        process.kill()
    complaints = process.communicate()[1]
    assert not complaints, complaints
