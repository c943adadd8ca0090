"""Sites that fail for a while: no row gets worse, no post is lost and no blog is called dead."""

import asyncio
import gzip
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from blogquality import open_collection
from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts

from fakeweb import FakeWeb
from support import FEED_LINK, NOW, crawl, html, in_turn, redirect, rss, rss_text, targets

BUSY = Reply(b"Busy", status=503)
SIGN_IN = html('<form><input name="user"><input type="password"></form>', "<title>Intranet</title>")
CONSENT = html(
    "<p>We use cookies.<button>Accept all</button>", "<title>Before you continue</title>"
)
CHALLENGE = Reply(b"<title>Just a moment...</title>", status=403)
UNKNOWN_NOTICE = html("We are repainting.", "")


async def hang_up(_):
    return None


async def silent(_):
    await asyncio.sleep(100)


class Blog:
    """A generated blog that publishes its posts one after another."""

    def __init__(self, site, seed, engine="hugo", published=4):
        self.site, self.url, self.engine, self.published = site, site.url, ENGINES[engine], 0
        self.posts = write_posts(str(seed), "en", NOW, Habits(posts=12))
        self.publish(published)

    def publish(self, count=1):
        self.published += count
        posts = self.posts[-self.published :]
        self.pages = Publication(self.url, "A blog", "en", self.engine, posts).pages()
        self.recover()

    def recover(self):
        self.site.pages = dict(self.pages)
        self.site.hits.clear()

    def fail(self, prefix, reply):
        self.site.pages |= {path: reply for path in self.pages if path.startswith(prefix)}


@pytest.fixture
def blog(fake):
    return Blog(fake.host(), 1)


@pytest.fixture(scope="module")
def clean_tables(tmp_path_factory):
    """What a crawl on a good day makes of `blog`, by the number of its posts."""
    tables = {}
    for posts in (4, 5):
        with pytest.MonkeyPatch.context() as patch:
            fake, out = FakeWeb(patch), tmp_path_factory.mktemp("clean") / "out"
            tables[posts] = fake.crawl(out, [Blog(fake.host(), 1, published=posts)]).timeless()
    return tables


def kinds(summary):
    return [alert["kind"] for alert in summary["alerts"]]


@pytest.mark.parametrize("prefix", ["/posts/", "/tags/", "/index.xml"])
@pytest.mark.parametrize("fault", [BUSY, CHALLENGE, SIGN_IN, Reply(), redirect("/", 302)])
def test_retry_finishes_a_partial_visit(fake, blog, clean_tables, out, prefix, fault):
    clean = clean_tables[4]
    blog.fail(prefix, fault)
    first = fake.crawl(out, [blog])
    assert (first.timeless() != clean, "1 failure may be temporary" in first.stdout) == (True, True)
    blog.recover()
    assert fake.crawl(out, [blog], retry=1).timeless() == clean


def test_a_second_partial_visit_replaces_the_first_only_if_it_is_no_worse(fake, blog, out):
    blog.fail("/tags/", BUSY)
    first = fake.crawl(out, [blog]).timeless()
    blog.fail("/posts/", BUSY)
    assert fake.crawl(out, [blog], retry=1).timeless() == first


def test_the_next_round_finishes_a_partial_crawl(fake, blog, out):
    blog.fail("/posts/", BUSY)
    fake.crawl(out, [blog])
    blog.recover()
    assert fake.watch(out, all=0)[1].rows[blog.url]["post_sampled_count"] == "3"
    assert fake.watch(out, all=0)[0]["due"] == 0


def test_second_tries_that_cost_a_page_make_the_visit_partial(fake, blog, out):
    blog.site.pages["/"] = in_turn(BUSY, blog.pages["/"])
    assert "may be temporary" in fake.crawl(out, [blog], MAX_VISIT_REQUESTS=6).stdout
    assert "may be temporary" not in fake.crawl(out, [blog], MAX_VISIT_REQUESTS=6, retry=1).stdout


