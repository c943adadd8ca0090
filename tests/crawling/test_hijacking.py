"""A blog whose site changes hands keeps its posts and its row, and an honest one is left alone."""

from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

import pytest

from blogquality.demo.server import Reply
from blogquality.extract.feeds.reader import parse_feed
from blogquality.extract.html.page import Page
from blogquality.posts.ownership import SiteView, ownership

from support import HOME, NOW, html, prose, read_csv, redirect, rss, targets


def pages_of(url, seed=0, *, name="Moss", author="Ada Lee", slug="walk", title="Walk", **more):
    """A blog of three posts. `days` moves their dates, and `feed` is the path of its feed."""
    feed, pages, items, links = more.get("feed", "/feed"), {}, [], ""
    for n in range(3):
        at, path = NOW - timedelta(100 - n - more.get("days", 0)), f"/posts/{slug}{n}/"
        text = more.get("text") or prose(10 * seed + n, 80) + "."
        head = f'<meta property="article:published_time" content="{at:%F}">'
        head += f'<meta name="author" content="{author}"><title>{title} {n}</title>'
        body = f"<article><h1>{title} {n}</h1><div class=post-content><p>{text}</div></article>"
        pages[path] = html(body, head)
        item = {"link": url + path, "title": f"{title} {n}", "description": text[:250]}
        items.append(item | {"pubDate": format_datetime(at), "dc:creator": author})
        links += f'<article><h2><a href="{path}">{title} {n}</a></h2><p>{text[:150]}</article>'
    link = f'<link rel="alternate" type="application/rss+xml" href="{feed}">' if feed else ""
    pages["/"] = html(f"<h1>{name}</h1>{links}", f"<title>{name}</title>{link}")
    listed = rss(*items, link=url + "/").body.replace(b">T<", f">{name}<".encode())
    return pages | ({feed: Reply(listed, "application/rss+xml")} if feed else {})


STRANGER = {"seed": 1, "name": "Loans", "author": "Bo Ray", "title": "Rate", "days": 50}
FRESH = {"seed": 1, "slug": "trip", "title": "Trip", "days": 50}
SITES = {
    "unchanged": ({}, True),
    "new name and URLs": ({"name": "Ferns", "author": "", "slug": "old"}, True),
    "fresh start": (FRESH, True),
    "fresh start under a new name": (FRESH | {"name": "Ferns"}, True),
    "fresh start at the old URLs": (FRESH | {"slug": "walk"}, True),
    "fresh start without bylines": (FRESH | {"author": ""}, True),
    "walls": ({"text": "Nur für Mitglieder."}, True),
    "stranger at the old URLs": (STRANGER, False),
    "stranger at new URLs": (STRANGER | {"slug": "rate"}, False),
    "stranger under the old name": (STRANGER | {"slug": "rate", "name": "Moss"}, False),
    "other writing under all the old names": ({"seed": 1}, False),
}


def view(**options):
    pages = pages_of(HOME[:-1], **options)
    feed = parse_feed(HOME + "feed", pages["/feed"].body)
    return SiteView.of(Page(HOME, pages["/"].body), feed, NOW)


@pytest.mark.parametrize("name", SITES)
def test_whose_a_site_is(name):
    options, is_same = SITES[name]
    assert ownership(view(), view(**options)).is_same is is_same


def test_an_empty_site_is_nobodys():
    empty = SiteView.of(Page(HOME, html("It works!", "<title>Server</title>").body), None, NOW)
    assert ownership(view(), empty).is_same is None


def saved(result):
    return {url: (k.title, k.author, k.text) for url, k in result.posts.items()}


