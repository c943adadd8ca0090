"""Listings that mislead and pages that stand in for posts cost no post, and add none."""

import json
import re
from dataclasses import replace
from datetime import datetime, timedelta
from zipfile import ZipFile

import pytest

from blogquality.crawling.harvest import plan
from blogquality.demo.listings import sitemap
from blogquality.demo.server import Endpoint, Reply

from harvesting import counts, publish
from support import NOW, html, redirect, robots, targets

API = "/wp-json/wp/v2/posts"
FATAL = b"<br />\n<b>Fatal error</b>:  Out of memory in <b>/www/a.php</b> on line <b>3</b><br />"


@pytest.fixture
def little_patience(monkeypatch):
    """The search ends after 10 pages that are no posts, however many posts there are."""
    monkeypatch.setattr(plan, "_WASTE", 10)
    monkeypatch.setattr(plan, "_WASTE_A_POST", 0)


def test_a_sitemap_of_old_addresses_is_no_trap(fake, out, little_patience):
    truth = publish(site := fake.host(), posts=70, without=["/page/", "/tags/"])
    moved = {f"/posts/9{n:03}/": redirect(url) for n, url in enumerate(truth)}
    site.pages |= moved | {"/sitemap.xml": sitemap((site.url + path, None) for path in moved)}
    assert fake.harvest(out, [site]).harvested == truth.keys()


@pytest.mark.parametrize("rules", ["", "Disallow: /posts/90"])
def test_a_sitemap_that_begins_with_deleted_posts_is_no_trap(fake, out, little_patience, rules):
    truth = publish(site := fake.host(), without=["/page/", "/tags/"])
    gone = [f"{site.url}/posts/9{n:03}/" for n in range(60)]
    site.pages["/sitemap.xml"] = sitemap((url, None) for url in [*gone, *truth])
    site.pages["/robots.txt"] = robots(f"User-agent: *\n{rules}")
    result = fake.harvest(out, [site])
    assert result.harvested == truth.keys()
    assert counts(result, site) == ("95", "35", "60", "likely")


def test_a_harvest_that_gives_up_on_dead_addresses_says_so_and_can_go_on(
    fake, out, little_patience
):
    truth = publish(site := fake.host(), without=["/page/", "/tags/"])
    gone = [f"{site.url}/posts/9{n:03}/" for n in range(130)]
    site.pages["/sitemap.xml"] = sitemap((url, None) for url in [*gone, *truth])
    report = fake.harvest(out, [site]).reports[site.url]
    assert report["certainty"] == "unsure"
    assert "listed URLs that are gone, refused or moved; run it again" in report["detail"]
    assert fake.harvest(out, [site]).harvested == truth.keys()


@pytest.mark.parametrize(
    "fault",
    [
        lambda api, _: api({}),
        lambda api, _: replace(api({}), headers={}),
        lambda api, query: replace(api(query | {"per_page": "20"}), headers={}),
        lambda api, query: replace(api({}), body=b"[]") if query.get("page") == "2" else api({}),
        lambda api, _: replace(
            api({"per_page": "1", "order": "asc"}),
            headers={"X-WP-Total": "1", "X-WP-TotalPages": "1"},
        ),
    ],
    ids=["no parameters", "nor headers", "small pages", "an empty page", "posts hidden"],
)
def test_an_api_that_lists_too_few_is_not_the_last_word(fake, out, fault):
    truth = publish(site := fake.host(), "wordpress", 25)
    api = site.pages[API].respond
    site.pages[API] = Endpoint.of(lambda query: fault(api, query))
    result = fake.harvest(out, [site])
    assert result.harvested == truth.keys()
    assert counts(result, site) == ("25", "25", "0", "certain")


@pytest.mark.parametrize(
    "stand_in",
    [
        html("<h1>Oops! That page can’t be found.</h1><p>Maybe try a search?"),
        html("<h1>Sivua ei löytynyt</h1><p>Etsimääsi sivua ei ole olemassa."),
        html("<div id=root></div><script src=/app.js></script>"),
    ],
    ids=["an apology", "in Finnish", "an empty frame"],
)
def test_a_deleted_post_in_a_sitemap_is_no_post(fake, out, stand_in):
    truth = publish(site := fake.host(), "ghost", 12)
    site.pages["/post-99/"] = stand_in
    site.pages["/sitemap-posts.xml"] = sitemap((k, None) for k in [*truth, f"{site.url}/post-99/"])
    result = fake.harvest(out, [site])
    assert result.harvested == result.posts.keys() == truth.keys()


