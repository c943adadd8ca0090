"""The crawl of `tend`, and what the collection then says of each line."""

from contextlib import ExitStack
from itertools import product

import pytest
from crawling.test_hijacking import STRANGER, pages_of

from blogquality.api.crawling import recheck
from blogquality.crawling.recrawl.moves import is_nobodys
from blogquality.crawling.recrawl.standings import standings
from blogquality.crawling.sink import CollectionSink
from blogquality.demo.server import Reply
from blogquality.errors import CrawlFailed
from blogquality.storage.commits import warc_files
from blogquality.storage.seed import Seed
from blogquality.tables.seeds import read_seeds

from support import FEED_LINK, NO_COLUMNS, html, read_csv, redirect, robots, rss, targets

CHECK = ["/robots.txt", "/feed", "/"]
PARKED = html("This domain is for sale", "")


class Everywhere(dict):
    """The pages of a site that answers every path in one way."""

    def __init__(self, reply):
        self._reply = reply

    def __contains__(self, target):
        return True

    def __getitem__(self, target):
        return self._reply(target) if callable(self._reply) else self._reply

    get = __getitem__


class Keeper:
    """Has blogs of three posts, and checks a list of them once a month."""

    def __init__(self, fake, out):
        self._fake, self._out, self._sites = fake, out, []

    def blog(self, **options):
        site = self.site()
        site.pages = pages_of(site.url, **{"seed": 10 + len(self._sites), **options})
        site.home, site.feed = site.url + "/", site.url + options.get("feed", "/feed")
        return site

    def site(self, pages=None):
        self._sites.append(site := self._fake.host())
        site.pages, site.home = {} if pages is None else pages, site.url + "/"
        return site

    def move(self, old, status=301):
        new = self.blog(seed=11 + self._sites.index(old))
        old.pages = Everywhere(lambda target: redirect(new.url + target, status))
        return new

    def month(self, *lines, days=30):
        self._fake.pass_days(days)
        for site in self._sites:
            site.hits.clear()
        is_read = isinstance(lines[0], Seed)
        seeds = lines if is_read else read_seeds([getattr(k, "home", k) for k in lines])
        self._fake.recheck(seeds, self._out)
        return list(standings(self._out, seeds))


@pytest.fixture
def keeper(fake, out):
    return Keeper(fake, out)


def moved_to(standing):
    move = standing.move_of(standing.seed.url)
    return move and move.url


def test_an_unchanged_blog_costs_three_requests_however_old_its_row_is(keeper):
    whole, lacking, dead = keeper.blog(), keeper.blog(), keeper.site()
    lacking.pages["/posts/walk1/"] = Reply(status=500)
    first, *_ = keeper.month(whole, lacking.feed, dead)
    for days in (0, 100, 30):
        now, *_ = keeper.month(whole, lacking.feed, dead, days=days)
        assert (targets(whole), targets(lacking)) == (CHECK, CHECK)
    assert (now.measured_at, now.home_url, now.feed_url) == (
        first.measured_at,
        whole.home,
        whole.feed,
    )
    assert (now.row["site_status"], now.moves, len(now.streak)) == ("live", {}, 4)


def test_deleted_lines_are_left_alone(keeper, out):
    blog, gone, original, copy = (keeper.blog(seed=n) for n in (1, 2, 3, 3))
    front = keeper.site(Everywhere(lambda target: redirect(blog.url + target)))
    before = keeper.month(front, blog.feed, gone, original, copy)
    assert (before[0].blog, before[4].duplicate_of) == (before[1].blog, original.home)
    assert before[3].blog != before[4].blog
    keeper.month(blog.feed, copy)
    assert list(map(targets, (blog, copy, front, gone, original))) == [CHECK, CHECK, [], [], []]
    blog.pages |= pages_of(blog.url, 9, slug="trip", title="Trip", days=50)
    _, now = keeper.month(blog.feed, copy)
    assert (len(blog.hits) > 3, front.hits, now.duplicate_of) == (True, [], "")
    assert copy.home in [row["url"] for row in read_csv(out / "features.csv")]
    assert len(keeper.month(gone)[0].streak) == 2


