"""Nothing here connects to anything but loopback, part of which plays the public internet."""

import asyncio
from datetime import UTC, datetime

import pytest

from blogquality.crawling.fetching.addresses import AddressGuard, Resolver
from blogquality.crawling.fetching.pool import VisitPool
from blogquality.crawling.fetching.robots import RobotsCache
from blogquality.crawling.visit.fetcher import RobotsFetch
from blogquality.storage.fetch import Fetch, Response

from support import HOME, crawl, html, redirect, rss, targets

LOCAL = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1"
LOCAL += " ::1 :: fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"


@pytest.mark.parametrize(
    "address", [*LOCAL.split(), "93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34"]
)
def test_which_addresses_are_local(address):
    assert Resolver(1).is_local(address) == (address in LOCAL.split())


def test_local_addresses_are_dropped_from_a_mixed_answer():
    class Mixed(Resolver):
        def look_up(self, host):
            return ["10.0.0.1", "93.184.216.34"]

    assert asyncio.run(AddressGuard(Mixed(1)).addresses("a.test")) == ["93.184.216.34"]


def test_a_public_site_cannot_lead_to_a_local_one(web, tmp_path):
    inner = web.host({"/": html(), "/feed/": rss()}, address="127.0.0.1")
    port = inner.url.rpartition(":")[2]

    def public(n, pages):
        return web.host(pages, address=f"127.200.0.{n}")

    def feed_at(url):
        return html(head=f'<link rel=alternate type="application/rss+xml" href="{url}/feed/">')

    spellings = [inner.url, f"http://a.127-0-0-1.test:{port}/", f"http://2130706433:{port}/"]
    redirecting = [public(n, {"/": redirect(url)}) for n, url in enumerate(spellings, 1)]
    by_robots = public(4, {"/robots.txt": redirect(inner.url + "/x")})
    by_feed = public(5, {"/": feed_at(f"http://c.127-0-0-1.test:{port}")})
    by_preview_link = public(7, {"/": feed_at(inner.url)})
    by_home_link = public(6, {"/feed/": rss(link=f"http://b.127-0-0-1.test:{port}/"), "/": html()})
    relay = web.host({"/": redirect(redirecting[0].url)})
    rebinding = public(9, {"/": feed_at(f"http://rebind.test:{port}")})
    rebinding_seed = rebinding.url.replace("127.200.0.9", "rebind.test")
    to_file = public(10, {"/": redirect("file:///etc/hostname")})
    neighbour = web.host({"/feed/": rss()})
    local = web.host({"/": feed_at(neighbour.url)})
    refused = [*redirecting, by_robots, relay]
    seeds = [*refused, by_feed, by_home_link.url + "/feed/", rebinding_seed, to_file, local]
    seeds.append(by_preview_link)
    result = crawl(tmp_path / "out", seeds, ADDRESS_RESOLVER="fakes.FakeResolver")

    assert inner.hits == []
    assert result.reasons == {s.url: "private_address" for s in refused} | {
        to_file.url: "invalid_url"
    }
    assert result.rows[by_feed.url]["feed_status"] == "private_address"
    assert result.rows[by_preview_link.url]["feed_url"] == by_preview_link.url + "/feed/"
    assert targets(rebinding) == ["/robots.txt", "/", "/sitemap.xml"]
    assert result.rows[local.url]["feed_status"] == "ok"


@pytest.mark.parametrize(("status", "life"), [(200, 24 * 3600), (404, 24 * 3600), (503, 300)])
def test_robots_rules_are_refreshed_after_a_day_and_failures_sooner(status, life):
    now, fetched = [0], []

    async def download():
        fetched.append(now[0])
        return RobotsFetch.read(
            Fetch(HOME, datetime.now(UTC), response=Response(status, b"", [], b"")), "a"
        )

    async def ask():
        cache, place = RobotsCache(lambda: now[0]), await VisitPool(1, 1).enter()
        for now[0] in (0, life - 1, life + 1):
            await cache.get(HOME, place, download, again=False)

    asyncio.run(ask())
    assert fetched == [0, life + 1]


def test_without_allow_local_not_even_a_seed_may_be_local(web, tmp_path):
    inner = web.host({"/": html(), "/feed/": rss()}, address="127.0.0.1")
    public = web.host({"/": html(), "/feed/": rss()}, address="127.200.0.1")
    local = [inner.url, inner.url.replace("127.0.0.1", "a.127-0-0-1.test")]
    settings = {"ADDRESS_RESOLVER": "fakes.FakeResolver", "ALLOW_LOCAL": False}
    result = crawl(tmp_path / "out", [*local, public], **settings)

    assert inner.hits == []
    assert result.reasons == dict.fromkeys(local, "private_address")
    assert list(result.rows) == [public.url]
