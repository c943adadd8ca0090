"""A visit learns how many posts a blog has, and since when, or else leaves that empty."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.demo.listings import sitemap
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.posts.listings.html import HtmlListingPage
from blogquality.posts.listings.last_page import LastPageSearch
from blogquality.posts.post import ListedPost

from harvesting import publish
from support import NOW, robots, targets


def visit(fake, out, engine, count, without=(), extra=""):
    site, posts = fake.host(), write_posts("x", "en", NOW, Habits(posts=count, gap_days=15))
    publish(site, engine, posts, without, extra)
    row = fake.crawl(out, [site]).rows[site.url]
    assert len(site.hits) <= 16
    return row, posts


def first_post_at(row):
    age = timedelta(float(row["lifetime_first_post_age_days"]))
    return datetime.fromisoformat(row["captured_at"]) - age


@pytest.mark.parametrize(
    ("engine", "count", "without", "source"),
    [
        ("wordpress", 120, [], "api"),
        ("wordpress", 230, [], "api"),
        ("wordpress", 120, ["wp-json"], "sitemap"),
        ("wordpress", 34, ["wp-json", "sitemap"], "pagination"),
        ("blogger", 64, [], "api"),
        ("hexo", 64, [], "sitemap"),
        ("jekyll", 47, ["sitemap"], "pagination"),
        ("hexo", 7, ["sitemap"], "feed"),
    ],
    ids=str,
)
def test_the_number_of_posts_and_the_first_date(fake, out, engine, count, without, source):
    row, posts = visit(fake, out, engine, count, without)
    assert (row["lifetime_source"], row["lifetime_post_count"]) == (source, str(count))
    assert row["feed_entry_count"] == str(min(10, count))
    assert abs(first_post_at(row) - posts[-1].date) < timedelta(1)
    months = (posts[0].date - posts[-1].date) / timedelta(30.44)
    assert float(row["lifetime_posts_per_month"]) == pytest.approx(count / months, rel=0.01)
    assert row["lifetime_active_year_count"] in ("", str(len({k.date.year for k in posts})))


def test_activity_does_not_depend_on_the_listing_that_tells_it(fake, tmp_path):
    rows = [
        visit(fake, tmp_path / engine, engine, 120)[0]
        for engine in ("wordpress", "blogger", "hexo")
    ]
    posts = write_posts("x", "en", NOW, Habits(posts=120, gap_days=15))
    now = datetime.fromisoformat(rows[0]["captured_at"])
    real = sum(0.5 ** ((now - post.date) / timedelta(365)) for post in posts)
    assert [float(k["activity_recent_posts"]) for k in rows] == [pytest.approx(real, rel=0.05)] * 3
    assert (rows[0]["lifetime_author_count"], rows[0]["lifetime_topic_count"]) == ("1", "3")


def test_a_feeds_window_is_no_lifetime(fake, out):
    row, _ = visit(fake, out, "hugo", 200, ["sitemap"])
    assert {row[name] for name in row if name.startswith("lifetime_")} == {""}


def test_a_stale_sitemap_is_not_believed(fake, out):
    site = fake.blog("hexo", posts=95)
    old = site.pages["/sitemap.xml"].body.split(b"<url>")
    site.pages["/sitemap.xml"] = Reply(b"<url>".join([old[0], *old[40:]]), "application/xml")
    assert fake.crawl(out, [site]).rows[site.url]["lifetime_post_count"] == ""


def newest_and_others(site, posts):
    site.pages["/1.xml"] = sitemap((url, None) for url in posts[:15])
    site.pages["/2.xml"] = sitemap((url, None) for url in posts[15:])
    site.pages["/robots.txt"] = robots("Sitemap: /1.xml\nSitemap: /2.xml")


def news_first(site, posts):
    site.pages["/news-sitemap.xml"] = sitemap((url, None) for url in posts[:12])
    site.pages["/robots.txt"] = robots("Sitemap: /news-sitemap.xml\nSitemap: /sitemap.xml")


def only_the_newest(site, posts):
    site.pages["/sitemap.xml"] = sitemap((url, None) for url in posts[:20])
    site.pages["/"].body += b'<a href="/page/6/">6</a>'


def last_page_for_any_beyond(site, _):
    del site.pages["/sitemap.xml"]
    site.pages["/page/6/"].body += b'<a href="/page/5/">Newer</a>'
    site.pages |= {f"/page/{n}/": site.pages["/page/6/"] for n in (7, 8)}


@pytest.mark.parametrize(
    "fault", [newest_and_others, news_first, only_the_newest, last_page_for_any_beyond]
)
def test_a_listing_that_misleads(fake, out, fault):
    fault(site := fake.host(), list(publish(site, "hexo", 57)))
    assert fake.crawl(out, [site]).rows[site.url]["lifetime_post_count"] == "57"


@pytest.mark.parametrize(
    "fault",
    [
        lambda api, _: api({}),
        lambda api, query: replace(
            reply := api(query),
            body=re.sub(rb'(?<="date_gmt": ")[^"]+', b"1970-01-01T00:00:00", reply.body, count=1),
        ),
    ],
    ids=["no parameters", "a date of 1970"],
)
def test_the_first_date_from_a_faulty_api(fake, out, fault):
    first, second = list(publish(site := fake.host(), "wordpress", 57).values())[:-3:-1]
    api = site.pages["/wp-json/wp/v2/posts"].respond
    site.pages["/wp-json/wp/v2/posts"] = Endpoint.of(lambda query: fault(api, query))
    row = fake.crawl(out, [site]).rows[site.url]
    assert row["lifetime_post_count"] == "57"
    assert min(abs(first_post_at(row) - post.date) for post in (first, second)) < timedelta(0.1)


def test_the_counts_in_a_list_of_months_cost_no_request(fake, out):
    months = {"2025/05": 9, "2024/11": 30, "2021/02": 4}
    items = "".join(f'<li><a href="/{k}/">A month</a> ({n})' for k, n in months.items())
    row, _ = visit(fake, out, "hexo", 43, extra=f"<aside><ul>{items}</ul></aside>")
    assert (row["lifetime_source"], row["lifetime_post_count"]) == ("archive", "43")
    assert (row["lifetime_active_year_count"], f"{first_post_at(row):%Y-%m}") == ("3", "2021-02")


def test_max_posts_is_not_capped(fake, out):
    site = fake.blog("hugo", posts=130)
    site.pages["/"].body += "".join(f'<a href="/posts/{n}/">a</a>' for n in range(1, 131)).encode()
    row = fake.crawl(out, [site], max_posts=10_000, MAX_VISIT_REQUESTS=200).rows[site.url]
    assert row["post_sampled_count"] == "130"
    assert "/sitemap.xml" in targets(site)


@given(st.integers(1, 12), st.integers(2, 40), st.integers(1, 12), st.booleans())
def test_the_search_for_the_last_page_is_right_or_gives_up(size, pages, rest, names_last):
    size, asked = size + (size == 11), 0
    total = (pages - 1) * size + min(rest, size)

    def page(n):
        numbers = range((n - 1) * size, min(total, n * size))
        return HtmlListingPage(
            [ListedPost(f"http://a.test/{k}") for k in numbers],
            next_url=f"http://a.test/page/{n + 1}/" if n < pages else None,
            url=f"http://a.test/page/{n}/",
            last_number=pages if names_last and n < pages else None,
        )

    search = LastPageSearch(page(1))
    while url := search.next_url():
        number, asked = int(url.split("/")[-2]), asked + 1
        search.add(page(number) if number <= pages else None)
    assert asked <= (1 if names_last else 4)
    assert bool(search.last) == (names_last or pages <= 8)
    assert not search.last or search.posts == total
