"""A visit reads from a web archive: the right capture, politely, and from no other server."""

import asyncio
import gzip
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise

import pytest

from blogquality.crawling.config import CrawlConfig
from blogquality.crawling.fetching.pool import VisitPool
from blogquality.crawling.visit.session import Session
from blogquality.crawling.web_archive import endpoints
from blogquality.crawling.web_archive.capture_index import CaptureIndex
from blogquality.crawling.web_archive.cdx import EXCLUDED
from blogquality.crawling.web_archive.endpoints import WebArchive
from blogquality.crawling.web_archive.fetcher import ArchivedWeb, fetch_index_page
from blogquality.demo.server import Reply
from blogquality.errors import Cause, Refusal, Stopped
from blogquality.storage import warc

from fakearchive import PASS, FakeArchive
from fakes import FakeResolver
from fakeweb import settings_of

HOME = "http://moss.test/"
POST = HOME + "ferns/"


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


def page(text, **more):
    return Reply(f"<html><body><p>{text}</p></body></html>".encode(), **more)


@pytest.fixture(params=["pywb", "wayback"])
def archive(fake, request):
    archive = FakeArchive(fake, request.param)
    archive.add(POST, year(2010), page("ferns", headers={"ETag": '"a"', "X-Robots-Tag": "noai"}))
    archive.add(POST, year(2020), page("casino"))
    return archive


@pytest.fixture
def visits(fake, archive):
    """Run scripts at once, each as one visit that is given its session and fetcher."""

    def run(*scripts, **settings):
        given = {"DOWNLOAD_DELAY": 0, "MAX_VISIT_REQUESTS": 100, **settings}
        config = CrawlConfig.read(settings_of(given), {}, {})

        async def visit(web, pool, script):
            async with web.fetcher(await pool.enter()) as fetcher:
                try:
                    return await script(Session(fetcher, config.visit), fetcher)
                except (Refusal, Stopped) as error:
                    return error

        async def main():
            web = ArchivedWeb(fake.live_web(config), WebArchive(archive.url))
            pool = VisitPool(8, 2**30)
            return await asyncio.gather(*(visit(web, pool, script) for script in scripts))

        results = fake.run(main())
        return results if len(results) > 1 else results[0]

    return run


def getting(*urls, at=2011, until=None, role="post"):
    """A script that gives the last URL's document."""

    async def script(session, fetcher):
        fetcher.choose, fetcher.until = lambda _: year(at), until and year(until)
        return [await session.get(url, role) for url in urls][-1]

    return script


async def index_of(session, fetcher):
    index, url = CaptureIndex(HOME), fetcher.archive.index_url(HOME)
    while url:
        captures, url, _ = await fetch_index_page(session, url)
        index.add(captures)
    return index


def records_of(session):
    packed = b"".join(fetch.records("<urn:info>") for _, fetch in session.fetches)
    return list(warc.scan(BytesIO(packed)))


def test_the_index_is_read_page_by_page(archive, visits):
    for number in range(120):
        archive.add(f"https://www.moss.test/{number}", year(2012), page(number))
    archive.add("http://moss.test.example/", year(2012), page("another site"))
    index = visits(index_of)
    assert len(index) == 122
    assert len(archive.queries) == (3 if archive.is_wayback else 1)
    assert [(k.url, k.at.year) for k in index.of("https://moss.test/ferns")] == [
        (POST, 2010),
        (POST, 2020),
    ]


def test_a_record_has_the_original_url_time_and_headers(archive, visits):
    async def script(session, fetcher):
        await getting("https://www.moss.test/ferns/")(session, fetcher)
        return records_of(session)

    [record] = visits(script)
    assert record.fields["WARC-Target-URI"] == POST
    assert record.fields["WARC-Date"].startswith("2010-01-01T00:00:00")
    assert record.fields["WARC-Source-URI"] == f"{archive.url}20100101000000id_/{POST}"
    assert record.fields["WARC-Creation-Date"] > "2025"
    head, body = record.block.split(b"\r\n\r\n")
    names = {line.partition(b":")[0] for line in head.lower().split(b"\r\n")[1:]}
    assert names == {b"content-type", b"content-length", b"etag", b"x-robots-tag"}
    assert body == page("ferns").body


