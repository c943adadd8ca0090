"""Our own network's failures stop the run, and cost no blog its row or its good name."""

from contextlib import ExitStack

import pytest

from blogquality.demo.server import Reply

from support import NO_COLUMNS, crawl, html, rss, targets


def small_blogs(web, count):
    return [web.host({"/": html(), "/feed/": rss()}) for _ in range(count)]


def test_rounds_without_a_network_record_nothing(fake, out):
    outcomes = fake.crawl(out, small_blogs(fake, 2)).outcomes()
    with fake.offline():
        for _ in range(3):
            fake.pass_days(5)
            _, result = fake.watch(out, status=1)
            assert ("no site answers" in result.stderr, result.outcomes()) == (True, outcomes)
    assert fake.watch(out)[0]["alerts"] == []


def test_a_probe_host_shows_that_the_only_blog_due_is_really_down(fake, out):
    down, probe_host = small_blogs(fake, 2)
    down.pages["/feed/"] = Reply(status=503)
    fake.crawl(out, [down, probe_host])
    probe_host.hits.clear()
    with fake.offline(down):
        summary, _ = fake.watch(out, all=0)
    assert [(k["kind"], k["url"]) for k in summary["alerts"]] == [("unreachable", down.url + "/")]
    assert (targets(probe_host), summary["requests"]) == (["/robots.txt"], 1)


def test_a_lone_blog_that_is_down_is_no_outage(fake, out):
    fake.crawl(out, small_blogs(fake, 1))
    with fake.offline():
        assert [k["kind"] for k in fake.watch(out)[0]["alerts"]] == ["unreachable"]


def test_a_crawl_whose_network_fails_midway_stops_and_resumes(fake, out):
    sites, outage = small_blogs(fake, 12), ExitStack()

    async def last_answer(_):
        sites[4].pages["/"] = html()
        outage.enter_context(fake.offline())
        return html()

    sites[4].pages["/"] = last_answer
    with outage:
        stopped = fake.crawl(out, sites, CONCURRENT_REQUESTS=4, status=1)
    assert (stopped.rejected, 0 < len(stopped.rows) < 5) == ({}, True)
    rows = fake.crawl(out, sites).rows
    assert [row["feed_status"] for row in rows.values()] == ["ok"] * 12


def test_dead_sites_at_the_end_of_a_list_are_rejected(fake, out):
    seeds = [*small_blogs(fake, 1), *(fake.dead_url() for _ in range(12))]
    assert (
        list(fake.crawl(out, seeds, CONCURRENT_REQUESTS=1).reasons.values()) == ["unreachable"] * 12
    )


def test_a_list_of_which_no_site_answers_is_blamed_only_on_request(fake, out):
    seeds = small_blogs(fake, 10)
    with fake.offline():
        assert fake.crawl(out, seeds, status=1).rejected == {}
        assert len(fake.crawl(out, seeds, retry=1, status=1).rejected) == 10


class ThroughProxy:
    def __init__(self, crawler):
        self._proxy = crawler.settings["TEST_PROXY"]

    from_crawler = classmethod(lambda cls, crawler: cls(crawler))

    def process_request(self, request):
        request.meta["proxy"] = self._proxy


@pytest.mark.parametrize(("is_up", "said"), [(True, "HTTP 407"), (False, "cannot be reached")])
def test_a_proxy_that_fails_stops_the_crawl(web, out, is_up, said):
    (site,) = small_blogs(web, 1)
    proxy = web.host({site.url + "/robots.txt": Reply(status=407)}).url if is_up else web.dead_url()
    options = {"DOWNLOADER_MIDDLEWARES": {ThroughProxy: 100}, "TEST_PROXY": proxy, **NO_COLUMNS}
    result = crawl(out, [site], status=1, **options)
    assert ("the proxy" in result.stderr, said in result.stderr, result.rejected) == (
        True,
        True,
        {},
    )
