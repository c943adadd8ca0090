"""Public feed sets. Each difference from their expected values is listed with its reason."""

import ast
import json
import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from html import unescape

import pytest

from blogquality.errors import Refusal
from blogquality.extract.charset import decode
from blogquality.extract.dates import parse_date
from blogquality.extract.feeds import reader as feed_reader
from blogquality.extract.feeds.feed import Feed
from blogquality.extract.feeds.lenient import read_leniently
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.feeds.strict import read_strictly
from blogquality.extract.html.page import Page
from blogquality.platforms.comment_feeds import is_pingback
from blogquality.posts.thread.reading import CommentThread
from blogquality.sites.autodiscovery import alternate_feeds

from support import HOME

NO_FEED = {"atom_entry_1.xml": "a lone Atom entry is no feed"}
BOTH_MISREAD = {"rss_2.0_nbcny.xml": "we read 02:02:33 PM as 14:02:33"}
FEED_RS_MISREADS = {"rss_1.0_example_1.xml": "we read the offset +00:0"}
FEEDPARSER_MISREADS = {
    "acnnewswire.net.xml": "we read dates with no space before the offset",
    "rss_2.0_ilmessaggero.xml": "we read Italian dates",
    "kc0011.rss": "we read 2020/1/10 as 10 January, not 1 December",
    "halemo.net.edoar.xml": "we refuse the date 2004-10-067",
}
DATES_THAT_DIFFER = {
    **dict.fromkeys(("-0312", "031231", "03-12-31", "-03-12", "03335"), "no century, so ambiguous"),
    "2003-012-31T10:14:55+00:00": "no such month",
    "2004년 05월 28일  01:31:15": "a date without a zone is UTC, not Korean time",
}
WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


@pytest.fixture
def feeds(shared):
    return shared / "reference/feeds"


def load(path):
    return json.loads(path.read_text("utf-8"))


@cache
def entries(path):
    try:
        return parse_feed(HOME, path.read_bytes()).entries
    except Refusal:
        return []


def moment(text):
    return text and datetime.fromisoformat(text).replace(microsecond=0)


def test_counts_and_date_ranges_agree_with_feedparser(feeds):
    reference, differing = load(feeds / "feedparser-reference.json"), set()
    for name, want in reference.items():
        found = entries(feeds / name)
        dates = [entry.date for entry in found if entry.date]
        got = len(dates), min(dates, default=None), max(dates, default=None)
        assert len(found) == want["entries"] or (feeds / name).name in NO_FEED
        if got != (want["dated"], moment(want["oldest"]), moment(want["newest"])):
            differing.add((feeds / name).name)
    assert len(reference) == 146
    assert differing == set(NO_FEED | BOTH_MISREAD | FEEDPARSER_MISREADS)


def test_every_entrys_date_agrees_with_feed_rs(feeds):
    differing = set()
    for expected in feeds.glob("feed-rs/*/*.serde.json"):
        (path,) = set(expected.parent.glob(expected.name.replace("serde.json", "*"))) - {expected}
        want = [moment(e["published"] or e["updated"]) for e in load(expected)["entries"]]
        if [entry.date for entry in entries(path)] != want:
            differing.add(path.name)
    assert differing == set(NO_FEED | BOTH_MISREAD | FEED_RS_MISREADS)


def test_the_table_of_dates(feeds):
    cases = load(feeds / "feedparser/dates.json")
    assert {c["input"] for c in cases if parse_date(c["input"]) != moment(c["utc"])} == set(
        DATES_THAT_DIFFER
    )


def test_feedparsers_own_cases_of_entry_dates(feeds):
    expect = re.compile(rb"entries\[0\]\['(?:published|updated|created)_parsed'\] == (\(.*\))")
    cases = [
        (p, m) for p in feeds.glob("feedparser/**/*.xml") if (m := expect.search(p.read_bytes()))
    ]
    assert len(cases) == 13
    for path, match in cases:
        assert (
            entries(path)[0].date.timetuple()[:6]
            == tuple(map(int, re.findall(rb"\d+", match[1])))[:6]
        )


