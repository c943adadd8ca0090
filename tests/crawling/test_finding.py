"""From seeds of all kinds to their blogs and feeds."""

import json
from dataclasses import replace

from blogquality.demo.engines import ENGINES
from blogquality.demo.server import Reply

from support import crawl, html, redirect, robots, rss, targets

WEEKLY = [{"title": "Post", "pubDate": f"2024-01-{day:02}"} for day in (1, 8, 15)]
HOURLY = [
    {"link": f"/p#comment-{n}", "pubDate": f"2024-01-01T0{n}:00:00Z", "dc:creator": name}
    for n, name in enumerate("AAB")
]


def alternate(href, kind="application/rss+xml", title=""):
    return f'<link rel="alternate" type="{kind}" href="{href}" title="{title}">'


def test_every_engine_in_at_most_sixteen_requests(web, out):
    languages = ["en", "de", "ru", "fa", "zh", "en", "de"]
    sites = [
        web.blog(engine, language) for engine, language in zip(ENGINES, languages, strict=True)
    ]
    many = web.host({"/feed/": rss(*({"link": f"/p{n}"} for n in range(30)))})
    many.pages["/"] = html("".join(f'<a href="/tag/{n}">x</a>' for n in range(90)))
    for n in range(90):
        many.pages |= {
            f"/tag/{n}": redirect(f"/tag/{n}/"),
            f"/tag/{n}/": html("x"),
            f"/p{n}": html("x"),
        }
    result = crawl(out, [*sites, many], "-O", out.with_suffix(".jsonl"))

    for site, engine, language in zip(sites, ENGINES, languages, strict=True):
        row = result.rows[site.url]
        assert (row["generator"], row["language"], row["feed_status"]) == (engine, language, "ok")
        assert (row["feed_entry_count"], row["post_sampled_count"], row["topic_page_count"]) == (
            "8",
            "3",
            "3",
        )
        assert targets(site)[:3] == ["/robots.txt", "/", ENGINES[engine].feed_path]
        assert len(set(targets(site))) == len(site.hits)
    assert len(many.hits) == 16
    exported = [
        json.loads(line) for line in out.with_suffix(".jsonl").read_text("utf-8").splitlines()
    ]
    assert [(row["seed"], list(row)) for row in exported] == [
        (k, list(v)) for k, v in result.rows.items()
    ]
    assert exported[0]["feed_entry_count"] == 8
    assert (result.stderr, result.stdout.split()[:3]) == ("", ["Visited", "8", "seeds"])
    assert not (out / "features.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_the_main_feed_is_told_from_the_comments_feed(fake, out):
    def site(comments, main, title, order):
        links = [alternate(comments, title=title), alternate(main)][::order]
        return fake.host(
            {"/": html(head="".join(links)), comments: rss(*HOURLY), main: rss(*WEEKLY)}
        )

    named = [site("/comments/feed/", "/feed/", "Kommentare", order) for order in (1, -1)]
    opaque = [site("/a.xml", "/b.xml", "Megjegyzések", order) for order in (1, -1)]
    titled = fake.host({"/": html(head=alternate("/f", title="No Comment")), "/f": rss(*WEEKLY)})
    rows = fake.crawl(out, [*named, *opaque, titled]).rows
    for each, path in zip([*named, *opaque], ["/feed/"] * 2 + ["/b.xml"] * 2, strict=True):
        row = rows[each.url]
        assert (row["feed_url"], row["feed_mean_gap_days"]) == (each.url + path, "7.0")
        assert row["comment_feed_commenter_count"] == "2"
    assert (rows[titled.url]["feed_entry_count"], rows[titled.url]["comment_has_feed"]) == (
        "3",
        "0",
    )


def test_what_is_a_blog(fake, out):
    json_feed = Reply(b'{"version": "https://jsonfeed.org/version/1", "items": [{}]}', "text/plain")
    challenge = Reply(b"<p>Checking your browser before accessing", status=403)
    sites = {
        "api": {"/": html(head=alternate("/wp-json/wp/v2/pages/8", "application/json"))},
        "index": {
            "/": html(head=alternate("/i.json", "application/json")),
            "/i.json": Reply(b"[]"),
        },
        "json": {"/": html(head=alternate("/f", "application/json")), "/f": json_feed},
        "anchor": {"/": html('<a href="/news">RSS</a>', ""), "/news": rss(*WEEKLY)},
        "guess": {"/": html(head=""), "/feed/": html(head=""), "/atom.xml": rss(*WEEKLY)},
        "gone": {"/": html()},
        "blocked": {"/": html(head=alternate("/feed/") + alternate("/atom")), "/feed/": challenge},
        "comments": {"/": html(head=alternate("/comments/feed/")), "/comments/feed/": rss(*HOURLY)},
        "refresh": {"/": html(head='<meta http-equiv=refresh content="0;url=/b/">'), "/b/": html()},
        "image": {"/": Reply(b"GIF89a", "image/gif")},
        "missing": {},
    }
    hosts = {name: fake.host(pages) for name, pages in sites.items()}
    names = {site.url: name for name, site in hosts.items()}
    result = fake.crawl(out, [*hosts.values()])
    rows = {names[seed]: row for seed, row in result.rows.items()}
    assert {
        k: (r["feed_source"], r["feed_status"], r["feed_entry_count"]) for k, r in rows.items()
    } == {
        "json": ("alternate", "ok", "1"),
        "anchor": ("anchor", "ok", "3"),
        "guess": ("guess", "ok", "3"),
        "gone": ("alternate", "not_found", ""),
        "blocked": ("alternate", "blocked", ""),
        "comments": ("alternate", "comments_only", ""),
        "refresh": ("alternate", "not_found", ""),
    }
    assert {names[seed]: reason for seed, reason in result.reasons.items()} == {
        "api": "not_a_blog",
        "index": "not_a_blog",
        "image": "not_a_blog",
        "missing": "unreachable",
    }
    assert rows["refresh"]["url"].endswith("/b/")
    assert targets(hosts["blocked"]) == ["/robots.txt", "/", "/feed/"]
    assert len(hosts["api"].hits) == 5

    strict = fake.crawl(
        out.with_name("strict"), [hosts["anchor"], hosts["guess"], hosts["json"]], strict=1
    )
    assert [names[seed] for seed in strict.rows] == ["json"]


def test_feeds_and_posts_stand_for_their_blog(fake, out):
    blogs = [fake.blog("wordpress") for _ in range(3)] + [fake.blog("hugo") for _ in range(3)]
    by_feed, by_comments, by_post, on_localhost, misleading, moved = blogs
    post = next(path for path in by_post.pages if "/post-" in path)
    stranger = fake.blog()
    for site, home in ((on_localhost, "http://localhost:1313"), (misleading, stranger.url)):
        feed = site.pages["/index.xml"]
        site.pages["/index.xml"] = replace(
            feed, body=feed.body.replace(site.url.encode(), home.encode())
        )
    burner = fake.host({"/moved": moved.pages["/index.xml"]})
    moved.pages["/index.xml"] = redirect(burner.url + "/moved")
    seeds = [
        by_feed.url + "/feed/",
        by_comments.url + "/comments/feed/",
        by_post.url + post,
        on_localhost.url + "/index.xml",
        misleading.url + "/index.xml",
        burner.url + "/moved",
    ]
    rows = fake.crawl(out, seeds).rows
    assert [
        (rows[s]["url"], rows[s]["feed_entry_count"], rows[s]["post_sampled_count"]) for s in seeds
    ] == [(site.url + "/", "8", "3") for site in blogs]


def test_seeds_that_reach_one_blog_are_aliases_and_one_host_carries_many(fake, out):
    site = fake.blog()
    site.pages |= {"/index.html": site.pages["/"], "/ann/": html(), "/bob/": html()}
    old = fake.host({"/": redirect(site.url)})
    seeds = [
        old.url,
        site.url,
        site.url + "/index.html",
        site.url + "/ann/",
        site.url + "/bob/",
        "no url",
    ]
    result = fake.crawl(out, seeds)
    assert list(result.rows) == [old.url, *seeds[3:5]]
    assert result.reasons == {site.url: "alias", seeds[2]: "alias", "no url": "invalid_url"}
    assert result.rejected[site.url]["duplicate_of"] == site.url + "/"
    assert result.rejected["no url"]["detail"].startswith("line 6")
    assert targets(site).count("/robots.txt") == 1


def test_forbidden_topic_pages_are_left_to_the_feed_and_limits_arrive_as_text(web, out):
    blogger, hugo = web.blog("blogger"), web.blog("hugo")
    blogger.pages["/robots.txt"] = robots("Disallow: /search")
    rows = crawl(out, [blogger, hugo], max_tags=2, max_posts=1, _job="abc").rows
    assert not [target for target in targets(blogger) if target.startswith("/search")]
    assert rows[blogger.url]["coherence_adjacent_cosine"] == ""
    assert float(rows[blogger.url]["coherence_category_adjacent_cosine"]) > 0
    assert (rows[hugo.url]["topic_page_count"], rows[hugo.url]["post_sampled_count"]) == ("2", "1")


def test_an_opml_file_supplies_a_feed_that_the_page_omits(fake, out):
    site = fake.host({"/": html(head=""), "/secret": rss(*WEEKLY)})
    opml = out.with_suffix(".opml")
    opml.write_text(f'<opml><body><outline htmlUrl="{site.url}" xmlUrl="{site.url}/secret"/>')
    row = fake.crawl(out, opml, label="mine").rows[site.url]
    assert (row["feed_source"], row["feed_entry_count"], row["label"]) == ("seed", "3", "mine")
