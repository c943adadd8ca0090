"""`--text-only` takes whole posts from APIs and feeds, and fetches pages only for the rest."""

import json
from dataclasses import replace

import pytest

import blogquality
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import Habits, write_posts

from harvesting import API, change_api, counts, publish
from support import NOW, html, targets


def pages_asked(site, truth):
    return {site.url + target for target in targets(site)} & truth.keys()


def crawled(fake, out, site):
    """The first visit samples no posts, so that each request for one is the harvest's."""
    fake.crawl(out, [site], max_posts=0)
    site.hits.clear()


def test_an_api_gives_the_posts_and_a_later_harvest_adds_their_pages(fake, out):
    truth = publish(site := fake.host(), "wordpress", 12)
    crawled(fake, out, site)
    result = fake.harvest(out, [site], text_only=1)
    assert not pages_asked(site, truth)
    assert counts(result, site) == ("12", "12", "0", "certain")
    from_api = result.posts
    assert {
        url: (k.title, k.published_on, k.tags, k.text, k.text_source, k.completeness)
        for url, k in from_api.items()
    } == {
        url: (k.title, k.date.date(), [k.topic], "\n".join(k.paragraphs), "api", "whole")
        for url, k in truth.items()
    }
    assert all(post.record_id for post in from_api.values())
    assert fake.harvest(out, [site], text_only=1).reports[site.url]["fetched"] == "0"

    from_pages = fake.harvest(out, [site]).posts
    assert pages_asked(site, truth) == truth.keys()
    assert {url: (k.id, k.markdown, k.text_source) for url, k in from_pages.items()} == {
        url: (k.id, k.markdown, "page") for url, k in from_api.items()
    }


def test_watch_keeps_to_texts_and_an_edit_wins_over_a_sampled_page(fake, out):
    posts = write_posts("x", "en", NOW, Habits(posts=14))
    publish(site := fake.host(), "wordpress", posts[1:])
    fake.harvest(out, [site], text_only=1)
    fake.pass_days(1)
    posts[1] = replace(posts[1], paragraphs=[*posts[1].paragraphs, "One thing more."])
    truth = publish(site, "wordpress", posts)
    change_api(site, lambda k: k.update(modified_gmt="2030") if k["id"] == 13 else None)
    site.hits.clear()
    saved = fake.watch(out)[1].posts
    assert pages_asked(site, truth) <= {*list(truth)[:3]}
    assert {url: k.text for url, k in saved.items()} == {
        url: "\n".join(k.paragraphs) for url, k in truth.items()
    }


def test_what_is_locked_is_not_taken_from_the_api(fake, out):
    truth = publish(site := fake.host(), "wordpress", 16)
    locked = {
        1: {"meta": {"_jetpack_newsletter_access": "paid_subscribers"}},
        2: {"class_list": {"0": "post", "2": "pmpro-level-required"}},
        3: {"content": {"rendered": "The secret.", "protected": True}},
        4: {"meta": {"_jetpack_newsletter_access": "everybody"}},
    }
    secret = {"content": {"rendered": "<p>The secret.</p>"}}
    change_api(site, lambda k: k.update(secret | locked[k["id"]]) if k["id"] in locked else None)
    url = {post.number: url for url, post in truth.items()}
    crawled(fake, out, site)
    posts = fake.harvest(out, [site], text_only=1).posts
    assert pages_asked(site, truth) == {url[1], url[2]}
    assert [k.url for k in posts.values() if "secret" in k.text] == [url[4]]
    assert (posts[url[3]].completeness, posts[url[3]].text) == ("protected", "")


def test_a_saved_text_outlasts_a_later_wall_and_a_lost_page(fake, out):
    truth = publish(site := fake.host(), "wordpress", 14)
    fake.harvest(out, [site], text_only=1)
    walled, lost = (url.removeprefix(site.url) for url in list(truth)[-2:])
    form = '<form class="post-password-form"><input name="post_password"></form>'
    site.pages[walled] = html(f"<article><h1>Protected</h1>{form}</article>")
    del site.pages[lost]
    assert {url: k.text for url, k in fake.harvest(out, [site]).posts.items()} == {
        url: "\n".join(k.paragraphs) for url, k in truth.items()
    }


