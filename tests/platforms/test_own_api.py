"""A user's platform, described in one file, has its posts counted and harvested by its API."""

import json
import re
import sys
from datetime import date

import pytest

from blogquality.demo.server import Endpoint, Reply

from harvesting import counts
from support import ROOT, html, prose, rss, targets

PLATFORMS = "inkwell.INKWELL"


@pytest.fixture(autouse=True)
def inkwell_as_the_manual_prints_it(tmp_path, monkeypatch):
    manual = (ROOT / "docs/extending.md").read_text()
    (tmp_path / "inkwell.py").write_text(
        re.search(r'```python\n("""Inkwell.*?)```', manual, re.S)[1]
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("inkwell", None)


def inkwell_blog(site, *, has_feed=True, has_count=True, posts=12):
    """Only its API lists all its posts, five to a page. Gives their titles by their URLs."""
    items = [
        {"path": f"/w/{n}x", "title": f"Post {n}", "date": f"2024-03-{n:02}T10:00:00"}
        for n in range(posts, 0, -1)
    ]

    def api(query):
        page = int(query.get("page", 1))
        following = f"?page={page + 1}" if 5 * page < posts else None
        data = {"posts": items[5 * page - 5 : 5 * page], "next": following}
        data |= {"count": posts} if has_count else {}
        return Reply(json.dumps(data).encode(), "application/json")

    head = '<script src="/static/inkwell.js"></script>'
    site.pages = {k["path"]: html(f"<p>{prose(k['path'], 80)}</p>", head) for k in items}
    if has_feed:
        head += '<link rel="alternate" type="application/rss+xml" href="/rss">'
        newest = ({"link": site.url + k["path"], "title": k["title"]} for k in items[:2])
        site.pages["/rss"] = rss(*newest)
    site.pages |= {"/": html("<h1>A blog</h1>", head), "/api/posts": Endpoint.of(api)}
    return {site.url + k["path"]: k["title"] for k in items}


@pytest.mark.parametrize("has_feed", [True, False])
@pytest.mark.parametrize("has_count", [True, False])
def test_its_posts_are_harvested(fake, out, has_feed, has_count):
    titles = inkwell_blog(site := fake.host(), has_feed=has_feed, has_count=has_count)
    result = fake.harvest(out, [site], PLATFORMS=PLATFORMS)
    assert {url: post.title for url, post in result.posts.items()} == titles
    assert result.posts[site.url + "/w/7x"].published_on == date(2024, 3, 7)
    assert counts(result, site) == ("12", "12", "0", "likely")  # no second listing confirms it


def test_a_total_that_is_not_reached_is_a_gap(fake, out):
    inkwell_blog(site := fake.host())
    reply = {"posts": [{"path": "/w/1x", "title": "Post 1", "date": "2024-03-01"}], "count": 12}
    body = json.dumps(reply | {"next": None}).encode()
    site.pages["/api/posts"] = Endpoint.of(lambda _: Reply(body, "application/json"))
    report = fake.harvest(out, [site], PLATFORMS=PLATFORMS).reports[site.url]
    assert (report["saved"], report["certainty"]) == ("3", "unsure")
    assert "12" in report["detail"]


def test_without_the_platform_only_the_feeds_posts_are_found(fake, out):
    inkwell_blog(site := fake.host())
    assert len(fake.harvest(out, [site]).posts) == 2


def test_a_stopped_harvest_goes_on_in_the_api(fake, out):
    titles = inkwell_blog(site := fake.host(), has_feed=False)
    assert len(fake.harvest(out, [site], max_posts=3, PLATFORMS=PLATFORMS).posts) == 3
    assert fake.harvest(out, [site], PLATFORMS=PLATFORMS).posts.keys() == titles.keys()


@pytest.mark.parametrize(
    ("has_count", "posts", "counted", "requests"),
    [(True, 12, "12", 1), (False, 12, "12", 3), (False, 28, "", 3)],
)
def test_a_visit_counts_its_posts(fake, out, has_count, posts, counted, requests):
    inkwell_blog(site := fake.host(), has_count=has_count, posts=posts)
    row = fake.crawl(out, [site], PLATFORMS=PLATFORMS).rows[site.url]
    assert row["generator"] == "inkwell"
    assert (row["lifetime_source"] == "api") == bool(counted)
    assert not counted or row["lifetime_post_count"] == counted
    assert sum(target.startswith("/api/") for target in targets(site)) == requests


@pytest.mark.parametrize("body", [b"<p>Sorry", b"[]", b'{"posts": [{"path": 1}]}'])
def test_a_reply_of_another_shape_costs_only_the_api(fake, out, body):
    inkwell_blog(site := fake.host())
    site.pages["/api/posts"] = Endpoint.of(lambda _: Reply(body, "application/json"))
    result = fake.harvest(out, [site], PLATFORMS=PLATFORMS)
    assert (len(result.posts), result.rows[site.url]["feed_entry_count"]) == (2, "2")
