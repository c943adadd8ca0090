"""Loopback sites, ways to crawl them in this process or another, and small hand-made blogs."""

import asyncio
import csv
import gzip
import io
import json
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import count, pairwise
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import pytest
from fastwarc import warc as fastwarc
from warcio.archiveiterator import ArchiveIterator

from blogquality.api.crawling import run_spider
from blogquality.blog.blog import Blog
from blogquality.commands.crawl import say_ending, say_round
from blogquality.crawling.ending import RunResult
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply, Server
from blogquality.demo.writing import Habits, write_posts
from blogquality.errors import UserError
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
from blogquality.features import COLUMNS
from blogquality.spiders.blogs import BlogsSpider
from blogquality.spiders.posts import PostsSpider
from blogquality.spiders.watch import ROUND_ENDED, WatchSpider
from blogquality.storage.importing.intake import import_archives
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index
from blogquality.storage.tables import replace_table

import zygote
from savings import reused_database

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
BIN = Path(sys.executable).parent
NOW = datetime(2025, 6, 1, tzinfo=UTC)
HOME = "http://moss.test/"
FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="/feed/">'
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "tests")}
NO_COLUMNS = {"ITEM_PIPELINES_BASE": "{}"}
"""For a crawl whose cells do not matter."""


class Sites:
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


class Web(Sites, Server):
    """Sites that answer on real sockets."""


def plant(web, size):
    """Serve a planted blogosphere; gives its truth and its sites."""
    from benchmarks.planted import PlantedGraph  # not on the path of the tests' subprocesses

    world, sites = PlantedGraph(size), [web.host() for _ in range(size)]
    for n, site in enumerate(sites):
        site.pages = world.pages(n, lambda k: sites[k].url)
    return world, sites


