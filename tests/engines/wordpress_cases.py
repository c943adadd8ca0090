"""Rows and posts beside what WordPress's database holds. test_servers.py runs this in a namespace.

Three set-ups are harvested with their pages; with WORDPRESS_HARVESTS=all, every one is.
"""

import os
import subprocess
from collections import Counter
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pytest
from hugo_sites import assert_hugo_keeps_every_url

from blogquality.api.archives import import_saved_pages
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index

from browsing import chromium_window, expect, served_in_process
from corpora import assert_makes_a_dataset
from instances import (
    Instance,
    assert_makes_a_valid_book,
    assert_makes_an_offline_site,
    assert_whole,
    bring_up_loopback,
    running,
    watch,
)
from support import SHARED, crawl
from truths import disagreements

SCRIPTS = SHARED / "wordpress"
CLASSIC, BLOCK = "theme=twentytwentyone", "theme=twentytwentythree"
PER_PAGE, SAMPLED, EXCERPT_WORDS = 10, 3, 55
REFUSE_API = """<?php add_filter('rest_authentication_errors',
    fn() => new WP_Error('closed', 'Not here.', ['status' => 401]));"""
# The theme declares these two, but is set to the system's font.
USE_FONTS = """<?php add_action('wp_head', fn() => print(
    '<style>h1 { font-family: Source Serif Pro } p { font-family: DM Sans }</style>'), 99);"""
# wget would make 1,200 requests. It gets every post, and a few of each kind of copy and listing.
FEW_COPIES = (
    r"oembed|(\?p=|replytocom=|/v2/[a-z]+/)[0-9]*([0-8]|[0-8]9)$|/(tag|category|author)/[b-z]"
    r"|/[0-9]{2}/[a-x][^/]*/feed/|/20[0-9]{2}/(0[2-9]|1[0-2])/$"
)


class WordPress(Instance):
    """One address of the instance. All addresses share its database."""

    steps = ("php", SCRIPTS / "blog.php")

    @contextmanager
    def requests(self):
        """Gives a list, which has the requests of the block once that has ended."""
        (log := self.folder / "access.log").write_text("")
        yield (lines := [])
        lines += log.read_text().splitlines()


@pytest.fixture(scope="module")
def at_root():
    bring_up_loopback()
    # The path of the database's socket must be short, and pytest's folders are not.
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "wp")
        words = [SCRIPTS / "wordpress.sh", "127.0.1.1", "8080", folder]
        with running(words, (folder / "ready").exists):
            yield WordPress(folder, "http://127.0.1.1:8080/")


@pytest.fixture(scope="module")
def in_folder(at_root):
    site = WordPress(at_root.folder, "http://127.0.1.2:8080/notes/")
    words = ["php", "-S", "127.0.1.2:8080", "-t", "/usr/share/wordpress", SCRIPTS / "serve.php"]
    log = site.folder / "folder.log"
    with (
        log.open("w") as file,
        running(words, lambda: "started" in log.read_text(), env=site.environment, stderr=file),
    ):
        yield site


def feed_cells(posts):
    dates = [datetime.fromisoformat(post["date"]) for post in posts]
    titles = ["Protected: " * post["protected"] + post["title"] for post in posts]
    authors = Counter(post["author"] for post in posts)
    return {
        "feed_entry_count": len(posts),
        "feed_mean_gap_days": (dates[0] - dates[-1]) / timedelta(days=len(dates) - 1),
        "feed_title_mean_chars": mean(map(len, titles)),
        "feed_author_count": len(authors),
        "feed_top_author_share": max(authors.values()) / len(posts),
        "feed_category_count": len(
            {n for post in posts for n in post["categories"] + post["tags"]}
        ),
        "comment_entry_mean_comments": mean(len(post["comments"]) for post in posts),
    }


def post_cells(posts):
    readers = [c["author"] for post in posts for c in post["comments"] if c["type"] == "comment"]
    return {
        "post_sampled_count": len(posts),
        "post_mean_words": mean(post["words"] for post in posts),
        "post_mean_paragraphs": mean(post["html"].count("<p>") for post in posts),
        "post_mean_images": mean(post["html"].count("<img") for post in posts),
        "comment_post_mean_comments": len(readers) / len(posts),
        "comment_post_commenter_count": len(set(readers)),
    }


def comments_feed_cells(posts):
    comments = (comment for post in posts for comment in post["comments"])
    newest = sorted(comments, key=lambda comment: comment["date"])[-PER_PAGE:]
    readers = Counter(comment["author"] for comment in newest if comment["type"] == "comment")
    assert readers.total() < len(newest), "no pingback is in the feed"
    return {
        "comment_feed_entry_count": len(newest),
        "comment_feed_commenter_count": len(readers),
        "comment_feed_top_commenter_share": max(readers.values()) / readers.total(),
    }


