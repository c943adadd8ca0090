"""The URLs of web archives, and the readers of their replies."""

import json
import random
import tracemalloc
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from blogquality.crawling.web_archive import cdx
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.cdx import EXCLUDED, IndexedCapture, read_index
from blogquality.crawling.web_archive.endpoints import WebArchive, as_pywb_query, query_of
from blogquality.crawling.web_archive.mementos import memento_of
from blogquality.demo.server import Reply
from blogquality.errors import Refusal, UserError
from blogquality.storage.warc import digest

from fakeweb import answer

WAYBACK, PYWB = WebArchive.named("wayback"), WebArchive.named("http://localhost:8080/old")
HOME, THEN = "http://moss.test/", datetime(2010, 3, 4, 5, 6, 7, tzinfo=UTC)
STAMP, DIGEST = "20100304050607", "A2" * 16
NAMES = ["timestamp", "original", "mimetype", "statuscode", "digest", "length"]
PYWB_NAMES = ["timestamp", "url", "mime", "status", "digest", "length"]
ROW = [STAMP, "http://moss.test:80/", "text/html", "200", DIGEST, "900"]
CAPTURE = IndexedCapture(HOME, THEN, 200, "text/html", "sha1:" + DIGEST, 900)


def read(body, status=200, url=WAYBACK.index_url(HOME)):  # noqa: B008
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return read_index(answer(url, Reply(body, "application/json", status)))


def lines(rows):
    return "".join(json.dumps(dict(zip(PYWB_NAMES, k, strict=False))) + "\n" for k in rows).encode()


@pytest.mark.parametrize("text", ["Wayback", "http://web.archive.org", "https://archive.org/web/"])
def test_names_of_the_wayback_machine(text):
    assert WebArchive.named(text).name == "wayback"


@pytest.mark.parametrize("text", ["", "wayback2", "file:///old/", "http://", "http://a:b@c/old/"])
def test_what_names_no_archive(text):
    with pytest.raises(UserError):
        WebArchive.named(text)


@pytest.mark.parametrize(
    ("blog", "prefix"),
    [("https://www.moss.test/", "moss.test/"), (HOME + "blog/index.html", "moss.test/blog")],
)
def test_one_query_covers_the_blogs_folder(blog, prefix):
    assert WAYBACK.index_url(blog).startswith("https://web.archive.org/cdx/search/cdx?")
    assert PYWB.index_url(blog).startswith("http://localhost:8080/old/cdx?")
    assert query_of(PYWB.index_url(blog))["url"] == prefix
    index = CaptureIndex(blog)
    assert index.covers(HOME + "blog.xml")
    assert index.covers(HOME + "images/a.png") == prefix.endswith("/")
    assert not index.covers("http://cdn.moss.test/blog/a.png")


def test_a_pywb_collection_may_be_called_web():
    other = as_pywb_query(WebArchive.named("http://localhost/web/").index_url(HOME))
    assert query_of(other) == query_of(PYWB.index_url(HOME))
    assert other.startswith("http://localhost/web/cdx?")
    assert as_pywb_query(WAYBACK.index_url(HOME)) is None


@pytest.mark.parametrize("body", [[NAMES, ROW], lines([ROW]), [["test,moss)/", *ROW]]])
def test_each_shape_gives_the_same_capture(body):
    assert read(body) == ([CAPTURE], None, False)
    assert IndexedCapture.from_json(json.loads(json.dumps(CAPTURE.to_json()))) == CAPTURE


def test_malformed_rows_are_left_out_and_revisits_kept():
    revisit = [STAMP, HOME, "warc/revisit", "-", "-", "-"]
    bad = [["20101341000000", HOME], [STAMP, "http://me@moss.test/"], [STAMP, "dns:moss"], [STAMP]]
    bad.append([STAMP, HOME, "application/json"])  # a metadata record
    for body in ([NAMES, *bad, 7, revisit], lines([*bad, revisit])):
        assert read(body).captures == [IndexedCapture(HOME, THEN, None, None, None)]


@pytest.mark.parametrize(
    ("body", "status"), [(b"", 200), (b"[]\n", 200), ({"message": "No Captures found"}, 404)]
)
def test_an_empty_index(body, status):
    assert read(body, status) == ([], None, False)


@pytest.mark.parametrize("status", [200, 403])
def test_an_excluded_site(status):
    with pytest.raises(Refusal, match=EXCLUDED):
        read(b"org.archive.wayback.exception.RobotAccessControlException: Blocked", status)


def test_a_resume_key_is_escaped_once_and_never_followed_twice():
    body = [NAMES, ROW, [], ["test%2Cmoss%29%2F+20100304050607%21"]]
    url = read(body).next_url
    assert url.endswith("&resumeKey=test%2Cmoss%29%2F+20100304050607%21")
    assert read(body, url=url) == ([CAPTURE], None, True)