def html(body="", head=FEED_LINK):
    return Reply(f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>".encode())


def zipped(body, content_type="text/html"):
    return Reply(gzip.compress(body, 1), content_type, headers={"Content-Encoding": "gzip"})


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

    @property
    def posts(self):
        with reused_database(), Index(self.out) as index:
            return {post.url: post for post in stored_posts(index)}

    @property
    def harvested(self):
        """The addresses of the saved posts, without the cost of an index."""
        batches = (outcome["harvest"] for outcome in self.outcomes() if "harvest" in outcome)
        return {post[0] for batch in batches for post in batch["posts"]}

    @property
    def reports(self):
        return self._by_seed("harvest.csv")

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
        """Two other libraries read every record, and find its digests right."""
        files = sorted(self.out.glob("warc/*.warc.gz"))
        assert files
        for path in files:
            data = path.read_bytes()
            for record in ArchiveIterator(io.BytesIO(data), check_digests=True):
                record.content_stream().read()
                assert record.digest_checker.passed is not False, record.digest_checker.problems
            for record in fastwarc.ArchiveIterator(io.BytesIO(data), parse_http=False):
                assert "WARC-Block-Digest" not in record.headers or record.verify_block_digest()
                if record.record_type == fastwarc.WarcRecordType.response:
                    record.parse_http()
                    assert (
                        "WARC-Payload-Digest" not in record.headers
                        or record.verify_payload_digest()
                    )


def options_of(out, seeds, options):
    """Arguments and settings, which are in capitals. There is no wait unless it is asked for."""
    if isinstance(seeds, list):
        path = out.with_suffix(".txt")
        path.write_text("\n".join(getattr(seed, "url", seed) for seed in seeds), encoding="utf-8")
        seeds = path
    given = {"seeds": seeds, "out": out, "DOWNLOAD_DELAY": 0, **options}
    given = {k: v if isinstance(v, dict) else str(v) for k, v in given.items() if v is not None}
    return (
        {name: value for name, value in given.items() if not name.isupper()},
        {name: value for name, value in given.items() if name.isupper()},
    )


def command(out, seeds=None, *extra, spider="blogs", **options):
    """The words of `scrapy crawl`."""
    words = [BIN / "scrapy", "crawl", spider, *extra]
    for flag, values in zip(("-a", "-s"), options_of(out, seeds, options), strict=True):
        for name, value in values.items():
            words += [flag, f"{name}={json.dumps(value) if isinstance(value, dict) else value}"]
    return [str(word) for word in words]


def checked(result, status, tracebacks):
    assert result.status == status, result.stdout + result.stderr
    assert "DeprecationWarning" not in result.stderr, result.stderr
    assert tracebacks or "Traceback" not in result.stderr, result.stderr
    return result


def run(words, out=None, *, status=0, cwd=ROOT, tracebacks=False, limits=None, **popen):
    """In a process of its own. `limits` are resource limits, by their numbers."""
    if not popen and Path(words[0]).name in ("scrapy", "blogquality", "script.py"):
        process = zygote.Process(words, cwd, ENVIRONMENT, limits)
        return checked(Crawl(out, process.wait(), *process.printed()), status, tracebacks)
    popen.setdefault("env", ENVIRONMENT)
    result = subprocess.run(
        words, cwd=cwd, capture_output=True, text=True, timeout=240, check=False, **popen
    )
    return checked(Crawl(out, result.returncode, result.stdout, result.stderr), status, tracebacks)


def reported(out, execute, as_json):
    """What `scrapy crawl` would print and exit with. `execute` takes a receiver of rounds."""
    stdout, stderr = io.StringIO(), io.StringIO()
    log = logging.StreamHandler(stderr)
    log.setFormatter(logging.Formatter("%(levelname)s: %(message)s"))
    log.setLevel(logging.WARNING)
    logging.root.addHandler(log)
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            try:
                ending = execute(lambda result: say_round(result, as_json=as_json))
            except UserError as error:
                ending = RunResult(problem=error)
            status = say_ending(ending, stdout, as_json=as_json)
    finally:
        logging.root.removeHandler(log)
    return Crawl(out, status, stdout.getvalue(), stderr.getvalue())


def crawl(
    out, seeds=None, *extra, spider="blogs", status=0, tracebacks=False, signals=(), **options
):
    """A real crawl in this process. `extra` may be `--json`, or `-O` and a file."""
    arguments, settings = options_of(out, seeds, options)
    if "-O" in extra:
        path = extra[extra.index("-O") + 1]
        settings["FEEDS"] = {str(path): {"format": path.suffix[1:], "overwrite": True}}

    def execute(on_round):
        kind = {"blogs": BlogsSpider, "posts": PostsSpider, "watch": WatchSpider}.get(
            spider, spider
        )
        return run_spider(kind, arguments, settings, {ROUND_ENDED: on_round, **dict(signals)})

    return checked(reported(out, execute, "--json" in extra), status, tracebacks)


def start(words):
    return zygote.Process(words, ROOT, ENVIRONMENT)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def targets(site):
    return [hit.target for hit in site.hits]


def pauses(*sites):
    """From the end of each response to the start of the next request, as the server saw them."""
    hits = sorted((hit for site in sites for hit in site.hits), key=lambda hit: hit.began)
    return [later.began - earlier.ended for earlier, later in pairwise(hits)]


def require(is_there, what):
    """Skip without something, except in CI, which must run everything."""
    if not is_there:
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {what}")
        pytest.skip(f"needs {what}")


def need(tool):
    """The path of a small tool. Servers, engines and the browser have fixtures in programs.py."""
    path = shutil.which(tool)
    require(path, tool)
    return path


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


def slow(reply, seconds):
    async def script(_):
        await asyncio.sleep(seconds)
        return reply

    return script


def in_turn(*replies):
    """A page that gives each reply once, and then the last one for good. None hangs up."""
    queue = list(replies)

    async def script(_):
        return queue.pop(0) if len(queue) > 1 else queue[0]

    return script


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
    """A client that has opened the app's address, and sends the cookie that it got."""

    def __init__(self, address):
        self.address, self.cookie = address, ""
        self.url, _, query = address.partition("?")
        self.cookie = self.get(f"?{query}").headers["Set-Cookie"].partition(";")[0]

    def admit(self, window):
        """Give a context of the browser the cookie."""
        name, _, value = self.cookie.partition("=")
        cookie = {"name": name, "value": value, "httpOnly": True, "sameSite": "Lax"}
        window.add_cookies([cookie | {"url": self.url}])

    def get(self, path, form=None, **headers):
        """With a form it posts. It follows no redirect."""
        with closing(HTTPConnection(self.url.split("/")[2])) as connection:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            headers.setdefault("Cookie", self.cookie)
            body = None if form is None else urlencode(form)
            connection.request("GET" if form is None else "POST", f"/{path}", body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, dict(answer.headers), answer.read())

    def post(self, path, **form):
        token = re.search(r'name="token" value="(.*?)"', self.get("model").text)[1]
        return self.get(path, form | {"token": token})


APPS, WINDOWS = [], []
"""The running apps and the open contexts of the browser. Each context has each app's cookie."""


@contextmanager
def opened_app(address):
    APPS.append(app := App(address))
    try:
        for window in WINDOWS:
            app.admit(window)
        yield app
    finally:
        APPS.remove(app)


@contextmanager
def serving(folder, *options):
    """`blogquality serve`, once its indexes are built. It ends by SIGKILL."""
    process = start([BIN / "blogquality", "serve", folder, "--port", "0", *options])
    try:
        wait_for(lambda: "\n" in "".join(process.printed()))
        with opened_app(re.search(r"http://\S+", "".join(process.printed()))[0]) as app:
            wait_for(lambda: "data-busy" not in app.get("").text)
            yield app
    finally:
        process.kill()
    complaints = process.communicate()[1]
    assert not complaints, complaints