def set_up_cells(result, truth, options):
    """The classic theme has a sidebar and each post's topics, and the block theme a menu."""
    posts, has_excerpts = truth["posts"], "excerpts=1" in options
    listed = [post for n, post in enumerate(posts) if n < PER_PAGE or post["sticky"]]
    if CLASSIC in options:
        categories = truth["categories"]
        fetched = b"".join(body for _, body in result.records()).decode()
        tags = [name for name in truth["tags"] if f'rel="tag">{name}<' in fetched]
    else:
        categories = {name for post in posts[:SAMPLED] for name in post["categories"]}
        tags = {name for post in posts[:SAMPLED] for name in post["tags"]}
    cut = [post["words"] > EXCERPT_WORDS and not post["protected"] for post in posts[:PER_PAGE]]
    return {
        "feed_is_full_text": not has_excerpts,
        "feed_cut_off_share": mean(cut) if has_excerpts else 0,
        "link_has_about": BLOCK in options,
        "link_has_archive": CLASSIC in options,
        "link_has_next_page": True,
        "post_listed_count": len(listed),
        "topic_category_count": len(categories),
        "topic_tag_count": len(tags),
        "topic_page_mean_posts": PER_PAGE,
    }


def assert_agrees(result, truth, options):
    (row,) = result.rows.values()
    posts = truth["posts"]
    words = {name: truth[name] for name in ("generator", "language")}
    words |= {"feed_status": "ok", "comment_system": "native"}
    assert {name: row[name] for name in words} == words
    numbers = {
        **feed_cells(posts[:PER_PAGE]),
        **post_cells(posts[:SAMPLED]),
        **comments_feed_cells(posts),
        **set_up_cells(result, truth, options),
    }
    found = {name: float(row[name]) if row[name] else None for name in numbers}
    assert found == pytest.approx({name: float(n) for name, n in numbers.items()}, rel=1e-5)
    age = datetime.fromisoformat(row["captured_at"]) - datetime.fromisoformat(posts[0]["date"])
    assert float(row["feed_last_post_age_days"]) == pytest.approx(age / timedelta(1), abs=1e-4)
    age = datetime.fromisoformat(row["captured_at"]) - datetime.fromisoformat(posts[-1]["date"])
    assert float(row["lifetime_first_post_age_days"]) == pytest.approx(age / timedelta(1), abs=1e-3)
    assert row["lifetime_post_count"] == str(len(posts))
    return row


def assert_harvests(site, out, options, *, fetches_pages=False, has_api=True, requests=30):
    """The row, then the posts by `--text-only`, and then with their pages."""
    truth, does_all = site.truth(), os.environ.get("WORDPRESS_HARVESTS") == "all"
    with site.requests() as of_row:
        row = assert_agrees(crawl(out, [site.url]), truth, options)
    assert len(of_row) <= 16
    if has_api:
        with site.requests() as of_texts:
            result = crawl(out, None, spider="posts", text_only=1)
        assert_whole(result, site, truth, with_pingbacks=False)
        # One run does both, and then reads robots.txt once.
        assert len(of_row) + sum("/robots.txt" not in line for line in of_texts) <= requests
    if fetches_pages or does_all:
        posts = assert_whole(crawl(out, None, spider="posts"), site, truth)
        assert {post.text_source for post in posts if post.text} == {"page"}
    return row


@contextmanager
def plugin(site, code):
    path = site.folder / "content/mu-plugins/test.php"
    path.parent.mkdir(exist_ok=True)
    path.write_text(code)
    try:
        yield
    finally:
        path.unlink()


def captures(result, url):
    return [
        body
        for record, body in result.records()
        if record.rec_type == "response" and record.rec_headers["WARC-Target-URI"] == url
    ]


@pytest.mark.parametrize(
    ("place", "options"),
    [
        ("at_root", [CLASSIC]),
        ("at_root", [BLOCK, "excerpts=1"]),
        ("at_root", [CLASSIC, "plain=1", "excerpts=1"]),
        ("in_folder", [BLOCK, "plain=1"]),
        ("in_folder", [CLASSIC, "permalinks=/%25postname%25/"]),
    ],
    ids=str,
)
def test_a_set_up(request, out, place, options, chromium, epubcheck, hugo):
    site = request.getfixturevalue(place)
    site.do("configure", *options)
    row = assert_harvests(site, out, options, fetches_pages=options == [CLASSIC])
    assert (row["url"], row["lifetime_source"]) == (site.url, "api")
    assert_hugo_keeps_every_url(out, site, hugo)
    if options == [CLASSIC]:
        assert_makes_a_valid_book(out, site, epubcheck)
        assert_makes_an_offline_site(out, site, chromium)


