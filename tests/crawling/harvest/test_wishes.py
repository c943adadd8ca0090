"""A harvested post has its owner's licence and reservations, wherever they were stated."""

import json
from dataclasses import replace
from typing import ClassVar

import pytest

from blogquality import PostPipeline, open_collection
from blogquality.demo.server import Endpoint, Reply

from harvesting import API, change_api, publish
from support import crawl, html, redirect, robots, targets

TDM = "/.well-known/tdmrep.json"
FOOTER = '<footer><a href="https://creativecommons.org/licenses/by/4.0/">CC BY</a></footer>'


class Noting(PostPipeline):
    seen: ClassVar[dict] = {}

    def process_post(self, post):
        self.seen[post.url] = post.licence, post.reservations
        return post


def wishes(result):
    return {post.url: (post.licence, post.reservations) for post in result.posts.values()}


def change(site, url, head="", **headers):
    path = url.removeprefix(site.url)
    reply = site.pages[path]

    def changed(reply):
        body = reply.body.replace(b"</head>", head.encode() + b"</head>")
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return replace(reply, body=body, headers=reply.headers | named)

    is_endpoint = isinstance(reply, Endpoint)
    site.pages[path] = (
        Endpoint.of(lambda query: changed(reply.respond(query))) if is_endpoint else changed(reply)
    )


def tdm_file(location="/"):
    rules = [{"location": location, "tdm-reservation": 1}]
    return Reply(json.dumps(rules).encode(), "application/json")


def test_pipelines_and_the_index_join_what_post_blog_and_site_say(web, out):
    own, allowed, barred, plain = publish(site := web.host(), "wordpress", 4)
    site.pages[TDM], site.pages["/robots.txt"] = tdm_file(), redirect("/rules.txt")
    site.pages["/rules.txt"] = robots(
        f"Allow: /\nUser-agent: GPTBot\nDisallow: {barred[len(site.url) :]}"
    )
    change(site, "/", FOOTER)
    change(site, own, '<link rel="license" href="/terms">', X_Robots_Tag="noarchive")
    change(site, allowed, '<meta name="tdm-reservation" content="0">', tdm_reservation="1")
    Noting.seen.clear()
    result = crawl(out, [site], spider="posts", ITEM_PIPELINES={Noting: 500})
    assert wishes(result) == Noting.seen
    assert Noting.seen == {
        own: (site.url + "/terms", ["noarchive", "tdm"]),
        allowed: ("CC-BY-4.0", []),
        barred: ("CC-BY-4.0", ["noai", "tdm"]),
        plain: ("CC-BY-4.0", ["tdm"]),
    }
    assert (targets(site).count(TDM), result.rows[site.url]["licence"]) == (1, "CC-BY-4.0")
    sql = "SELECT count(*) AS n FROM posts WHERE licence = 'CC-BY-4.0' AND 'tdm' IN reservations"
    assert list(open_collection(out).query(sql)["n"]) == [2]


def test_a_text_from_an_api_has_the_blogs_wishes_but_not_the_apis_noindex(web, out):
    posts = publish(site := web.host(), "wordpress", 6)
    change(site, "/", '<meta name="robots" content="noai">' + FOOTER)
    change(site, API, X_Robots_Tag="noindex", tdm_reservation="1")
    Noting.seen.clear()
    result = crawl(out, [site], spider="posts", text_only=1, ITEM_PIPELINES={Noting: 500})
    assert Noting.seen == dict.fromkeys(posts, ("CC-BY-4.0", ["noai", "tdm"]))
    unfetched = [url for url in posts if url.removeprefix(site.url) not in targets(site)]
    assert [wishes(result)[url] for url in unfetched] == [("CC-BY-4.0", ["noai", "tdm"])] * 3
    assert "/sitemap_index.xml" not in targets(site)  # which pays for the request for the TDM file


@pytest.mark.parametrize("text_only", [0, 1])
def test_reservations_come_and_go_while_the_texts_stay(fake, out, text_only):
    publish(site := fake.host(), "wordpress", 5)
    before = dict(site.pages)

    def reserved():
        fake.pass_days(2)
        found = fake.harvest(out, [site], text_only=text_only).posts.values()
        return {" ".join(post.reservations) for post in found}

    assert reserved() == {""}
    site.pages[TDM] = tdm_file()
    site.pages["/robots.txt"] = robots("User-agent: *\nContent-Signal: ai-train=no")
    change(site, "/", X_Robots_Tag="noarchive")
    assert reserved() == {"noai noarchive tdm"}
    site.pages = before
    assert reserved() == {""}


def test_a_page_that_is_fetched_again_adds_reservations_and_a_notice_adds_none(fake, out):
    tagged, with_header, plain = publish(site := fake.host(), "wordpress", 3)
    fake.harvest(out, [site])
    fake.pass_days(2)
    change(site, tagged, '<meta name="robots" content="noai">')
    change(site, with_header, tdm_reservation="1")
    change_api(site, lambda post: post.update(modified_gmt="2031"))
    fake.harvest(out, [site])
    fake.pass_days(2)
    head = '<title>Maintenance</title><meta name="robots" content="noindex">'
    site.pages["/"] = html("Briefly unavailable for scheduled maintenance.", head)
    found = wishes(fake.harvest(out, [site]))
    assert found == {tagged: (None, ["noai"]), with_header: (None, ["tdm"]), plain: (None, [])}


@pytest.mark.parametrize("is_home_only", [True, False])
def test_a_new_noindex_at_home_is_for_older_posts_unless_a_newer_lacks_it(fake, out, is_home_only):
    publish(site := fake.host(), "wordpress", 2)
    fake.harvest(out, [site])
    fake.pass_days(2)
    posts = publish(site, "wordpress", 3)
    for url in ["/"] if is_home_only else ["/", *posts]:
        change(site, url, '<META NAME="ROBOTS" CONTENT="NONE">')
    found = [post.reservations for post in fake.harvest(out, [site]).posts.values()]
    assert len(found) > 2 and found == len(found) * [[] if is_home_only else ["noindex"]]


def test_a_crawl_does_not_ask_for_the_tdm_file_nor_a_harvest_where_it_may_not(fake, out):
    sites = [fake.host(), fake.host(), fake.host()]
    for site in sites:
        publish(site, posts=3)
    sites[1].pages["/robots.txt"] = robots("User-agent: *\nDisallow: /.well-known/")
    change(sites[2], "/", '<meta name="x" content="look-for-the-bear-necessities">')
    fake.crawl(out, sites[:1])
    fake.harvest(out, sites[1:])
    assert [TDM in targets(site) for site in sites] == [False] * 3
