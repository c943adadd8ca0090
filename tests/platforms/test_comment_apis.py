"""The platforms name the URLs of their comments, and read the replies."""

import json
from contextlib import suppress
from random import Random

import pytest

from blogquality.errors import Refusal
from blogquality.platforms.api import ApiReply
from blogquality.platforms.recognition import SHIPPED, Platforms
from blogquality.posts.listings.comments import comment_of, comments_api_at, read_comments
from blogquality.posts.post import ListedPost

from support import page, rss

HOME = "https://moss.test/"
AT = "2024-05-01T10:00:00Z"
GHOST = f"{HOME}members/api/comments/"
REPLIES = {
    f"{HOME}wp-json/wp/v2/comments?per_page=100&page=1": [
        {"id": n, "parent": n - 1, "link": f"{HOME}a/#comment-{n}", "author_name": "Ann"}
        | {"content": {"rendered": "<p>1 &lt; 2</p>"}, "date": AT[:-1], "date_gmt": AT[:-1]}
        for n in (1, 2)
    ],
    f"{GHOST}post/p/?limit=100&page=1": {
        "comments": [
            {"id": "1", "html": "1 &lt; 2", "member": {"name": "Ann"}, "created_at": AT}
            | {"replies": [{"id": "2", "html": "No"}, {"id": "3", "html": None}]}
            | {"count": {"replies": 4}}
        ],
        "meta": {"pagination": {"next": 2}},
    },
    f"{HOME}api/v1/post/7/comments": {
        "comments": [
            {"id": 1, "body": "1 < 2", "name": "Ann", "date": AT}
            | {"children": [{"id": 2, "body": "No"}, {"id": 3, "body": None}]}
        ]
    },
    f"{HOME}api/comments?a_id=7": [
        {"id_code": "1", "body_html": "1 &lt; 2", "user": {"name": "Ann"}, "created_at": AT}
        | {"children": [{"id_code": "2", "body_html": "No"}]}
    ],
}


def read(url, data):
    body = data if isinstance(data, bytes) else json.dumps(data).encode()
    return read_comments(ApiReply(url, body, lambda _: ""), comments_api_at(url, SHIPPED), HOME)


@pytest.mark.parametrize("url", REPLIES)
def test_a_reply_gives_a_thread(url):
    first, second = (comment_of(each, HOME) for each in read(url, REPLIES[url]).comments)
    assert (first.id, first.parent_id, first.author, first.text) == ("1", None, "Ann", "1 < 2")
    assert f"{first.published_at:%FT%T%z}" == "2024-05-01T10:00:00+0000"
    assert (second.id, second.parent_id) == ("2", "1")


def test_ghost_leads_to_further_replies_and_its_next_page():
    url = f"{GHOST}post/p/?limit=100&page=1"
    replies, following = read(url, REPLIES[url]).next_urls
    assert (replies, following) == (f"{GHOST}1/replies/?limit=100&page=1", url[:-1] + "2")
    items = [{"id": "4", "html": "a"}, {"id": "5", "html": "b", "in_reply_to_id": "4"}]
    found = read(replies, {"comments": items, "meta": {"pagination": {"next": None}}})
    assert ([each.parent_id for each in found.comments], found.next_urls) == (["1", "4"], [])


def test_blogger_gives_parents_and_profiles_and_pages_on_the_blog_s_host():
    body = """<feed xmlns="http://www.w3.org/2005/Atom"
        xmlns:openSearch="http://a9.com/-/spec/opensearchrss/1.0/">
        <openSearch:totalResults>2</openSearch:totalResults>
        <entry><id>tag:9</id><content type="html">Yes</content>
        <link rel="alternate" href="http://old.test/2024/05/a.html?showComment=1#c9"/>
        <link rel="related" href="https://www.blogger.com/feeds/1/2/comments/default/8"/>
        <author><name>Ann</name><uri>https://ann.test/</uri><email>ann@ann.test</email></author>
        </entry></feed>"""
    found = read(
        url := f"{HOME}feeds/comments/default?max-results=500&start-index=1", body.encode()
    )
    post = f"{HOME}2024/05/a.html"
    assert found.comments[0][:6] == ("9", "Yes", post, "8", "Ann", "https://ann.test/")
    assert found.next_urls == [url[:-1] + "2"]


@pytest.mark.parametrize(
    ("platform", "markup", "expected"),
    [
        ("ghost", f'<script data-ghost-comments="{HOME}b/" data-post-id=7>', "b/members/api/"),
        ("substack", r'<script>window._preloads = JSON.parse("{\"post\":{\"id\":7}}")', "api/v1/"),
        ("substack", '<script>window._preloads = {"post": {"id": 7}}', "api/v1/post/7/"),
        ("blogger", "<link rel=alternate href=//x.test/feeds/7/comments/default>", "feeds/7/"),
    ],
)
def test_a_post_s_page_names_its_comments(platform, markup, expected):
    (api,), post = Platforms().named(platform).comments, ListedPost(HOME + "a/")
    assert api.post_url(page(markup, url=post.url), post).startswith(HOME + expected)
    assert api.post_url(page(url=post.url), post) is None


def test_a_feed_only_names_the_comments_behind_a_password():
    texts = ("Yes", '&lt;form>&lt;input name="post_password">&lt;/form>')
    items = ({"link": f"{HOME}a/#comment-{n}", "description": k} for n, k in enumerate(texts, 1))
    found = read(f"{HOME}a/feed/", rss(*items).body).comments
    assert [each[:3] for each in found] == [("1", "Yes", f"{HOME}a/"), ("2", None, f"{HOME}a/")]


def test_a_feed_tells_pingbacks_and_trackbacks_from_comments():
    trackback = "&lt;strong>On moss&lt;/strong>\n\nAs was said..."
    texts = ("[…] as was said […]", trackback, "[…] is what you left out")
    items = ({"link": f"{HOME}a/#comment-{n}", "description": k} for n, k in enumerate(texts, 1))
    found = read(f"{HOME}a/feed/", rss(*items).body).comments
    assert [each.is_pingback for each in found] == [True, True, False]


def damaged(data, random):
    if random.random() < 0.08:
        return random.choice([None, 0, 1.5, 1e999, True, "", "x", [], {}, [[]], {"a": {}}])
    if isinstance(data, dict):
        return {name: damaged(value, random) for name, value in data.items()}
    return [damaged(each, random) for each in data] if isinstance(data, list) else data


@pytest.mark.parametrize("url", REPLIES)
def test_a_reply_of_another_shape_is_read_or_refused(url):
    for body in (b"", b"<html>", b'{"code": "forbidden"}', b"{}"):
        with pytest.raises(Refusal, match="no list of comments"):
            read(url, body)
    for seed in range(100):
        with suppress(Refusal):
            for each in read(url, damaged(REPLIES[url], Random(seed))).comments:
                assert json.dumps(comment_of(each, HOME).to_json())
