"""No listing is trusted alone, and a total that was not reached is a gap."""

import pytest

from blogquality.demo.listings import sitemap
from blogquality.demo.server import Reply
from blogquality.extract.html.page import Page
from blogquality.posts.listings.totals import stated_total

from harvesting import API, change_api, counts, publish
from support import html, targets

PARTS = ("/wp-sitemap-posts-post-1.xml", "/more.xml")


def add_to_sitemap(site, paths):
    site.pages["/wp-sitemap.xml"] = sitemap(((site.url + k, None) for k in PARTS), is_index=True)
    site.pages["/more.xml"] = sitemap((site.url + path, None) for path in paths)


@pytest.mark.parametrize("text_only", [0, 1])
def test_posts_of_another_type_are_found_behind_many_pages(fake, out, text_only):
    truth = publish(site := fake.host(), "wordpress", 12)
    others = {f"/page-{k}/": html(f"<h1>Page {k}</h1>") for k in "abcdefghij"}
    more = list(publish(elsewhere := fake.host(), "hugo", 15))[-3:]
    reviews = {
        f"/review/of-book-{n}/": elsewhere.pages[url.removeprefix(elsewhere.url)]
        for n, url in enumerate(more)
    }
    site.pages |= others | reviews
    add_to_sitemap(site, [*others, *reviews])
    result = fake.harvest(out, [site], text_only=text_only)
    assert result.harvested == {*truth, *(site.url + path for path in reviews)}
    assert result.reports[site.url]["certainty"] == "likely"


def test_an_api_alone_is_not_certain_nor_one_whose_sitemap_has_a_gap(fake, out):
    alone, gapped = fake.host(), fake.host()
    publish(alone, "wordpress", 12, without=["sitemap", "/page/", "/category/"])
    publish(gapped, "wordpress", 13)
    add_to_sitemap(gapped, [])
    del gapped.pages["/more.xml"]
    result = fake.harvest(out, [alone, gapped], text_only=1, DUPLICATE_MIN_WORDS=10**6)
    assert result.reports[alone.url]["detail"] == "only its API can tell"
    assert counts(result, gapped) == ("13", "13", "0", "likely")
    assert "/more.xml failed" in result.reports[gapped.url]["detail"]


@pytest.mark.parametrize("path", [API, "/wp-sitemap.xml"])
def test_a_challenge_at_one_listing_does_not_stop_the_harvest(fake, out, path):
    truth = publish(site := fake.host(), "wordpress", 12)
    fake.crawl(out, [site])
    site.hits.clear()
    site.pages[path] = Reply(b"Wait", status=403, headers={"cf-mitigated": "challenge"})
    assert fake.harvest(out, [site]).harvested == truth.keys()
    assert sum(target.startswith(path) for target in targets(site)) == 1


def test_the_newest_posts_get_the_fields_of_the_api_and_all_their_tags(fake, out):
    truth = publish(site := fake.host(), "wordpress", 3)
    terms = [{"taxonomy": "post_tag", "name": name} for name in "abcdefghij"]
    embedded = {"author": [{"name": "Ada"}], "wp:term": [terms]}
    change_api(site, lambda k: k.update(tags=list(range(11)), _embedded=embedded))
    posts = fake.harvest(out, [site], text_only=1).posts
    assert {url: (k.author, k.tags, k.text_source) for url, k in posts.items()} == {
        url: ("Ada", [*"abcdefghij", k.topic], "page") for url, k in truth.items()
    }


@pytest.mark.parametrize(
    ("extra", "detail"),
    [
        ("<p>40 posts</p>", "/ counts 40 posts, but lists fewer"),
        ("<p>Page 1 of 9</p>", "its posts fill 9 pages, and not all could be read"),
        ("<p>12 posts</p>", " agree"),
    ],
)
def test_a_total_that_was_not_reached_is_a_gap(fake, out, extra, detail):
    publish(site := fake.host(), "hexo", 12, extra=extra)
    report = fake.harvest(out, [site]).reports[site.url]
    assert report["detail"].endswith(detail)
    assert report["certainty"] == ("certain" if detail == " agree" else "unsure")


@pytest.mark.parametrize(
    ("markup", "total"),
    [
        ("<p>A collection of 12 posts</p>", 12),
        ("<h1>Archive (1,204 articles)</h1>", 1204),
        ("<span>Good! 31 posts in total. Keep on posting.</span>", 31),
        ("<div>Showing 1–10 of 57 entries</div>", 57),
        ("<p>8 posts tagged “moss”</p>", 8),
        ("<p>目前共计 64 篇日志。 继续努力。</p>", 64),
        ("<p>Insgesamt 19 Beiträge</p>", 19),
        ("<h2><a href='/a/'>100 posts</a></h2>", None),
        ("<div class='entry-content'><p>500 posts</p></div>", None),
        ("<p>I have read 300 posts this year.</p>", None),
        ("<h2>2019 posts</h2>", None),
        ("<p>12 comments</p>", None),
    ],
)
def test_a_stated_total(markup, total):
    assert stated_total(Page("http://blog.example/", html(markup).body)) == total