def test_a_compressed_capture_stays_as_it_was(archive, visits):
    packed = gzip.compress(b"<p>moss")
    archive.add(HOME, year(2010), Reply(packed, headers={"Content-Encoding": "gzip"}))
    document = visits(getting(HOME))
    assert (document.response.body, document.body()) == (packed, b"<p>moss")


def test_the_time_limit_holds_though_a_later_capture_is_nearer(archive, visits):
    assert visits(getting(POST, at=2019)).at == year(2020)
    assert visits(getting(POST, at=2019, until=2019)).at == year(2010)
    assert visits(getting(POST, until=2009)).cause is Cause.NOT_ARCHIVED


def test_an_image_is_found_though_its_nearest_capture_is_an_error(archive, visits):
    image = "http://pictures.test/fern.png"
    archive.add(image, year(2005), Reply(b"PNG", "image/png"))
    archive.add(image, year(2012), page("gone", status=404))
    assert visits(getting(image, role="asset")).body() == b"PNG"


def test_an_archived_redirect_is_followed_inside_the_archive(archive, visits):
    archive.add(HOME + "old", year(2010), Reply(status=301, headers={"Location": "/ferns/"}))

    async def script(session, fetcher):
        return await getting(HOME + "old")(session, fetcher), records_of(session)

    document, records = visits(script)
    assert document.url == POST
    assert b" 301 " in records[0].block
    assert b"id_" not in records[0].block


@pytest.mark.parametrize(
    ("status", "cause"),
    [(404, Cause.NOT_FOUND), (429, Cause.NOT_ARCHIVED), (503, Cause.NOT_ARCHIVED)],
)
def test_an_archived_error_is_final_and_delays_nothing(archive, visits, status, cause):
    archive.add(HOME, year(2010), page("no", status=status, headers={"Retry-After": "9999"}))
    refusal, document = visits(getting(HOME, at=2010), getting(POST, at=2010))
    assert (refusal.cause, refusal.temporary) == (cause, False)
    assert len(archive.replays) == 2
    assert document.at == year(2010)
    assert archive.site.hits[-1].began < 1


def test_exclusion_differs_from_absence(archive, visits):
    assert visits(getting(HOME + "never")).cause is Cause.NOT_ARCHIVED
    archive.exclude(HOME)
    for refusal in visits(index_of, getting(POST)):
        assert (refusal.detail, refusal.temporary) == (EXCLUDED, False)


def test_no_other_server_is_looked_up_or_asked(fake, archive, visits, monkeypatch):
    looked_up = []
    monkeypatch.setattr(FakeResolver, "look_up", lambda _, host: looked_up.append(host))
    other, neighbour = fake.site("127.0.0.9"), fake.site("127.0.0.77")
    for number, target in enumerate((other.url + "/", neighbour.url + "/", HOME + "live")):
        away = Reply(status=302, headers={"Location": target})
        archive.add(f"{HOME}then/{number}", year(2011), away)
        archive.broken[f"{HOME}now/{number}"] = away
        for url in (target, f"{HOME}then/{number}", f"{HOME}now/{number}"):
            assert visits(getting(url)).cause is Cause.NOT_ARCHIVED
        archive.faults = [away]
        assert "redirects to" in str(visits(index_of).failure)
    assert not (looked_up or other.hits or neighbour.hits)