@pytest.mark.parametrize(
    ("place", "options"),
    [("at_root", [CLASSIC]), ("in_folder", [BLOCK, "plain=1", "excerpts=1"])],
    ids=str,
)
def test_with_the_api_refused(request, out, place, options):
    site = request.getfixturevalue(place)
    site.do("configure", *options)
    with plugin(site, REFUSE_API):
        row = assert_harvests(site, out, options, fetches_pages=True, has_api=False)
    assert row["lifetime_source"] == "sitemap"


@pytest.mark.parametrize("options", [[], ["-kE"]], ids=str)
def test_a_mirror_by_wget_imports_to_all_posts_and_comments(at_root, wget, out, options):
    at_root.do("configure", CLASSIC)
    mirror, truth = out.with_name("mirror"), at_root.truth()
    words = [wget, "--no-config", "--no-proxy", "-qm", *options, "--reject-regex", FEW_COPIES]
    subprocess.run([*words, "-P", mirror, at_root.url], check=False)  # some links are dead
    names = [path.name for path in mirror.rglob("*")]
    assert all(any(copy in name for name in names) for copy in ("?p=", "?replytocom=", "feed"))

    assert import_saved_pages(out, [mirror], at_root.url).posts == len(truth["posts"]) == 120
    with Index(out) as index:
        assert disagreements(list(stored_posts(index)), truth) == []


def test_the_app_replays_a_harvested_post_with_its_image_and_fonts(at_root, chromium, out):
    at_root.do("configure", BLOCK)
    url = next(k["url"] for k in at_root.truth()["posts"] if "<img" in k["html"])
    with plugin(at_root, USE_FONTS):
        assert url in crawl(out, [at_root.url], spider="posts", assets=1, max_posts=4).harvested
    (at_root.folder / "access.log").write_text("")
    with served_in_process(out) as app, chromium_window(chromium) as window:
        tab = window.new_page()
        tab.goto(f"{app.url}capture?url={quote(url)}")
        image = tab.frame_locator("iframe").get_by_alt_text("The valley").first
        image.scroll_into_view_if_needed()
        expect(image).to_have_js_property("naturalWidth", 640)
        fonts = "document.fonts.ready.then(all => [...all].map(font => font.status))"
        assert [k for k in tab.frames[1].evaluate(fonts) if k != "unloaded"] == ["loaded"] * 2
    assert (at_root.folder / "access.log").read_text() == ""


def test_watch_follows_a_post_an_edit_and_a_comment(at_root, out):
    site, options = at_root, [BLOCK]
    site.do("configure", *options)
    crawl(out, [site.url])

    site.do("publish")
    summary, result = watch(out)
    assert (summary["new_posts"], summary["edited_posts"]) == (1, 0)
    assert_agrees(result, truth := site.truth(), options)
    new, older = truth["posts"][:2]
    assert captures(result, new["url"])

    site.do("edit", older["id"])
    summary, result = watch(out)
    assert (summary["new_posts"], summary["edited_posts"]) == (0, 1)
    assert_agrees(result, site.truth(), options)
    assert {b"Correction:" in body for body in captures(result, older["url"])} == {False, True}

    site.do("comment", new["id"])
    summary, result = watch(out)
    assert (summary["new_posts"], summary["edited_posts"]) == (0, 0)
    assert_agrees(result, site.truth(), options)

    summary, _ = watch(out)
    assert (summary["new_posts"], summary["edited_posts"], summary["measured"]) == (0, 0, 0)


# These come late, since `configure` cannot take a static front page back.
@pytest.mark.parametrize(
    ("place", "options", "posts_page"),
    [("at_root", [BLOCK], "blog"), ("in_folder", [CLASSIC, "plain=1"], "?page_id=")],
    ids=str,
)
def test_a_static_front_page_leads_to_the_posts(request, out, place, options, posts_page):
    site = request.getfixturevalue(place)
    site.do("configure", "front=1", *options)
    row = assert_harvests(site, out, options, requests=31)  # the front page is one more
    assert row["url"].startswith(site.url + posts_page)


# After the rows, since the sidebar links to the posts that have the latest comments.
def test_a_new_comment_on_an_old_post_is_picked_up(at_root, out):
    site = at_root
    site.do("configure", CLASSIC)
    crawl(out, [site.url], spider="posts", text_only=1)
    old = [post["id"] for post in site.truth()["posts"][-2:]]

    site.do("comment", old[0])
    with site.requests() as requests:
        result = crawl(out, None, spider="posts", text_only=1)
    assert_whole(result, site, site.truth(), with_pingbacks=False)
    assert "api" in {k["text_source"] for k in assert_makes_a_dataset(out, site.truth())}
    assert len(requests) <= 15

    site.do("comment", old[1])
    assert_whole(watch(out)[1], site, site.truth(), with_pingbacks=False)
