"""A harvest finds every post by whichever listing a blog has, and wastes few requests."""

import gzip
from dataclasses import replace
from zlib import crc32

import pytest

from blogquality.demo.engines import ENGINES
from blogquality.demo.listings import sitemap
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import Habits, write_posts

from harvesting import counts, publish
from support import NOW, html, in_turn, pauses, read_csv, redirect, robots, targets


def test_every_engine_gives_all_its_posts_with_their_fields(fake, out):
    sites = {engine: fake.host() for engine in ENGINES}
    truth = {}
    for engine, site in sites.items():
        truth |= publish(site, engine, write_posts(engine, "en", NOW, Habits(posts=22)))
    result = fake.harvest(out, list(sites.values()))
    assert {
        url: (k.title, k.published_on, k.tags, k.text, k.text_source)
        for url, k in result.posts.items()
    } == {
        url: (k.title, k.date.date(), [k.topic], "\n".join(k.paragraphs), "page")
        for url, k in truth.items()
    }
    assert {counts(result, site) for site in sites.values()} == {("22", "22", "0", "certain")}
    assert max(len(site.hits) for site in sites.values()) <= 16 + 1.5 * 22


@pytest.mark.parametrize(
    ("engine", "without"),
    [
        ("wordpress", ["wp-json", "/page/"]),
        ("wordpress", ["wp-json", "/page/", "sitemap", "category"]),
        ("blogger", ["sitemap", "search"]),
        ("hexo", ["sitemap", "categories"]),
        ("pelican", ["sitemap", "category"]),
        ("ghost", ["/page/", "/tag/"]),
        ("hugo", ["sitemap", "/page/"]),
    ],
    ids=str,
)
def test_one_listing_is_enough(fake, out, engine, without):
    truth = publish(site := fake.host(), engine, without=without)
    assert fake.harvest(out, [site]).harvested == truth.keys()


def test_an_index_of_gzipped_sitemaps_that_names_another_host(fake, out):
    truth = publish(site := fake.host(), without=["sitemap", "/page/", "/tags/"])
    named = [(url.replace(site.url, "http://localhost:1313"), None) for url in truth]
    site.pages |= {
        "/robots.txt": robots("Sitemap: /all.xml"),
        "/all.xml": sitemap([(f"{site.url}/{n}.xml.gz", None) for n in (0, 1)], is_index=True),
        **{
            f"/{n}.xml.gz": Reply(gzip.compress(sitemap(named[n::2]).body), "application/gzip")
            for n in (0, 1)
        },
    }
    result = fake.harvest(out, [site])
    assert result.harvested == truth.keys()
    assert counts(result, site) == ("35", "35", "0", "likely")
    assert result.rows[site.url]["lifetime_post_count"] == "35"


def test_copies_stubs_attachments_and_pages_are_no_posts(fake, out):
    truth = publish(site := fake.host(), "ghost", 12)
    post = site.pages["/post-1/"].body
    canonical = b'<html amp><link rel=canonical href="/post-1/">'
    others = {
        "/post-1/amp/": Reply(post),
        "/light-post-1/": Reply(canonical + post),
        "/old-name/": html(head='<meta http-equiv=refresh content="0; url=/post-2/">'),
        "/older-name/": redirect("/post-3/"),
        "/a-photo/": Reply(post.replace(b"<body>", b'<body class="attachment">')),
        "/about/": Reply(post),
        "/services/": Reply(post.replace(b"<body>", b'<body class="page-template">')),
    }
    site.pages |= others
    site.pages["/sitemap-posts.xml"] = sitemap(
        (url, None) for url in [*truth, *(site.url + path for path in others)]
    )
    assert fake.harvest(out, [site]).harvested == truth.keys()
    assert {"/post-1/amp/", "/about/"}.isdisjoint(targets(site))


class AnyPath(dict):
    """Pages, and an answer for every other path."""

    def __init__(self, pages, otherwise):
        super().__init__(pages)
        self.otherwise = otherwise

    def get(self, path):
        return super().get(path) or self.otherwise(path)


def calendar(path):
    month = sum(map(ord, path)) + len(path)
    links = (f"/{1995 + k // 12 % 90}/{k % 12 + 1:02}/" for k in (month, 7 * month + 1))
    return html("".join(f'<a href="{link}">Next</a>' for link in links))


