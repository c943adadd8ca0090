"""Platforms are recognised, and a user's own count in a crawl, in `watch` and in the index."""

import json
import re
import sys
from dataclasses import fields, replace
from datetime import UTC, datetime

import pytest

from blogquality import Marks, Platform, UserError, extract_post
from blogquality.crawling.config import CrawlConfig
from blogquality.demo.server import Reply
from blogquality.platforms.patterns import Patterns
from blogquality.platforms.recognition import PATTERNS, SHIPPED, Platforms
from blogquality.storage.merging import merge

from fakeweb import settings_of
from support import ROOT, Crawl, crawl, html, page, prose, rss

MOSS = Platform(
    name="moss",
    traces=("/moss-assets/",),
    feed="spores.xml",
    marks=Marks(post_body=".frond", password_form=".moss-lock"),
)
ENGINES = r"wordpress|\bwp-|\bghost\b|substack|tumblr|dotclear|serendipity"
WITHOUT_SITEMAP = replace(MOSS, sitemaps=())
STALE_COUNTS = replace(MOSS, has_stale_comment_counts=True)
SETTING = f"{__name__}.MOSS"
TEXT, PLUG = prose("text", 70), prose("plug", 40)


def moss_blog(sites):
    """Its feed is named nowhere, and a plug that no general rule knows follows the text."""
    site = sites.host()
    links = "".join(f'<h2><a href="/posts/{name}/">{name}</a></h2>' for name in ("one", "two"))
    site.pages["/"] = html(f'<img src="/moss-assets/logo.png">{links}', head="")
    site.pages["/spores.xml"] = rss(
        *({"title": k, "link": f"{site.url}/posts/{k}/"} for k in ("one", "two")), link=site.url
    )
    body = f'<h1>one</h1><div class="frond"><p>{TEXT}</p></div><div><p>{PLUG}</p></div>'
    site.pages["/posts/one/"] = html(body, head="")
    site.pages["/posts/two/"] = html('<h1>two</h1><p class="moss-lock">Who is there?</p>', head="")
    return site


@pytest.mark.parametrize(
    ("head", "feed", "name"),
    [
        ('<meta name="generator" content="Hugo 0.120">', "", "hugo"),
        ('<meta name="Generator" content="Octopress on Jekyll">', "", "octopress"),
        ('<meta name="generator" content="Lichen 2">', "https://wordpress.org/?v=6", "wordpress"),
        ('<meta name="generator" content="Lichen 2">', "", "lichen"),
        ('<link href="//substackcdn.com/a.css">', "", "substack"),
        ('<meta name="generator" content="WordPress"><link href="/moss-assets/a.css">', "", "moss"),
        ('<meta name="generator" content="Moss 1.0">', "", "moss"),
        ("", "", ""),
    ],
)
def test_recognition(head, feed, name):
    assert Platforms([MOSS]).recognise(page(head=head), feed).name == name


def test_the_shipped_platforms_are_well_formed():
    for platform in SHIPPED:
        platform.check()
    assert len({platform.name for platform in SHIPPED}) == len(SHIPPED)
    # An empty pattern would match everywhere.
    assert [k.name for k in fields(Patterns) if re.match(getattr(PATTERNS, k.name), "")] == []


def test_the_core_names_no_engine():
    package = ROOT / "blogquality"
    naming = [
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0] not in ("platforms", "demo")
        if re.search(ENGINES, path.read_text("utf-8"), re.I)
    ]
    assert naming == []


def test_one_may_be_derived_from_a_shipped_one():
    own = replace(Platforms().named("wordpress"), feed="spores.xml")
    assert Platforms([own]).named("wordpress") is own


def test_it_may_have_no_sitemap(fake, out):
    site = moss_blog(fake)
    result = fake.crawl(out, [site], PLATFORMS=f"{__name__}.WITHOUT_SITEMAP")
    assert result.rows[site.url]["generator"] == "moss"


@pytest.mark.parametrize(("name", "is_asked"), [("MOSS", False), ("STALE_COUNTS", True)])
def test_watch_asks_for_the_comments_if_it_says_that_a_304_hides_them(fake, out, name, is_asked):
    site = moss_blog(fake)
    link = '<link rel="alternate" type="application/rss+xml" href="/comments/feed/">'
    site.pages["/"] = html('<img src="/moss-assets/logo.png">', head=link)
    comment = {"link": "/posts/one/#comment-1", "pubDate": datetime.now(UTC).isoformat()}
    site.pages["/comments/feed/"] = rss(comment)
    site.pages["/spores.xml"] = replace(site.pages["/spores.xml"], headers={"ETag": '"a"'})
    fake.crawl(out, [site], PLATFORMS=f"{__name__}.{name}")
    site.pages["/spores.xml"] = Reply(status=304)
    site.hits.clear()
    fake.watch(out, PLATFORMS=f"{__name__}.{name}")
    assert ("/comments/feed/" in [hit.target for hit in site.hits]) == is_asked