@pytest.mark.parametrize("form", ["home", "feed"])
def test_a_rewritten_line_keeps_the_history_through_two_moves(keeper, form):
    site, other = keeper.blog(seed=11), keeper.blog()
    keeper.month(getattr(site, form), other)
    for _ in range(2):
        new = keeper.blog(seed=11)
        site.pages = Everywhere(lambda target, new=new: redirect(new.url + target))
        assert moved_to(keeper.month(getattr(site, form), other)[0]) == getattr(new, form)
        now, _ = keeper.month(getattr(new, form), other)
        assert (moved_to(now), site.hits, targets(new)) == (None, [], CHECK)
        site = new
    assert len(now.streak) == 5
    site.pages = pages_of(site.url, **STRANGER)
    now, _ = keeper.month(getattr(site, form), other)
    assert (now.status, bool(now.detail)) == ("hijacked", True)


@pytest.mark.parametrize("is_known", [False, True])
@pytest.mark.parametrize("dead", [Reply(status=404), html("Nothing here"), redirect("/")])
def test_a_dead_feed_has_moved_to_the_one_that_its_home_page_names(keeper, is_known, dead):
    site = keeper.blog(seed=1)
    if is_known:
        keeper.month(site.feed)
    site.pages = pages_of(site.url, 1, feed="/atom.xml") | {"/feed": dead}
    for _ in range(2):
        assert moved_to(keeper.month(site.feed)[0]) == site.url + "/atom.xml"


@pytest.mark.parametrize("home", [Reply(status=404), PARKED])
def test_a_feed_leads_to_the_new_home_page_when_the_old_one_is_gone(keeper, home):
    old, new = keeper.blog(seed=1), keeper.blog(seed=1)
    keeper.month(old.feed)
    old.pages = {"/": home, "/feed": redirect(new.feed)}
    (now,) = keeper.month(old.feed)
    assert (now.status, now.home_url, moved_to(now)) == ("live", new.home, new.feed)


def test_a_feed_that_the_keeper_has_mistyped_is_tried_once(keeper):
    site = keeper.blog()
    keeper.month(Seed(site.home, site.home, "", 0, 1, site.feed))
    for _ in range(2):
        (now,) = keeper.month(Seed(site.home, site.home, "", 0, 1, site.feed + "x"))
        assert now.move_of(site.feed + "x").url == site.feed
    assert targets(site) == CHECK


def test_both_urls_of_a_subscription_move(keeper):
    old = keeper.blog()
    new = keeper.move(old)
    (now,) = keeper.month(Seed(old.home, old.home, "", 0, 1, old.feed))
    assert [now.move_of(url)[:2] for url in (old.home, old.feed)] == [
        (new.home, False),
        (new.feed, True),
    ]
    (now,) = keeper.month(Seed(new.home, new.home, "", 0, 1, new.feed))
    assert (targets(new), old.hits, len(now.streak)) == (CHECK, [], 2)


def test_a_subscription_that_takes_over_its_sites_url_stays_its_own_blog(keeper):
    first, second, portal = keeper.blog(), keeper.blog(), keeper.site({"/": html(head="")})
    keeper.month(
        Seed(portal.home, portal.home, "", 0, 1, first.feed),
        Seed(second.feed, portal.home, "", 1, 2, second.feed),
    )
    (now,) = keeper.month(Seed(portal.home, portal.home, "", 0, 1, second.feed))
    assert (now.home_url, first.hits) == (second.home, [])


