"""Harvest generated blogs from a fake web archive."""

from datetime import timedelta

import pytest

from blogquality.demo.engines import ENGINES
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import Habits, write_posts

from fakearchive import FakeArchive
from harvesting import counts, publish
from support import NOW, read_csv

THEN = NOW - timedelta(days=900)
LATER, LAST = THEN + timedelta(days=300), THEN + timedelta(days=600)
PARKED = Reply(b"<!DOCTYPE html><title>For sale</title><p>Buy this domain")


def casino(name):
    text = f"Online casino bonus {name}: free spins, slots, poker, roulette and jackpot bets. " * 30
    head = f"<title>Best casino {name} | Lucky</title><meta property=og:type content=article>"
    body = f"<article class=win><h1>Best casino {name}</h1><p>{text}</p></article>"
    return Reply(f"<!DOCTYPE html>{head}<body>{body}</body>".encode())


def written(count, newest=THEN):
    return write_posts("x", "en", newest - timedelta(days=1), Habits(posts=count))


def capture(archive, site, when, only=None, without=()):
    """Have the archive take the site's pages as they are now, less the paths in `without`."""
    for path, page in site.pages.items():
        if (only is None or path in only) and path not in without and "wp-json" not in path:
            reply = page.respond({}) if isinstance(page, Endpoint) else page
            archive.add(site.url + path, when, reply)


def paths(site, truth):
    return [url.removeprefix(site.url) for url in truth]


def failures(out):
    return {row["url"]: row["detail"] for row in read_csv(out / "harvest-failures.csv")}


def stored_text(result):
    return b" ".join(body for record, body in result.records() if record.rec_type == "response")


@pytest.fixture
def archive(fake):
    return FakeArchive(fake)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_blog_comes_back_at_about_a_request_a_post(fake, archive, out, engine):
    truth = publish(site := fake.host(), engine, written(24))
    capture(archive, site, THEN)
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url: post.title for url, post in result.posts.items()} == {
        url: post.title for url, post in truth.items()
    }
    assert {post.captured_at for post in result.posts.values()} == {THEN.replace(microsecond=0)}
    assert counts(result, site)[:3] == ("24", "24", "0")
    assert (result.rows[site.url]["title"], result.rows[site.url]["site_status"]) == ("A blog", "")
    assert not site.hits and len(archive.queries) == 1
    assert len(archive.replays) <= 24 + 7
    assert not failures(out)
    result.assert_valid_warc()


def test_a_second_run_asks_for_nothing(fake, archive, out):
    publish(site := fake.host(), "hugo", written(12))
    capture(archive, site, THEN)
    first = counts(fake.harvest(out, [site], archive=archive.url), site)
    before = len(archive.site.hits)
    assert counts(fake.harvest(out, [site], archive=archive.url), site) == first
    assert len(archive.site.hits) == before


def test_what_came_after_the_end_stays_out(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(14))
    capture(archive, site, THEN)
    for path in ["/", *paths(site, truth)[::2], "/2026/01/new-slots/"]:
        archive.add(site.url + path, LATER, casino(path))
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts.keys() == truth.keys() and b"casino" not in stored_text(result)
    report = result.reports[site.url]
    assert (report["ending"], report["ended_on"]) == ("hijacked", f"{LATER:%Y-%m-%d}")
    assert result.rows[site.url]["site_status"] == "hijacked"
    assert f"hijacked by {LATER:%Y-%m-%d}" in result.stdout