@pytest.mark.parametrize(
    "stand_in", [html("<h1>Page not found</h1>"), Reply(FATAL), None], ids=["404", "PHP", "home"]
)
def test_a_page_in_place_of_a_feeds_post_is_neither_saved_nor_measured(fake, out, stand_in):
    truth = publish(site := fake.host(), posts=12)
    site.pages["/posts/12/"] = stand_in or site.pages["/"]
    result = fake.harvest(out, [site])
    assert counts(result, site)[:3] == ("12", "11", "1")
    assert result.posts[url := f"{site.url}/posts/12/"].text == "\n".join(truth[url].paragraphs)
    assert result.posts[url].text_source == "feed"
    lengths = [len(" ".join(post.paragraphs).split()) for post in list(truth.values())[1:4]]
    row = result.rows[site.url]
    sampled = lengths[: int(row["post_sampled_count"])]
    assert float(row["post_mean_words"]) == pytest.approx(sum(sampled) / len(sampled), rel=1e-4)


@pytest.mark.parametrize(
    "stand_in",
    [
        html("<h1>Page not found</h1>"),
        html("<h1>Down for maintenance</h1><p>Back soon."),
        html("<h1>Log in</h1><form><input type=text><input type=password></form>"),
        Reply(b"<title>Just a moment...</title><p>" + b"We are checking your browser. " * 9),
        Reply(FATAL),
        Reply(b""),
        redirect("/"),
        redirect("http://127.0.0.1:9/elsewhere"),
        None,
    ],
    ids="404 maintenance login challenge PHP blank to-home away home".split(),
)
def test_a_saved_post_outlasts_what_is_later_served_in_its_place(fake, out, stand_in):
    truth = publish(site := fake.host(), posts=13)
    fake.harvest(out, [site])
    fake.pass_days(1)
    changed = {f"{site.url}/posts/{n}/" for n in (1, 12)}
    site.pages["/sitemap.xml"] = sitemap((url, NOW + timedelta(hours=1)) for url in changed)
    site.pages |= {url.removeprefix(site.url): stand_in or site.pages["/"] for url in changed}
    site.hits.clear()
    result = fake.harvest(out, [site])
    assert {"/posts/1/", "/posts/12/"} & set(targets(site))
    assert {url: (k.title, k.text, k.text_source) for url, k in result.posts.items()} == {
        url: (k.title, "\n".join(k.paragraphs), "page") for url, k in truth.items()
    }
    assert counts(result, site)[:2] == ("13", "13")


def test_a_wacz_and_a_query_of_a_later_time_have_a_post_as_it_was_saved(fake, out, cli):
    truth = publish(site := fake.host(), posts=13)
    fake.harvest(out, [site])
    site.pages["/posts/1/"] = html("<h1>Page not found</h1>")
    edited = [f"{site.url}/posts/{n}/" for n in (1, 2)]
    site.pages["/sitemap.xml"] = sitemap((url, NOW + timedelta(hours=1)) for url in edited)
    fake.pass_days(2)
    fake.harvest(out, [site])
    cli("export", out, "--out", "c.wacz")
    lines = ZipFile("c.wacz").read("pages/pages.jsonl").splitlines()[1:]
    times = {page["url"]: datetime.fromisoformat(page["ts"]) for page in map(json.loads, lines)}
    assert times[edited[1]] - times[edited[0]] > timedelta(1)
    sql = f"SELECT text FROM posts WHERE url = '{edited[0]}'"
    assert cli("query", out, sql, "--at", times[edited[1]].year + 1, "--json") == [
        {"text": "\n".join(truth[edited[0]].paragraphs)}
    ]


def test_an_old_address_may_lead_to_the_twin_of_a_saved_post(fake, out):
    truth = publish(site := fake.host(), "pelican", 12)
    site.pages["/post-99.html"] = redirect("/post-12")
    site.pages["/sitemap.xml"] = sitemap((k, None) for k in [*truth, f"{site.url}/post-99.html"])
    result = fake.harvest(out, [site])
    assert (result.harvested, counts(result, site)) == (truth.keys(), ("12", "12", "0", "certain"))