@pytest.mark.parametrize(
    ("where", "is_known"),
    [*product(("temporary", "parking", "login"), (False, True)), ("stranger", True)],
)
def test_what_is_no_move(keeper, is_known, where):
    site, other = keeper.blog(), keeper.blog()
    if is_known:
        keeper.month(site, other)
    new = keeper.move(site, 302 if where == "temporary" else 301)
    new.pages = {
        "temporary": new.pages,
        "parking": Everywhere(PARKED),
        "login": Everywhere(html("<h1>Sign in</h1><form><input type=password></form>", "")),
        "stranger": pages_of(new.url, **STRANGER),
    }[where]
    for _ in range(4):
        now, _ = keeper.month(site, other)
        assert (now.moves, new.url.removeprefix("http://") in now.blog) == ({}, False)


def test_a_second_feed_and_a_post_are_of_the_blog_and_have_not_moved(keeper):
    site = keeper.blog()
    site.pages["/tag/moss/feed"] = site.pages["/feed"]
    post = site.pages["/posts/walk0/"].body.decode()
    link = FEED_LINK.replace("/feed/", "/feed")
    site.pages["/posts/walk0/"] = Reply(post.replace("<head>", f"<head>{link}").encode())
    lines = keeper.month(site.url + "/tag/moss/feed", site.url + "/posts/walk0/", site)
    assert ({k.blog for k in lines}, [*map(moved_to, lines)]) == ({lines[2].blog}, [None] * 3)


def test_two_home_pages_of_one_feed_are_one_blog(keeper):
    site = keeper.blog()
    site.pages["/about/"] = html(
        "About me", "<link rel=alternate type=application/rss+xml href=/feed>"
    )
    assert len({k.blog for k in keeper.month(site, site.url + "/about/")}) == 1


def test_a_feed_that_is_gone_for_good_is_broken(keeper):
    site = keeper.blog()
    keeper.month(site.feed)
    del site.pages["/feed"]
    for _ in range(4):
        (now,) = keeper.month(site.feed, keeper.blog())[:1]
    assert (now.status, now.is_broken(site.feed), now.moves) == ("live", True, {})


CHALLENGE = Reply(b"<title>Just a moment...</title>", status=503)
ENDS = {
    "404": ({}, ["failing", "failing", "dead"]),
    "410": ({"/": Reply(status=410)}, ["dead"] * 3),
    "parked": (Everywhere(PARKED), ["parked"] * 3),
    "403": (Everywhere(Reply(status=403)), None),
    "429": (Everywhere(Reply(status=429)), None),
    "challenge": (Everywhere(CHALLENGE), None),
    "robots": ({"/robots.txt": robots("Disallow: /")}, None),
}


@pytest.mark.parametrize("end", ENDS)
def test_a_seed_without_a_row_ends_as_a_blog_with_one_does(keeper, end):
    live, known = keeper.blog(), keeper.blog()
    keeper.month(live, known)
    known.pages, statuses = ENDS[end]
    new = keeper.site(known.pages)
    for n, status in enumerate(statuses or ["live"] * 3, 1):
        for now in keeper.month(live, known, new)[1:]:
            assert (now.status, bool(now.wall)) == (status, not statuses)
            assert len(now.streak if statuses else now.wall_streak) == n
            assert bool(now.detail) == bool(statuses)


def test_a_site_without_a_feed_is_not_dead_and_a_wall_takes_death_back(keeper):
    live, page, down = keeper.blog(), keeper.site({"/": html("My CV", "")}), keeper.blog()
    keeper.month(live, down)
    down.pages = {}
    for _ in range(3):
        _, *lines = keeper.month(live, page, down)
    assert [k.status for k in lines] == ["failing", "dead"]
    down.pages = Everywhere(Reply(status=403))
    assert keeper.month(live, down)[1].status == "failing"