def test_its_marks_count_in_feed_entries(fake, out):
    site = moss_blog(fake)
    locked = f"{site.url}/posts/locked/"
    prompt = '<![CDATA[<p class="moss-lock">The password, please</p>]]>'
    site.pages["/spores.xml"] = rss({"link": locked, "description": prompt}, link=site.url)
    assert fake.crawl(out, [site], PLATFORMS=SETTING).posts[locked].is_protected


def test_its_feed_is_found_and_its_marks_count_in_the_index_and_after_a_merge(fake, out):
    site = moss_blog(fake)
    one, two = (f"{site.url}/posts/{name}/" for name in ("one", "two"))
    assert PLUG in extract_post(site.pages["/posts/one/"].body, one).text

    result = fake.crawl(out, [site], PLATFORMS=SETTING)
    row = result.rows[site.url]
    assert (row["generator"], row["feed_url"]) == ("moss", f"{site.url}/spores.xml")
    fake.crawl(out.with_name("other"), [fake.blog()])
    merge([out.with_name("other"), out], out.with_name("merged"))
    for posts in (result.posts, Crawl(out.with_name("merged"), 0, "", "").posts):
        assert (posts[one].text, posts[two].is_protected) == (TEXT, True)


def test_watch_and_replay_take_its_data_from_the_collection(fake, out):
    site = moss_blog(fake)
    fake.crawl(out, [site], PLATFORMS=SETTING)
    replayed = fake.crawl(out.with_name("again"), None, replay=out)
    assert replayed.rows[site.url]["generator"] == "moss"
    assert "the platform moss, which PLATFORMS does not name" in replayed.stderr

    three = f"{site.url}/posts/three/"
    site.pages["/posts/three/"] = html(f'<div class="frond"><p>{PLUG}</p></div><p>{TEXT}</p>', "")
    site.pages["/spores.xml"] = rss({"title": "three", "link": three}, link=site.url)
    _, watched = fake.watch(out)
    assert (watched.rows[site.url]["generator"], watched.posts[three].text) == ("moss", PLUG)
    assert "PLATFORMS" not in fake.watch(out, PLATFORMS=SETTING)[1].stderr


@pytest.mark.parametrize("recorded", [["tripwire.MOSS"], "tripwire.MOSS", [{"name": "tripwire.A"}]])
def test_no_code_is_imported_that_a_collection_names(fake, out, monkeypatch, recorded):
    (out.parent / "tripwire.py").write_text("")
    monkeypatch.syspath_prepend(out.parent)
    site = fake.blog()
    fake.crawl(out, [site])
    manifest = json.loads((out / "collection.json").read_text())
    manifest["settings"]["PLATFORMS"] = recorded
    (out / "collection.json").write_text(json.dumps(manifest))
    assert site.url in fake.crawl(out.with_name("again"), None, replay=out).rows
    assert site.url in fake.watch(out)[1].rows
    assert "tripwire" not in sys.modules


def test_worker_processes_load_it(web, out):
    site = moss_blog(web)
    result = crawl(out, [site], workers=2, PLATFORMS=SETTING)
    assert result.rows[site.url]["generator"] == "moss"
    assert result.posts[f"{site.url}/posts/one/"].text == TEXT


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("no_such_module.MOSS", "No module named"),
        (f"{__name__}.FERN", "FERN"),
        (f"{__name__}.TEXT", "it is no Platform"),
        ([Platform("Moss")], "lower case"),
        ([Platform("moss", traces="/moss/")], "tuple of texts"),
        ([Platform("moss", marks=Marks(post_body="div["))], "no CSS selector"),
        ([Platform("moss", marks=Marks(post_classes=("a", "b")))], "one text"),
        ([Platform("moss", api=print)], "PostsApi"),
        ([Platform("moss", patterns=Patterns(blog_host="moss.test"))], "only built-in"),
    ],
)
def test_a_wrong_setting_is_explained(given, message):
    with pytest.raises(UserError, match=f"of PLATFORMS: .*{message}"):
        CrawlConfig.read(settings_of({"PLATFORMS": given}), {}, {})