def endless_pages(path):
    number = int("".join(filter(str.isdigit, path)) or 1)
    return html(
        f'<h2><a href="/posts/1/">A</a></h2><a rel=next href="/page/{number + 1}/">Next</a>'
    )


@pytest.mark.parametrize(
    "otherwise",
    [
        calendar,
        endless_pages,
        lambda _: html('<a href="deeper/">a</a> <a href="more/">b</a>'),
        lambda path: html(
            f'<a href="/posts/{crc32(path.encode())}/">a</a><a href="{path[:-1]}0/">b</a>'
        ),
    ],
    ids=["calendar", "pages", "relative", "numbers"],
)
def test_a_trap_ends(fake, out, otherwise):
    truth = publish(site := fake.host(), posts=8, without=["sitemap"])
    site.pages["/"].body += b'<a href="/2020/01/">January</a><a href="/page/2/">Older</a>'
    site.pages["/posts/1/"].body += b'<a href="/posts/99/">a</a><a href="deeper/">b</a>'
    site.pages = AnyPath(site.pages, otherwise)
    assert fake.harvest(out, [site]).harvested == truth.keys()
    assert len(site.hits) < 80


def test_a_feed_that_ignores_its_page_number_ends(fake, out):
    truth = publish(site := fake.host(), "wordpress", without=["wp-json"])
    first = site.pages["/feed/"]
    site.pages["/feed/"] = Endpoint.of(lambda _: Reply(first.body, first.content_type))
    assert fake.harvest(out, [site]).harvested == truth.keys()
    assert sum("paged" in target for target in targets(site)) == 1


@pytest.mark.parametrize("engine", ["wordpress", "hugo"])
def test_a_second_run_fetches_what_is_new_or_changed(fake, out, engine):
    posts = write_posts("x", "en", NOW, Habits(posts=37))
    publish(site := fake.host(), engine, posts[2:])
    fake.harvest(out, [site])
    correction = "Corrected, and at some length. " * 40
    posts[5] = replace(posts[5], paragraphs=(correction, *posts[5].paragraphs[1:]))
    truth = publish(site, engine, posts)
    site.hits.clear()
    result = fake.harvest(out, [site])
    changed = [url for n, url in enumerate(truth) if n in (0, 1, 5)]
    assert sorted(site.url + k for k in targets(site) if site.url + k in truth) == sorted(changed)
    assert len(saved := result.posts) == len(truth)
    assert saved[changed[2]].text.startswith("Corrected")
    site.hits.clear()
    assert "Fetched 0 posts" in fake.harvest(out, [site]).stdout
    assert len(site.hits) <= 8


def test_failures_are_reported_and_passing_ones_tried_again(fake, out):
    truth = publish(site := fake.host())
    site.pages["/posts/3/"] = in_turn(*[Reply(status=500)] * 4, site.pages["/posts/3/"])
    del site.pages["/posts/4/"]
    site.pages["/robots.txt"] = robots("Disallow: /posts/5/")
    assert counts(fake.harvest(out, [site]), site) == ("35", "32", "3", "certain")
    failures = {k["url"][-8:]: k["detail"] for k in read_csv(out / "harvest-failures.csv")}
    assert (failures["posts/3/"], failures["posts/4/"]) == ("HTTP 500", "HTTP 404")
    assert "/posts/5/" not in targets(site)
    result = fake.harvest(out, [site])
    assert truth.keys() - result.harvested == {f"{site.url}/posts/{n}/" for n in (4, 5)}


def test_a_site_that_says_stop_is_left_and_resumed(fake, out):
    truth = publish(site := fake.host())
    stop = Reply(status=429, headers={"Retry-After": "3600"})
    site.pages["/posts/20/"] = in_turn(stop, site.pages["/posts/20/"])
    result = fake.harvest(out, [site])
    assert (targets(site)[-1], counts(result, site)[3]) == ("/posts/20/", "unfinished")
    assert "run the same command again" in result.stdout
    fake.pass_days(1)
    assert fake.harvest(out, [site]).harvested == truth.keys()


def test_the_delay_between_requests_is_kept(fake, out):
    publish(site := fake.host(), posts=60)
    fake.harvest(out, [site], DOWNLOAD_DELAY=2)
    assert min(pauses(site)) >= 2 - 1e-6


