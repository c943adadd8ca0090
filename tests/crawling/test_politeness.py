"""Waits, robots.txt and the caps, on a clock that skips every wait; and once on real sockets."""

import asyncio
import time
from email.utils import formatdate
from itertools import accumulate

from blogquality.demo.server import Reply

from support import NO_COLUMNS, crawl, html, in_turn, pauses, redirect, robots, rss, slow, targets


def most_at_once(hits):
    events = sorted([(hit.began, 1) for hit in hits] + [(hit.ended, -1) for hit in hits])
    return max(accumulate(step for _, step in events))


def test_the_default_wait_follows_each_response_while_hosts_run_side_by_side(fake, tmp_path):
    pages = {"/": html(), "/feed/": rss()}
    sites = [fake.host(pages) for _ in range(200)]
    sluggish = fake.host({**pages, "/": slow(html(), 0.5)})
    result = fake.crawl(tmp_path / "out", [*sites, sluggish], DOWNLOAD_DELAY=None, **NO_COLUMNS)
    assert len(result.rows) == 201
    assert min(pause for site in sites for pause in pauses(site)) >= 2
    assert pauses(sluggish)[1] >= 5
    assert max(site.hits[0].began for site in sites) < min(site.hits[-1].began for site in sites)


def test_real_requests_keep_their_distance_and_name_the_crawler(web, out):
    sluggish = web.host({"/": slow(html(), 0.05), "/feed/": rss()})
    crawl(out, [sluggish], DOWNLOAD_DELAY=0.1, CONTACT="me@moss.test")
    assert pauses(sluggish)[0] >= 0.1
    assert pauses(sluggish)[1] >= 0.5
    agent = sluggish.hits[0].headers["User-Agent"]
    assert agent.startswith("blogquality/")
    assert "me@moss.test" in agent


def test_robots_statuses_redirects_and_races(fake, tmp_path):
    async def hang_up(_):
        return None

    elsewhere = fake.host({"/rules": robots("Disallow: /")})
    ours = Reply(b"User-agent: BlogQuality\nDisallow: /\n\nUser-agent: *\nAllow: /")
    answers = {
        "404": (Reply(status=404), None),
        "403": (Reply(status=403), None),
        "loop": (redirect("/robots.txt"), None),
        "huge": (Reply(b"User-agent: *\nDisallow: /\n" + b"# filler\n" * 400_000), "robots"),
        "503": (Reply(status=503), "unreachable"),
        "dropped": (hang_up, "unreachable"),
        "moved": (redirect(elsewhere.url + "/rules"), "robots"),
        "ours": (ours, "robots"),
        "patient": (robots("Crawl-delay: 61"), "crawl_delay"),
    }
    sites = {name: fake.host({"/robots.txt": a, "/": html()}) for name, (a, _) in answers.items()}
    target = fake.host({"/robots.txt": slow(robots("Disallow: /"), 0.5)})
    racers = [fake.host({"/": redirect(f"{target.url}/{n}")}) for n in range(8)]
    result = fake.crawl(tmp_path / "out", [*sites.values(), *racers])
    for name, (_, reason) in answers.items():
        assert result.reasons.get(sites[name].url) == reason, name
        assert ("/" in targets(sites[name])) == (reason is None), name
    assert "robots unreachable" in result.rejected[sites["503"].url]["detail"]
    assert {result.reasons[racer.url] for racer in racers} == {"robots"}
    assert targets(target) == ["/robots.txt"]


def test_what_a_host_asks_for_is_obeyed_and_costs_no_visit_time(fake, tmp_path):
    def busy(status, wait):
        return Reply(status=status, headers={"Retry-After": wait})

    tags = '<a href="/tag/a">a</a><a href="/tag/b">b</a>'
    pages = {"/": html(tags), "/feed/": rss(), "/tag/a": html(), "/tag/b": html()}
    delayed = fake.host({**pages, "/robots.txt": robots("Crawl-delay: 2")})
    neighbour = fake.host({"/": redirect(delayed.url + "/ann/")})
    delayed.pages["/ann/"] = html()
    soon = fake.host({**pages, "/": in_turn(busy(429, "2"), html())})
    never = fake.host({"/": busy(503, formatdate(time.time() + 3600, usegmt=True))})
    later = fake.host({**pages, "/tag/a": busy(429, "3600"), "/other/": html()})
    challenge = fake.host({"/": Reply(b"<title>Just a moment...</title>", status=503)})
    seeds = [delayed, neighbour, soon, never, later, later.url + "/other/", challenge]
    result = fake.crawl(tmp_path / "out", seeds, VISIT_TIMEOUT=6)

    assert min(pauses(delayed)) >= 2
    assert result.rows[delayed.url]["topic_page_count"] == "2"
    assert pauses(soon)[1] >= 2
    assert result.reasons == {
        never.url: "retry_after",
        seeds[5]: "retry_after",
        challenge.url: "blocked",
    }
    assert targets(later)[-1] == "/tag/a"
    assert targets(challenge) == targets(never) == ["/robots.txt", "/"]


def test_500_hosts_on_one_address_are_capped_and_hold_up_nobody(fake, tmp_path):
    others = [fake.blog() for _ in range(10)]

    async def until_the_others_are_done(_):
        while not all(len(site.hits) >= 10 for site in others):
            await asyncio.sleep(0.05)
        await asyncio.sleep(0.005)
        return Reply(status=404)

    platform = fake.host(
        {"/robots.txt": until_the_others_are_done, "/": html()}, address="127.0.9.9"
    )
    port = platform.url.rpartition(":")[2]
    tenants = [f"http://blog{n}.127-0-9-9.test:{port}/" for n in range(500)]
    result = fake.crawl(
        tmp_path / "out",
        [*tenants, *others],
        CONCURRENT_REQUESTS=16,
        DOWNLOAD_TIMEOUT=60,
        **NO_COLUMNS,
    )
    assert len(result.rows) == 510
    assert most_at_once(platform.hits) == 4


def test_visits_queueing_for_a_shared_feed_host_do_not_fill_the_pool(fake, tmp_path):
    last = fake.blog()

    async def until_the_last_has_begun(_):
        while not last.hits:
            await asyncio.sleep(0.05)
        return rss()

    burner = fake.host({f"/{n}": until_the_last_has_begun for n in range(12)})
    link = '<link rel=alternate type="application/rss+xml" href="{}/{}">'
    sites = [fake.host({"/": html(head=link.format(burner.url, n))}) for n in range(12)]
    result = fake.crawl(tmp_path / "out", [*sites, last], CONCURRENT_REQUESTS=3)
    assert {row["feed_status"] for row in result.rows.values()} == {"ok"}
    assert most_at_once(burner.hits) == 1