def test_a_site_is_not_finally_no_blog_while_its_feed_fails(fake, out):
    site = fake.host({"/": html(head=""), "/feed/": BUSY})
    assert "HTTP 503" in fake.crawl(out, [site]).rejected[site.url]["detail"]
    site.pages["/feed/"] = rss({"link": "/1"})
    assert list(fake.crawl(out, [site], retry=1).rows) == [site.url]


@pytest.mark.parametrize(
    ("prefix", "fault"),
    [
        ("/posts/", BUSY),
        ("/posts/", Reply(status=404)),
        ("/posts/", UNKNOWN_NOTICE),
        ("/tags/", redirect("/notice", 307)),
        ("/tags/", silent),
        ("/index.xml", Reply(status=404)),
        ("/index.xml", UNKNOWN_NOTICE),
        ("/index.xml", rss()),
        ("/", redirect("/notice", 302)),
        ("/", UNKNOWN_NOTICE),
        ("/", SIGN_IN),
        ("/", CONSENT),
    ],
)
def test_a_row_stands_through_a_failure_and_then_catches_up(
    fake, blog, clean_tables, out, prefix, fault
):
    before = fake.crawl(out, [blog]).rows
    blog.publish()
    blog.fail(prefix, fault)
    blog.site.pages["/notice"] = UNKNOWN_NOTICE
    first, result = fake.watch(out)
    before[blog.url]["site_status"] = "failing" if "unreachable" in kinds(first) else "live"
    assert (result.rows, {"died", "moved"} & set(kinds(first))) == (before, set())
    blog.recover()
    second, result = fake.watch(out, all=0)
    assert first["new_posts"] + second["new_posts"] == 1
    assert "/posts/5/" in targets(blog.site)
    assert result.timeless() == clean_tables[5]


def test_a_failure_that_lasts_is_taken_as_the_truth_and_tried_ever_less_often(fake, blog, out):
    fake.crawl(out, [blog])
    blog.publish()
    blog.fail("/tags/", BUSY)
    checked, entries = [], []
    for days in (0, 0, 4, 0.1, 4):
        fake.pass_days(days)
        summary, result = fake.watch(out, all=not checked)
        checked.append(summary["checked"])
        entries.append(result.rows[blog.url]["feed_entry_count"])
    assert (checked, entries) == ([1, 1, 1, 0, 1], ["4", "4", "4", "4", "5"])
    blog.publish()
    blog.fail("/tags/", BUSY)
    assert fake.watch(out)[1].rows[blog.url]["feed_entry_count"] == "6"


@pytest.mark.parametrize("fault", [BUSY, SIGN_IN, UNKNOWN_NOTICE, Reply(status=404)])
def test_a_blog_dies_only_when_it_has_been_down_for_a_week(fake, blog, out, fault):
    fake.crawl(out, [blog])
    blog.fail("/", fault)
    blog.site.pages["/robots.txt"] = fault
    told = []
    for days in (0, 0, 0, 3, 5):
        fake.pass_days(days)
        told.append(kinds(fake.watch(out)[0]))
    assert told == [["unreachable"], [], [], [], ["died"]]


def test_a_blog_whose_feed_answers_is_not_dead(fake, blog, out):
    fake.crawl(out, [blog])
    blog.site.pages["/"] = BUSY
    told = []
    for days in (0, 5, 5):
        fake.pass_days(days)
        told += kinds(fake.watch(out)[0])
    assert told == ["unreachable"]


def test_a_temporary_redirect_to_another_blog_takes_nobodys_row(fake, blog, out):
    other = Blog(fake.host(), 2)
    before = fake.crawl(out, [blog, other]).rows
    blog.site.pages["/"] = redirect(other.url + "/", 302)
    summary, result = fake.watch(out)
    assert (result.rows, summary["alerts"]) == (before, [])

    fresh = out.with_name("fresh")
    assert fake.crawl(fresh, [blog, other]).reasons == {blog.url: "alias"}
    blog.recover()
    assert fake.crawl(fresh, [blog, other], retry=1).rows.keys() == before.keys()


