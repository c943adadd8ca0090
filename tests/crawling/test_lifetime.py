"""A visit learns how many posts a blog has, and since when, or else leaves that empty."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.demo.engines import ENGINES, Publication
from blogquality.demo.server import Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.extract.listing.last_page import LastPageSearch, ListingPage

from support import NOW, targets


def visit(fake, out, engine, count, without=(), extra=""):
    site, posts = fake.host(), write_posts("x", "en", NOW, Habits(posts=count, gap_days=15))
    pages = Publication(site.url, "A", "en", ENGINES[engine], posts, extra_html=extra).pages()
    site.pages = {k: v for k, v in pages.items() if not any(part in k for part in without)}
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
        posts = {str(k): str(k) for k in range((n - 1) * size, min(total, n * size))}
        further = [f"http://a.test/page/{n + 1}/"] if n < pages else []
        last = pages if names_last and further else None
        return ListingPage(f"http://a.test/page/{n}/", posts, [], further, last)

    search = LastPageSearch(page(1))
    while url := search.next_url():
        number, asked = int(url.split("/")[-2]), asked + 1
        search.add(page(number) if number <= pages else None)
    assert asked <= (1 if names_last else 4)
    assert bool(search.last) == (names_last or pages <= 8)
    assert not search.last or search.posts == total