@pytest.mark.parametrize("engine", ["blogger", "wordpress"])
def test_a_paged_feed_gives_the_posts_where_there_is_no_api(fake, out, engine):
    posts = write_posts("x", "en", NOW, Habits(posts=25, comments=0))  # or pages would have more
    truth = publish(site := fake.host(), engine, posts, without=["wp-json"])
    crawled(fake, out, site)
    result = fake.harvest(out, [site], text_only=1)
    assert not pages_asked(site, truth)
    assert counts(result, site) == ("25", "25", "0", "certain")
    assert result.reports[site.url]["fetched"] == "25"


@pytest.mark.parametrize(("engine", "taken"), [("hexo", 10), ("ghost", 0)])
def test_pages_are_fetched_for_what_a_feed_lacks_or_may_have_cut(fake, out, engine, taken):
    truth = publish(site := fake.host(), engine, 13)
    crawled(fake, out, site)
    assert fake.harvest(out, [site], text_only=1).harvested == truth.keys()
    assert pages_asked(site, truth) == set(list(truth)[taken:])


def test_summaries_are_not_taken(fake, out):
    truth = publish(site := fake.host(), "jekyll", 4)
    feed = json.loads(site.pages["/feed.json"].respond({}).body)
    for item in feed["items"]:
        item["content_html"] = item["content_html"][:200] + " […]"
    site.pages["/feed.json"] = Reply(json.dumps(feed).encode(), "application/feed+json")
    crawled(fake, out, site)
    fake.harvest(out, [site], text_only=1)
    assert pages_asked(site, truth) == truth.keys()


@pytest.mark.parametrize("first", [{}, {"text_only": 1}], ids=str)
def test_a_capped_harvest_goes_on_without_pages(fake, out, first):
    truth = publish(site := fake.host(), "wordpress", 15)
    assert len(fake.harvest(out, [site], max_posts=4, **first).harvested) == 4
    site.hits.clear()
    result = fake.harvest(out, [site], text_only=1)
    assert (result.harvested, pages_asked(site, truth)) == (truth.keys(), set())
    assert result.reports[site.url]["fetched"] == "11"


def test_assets_are_those_of_the_text(fake, out):
    publish(site := fake.host(), "wordpress", 3)
    change_api(site, lambda k: k.update(content={"rendered": '<p>A fern. <img src="/a.png"></p>'}))
    site.pages["/a.png"] = Reply(b"\x89PNG", "image/png")
    assert fake.harvest(out, [site], text_only=1, assets=1).reports[site.url]["assets"] == "1"


def test_a_server_that_fails_on_a_long_page_is_asked_for_shorter_ones(fake, out):
    truth = publish(site := fake.host(), "wordpress", 125)
    respond = site.pages[API].respond

    def weak(query):
        is_too_much = (query.get("per_page"), query.get("page")) == ("100", "2")
        return Reply(status=500) if is_too_much else respond(query)

    site.pages[API] = Endpoint.of(weak)
    crawled(fake, out, site)
    result = fake.harvest(out, [site], text_only=1)
    assert (result.harvested, pages_asked(site, truth)) == (truth.keys(), set())
    assert result.reports[site.url]["detail"] == "its API and sitemap agree"


def test_pipelines_get_the_posts_with_their_texts(web, out):
    truth = publish(site := web.host(), "wordpress", 4)
    pipelines = {"ITEM_PIPELINES": {f"{__name__}.CountWords": 500}, "DOWNLOAD_DELAY": 0}
    assert blogquality.harvest([site.url], out, pipelines, text_only=True).saved == 4
    posts = blogquality.open_collection(out).posts()
    assert {post.url: (post.text_source, post.extra) for post in posts} == {
        url: ("api", {"words": len(" ".join(k.paragraphs).split())}) for url, k in truth.items()
    }


class CountWords(blogquality.PostPipeline):
    def process_post(self, post):
        post.extra["words"] = len(post.text.split())
        return post