@pytest.mark.parametrize(("status", "asks_again"), [(302, True), (301, False)])
def test_only_a_permanent_redirect_changes_what_watch_asks_for(fake, blog, out, status, asks_again):
    old = fake.host({"/": redirect(blog.url + "/", status)})
    blog.site.pages |= {
        "/index.xml": redirect("/a.xml", status),
        "/a.xml": blog.pages["/index.xml"],
    }
    fake.crawl(out, [old])
    old.hits.clear()
    blog.site.hits.clear()
    fake.pass_days(8)
    assert fake.watch(out)[0]["measured"] == 0
    assert ("/" in targets(old), "/index.xml" in targets(blog.site)) == (asks_again, asks_again)


def test_retry_after_outlives_the_run(fake, blog, out):
    blog.site.pages["/"] = Reply(status=429, headers={"Retry-After": "86400"})
    fake.crawl(out, [blog])
    blog.recover()
    assert fake.crawl(out, [blog], retry=1).reasons == {blog.url: "retry_after"}
    assert blog.site.hits == []
    fake.pass_days(1.1)
    assert list(fake.crawl(out, [blog], retry=1).rows) == [blog.url]


def test_validators_that_the_home_page_contradicts(fake, blog, out):
    def freeze():
        feed = replace(blog.pages["/index.xml"], headers={"ETag": '"1"'})

        async def frozen(_):
            return Reply(status=304) if "If-None-Match" in blog.site.hits[-1].headers else feed

        blog.site.pages["/index.xml"] = frozen

    freeze()
    fake.crawl(out, [blog])
    assert fake.watch(out)[0]["requests"] == 3
    for count in ("5", "6"):
        blog.publish()
        freeze()
        summary, result = fake.watch(out)
        assert (summary["new_posts"], result.rows[blog.url]["feed_entry_count"]) == (1, count)


def test_a_body_that_the_closing_connection_has_cut_is_never_ok(web, out):
    def unframed(body, content_type):
        async def script(writer):
            writer.write(f"HTTP/1.0 200 OK\r\nContent-Type: {content_type}\r\n\r\n{body}".encode())

        return script

    feed = rss_text(*({"link": f"/{n}"} for n in range(9)))
    home = f"<html><head>{FEED_LINK}</head><body><p>Moss and fern</body></html>"
    homes = {"whole": home, "cut": home[:-20], "terse": FEED_LINK + "<p>Moss"}
    sites = {
        name: web.host({"/": unframed(body, "text/html"), "/feed/": unframed(feed, "text/xml")})
        for name, body in homes.items()
    }
    sites["feed"] = web.host({"/": html(), "/feed/": unframed(feed[:-90], "text/xml")})
    result = crawl(out, list(sites.values()))
    assert result.reasons == {sites["cut"].url: "unreachable"}
    assert [row["feed_status"] for row in result.rows.values()] == ["ok", "ok", "unreachable"]
    assert crawl(out.with_name("again"), replay=out).timeless() == result.timeless()


@pytest.mark.parametrize("place", [0.3, 0.95, 0.999])
def test_a_blog_that_a_flipped_bit_has_cost_its_visit_is_named_and_visited(fake, out, place):
    blogs = [Blog(fake.host(), n) for n in range(3)]
    before = fake.crawl(out, blogs).timeless()
    (path,) = out.glob("warc/*")
    data = bytearray(path.read_bytes())
    data[int(place * len(data))] ^= 4
    path.write_bytes(data)
    summary, result = fake.watch(out, all=0)
    visited = [blog.url for blog in blogs if targets(blog.site).count("/") == 2]
    assert (result.timeless(), summary["measured"]) == (before, len(visited))
    assert visited
    assert all(url in result.stderr for url in visited)


