"""Sitemaps, WordPress's lists and the addresses of posts."""

import gzip
import json
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogquality.errors import Refusal
from blogquality.platforms.api import ApiReply
from blogquality.platforms.wordpress import WORDPRESS
from blogquality.posts.identity import post_url
from blogquality.posts.listings.apis import read_api
from blogquality.posts.listings.sitemaps import read_sitemap
from blogquality.posts.url_kinds import UrlClassifier, UrlKind

from support import HOME

PATHS = st.lists(st.from_regex(r"[a-z]{1,6}(\?a=1&copy=[0-9])?", fullmatch=True), min_size=1)
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "/a", "2020-01-01T10:00:00"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                "link date date_gmt title rendered _embedded author wp:term name tags".split()
            ),
            inner,
        )
    ),
)


@given(
    PATHS,
    st.sampled_from(["{}", " \n{} ", "<![CDATA[{}]]>", "escaped"]),
    st.sampled_from(
        ["", "\ufeff", "Warning: headers already sent\n", "<!-- <url><loc>x</loc> -->"]
    ),
    st.booleans(),
)
def test_a_sitemap_gives_its_addresses_however_it_is_written(paths, form, start, is_zipped):
    addresses = [HOME + path for path in paths]
    written = (escape(url) if form == "escaped" else form.format(url) for url in addresses)
    items = "".join(f"<url><loc>{k}</loc><image:loc>/i.png</image:loc></url>" for k in written)
    body = f"{start}<urlset>{items}</urlset>".encode()
    sitemap = read_sitemap(HOME, gzip.compress(body) if is_zipped else body, HOME)
    assert ([k.url for k in sitemap.posts], sitemap.is_cut) == (addresses, False)
    assert read_sitemap(HOME, body[:-12], HOME).is_cut


def reply_of(answer):
    return ApiReply(HOME, json.dumps(answer).encode(), lambda header: "1")


@given(st.lists(JSON, max_size=3))
def test_any_answer_of_an_api_is_read_or_refused(answer):
    reply = reply_of(answer)
    with suppress(Refusal):
        assert all(k.url.startswith(HOME) for k in read_api(reply, [WORDPRESS.api]).posts)
    with suppress(Refusal):
        assert len(read_api(reply, [WORDPRESS.counting_api]).posts) == len(answer)


def test_the_api_gives_the_blogs_own_offset():
    item = {"link": "/a", "date": "2020-01-01T01:00:00", "date_gmt": "2019-12-31T19:30:00"}
    (post,) = read_api(reply_of([item]), [WORDPRESS.api]).posts
    assert post.to_json() == {"published_at": "2020-01-01T01:00:00+05:30"}


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("2019/07/ferns/", UrlKind.POST),
        ("2019/07/about/", UrlKind.POST),
        ("2019/07/", UrlKind.ARCHIVE),
        ("2019/07/index.html", UrlKind.ARCHIVE),
        ("page/3/", UrlKind.PAGINATION),
        ("tag/ferns/", UrlKind.TOPIC),
        ("2020/01/moss/photo/", UrlKind.OTHER),
        ("2019/07/ferns/feed/", UrlKind.OTHER),
        ("about/", UrlKind.OTHER),
        ("ferns/", UrlKind.POSSIBLE),
    ],
)
def test_the_kind_of_an_address(path, kind):
    assert UrlClassifier(HOME, [HOME + "2020/01/moss/"], WORDPRESS).kind_of(HOME + path) is kind


@pytest.mark.parametrize(
    "copy", ["amp/", "?amp=1", "comment-page-2/", "?replytocom=5", "%3FshowComment=1", "?utm_id=1"]
)
def test_a_copy_has_its_posts_address(copy):
    assert post_url(f"{HOME}moss/{copy}") == HOME + "moss/"


@pytest.mark.parametrize("path", ["index.html%3Fp=7.html", "?p=7&from=/a%3Fb=1", "why%3F/"])
def test_an_escaped_question_mark_stays_as_it_was_linked(path):
    assert post_url(HOME + path) == HOME + path


def test_a_mirrors_files_have_the_kinds_of_the_addresses_that_they_are_named_after():
    addresses = UrlClassifier(HOME, [f"{HOME}index.html%3Fp={n}.html" for n in (1, 2)])
    wanted = {"p=7.html": "POST", "cat=3.html": "TOPIC", "feed=rss2": "OTHER", "m=2012": "ARCHIVE"}
    assert {k: addresses.kind_of(f"{HOME}index.html%3F{k}").name for k in wanted} == wanted