def test_pywb_is_asked_for_pages_only_if_it_has_them(monkeypatch):
    many = lines([ROW] * 1000)
    plain = many.replace(b"}", b', "source": "old/indexes/index.cdxj"}')
    assert read(plain, url=PYWB.index_url(HOME)).next_url is None
    count_url = read(many, url=PYWB.index_url(HOME)).next_url
    assert read(lines([ROW]), url=count_url) == ([], None, False)
    url, pages = read({"pages": 3, "pageSize": 10}, url=count_url).next_url, []
    while url:
        pages.append(query_of(url)["page"])
        url = read(many, url=url).next_url
    assert pages == ["1", "2"]
    monkeypatch.setattr(cdx, "PYWB_ROWS", 1000)
    assert read(many).is_cut


def random_captures(rng, count, urls=5):
    return [
        IndexedCapture(
            f"{HOME}{rng.randrange(urls)}?q=%C3%A9",
            THEN + timedelta(seconds=rng.randrange(10**8)),
            200,
            "text/html",
            digest(rng.randbytes(1 if urls > 5 else 0) + bytes([rng.randrange(3)])),
            rng.randrange(1, 10**5),
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_replies_are_read_whole_or_refused(seed):
    rng = random.Random(seed)
    captures = random_captures(rng, rng.randrange(1, 9))
    rows = [
        [f"{k.at:%Y%m%d%H%M%S}", k.url, k.mime, k.status, k.digest[5:], k.length] for k in captures
    ]
    for body in (json.dumps([NAMES, *rows]).encode(), lines(rows)):
        assert read(body).captures == captures
        cut = body[: rng.randrange(1, len(body))]
        if not cut.endswith((b"}", b"\n")):
            with pytest.raises(Refusal) as caught:
                read(cut)
            assert caught.value.temporary
        for _ in range(30):
            at = rng.randrange(len(body))
            junk = rng.choice([b"", b"\xff", b"\\ud800", b"\\t", b"[]", b'","', b"\n", b"null"])
            with suppress(Refusal):
                found = read(body[:at] + junk + body[at + rng.randrange(4) :]).captures
                index = CaptureIndex(HOME)
                index.add(found)
                assert all(index.of(capture.url) for capture in found)


@pytest.mark.parametrize("seed", range(20))
def test_the_index_keeps_the_ends_of_each_version(seed):
    captures = sorted(random_captures(random.Random(seed), 60))
    index = CaptureIndex(HOME)
    for start in range(0, 60, 7):
        index.add(captures[start : start + 7])
    for url in index.urls():
        own = [None, *(k for k in captures if k.url == url), None]
        marks = [k and k.digest for k in own]
        ends = [k for n, k in enumerate(own) if k and len(set(marks[n - 1 : n + 2])) > 1]
        assert index.of(url.replace("http://", "https://www.")) == ends
    assert len(index) == sum(len(index.of(url)) for url in index.urls())


def test_a_revisit_takes_what_its_original_has():
    revisit = IndexedCapture(HOME, THEN + timedelta(1), None, None, CAPTURE.digest, 400)
    index = CaptureIndex(HOME)
    index.add([revisit, CAPTURE, CAPTURE])
    assert index.of(HOME) == [CAPTURE, CAPTURE._replace(at=revisit.at)]


def test_the_index_is_small_and_bounded():
    captures, index = random_captures(random.Random(1), 5000, urls=500), CaptureIndex(HOME, 4000)
    tracemalloc.start()
    index.add(captures)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 150 * len(index)
    assert 3900 < len(index) <= 4000
    assert index.is_full
    assert not index.covers(HOME)


def replayed(headers, status=200):
    dated = {"Memento-Datetime": "Thu, 04 Mar 2010 05:06:07 GMT", **headers}
    fetch = answer(WAYBACK.replay_url(HOME, THEN), Reply(b"x", status=status, headers=dated))
    return memento_of(fetch, WAYBACK)


@pytest.mark.parametrize(
    ("location", "original"),
    [
        (f"/web/{STAMP}id_/https://fern.test/a?b=1", "https://fern.test/a?b=1"),
        (f"https://web.archive.org/web/{STAMP}/http:/fern.test:80/", "http://fern.test/"),
        ("next/", "next/"),
        ("/web/design", "/web/design"),
    ],
)
def test_a_location_is_the_original(location, original):
    assert replayed({"Location": location}, 301).response.header("Location") == original


def test_the_date_of_a_replay_is_not_the_blogs():
    then, now = "Thu, 04 Mar 2010 05:06:09 GMT", "Mon, 01 Jan 2024 00:00:00 GMT"
    assert [replayed({"Date": k}).response.header("Date") for k in (then, now)] == [then, ""]


def test_a_coding_that_the_archive_has_undone_is_not_claimed():
    memento = replayed({"X-Archive-Orig-Content-Encoding": "br", "Server": "archive"})
    assert memento[:2] == (HOME, THEN)
    assert [name for name, _ in memento.response.headers] == [b"Content-Type"]