@pytest.mark.parametrize(
    ("outage", "size"), [("offline", 1), ("portal", 1), ("ads", 3), ("gateway", 2)]
)
def test_an_outage_of_our_own_records_nothing(keeper, fake, out, size, outage):
    sites, new = [keeper.blog() for _ in range(size)], keeper.blog()
    keeper.month(*sites)
    before = warc_files(out / "warc")
    reply = {"portal": html("Welcome to the hotel", ""), "ads": PARKED}.get(outage)
    for site in (*sites, new):
        site.pages = Everywhere(reply or Reply(status=502))
    with fake.offline() if outage == "offline" else ExitStack():
        for lines in (sites, [*sites, new], [new]):
            with pytest.raises(CrawlFailed, match="none is blamed"):
                keeper.month(*lines)
    assert warc_files(out / "warc") == before


def test_a_portal_with_a_feed_of_its_own_takes_no_blog_over(keeper):
    sites, portal = [keeper.blog(), keeper.blog()], keeper.blog(**STRANGER)
    keeper.month(*sites)
    for site in sites:
        site.pages = Everywhere(redirect(portal.home, 302))
    with pytest.raises(CrawlFailed):
        keeper.month(*sites, keeper.site(sites[0].pages))


def test_an_outage_does_not_confirm_that_a_domain_is_parked(keeper, out):
    live, parked = keeper.blog(), keeper.blog()
    keeper.month(live, parked)
    parked.pages = Everywhere(PARKED)
    keeper.month(live, parked)
    live.pages = parked.pages
    with pytest.raises(CrawlFailed):
        keeper.month(live, parked)
    assert [len(k.streak) for k in standings(out, read_seeds([parked.home]))] == [1]


def test_a_platforms_front_page_is_no_blogs_new_home():
    assert is_nobodys("https://ada.example/", "https://wordpress.com/")
    assert is_nobodys("https://ada.wordpress.com/", "https://wordpress.com/")
    assert not is_nobodys("https://ada.example/", "https://ada.wordpress.com/")
    assert not is_nobodys("https://ada.example/", "https://medium.com/@ada")


def test_dead_lines_at_the_head_of_one_hosts_queue_are_no_outage(keeper):
    site = keeper.blog()
    lines = keeper.month(*(f"{site.url}/~gone{n}/" for n in range(5)), site)
    assert [k.status for k in lines] == ["failing"] * 5 + ["live"]


def test_a_failure_after_the_last_answer_is_confirmed_by_a_probe(keeper):
    site = keeper.blog()
    assert keeper.month(site, site.url + "/~gone/")[1].status == "failing"
    assert targets(site)[-1] == "/feed"


@pytest.mark.parametrize(("days", "again"), [(0, 2), (30, 4)])
def test_a_stopped_run_goes_on(keeper, monkeypatch, days, again):
    sites = [keeper.blog() for _ in range(4)]
    keeper.month(*sites)
    write, written = CollectionSink.write, []

    def fill_disk(sink, *visit):
        if len(written) == 2:
            raise OSError(28, "No space left on device")
        written.append(visit)
        return write(sink, *visit)

    with monkeypatch.context() as patch, pytest.raises(CrawlFailed):
        patch.setattr(CollectionSink, "write", fill_disk)
        keeper.month(*sites)
    for wait, asked in ((days, again), (0, 4)):
        keeper.month(*sites, days=wait)
        assert sum(bool(site.hits) for site in sites) == asked


def test_a_crawls_collection_can_be_rechecked_and_then_watched(keeper, fake, out):
    old, other = keeper.blog(), keeper.blog()
    new = keeper.move(old)
    fake.crawl(out, [old, other])
    assert moved_to(keeper.month(old.url)[0]) == new.home
    assert (targets(new), other.hits) == (CHECK, [])
    assert fake.watch(out)[0]["checked"] == 2


def test_the_real_spider(web, out):
    site = web.host({"/": html(), "/feed/": rss()})
    seeds, settings = read_seeds([site.url, web.dead_url()]), {"DOWNLOAD_DELAY": 0, **NO_COLUMNS}
    assert [recheck(seeds, out, settings).checked for _ in range(2)] == [2, 2]
    assert [k.status for k in standings(out, seeds)] == ["live", "failing"]