def test_no_cap_is_silent(fake, out):
    publish(site := fake.host(), posts=130)
    result = fake.harvest(out, [site], max_posts=30)
    assert counts(result, site)[:2] == ("130", "30")
    assert "stopped at 30 posts (max_posts)" in result.stdout
    assert counts(fake.harvest(out, [site]), site) == ("130", "130", "0", "certain")


def test_a_collections_blogs_are_harvested_by_label(fake, out, tmp_path):
    good, bad = fake.blog(posts=14), fake.blog(posts=14)
    (seeds := tmp_path / "s.csv").write_text(f"url,label\n{good.url},good\n{bad.url},bad\n")
    before = fake.crawl(out, seeds).rows
    bad.hits.clear()
    assert "there are bad, good" in fake.harvest(out, out, status=2, only="best").stderr
    result = fake.harvest(out, out, only="good")
    assert (list(result.reports), bad.hits, result.rows) == ([good.url], [], before)
    assert len(result.posts) == 14 + 10


def test_another_address_of_a_known_blog_harvests_that_blog(fake, out):
    fake.crawl(out, [site := fake.blog(posts=14)])
    result = fake.harvest(out, [site.url + "/posts/3/"])
    assert (list(result.rows), len(result.posts)) == ([site.url], 14)


def test_a_blog_without_a_feed_is_harvested_and_a_shop_is_not(fake, out):
    truth = publish(site := fake.host(), "hexo", without=["atom"])
    for page in site.pages.values():
        page.body = page.body.replace(b"alternate", b"other")
    shop = fake.host({"/": html('<a href="/hats/">Hats</a>', ""), "/hats/": html("Hats", "")})
    result = fake.harvest(out, [site, shop])
    assert result.harvested == truth.keys()
    assert "no feed" in result.reports[site.url]["detail"]
    assert (counts(result, shop)[3], "/hats/" in targets(shop)) == ("rejected", False)


def test_assets_are_saved_once_and_can_be_added_later(fake, out):
    publish(site := fake.host(), posts=4)
    site.pages["/"].body += b'<a href="/about/">About</a><link rel=icon href="/i.ico">'
    site.pages["/posts/1/"].body = site.pages["/posts/1/"].body.replace(
        b"</div>",
        b'<a href="/full.jpg"><img src="/s.jpg" srcset="/m.jpg 2x"></a></div>'
        b'<link rel=stylesheet href="/a.css"><img src="/gone.png">',
    )
    assets = {
        "/a.css": Reply(b'@import "b.css";', "text/css"),
        "/b.css": Reply(b"@font-face { src: url(f.woff2) }", "text/css"),
        **{k: Reply(b"x", "image/png") for k in ("/i.ico", "/full.jpg", "/s.jpg", "/m.jpg")},
        "/f.woff2": Reply(b"x", "font/woff2"),
        "/about/": html("Who I am"),
    }
    site.pages |= assets
    fake.harvest(out, [site])
    assert assets.keys().isdisjoint(targets(site))
    fake.harvest(out, [site], assets=1)
    report = fake.harvest(out, [site]).reports[site.url]
    assert {k: targets(site).count(k) for k in assets if k != "/about/"} == dict.fromkeys(
        assets.keys() - {"/about/"}, 1
    )
    assert "/about/" in targets(site)
    assert (report["assets"], report["failed_assets"]) == ("7", "1")


def test_watch_keeps_a_harvested_blog_complete_within_its_budget(fake, out):
    posts = write_posts("x", "en", NOW, Habits(posts=70))
    publish(site := fake.host(), "wordpress", posts[40:], without=["wp-json"])
    fake.harvest(out, [site])
    site.hits.clear()
    assert fake.watch(out)[0]["harvested_posts"] == 0
    assert len(site.hits) <= 5  # the check, and one request for new comments
    truth = publish(site, "wordpress", posts, without=["wp-json"])
    site.hits.clear()
    summary, _ = fake.watch(out, budget=50)
    assert len(site.hits) <= 50
    assert summary["has_posts_left"]
    summary, result = fake.watch(out, all=0)
    assert not summary["has_posts_left"]
    assert {k: v.text_source for k, v in result.posts.items()} == dict.fromkeys(truth, "page")