def encoding_case(body):
    """The Content-Type, the true text and the expectation that a case states in its comment."""
    wide = [k for k in WIDE if "Expect:" in body.decode(k, "replace")]
    stated = body.decode(wide[0] if wide else "latin-1")
    header = re.search(r"Header: +Content-type: *(.*)", stated, re.I)
    header, expect = header[1] if header else "", re.search(r"Expect:(.*)", stated)[1]
    named = re.search(
        r"(?:encoding ==? ?|charset=|encoding=)[\"']?([\w-]+)", f"{expect} {header} {stated}"
    )
    charset = wide[0] if wide else named[1] if named else "utf-8"
    return header, body.decode(charset).removeprefix("\ufeff"), expect


def test_every_encoding_case_gives_its_text(feeds):
    paths, compared = list(feeds.glob("feedparser/encoding/*")), 0
    assert len(paths) == 71
    for path in paths:
        header, text, expect = encoding_case(body := path.read_bytes())
        assert decode(body, header).text == text, path.name
        feed = parse_feed(HOME, body, header)
        if want := re.search(r"\['(title|description)'\]\)? == (.+)", expect):
            value = ast.literal_eval(want[2])
            got = feed.title if want[1] == "title" else feed.entries[0].html
            assert unescape(got) == (chr(value) if type(value) is int else unescape(value)), path
            compared += 1
    assert compared == 9


def test_real_feeds_in_legacy_charsets(feeds):
    paths = list(feeds.glob("chardet/*/*.xml"))
    assert len(paths) == 48
    for path in paths:
        charset = re.sub(r"-(russian|hebrew|greek|hungarian)", "", path.parent.name)
        want, got = path.read_bytes().decode(charset, "replace"), decode(path.read_bytes()).text
        assert re.findall(r"\w+", got) == re.findall(r"\w+", want), path


@pytest.mark.parametrize(
    ("name", "count"), [("natasha.xml", 10), ("allthis.json", 12), ("pxlnv.json", 20)]
)
def test_rsparser_counts(feeds, name, count):
    assert len(entries(feeds / "rsparser" / name)) == count


def test_comment_feeds_are_told_by_their_content(feeds):
    paths = [path for path in feeds.glob("comments/*/*") if path.suffix != ".html"]
    parsed = {path.name: parse_feed(HOME, path.read_bytes()) for path in paths}
    for name, feed in parsed.items():
        assert feed.holds_comments == (bool(feed.entries) and not name.startswith("posts")), name
    for name, want in (
        ("site-comments", (50, 43)),
        ("post-comments-1", (38, 31)),
        ("post-comments-2", (13, 12)),
    ):
        found = parsed[f"{name}.xml"].entries
        assert (len(found), len({entry.author for entry in found})) == want
    page = Page(HOME, (feeds / "comments/wordpress/post-2.html").read_bytes())
    thread = CommentThread(page)
    readers, pingbacks = thread.commenters, thread.pingbacks
    assert (len(readers + pingbacks), len(set(readers + pingbacks))) == (13, 12)
    assert len(pingbacks) == sum(map(is_pingback, parsed["post-comments-2.xml"].entries)) == 5


def test_autodiscovery(feeds):
    cases = load(feeds / "autodiscovery/expected.json")
    assert len(cases) == 12
    for case in cases:
        page = Page(case["base_url"], (feeds / "autodiscovery" / case["file"]).read_bytes())
        assert [link.url for link in alternate_feeds(page)] == case["feeds"], case["file"]


def test_the_fast_reader_gives_what_feedparser_gives_or_declines(feeds, monkeypatch):
    taken = []

    def both(url, text, size):
        if fast := read_strictly(url, text, size):
            assert fast == read_leniently(url, text, size)
            taken.append(fast)
        return fast or Feed(
            url, "rss20", size, False, []
        )  # nothing to compare, so spare feedparser

    monkeypatch.setattr(feed_reader, "read_strictly", both)
    for path in feeds.rglob("*"):
        if path.is_file():
            with suppress(Refusal):
                parse_feed(HOME, path.read_bytes())
    assert len(taken) > 30