def test_only_the_archives_own_robots_txt_counts(archive, visits):
    barred = Reply(b"User-agent: *\nDisallow: /\n", "text/plain")
    archive.add(HOME + "robots.txt", year(2010), barred)
    assert visits(getting(POST)).url == POST
    archive.robots = barred
    assert "robots.txt forbids" in str(visits(getting(POST)).failure)
    assert visits(getting(POST), ROBOTSTXT_OBEY=0).url == POST


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_known_digest_costs_no_request(archive, visits, is_committed):
    archive.add(HOME + "copy", year(2015), page("ferns"))

    async def script(session, fetcher):
        index = await index_of(session, fetcher)
        fetcher.choose = lambda url: index.of(url)[0]
        await session.get(POST, "post")
        first = records_of(session)[-1]
        if is_committed:
            session.fetches[-1][1].mark_stored()
        return await session.get(HOME + "copy", "post"), first, records_of(session)[-1]

    document, first, second = visits(script)
    assert (document.body(), document.at) == (page("ferns").body, year(2015))
    assert len(archive.replays) == 1
    assert second.fields["WARC-Type"] == ("revisit" if is_committed else "response")
    assert (second.fields.get("WARC-Refers-To") == first.fields["WARC-Record-ID"]) == is_committed
    assert second.fields["WARC-Payload-Digest"] == first.fields["WARC-Payload-Digest"]


def gaps(archive):
    return [b.began - a.ended for a, b in pairwise(archive.site.hits)]


def test_all_visits_share_one_delay(archive, visits):
    visits(*[getting(POST, at=2010)] * 6, index_of, DOWNLOAD_DELAY=3)
    assert gaps(archive) == pytest.approx([3] * 7)


def test_the_wayback_machines_limits_hold_whatever_the_delay(archive, visits, monkeypatch):
    monkeypatch.setattr(endpoints, "WAYBACK", archive.url)
    archive.faults = [PASS, PASS, PASS, 429]
    visits(index_of, index_of, getting(POST, at=2010), getting(POST, at=2010))
    assert gaps(archive)[1:] == pytest.approx([2.5, 2.5, 0.125, 60])


CUT = Reply(b'[["timestamp","original"],["2010', "application/json")


@pytest.mark.parametrize("fault", [429, 500, 503, 403, None, page("We are offline"), CUT])
@pytest.mark.parametrize("times", [1, 3, 9])
def test_passing_faults_lose_nothing(archive, visits, fault, times):
    if fault is CUT and times > 3:
        times = 2  # a reply that stays cut short is the fault of its URL
    archive.faults = [fault] * times
    assert len(visits(index_of)) == 2
    archive.faults = [fault] * times
    assert visits(getting(POST)).at == year(2010)


def test_a_retry_after_holds_every_visit_back(archive, visits):
    archive.faults = [Reply(status=429, headers={"Retry-After": "300"})]
    assert all(k.url == POST for k in visits(getting(POST, at=2010), getting(POST, at=2010)))
    assert gaps(archive)[1] >= 300


def test_refused_connections_are_waited_out(fake, archive, visits):
    async def outage(_session, _fetcher):
        await asyncio.sleep(3)
        with fake.offline(archive.site):
            await asyncio.sleep(400)

    document, _ = visits(getting(POST[:-1], POST, at=2010), outage, DOWNLOAD_DELAY=2)
    assert document.at == year(2010)
    assert max(gaps(archive)) > 400


@pytest.mark.parametrize(
    "fault", [429, 503, None, Reply(status=429, headers={"Retry-After": 7200})]
)
def test_a_long_ban_ends_the_run(archive, visits, fault):
    archive.faults = [fault] * 100
    assert "run the same command again" in str(visits(getting(POST)).failure)
    assert len(archive.site.hits) < 25


def test_one_broken_capture_fails_alone_and_for_now(archive, visits):
    archive.broken[HOME] = 503
    refusal, document = visits(getting(HOME), getting(POST))
    assert (refusal.cause, refusal.temporary) == (Cause.UNREACHABLE, True)
    assert document.url == POST


def test_a_mistyped_archive_ends_the_run(fake, archive, visits):
    with fake.offline():
        assert "check its URL" in str(visits(index_of).failure)
    archive.url = archive.site.url + "/typo/"
    assert "give the URL of a collection" in str(visits(index_of).failure)