def test_watch_keeps_a_hijacked_blog_until_its_author_is_back(fake, out):
    site, honest = fake.blog(), fake.blog()
    site.pages, honest.pages = pages_of(site.url), pages_of(honest.url, 5)
    first = fake.harvest(out, [site, honest])
    rows, posts = first.rows, saved(first)
    site.pages = pages_of(site.url, **STRANGER, slug="rate", feed="/rss")
    site.pages |= {f"/posts/walk{n}/": redirect("/posts/rate0/") for n in range(3)}
    honest.pages = pages_of(honest.url, **FRESH | {"seed": 6}, name="Ferns")
    for told in (["hijacked"], []):
        summary, result = fake.watch(out)
        assert [k["kind"] for k in summary["alerts"] if k["url"] == site.url + "/"] == told
        assert result.rows[site.url] == rows[site.url] | {"site_status": "hijacked"}
        assert result.rows[honest.url]["site_status"] == "live"
    assert "/posts/rate1/" not in targets(site)
    later = saved(result)
    assert {k: v for k, v in later.items() if "trip" not in k} == posts
    assert len(later) == len(posts) + 3

    site.pages = pages_of(site.url)
    summary, result = fake.watch(out)
    assert [k["kind"] for k in summary["alerts"]] == ["back"]
    assert result.rows[site.url]["site_status"] == "live"


def test_a_harvest_finds_the_new_owner_and_saves_nothing(fake, out, cli):
    sites = [fake.blog(), fake.blog()]
    spam = "Claim your casino bonus and free spins today. " * 9
    for n, (site, feed) in enumerate(zip(sites, ("/feed", ""), strict=True)):
        site.pages = pages_of(site.url, n, feed=feed)
    posts, own = saved(fake.harvest(out, sites)), [site.pages for site in sites]
    assert len(posts) == 6
    sites[0].pages = pages_of(sites[0].url, text=spam, slug="bonus", title="Bonus", days=50)
    sites[1].pages = pages_of(sites[1].url, **STRANGER | {"seed": 7}, slug="rate", feed="")
    for _ in range(2):
        result = fake.harvest(out, sites)
        assert all("changed hands" in report["detail"] for report in result.reports.values())
    assert saved(result) == posts
    assert not any("bonus" in k or "rate" in k for site in sites for k in targets(site))
    cli("merge", out, "--out", "merged")
    assert [row["site_status"] for row in read_csv(out.parent / "merged/features.csv")] == [
        "hijacked"
    ]

    for site, pages in zip(sites, own, strict=True):
        site.pages = pages
    result = fake.harvest(out, sites)
    assert [row["site_status"] for row in result.rows.values()] == ["live"]
    assert [report["saved"] for report in result.reports.values()] == ["3", "3"]


def test_no_verdict_is_given_while_the_saved_posts_fail(fake, out):
    site = fake.blog()
    own = site.pages = pages_of(site.url)
    posts = saved(fake.crawl(out, [site]))
    new = pages_of(site.url, **STRANGER, slug="rate")
    site.pages = new | {path: Reply(status=500) for path in own if "walk" in path}
    summary, result = fake.watch(out)
    assert (summary["alerts"], result.rows[site.url]["site_status"]) == ([], "live")
    assert saved(result) == posts

    site.pages = own | new
    assert len(fake.watch(out)[1].posts) == 6


def test_a_merge_keeps_the_crawl_from_before_the_site_changed_hands(fake, cli, tmp_path):
    site, honest = fake.blog(), fake.blog()
    site.pages, honest.pages = pages_of(site.url), pages_of(honest.url, 5)
    old = fake.crawl(tmp_path / "old", [site, honest])
    site.pages = pages_of(site.url, **STRANGER)
    honest.pages = pages_of(honest.url, **FRESH | {"seed": 6, "author": "Cy Young"})
    new = fake.crawl(tmp_path / "new", [site, honest])
    for _ in range(2):
        cli("merge", "new", "old", "--out", "merged")
        merged = replace(old, out=tmp_path / "merged")
        assert merged.rows == {
            site.url: old.rows[site.url] | {"site_status": "hijacked"},
            honest.url: new.rows[honest.url],
        }
    assert sorted({k.title[:4] for k in merged.posts.values()}) == ["Trip", "Walk"]