@pytest.mark.parametrize(
    ("without", "path", "status"),
    [("sitemap", "/page/3/", 404), ("/page/", "/posts/3/", 403)],
)
def test_what_was_refused_on_a_bad_day_is_asked_for_again(fake, out, without, path, status):
    truth = publish(site := fake.host(), without=[without, "/tags/"])
    page, site.pages[path] = site.pages[path], Reply(status=status)
    assert fake.harvest(out, [site]).harvested < truth.keys()
    site.pages[path] = page
    assert fake.harvest(out, [site]).harvested == truth.keys()


def test_a_short_post_about_missing_pages_is_a_post(fake, out):
    truth = publish(site := fake.host(), posts=12)
    site.pages["/posts/12/"] = html(
        "<article><h1>Page not found</h1><p>Mine now has a picture of a heron.</article>",
        head='<meta property="article:published_time" content="2024-03-01T10:00:00Z">',
    )
    assert fake.harvest(out, [site]).harvested == truth.keys()


def test_a_run_of_broken_posts_does_not_keep_the_next_run_from_the_others(fake, out):
    truth = publish(site := fake.host(), "wordpress", without=["/wp-sitemap-"])
    broken = list(truth)[15:27]
    site.pages |= {url.removeprefix(site.url): Reply(status=500) for url in broken}
    assert len(fake.harvest(out, [site]).harvested) == 15
    fake.pass_days(1)
    assert fake.harvest(out, [site]).harvested == truth.keys() - broken


def test_session_numbers_in_links_make_no_further_posts(fake, out):
    truth = publish(site := fake.host(), without=["sitemap"])
    for n, (path, reply) in enumerate(site.pages.items()):
        body = re.sub(rb'(href="/(?:posts|page)/\d+/)', rb"\1?PHPSESSID=%d" % n, reply.body)
        linked = Reply(body, reply.content_type)
        site.pages[path] = Endpoint.of(lambda _, page=linked: page)
    assert fake.harvest(out, [site]).harvested == truth.keys()


@pytest.mark.parametrize("is_served", [True, False])
def test_a_sitemap_that_leaves_out_the_ending_makes_no_further_posts(fake, out, is_served):
    truth = publish(site := fake.host(), "jekyll")
    site.pages["/sitemap.xml"] = sitemap((url.removesuffix(".html"), None) for url in truth)
    if is_served:
        site.pages |= {path.removesuffix(".html"): page for path, page in site.pages.items()}
    for _ in range(2):
        result = fake.harvest(out, [site])
        assert sorted(k.removesuffix(".html") + ".html" for k in result.harvested) == sorted(truth)
        assert result.reports[site.url]["saved"] == "35"


@pytest.mark.parametrize(
    ("fault", "detail"), [("down", "HTTP 500"), ("closed", "robots.txt"), ("moved", "it leads to")]
)
def test_a_run_that_reaches_no_listing_is_not_certain(fake, out, fault, detail):
    publish(site := fake.host(), posts=12)
    elsewhere = fake.host({"/": html("<h1>Another site</h1>")})
    fake.harvest(out, [site])
    fake.pass_days(2)
    site.pages |= {
        "down": {"/": Reply(status=500)},
        "closed": {"/robots.txt": robots("Disallow: /")},
        "moved": {"/": redirect(elsewhere.url)},
    }[fault]
    report = fake.harvest(out, [site]).reports[site.url]
    assert (report["saved"], report["certainty"]) == ("12", "unsure")
    assert report["detail"].startswith(f"its home page failed: {detail}")


def cut_short(site):
    site.pages["/sitemap.xml"].body = site.pages["/sitemap.xml"].body[:1_500]


def without_a_part(site):
    site.pages["/1.xml"] = site.pages["/sitemap.xml"]
    site.pages["/sitemap.xml"] = sitemap(
        ((f"{site.url}/{n}.xml", None) for n in (1, 2)), is_index=True
    )


@pytest.mark.parametrize(
    ("without", "damage", "detail"),
    [
        ("sitemap", lambda site: site.pages.pop("/page/3/"), "/page/3/ failed: HTTP 404"),
        ("/page/", cut_short, "/sitemap.xml failed: it is cut short"),
        ("/page/", without_a_part, "/2.xml failed: HTTP 404"),
    ],
)
def test_the_only_listing_has_a_gap(fake, out, without, damage, detail):
    publish(site := fake.host(), without=[without, "/tags/"])
    damage(site)
    report = fake.harvest(out, [site]).reports[site.url]
    assert (report["certainty"], report["detail"]) == ("unsure", f"the listing {site.url}{detail}")