class Unreliable(dict):
    """A site's pages, of which a fifth of the requests fail."""

    def __init__(self, pages, random, elsewhere):
        super().__init__(pages | {"/maintenance": UNKNOWN_NOTICE})
        self._random, self._elsewhere = random, elsewhere

    def get(self, path):
        page = super().get(path)
        if self._random.random() >= 0.2:
            return page
        packed = gzip.compress(page.body if page else b"Not found")
        faults = [
            *(BUSY, Reply(status=500), Reply(status=429), hang_up, silent, Reply()),
            *(Reply(status=503, headers={"Retry-After": wait}) for wait in ("5", "600")),
            Reply(packed[: len(packed) // 2], headers={"Content-Encoding": "gzip"}),
            *(SIGN_IN, CONSENT, CHALLENGE, redirect("/maintenance", 302)),
            *([redirect(self._elsewhere, 302)] if path == "/" else []),
        ]
        return self._random.choice(faults)


def of_any_day(result):
    rows, rejected = result.timeless()
    by_clock = ("_recent_", "judged_quality", "judged_reasons")
    kept = [k for k in rows[0] if not any(part in k for part in by_clock)]
    return [{k: row[k] for k in kept} for row in rows], rejected


@pytest.mark.parametrize("seed", range(2))
def test_a_fifth_of_the_requests_fail_and_the_sites_recover(fake, out, seed):
    random, engines = Random(seed), list(ENGINES)
    blogs = [Blog(fake.host(), f"{seed} {n}", engines[n % len(engines)]) for n in range(8)]

    def unsettle():
        for n, blog in enumerate(blogs):
            blog.site.pages = Unreliable(blog.pages, Random(random.random()), blogs[n - 1].url)

    unsettle()
    fake.crawl(out, blogs)
    # A post can be new only to a blog whose feed has been seen.
    for _ in range(20):
        rows = fake.crawl(out, blogs, retry=1).rows
        seen = {row["url"] for row in rows.values() if row["feed_status"] == "ok"}
        if seen == {blog.url + "/" for blog in blogs}:
            break
        fake.pass_days(0.01)
    else:
        pytest.fail("retries did not reach every feed")
    published, alerts = Counter(), []
    for _ in range(5):
        for blog in random.sample(blogs, 4):
            blog.publish()
            published[blog.url] += 1
        unsettle()
        fake.pass_days(1)
        alerts += kinds(fake.watch(out)[0])
    for blog in blogs:
        blog.recover()
    fake.pass_days(1)
    summary, result = fake.watch(out)

    assert of_any_day(result) == of_any_day(fake.crawl(out.with_name("clean"), blogs))
    assert set(alerts + kinds(summary)) <= {"unreachable", "back"}
    with open_collection(out) as collection:
        recorded = collection.query("SELECT seed, sum(new_posts) FROM visits GROUP BY seed")
        assert Counter(dict(recorded.values)) == published
        archived = {(capture.url, capture.body) for capture in collection.captures()}
    for blog in blogs:
        for post in blog.posts[-blog.published : -4]:
            assert any(
                url.startswith(blog.url + "/") and f"<h1>{post.title}".encode() in body
                for url, body in archived
            )


@pytest.mark.parametrize("seed", [0])
def test_a_harvest_on_a_bad_day_saves_nothing_wrong_and_is_finished_later(fake, out, seed):
    engines = ("wordpress", "blogger", "jekyll", "pelican")
    sites = [
        fake.blog(engine, text=f"{seed} {engine}", posts=24, paragraphs=1) for engine in engines
    ]
    clean, pages = fake.harvest(out.with_name("clean"), sites).harvested, [k.pages for k in sites]
    for n, site in enumerate(sites):
        site.pages = Unreliable(site.pages, Random(f"{seed} {n}"), sites[n - 1].url)
    for _ in range(3):
        result = fake.harvest(out, sites)
        assert result.harvested <= clean
        reports = [k for k in result.reports.values() if k["certainty"] == "certain"]
        assert {k["found"] for k in reports} <= {"24"}
        fake.pass_days(0.1)
    for site, own in zip(sites, pages, strict=True):
        site.pages = own
    for _ in range(2):  # one finishes the sweep that was stopped, and one reads all listings again
        result = fake.harvest(out, sites)
    assert (len(clean), result.harvested) == (96, clean)
