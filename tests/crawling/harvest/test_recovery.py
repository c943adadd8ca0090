"""Harvest generated blogs from a fake web archive."""

import os
import re
import shlex
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

from blogquality import PostPipeline
from blogquality.api.archives import import_saved_pages
from blogquality.demo.server import Endpoint, Reply
from blogquality.demo.writing import Habits, write_posts
from blogquality.storage.harvests import NO_CAPTURE
from blogquality.storage.index.named_blogs import home_title
from blogquality.storage.index.posts import stored_posts
from blogquality.storage.index.store import Index
from blogquality.utils.options import called_from

from browsing import served_in_process, texts
from fakearchive import PASS, FakeArchive
from harvesting import counts, publish
from support import NOW, crawl, html, prose, read_csv, redirect, reused_database

THEN = NOW - timedelta(days=900)
LATER, LAST = THEN + timedelta(days=300), THEN + timedelta(days=600)
SPAM = "Online casino bonus: free spins, slots, poker, roulette and jackpot bets. " * 30
PARKED = Reply(b"<!DOCTYPE html><title>For sale</title><p>Buy this domain")


def casino(name):
    head = f"<title>Best casino {name} | Lucky</title><meta property=og:type content=article>"
    body = f"<article class=win><h1>Best casino {name}</h1><p>{SPAM}</p></article>"
    return Reply(f"<!DOCTYPE html>{head}<body>{body}</body>".encode())


def written(count, newest=THEN):
    return write_posts("x", "en", newest - timedelta(days=1), Habits(posts=count))


def capture(archive, site, when, only=None, without=()):
    """Have the archive take the site's pages as they are now, less the paths in `without`."""
    for path, page in site.pages.items():
        if (only is None or path in only) and path not in without and "wp-json" not in path:
            reply = page.respond({}) if isinstance(page, Endpoint) else page
            archive.add(site.url + path, when, reply)


def paths(site, truth):
    return [url.removeprefix(site.url) for url in truth]


def failures(out):
    return {row["url"]: row["detail"] for row in read_csv(out / "harvest-failures.csv")}


def stored_text(result):
    return b" ".join(body for record, body in result.records() if record.rec_type == "response")


@pytest.fixture
def archive(fake):
    return FakeArchive(fake)


@pytest.mark.parametrize("engine", ["wordpress", "blogger", "pelican"])
def test_a_blog_comes_back_at_about_a_request_a_post(fake, archive, out, engine):
    truth = publish(site := fake.host(), engine, written(24))
    capture(archive, site, THEN)
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url: post.title for url, post in result.posts.items()} == {
        url: post.title for url, post in truth.items()
    }
    assert {post.captured_at for post in result.posts.values()} == {THEN.replace(microsecond=0)}
    assert counts(result, site)[:3] == ("24", "24", "0")
    assert (result.rows[site.url]["title"], result.rows[site.url]["site_status"]) == ("A blog", "")
    assert not site.hits and len(archive.queries) == 1
    assert len(archive.replays) <= 24 + 7
    assert not failures(out)
    result.assert_valid_warc()


def test_a_second_run_asks_for_nothing(fake, archive, out):
    publish(site := fake.host(), "hugo", written(12))
    capture(archive, site, THEN)
    first = counts(fake.harvest(out, [site], archive=archive.url), site)
    before = len(archive.site.hits)
    assert counts(fake.harvest(out, [site], archive=archive.url), site) == first
    assert len(archive.site.hits) == before


def test_what_came_after_the_end_stays_out(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(14))
    capture(archive, site, THEN)
    for path in ["/", *paths(site, truth)[::2], "/2026/01/new-slots/"]:
        archive.add(site.url + path, LATER, casino(path))
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts.keys() == truth.keys() and b"casino" not in stored_text(result)
    report = result.reports[site.url]
    assert (report["ending"], report["ended_on"]) == ("hijacked", f"{LATER:%Y-%m-%d}")
    assert result.rows[site.url]["site_status"] == "hijacked"
    assert f"hijacked by {LATER:%Y-%m-%d}" in result.stdout


def test_until_overrides_the_end(fake, archive, out):
    posts = written(12)
    early = publish(site := fake.host(), "hugo", posts[6:])
    capture(archive, site, posts[6].date + timedelta(minutes=1))
    truth = publish(site, "hugo", posts)
    capture(archive, site, THEN)
    until = f"{posts[6].date + timedelta(minutes=2):%FT%T}"
    assert fake.harvest(out, [site], archive=archive.url, until=until).posts.keys() == early.keys()
    assert fake.harvest(out, [site], archive=archive.url).posts.keys() == truth.keys()
    assert len(archive.queries) == 1


@pytest.mark.parametrize("untils", [(None, LAST), (LAST, None), (LAST, THEN)])
def test_another_until_does_not_mix_two_blogs(fake, archive, out, untils):
    publish(site := fake.host(), "wordpress", written(5))
    capture(archive, site, THEN)
    publish(site, "hugo", write_posts("z", "de", LAST, Habits(posts=5)))
    site.pages = {
        k: replace(v, body=v.body.replace(b"A blog", b"Neu")) for k, v in site.pages.items()
    }
    capture(archive, site, LAST)
    options = [{"until": f"{at:%F}"} if at else {} for at in untils]
    first = fake.harvest(out, [site], archive=archive.url, **options[0])
    posts, title = first.posts, first.rows[site.url]["title"]
    second = fake.harvest(out, [site], archive=archive.url, **options[1])
    assert "outside the time now chosen" in second.reports[site.url]["detail"]
    assert len(posts) == 5 and (second.posts, second.rows[site.url]["title"]) == (posts, title)
    again = fake.harvest(out, [site], archive=archive.url, **options[0])
    assert counts(again, site)[:3] == ("5", "5", "0")


def spoilt(site, path, other):
    """What may come to stand at a post's URL, by name."""
    page = site.pages[path]
    emptied = re.sub(rb"(?s)<p>.*</p></div>", b"</div>", page.body, count=1)
    missing = re.sub(rb"(?s)<article>.*</article>", b"<h1>Page not found</h1>", page.body)
    return {
        "casino": casino(path),
        "parked": PARKED,
        "emptied": replace(page, body=emptied),
        "soft 404": replace(page, body=re.sub(rb"<title>[^<]*", b"<title>Not found", missing)),
        "redirected": redirect("/"),
        "gone": Reply(status=404),
        "another post": replace(other, body=other.body + b" "),
    }


@pytest.mark.parametrize("home_is_seen_again", [True, False])
def test_single_posts_come_back_as_they_were_before_they_were_spoilt(
    fake, archive, out, home_is_seen_again
):
    strange = write_posts("z", "de", LATER, Habits(posts=1))
    (url,) = publish(site := fake.host(), "hugo", strange)
    other = site.pages[url.removeprefix(site.url)]
    truth = publish(site, "hugo", written(28))
    capture(archive, site, THEN)
    for n, path in enumerate(paths(site, truth)[-7:]):
        archive.add(site.url + path, LATER, list(spoilt(site, path, other).values())[n])
    archive.add(site.url + "/posts/99/", LATER, casino("new"))
    if home_is_seen_again:
        capture(archive, site, LAST, only=["/"])
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url: (post.title, post.text.split("\n")) for url, post in result.posts.items()} == {
        url: (post.title, list(post.paragraphs)) for url, post in truth.items()
    }
    assert b"casino" not in stored_text(result) and counts(result, site)[:3] == ("28", "28", "0")


def test_the_last_edit_before_a_post_was_overwritten_is_found_by_bisection(fake, archive, out):
    posts = written(6)
    url = next(iter(publish(site := fake.host(), "hugo", posts)))
    path, text = url.removeprefix(site.url), posts[0].paragraphs
    capture(archive, site, THEN)
    for day in range(1, 61):
        publish(site, "hugo", [replace(posts[0], paragraphs=(*text, f"Edit {day}."))])
        archive.add(url, THEN + timedelta(day), site.pages[path] if day <= 23 else casino(day))
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts[url].text.endswith("Edit 23.")
    assert sum(asked == url for asked, _ in archive.replays) <= 9
    with reused_database(), Index(out) as index:
        then = {k.url: k for k in stored_posts(index, until=THEN + timedelta(hours=1))}
    assert then[url].text.split("\n") == list(text)


@pytest.mark.parametrize("share", [0, 0.04, 0.5])
def test_a_text_that_is_overwritten_under_its_own_title_comes_back(fake, archive, out, share):
    posts, others = written(24), write_posts("z", "de", THEN, Habits(posts=40))
    truth = publish(site := fake.host(), "hugo", posts)
    capture(archive, site, THEN)
    strange = " ".join(text for other in others for text in other.paragraphs)
    for n in range(24 - round(24 * share), 24):
        new = [strange[n * 999 + k * 50 :][: len(v)] for k, v in enumerate(posts[n].paragraphs)]
        posts[n] = replace(posts[n], paragraphs=tuple(new))
    publish(site, "hugo", posts, extra="<footer>Now with a footer</footer>")
    capture(archive, site, LATER, only=["/", *paths(site, truth)])
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url: post.text.split("\n") for url, post in result.posts.items()} == {
        url: list(post.paragraphs) for url, post in truth.items()
    }
    assert share > 0.1 or len(archive.replays) + len(archive.queries) <= 2 * 24


def test_old_feeds_give_the_posts_whose_pages_were_never_captured(fake, archive, out):
    posts, site = written(40), fake.host()
    for n in range(40):
        truth = publish(site, "hexo", posts[39 - n :], without=["sitemap"])
        capture(archive, site, posts[39 - n].date + timedelta(minutes=1), only=["/atom.xml"])
    capture(archive, site, THEN, without=paths(site, truth)[::2])
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts.keys() == truth.keys() == result.harvested
    assert counts(result, site)[:3] == ("40", "40", "0")
    assert len(archive.replays) + len(archive.queries) <= 1.5 * 40


def test_an_entry_that_was_edited_and_then_deleted_comes_in_its_last_version(fake, archive, out):
    posts, site = written(14), fake.host()
    edited = replace(posts[9], paragraphs=(*posts[9].paragraphs, "PS"))
    stages = [posts[9:], [posts[8], edited, *posts[10:]], [*posts[5:9], *posts[10:]]]
    truth = {}
    for n, stage in enumerate([*stages, [*posts[3:9], *posts[10:]]]):
        truth |= publish(site, "hexo", stage)
        capture(archive, site, THEN + timedelta(n), only=["/", "/atom.xml"])
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts.keys() == truth.keys()
    assert [k.title for k in result.posts.values() if k.text.endswith("PS")] == [edited.title]
    with reused_database(), Index(out) as index:
        then = list(stored_posts(index, until=THEN + timedelta(hours=1)))
    assert {k.title for k in then} == {k.title for k in stages[0]}
    assert {k.captured_at for k in then} == {THEN.replace(microsecond=0)}


def test_backdated_posts_leave_no_gap_between_old_feeds(fake, archive, out):
    posts, site, truth = written(7), fake.host(), {}
    for n, stage in enumerate([posts[5:], posts[1:5], posts[:1]]):
        truth |= publish(site, "hexo", stage)
        capture(archive, site, THEN + timedelta(n), only=["/atom.xml"])
    capture(archive, site, THEN + timedelta(2))
    assert fake.harvest(out, [site], archive=archive.url).harvested == truth.keys()


def test_a_post_that_was_in_the_feed_for_a_while_is_found_by_the_feeds_size(fake, archive, out):
    posts, site, truth = written(9), fake.host(), {}
    stages = [posts[5:], posts[4:], posts[2:], [posts[2], *posts[4:]], [*posts[:3], *posts[4:]]]
    for n, stage in enumerate(stages):
        truth |= publish(site, "hexo", stage)
        capture(archive, site, THEN + timedelta(n), only=["/", "/atom.xml"])
    assert fake.harvest(out, [site], archive=archive.url).harvested == truth.keys()


def test_a_post_whose_only_capture_is_spam_comes_from_its_entry(web, out):
    class Stamp(PostPipeline):
        def process_post(self, post):
            post.extra["words"] = len(post.text.split())
            return post

    archive, truth = FakeArchive(web), publish(site := web.host(), "hugo", written(8))
    capture(archive, site, THEN, without=paths(site, truth)[:1])
    archive.add(url := next(iter(truth)), THEN, casino("here"))
    result = crawl(out, [site], spider="posts", archive=archive.url, ITEM_PIPELINES={Stamp: 500})
    assert result.posts[url].extra == {"words": len(result.posts[url].text.split())}
    assert (result.posts[url].title, result.posts[url].text_source) == (truth[url].title, "feed")
    assert counts(result, site)[:3] == ("8", "8", "0")


def test_the_report_names_the_posts_that_have_no_capture(fake, archive, out):
    truth = publish(site := fake.host(), "jekyll", written(30), without=["sitemap"])
    lost = paths(site, truth)[-3:]
    capture(archive, site, THEN, without=[*lost, "/page2/"])
    result = fake.harvest(out, [site], archive=archive.url)
    assert failures(out) == {site.url + path: NO_CAPTURE for path in lost}
    assert counts(result, site) == ("30", "27", "3", "unsure")
    assert {url for url, _ in archive.replays}.isdisjoint(failures(out))


def test_a_two_line_post_comes_back_because_a_list_shows_it(fake, archive, out):
    posts = written(30)
    posts[-1] = replace(posts[-1], paragraphs=("Back soon.",), comments=())
    truth = publish(site := fake.host(), "jekyll", posts)
    page = site.pages[path := paths(site, truth)[-1]]
    bare = re.sub(rb"(?s)<meta property.*?>|<script.*?</script>", b"", page.body)
    site.pages[path] = replace(page, body=bare)
    capture(archive, site, THEN)
    assert fake.harvest(out, [site], archive=archive.url).harvested == truth.keys()


def test_a_post_that_only_a_date_archive_names_is_reported(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(24), without=["sitemap", "/page/"])
    *_, kept, lost = paths(site, truth)
    capture(archive, site, THEN, only=["/", *paths(site, truth)[:-1]])
    month = "".join(f'<article><h2><a href="{k}">A post</a></h2></article>' for k in (kept, lost))
    archive.add(site.url + lost[:9], THEN, html(month))
    fake.harvest(out, [site], archive=archive.url)
    assert failures(out) == {site.url + lost: NO_CAPTURE}


def test_other_pages_cost_no_request_unless_only_a_copy_has_the_post(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(14))
    *_, one, other = paths(site, truth)
    capture(archive, site, THEN, without=[other])
    ends = ["?replytocom=4", "?utm_source=x", "print/", "feed/", "photo/", "?share=twitter"]
    needless = [*(one + end for end in ends), "/2020/05/", "/tag/moss/", "/author/ada/"]
    for path in needless:
        archive.add(site.url + path, THEN, replace(site.pages[one], body=path.encode()))
    archive.add(site.url + other + "?replytocom=7", THEN, site.pages[other])
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url.removeprefix(site.url) for url, _ in archive.replays}.isdisjoint(needless)
    assert result.posts.keys() == truth.keys()
    assert counts(result, site)[:3] == ("14", "14", "0")


@pytest.mark.parametrize("lacking", [["/"], ["/feed/"], ["/", "/feed/"]], ids=" ".join)
def test_a_blog_needs_neither_its_home_page_nor_its_feed(fake, archive, out, lacking):
    truth = publish(site := fake.host(), "wordpress", written(12))
    capture(archive, site, THEN, without=lacking)
    result = fake.harvest(out, [site], archive=archive.url)
    assert {url: len(post.comments) for url, post in result.posts.items()} == {
        url: len(post.comments) for url, post in truth.items()
    }
    assert counts(result, site)[:3] == ("12", "12", "0") and not failures(out)
    assert bool(result.rows) == ("/" not in lacking)
    with reused_database(), Index(out) as index:
        assert home_title(index, f"{site.url}/") == "A blog"


def test_the_app_lists_the_posts_of_a_blog_that_has_no_row(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(3))
    capture(archive, site, THEN, without=["/"])
    fake.harvest(out, [site], archive=archive.url)
    with served_in_process(out) as app:
        page = app.get(f"/blog?url={site.url}/")
    assert texts(page, "#posts li a") == [post.title for post in truth.values()]


def test_an_imported_blog_and_its_recovery_under_another_spelling_are_one(
    fake, archive, out, tmp_path
):
    site = SimpleNamespace(url="https://www.moss.test")
    truth = publish(site, "hugo", written(4))
    lost = paths(site, truth)[0]
    (file := tmp_path / f"saved{lost}index.html").parent.mkdir(parents=True)
    file.write_bytes(site.pages[lost].body)
    import_saved_pages(out, [tmp_path / "saved"], "http://moss.test/")
    capture(archive, site, THEN, only=["/", *paths(site, truth)[1:]])
    posts = fake.harvest(out, [site.url], archive=archive.url).posts
    assert [post.blog for post in posts.values()] == [f"{site.url}/"] * 4


@pytest.mark.parametrize("engine", ["hexo", "wordpress"])
def test_an_archive_fills_an_imported_blog_in_and_replaces_nothing(
    fake, archive, out, tmp_path, engine
):
    posts = written(6)
    truth = publish(site := fake.host(), engine, posts)
    for path in paths(site, truth)[:3]:
        (file := tmp_path / f"saved{path}index.html").parent.mkdir(parents=True)
        file.write_bytes(site.pages[path].body)
        os.utime(file, (THEN.timestamp(), THEN.timestamp()))
    import_saved_pages(out, [tmp_path / "saved"], site.url)
    edited = [replace(k, title=f"{k.title} too", paragraphs=(*k.paragraphs, "PS")) for k in posts]
    publish(site, engine, edited)
    capture(archive, site, LATER, without=paths(site, truth)[:1])
    for _ in range(2):
        result = fake.harvest(out, [site], archive=archive.url, assets=1)
        now = [result.posts[url] for url in truth]
        assert [k.title for k in now] == [k.title for k in (*posts[:3], *edited[3:])]
        assert [k.text.endswith("PS") for k in now] == [False] * 3 + [True] * 3
        assert counts(result, site)[:3] == ("6", "6", "0")
        assert failures(out).keys().isdisjoint(truth)


def test_a_seed_may_be_one_of_the_posts(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(5))
    capture(archive, site, THEN)
    assert fake.harvest(out, [next(iter(truth))], archive=archive.url).posts.keys() == truth.keys()


def test_an_excluded_and_an_unknown_site_are_reported_and_asked_for_again(fake, archive, out):
    publish(excluded := fake.host(), "hugo", written(3))
    truth = publish(unknown := fake.host(), "hexo", written(3))
    capture(archive, excluded, THEN)
    archive.exclude(excluded.url)
    reports = fake.harvest(out, [excluded, unknown], archive=archive.url).reports
    assert reports[excluded.url]["detail"] == "blocked: the archive excludes this site"
    assert reports[unknown.url]["detail"].endswith("the archive has no capture of this site")
    capture(archive, unknown, THEN)
    assert fake.harvest(out, [excluded, unknown], archive=archive.url).posts.keys() == truth.keys()


def test_a_stopped_recovery_goes_on_within_the_index_and_within_the_posts(fake, out):
    archive = FakeArchive(fake, "wayback")
    truth = publish(site := fake.host(), "hugo", written(60))
    capture(archive, site, THEN)
    for passing in (1, 35):
        archive.faults = [PASS] * passing + [503] * 99
        fake.harvest(out, [site], archive=archive.url, status=1)
    archive.faults, before = [], len(archive.replays)
    assert fake.harvest(out, [site], archive=archive.url).harvested == truth.keys()
    assert len(archive.queries) == 2 and len(archive.replays) - before <= 60 - 25 + 2


def test_a_capped_recovery_goes_on_and_is_replayed(fake, archive, out, tmp_path):
    truth = publish(site := fake.host(), "ghost", written(20))
    capture(archive, site, THEN)
    capped = fake.harvest(out, [site], archive=archive.url, max_posts=4)
    assert counts(capped, site)[1::2] == ("4", "unfinished")
    posts = fake.harvest(out, [site], archive=archive.url).posts
    assert posts.keys() == truth.keys()
    with fake.offline():
        replayed = fake.crawl(tmp_path / "again", None, replay=out)
        again = fake.harvest(tmp_path / "again", [site], archive=archive.url)
    assert {k: v.text for k, v in replayed.posts.items()} == {k: v.text for k, v in posts.items()}
    assert counts(again, site)[:3] == ("20", "20", "0")
    assert again.rows[site.url]["site_status"] == ""


def with_images(posts):
    return [replace(k, paragraphs=(*k.paragraphs, f'<img src="/{k.number}.png">')) for k in posts]


def test_an_archive_fills_a_collection_in_and_replaces_nothing(fake, archive, out):
    posts = with_images(written(16))
    truth = publish(site := fake.host(), "hexo", posts)
    lost = paths(site, truth)[-2:]
    site.pages = {path: page for path, page in site.pages.items() if path not in lost}
    saved = fake.harvest(out, [site]).posts
    site.pages = {"/": Reply(b"Deleted", status=410)}
    fake.watch(out)
    edited = [replace(k, title=f"{k.title} too", paragraphs=(*k.paragraphs, "PS")) for k in posts]
    publish(site, "hexo", edited)
    site.pages |= {
        f"/{post.number}.png": Reply(b"PNG%d" % post.number, "image/png") for post in posts
    }
    capture(archive, site, NOW + timedelta(days=2))
    filled = fake.harvest(out, [site], archive=archive.url, assets=1)
    now = filled.posts
    assert now.keys() == truth.keys() and {url: now[url] for url in saved} == saved
    assert (filled.reports[site.url]["assets"], filled.rows[site.url]["site_status"]) == (
        "16",
        "dead",
    )
    assert sum(url in truth for url, _ in archive.replays) <= len(lost) + 2


def test_a_live_harvest_and_watch_leave_recovered_posts_alone(fake, archive, out):
    truth = publish(site := fake.host(), "wordpress", written(12))
    capture(archive, site, THEN, without=paths(site, truth)[:2])
    recovered = fake.harvest(out, [site], archive=archive.url).posts
    new = write_posts("new", "en", NOW, Habits(posts=2))
    kept = list(truth)[3]
    edited = replace(truth[kept], paragraphs=(*truth[kept].paragraphs, "PS"))
    added = publish(site, "wordpress", [*new, edited], without=["comments", "wp-json"])
    for _ in range(2):
        result = fake.harvest(out, [site], assets=1)
        assert counts(result, site)[:3] == ("14", "14", "0") and not failures(out)
    site.pages = {}
    posts = fake.watch(out)[1].posts
    assert posts.keys() == truth.keys() | added.keys()
    assert [url for url, post in recovered.items() if posts[url].text != post.text] == [kept]


def test_a_new_owner_gets_nothing_into_a_recovered_blog(fake, archive, out):
    truth = publish(site := fake.host(), "hugo", written(6))
    capture(archive, site, THEN)
    fake.harvest(out, [site], archive=archive.url)
    spam = [
        replace(post, title=f"Casino bonus {n}", paragraphs=(f"{SPAM} {n}",))
        for n, post in enumerate(written(9, NOW))
    ]
    publish(site, "hugo", spam)
    assert fake.harvest(out, [site]).reports[site.url]["ending"] == "hijacked"
    result = fake.watch(out)[1]
    assert {k: v.title for k, v in result.posts.items()} == {k: v.title for k, v in truth.items()}
    assert result.rows[site.url]["site_status"] == "hijacked"


def test_a_merge_keeps_the_live_row_and_has_the_posts_of_both(fake, archive, out, tmp_path, cli):
    posts = written(8)
    old = publish(site := fake.host(), "hexo", posts[2:])
    capture(archive, site, THEN)
    new = publish(site, "hexo", posts[:4])
    row = fake.harvest(out, [site]).rows[site.url]
    recovered = fake.harvest(tmp_path / "old", [site], archive=archive.url)
    cli("merge", out, tmp_path / "old", "--out", tmp_path / "both")
    both = replace(recovered, out=tmp_path / "both")
    assert both.posts.keys() == old.keys() | new.keys() and both.rows[site.url] == row


def test_a_split_post_and_a_moved_one_come_back_once(fake, archive, out):
    posts = written(5)
    truth = publish(site := fake.host(), "hexo", posts)
    split, moved = paths(site, truth)[:2]
    former = "/2015/01/01/" + moved.split("/")[-2] + "/"
    archive.add(site.url + former, THEN - timedelta(hours=9), site.pages[moved])
    archive.add(site.url + former, THEN, redirect(moved))
    first = site.pages[split].body.replace(b"</article>", b'<a href="2/">Next page</a></article>')
    publish(site, "hexo", [replace(posts[0], paragraphs=(prose(1, 80), "The end.")), *posts[1:]])
    archive.add(f"{site.url}{split}2/", THEN, site.pages[split])
    publish(site, "hexo", posts)
    site.pages[split] = Reply(first)
    capture(archive, site, THEN)
    result = fake.harvest(out, [site], archive=archive.url)
    assert result.posts.keys() == truth.keys() and counts(result, site)[:3] == ("5", "5", "0")
    assert result.posts[site.url + moved].former_urls == [site.url + former]
    text = result.posts[site.url + split].text
    assert text.startswith(posts[0].paragraphs[0]) and text.endswith("The end.")


@pytest.mark.parametrize("was_harvested", [False, True])
@pytest.mark.parametrize("fate", ["dead", "parked", "hijacked"])
def test_a_live_harvest_says_how_to_recover_a_blog_that_is_gone(
    fake, archive, out, fate, was_harvested
):
    truth = publish(site := fake.host(), "hugo", written(4))
    capture(archive, site, THEN)
    if was_harvested:
        assert "Wayback" not in fake.harvest(out, [site]).stdout
    home = {"dead": Reply(status=404), "parked": PARKED, "hijacked": casino("home")}[fate]
    site.pages = {"/": home} | dict.fromkeys(paths(site, truth), home)
    with called_from("blogquality harvest"):
        *command, folder = shlex.split(fake.harvest(out, [site]).stdout.splitlines()[-1])
    assert command == ["blogquality", "harvest", site.url, "--archive", "wayback", "--out"]
    recovered = fake.harvest(Path(folder), [site], archive=archive.url)
    assert recovered.posts.keys() == truth.keys()
    assert recovered.rows[site.url]["title"] == "A blog"


def test_a_whole_collection_is_recovered_with_the_seeds_that_were_dead(fake, archive, out):
    truth = publish(site := fake.host(), "hugo", written(3))
    capture(archive, site, THEN)
    site.pages = {}
    fake.harvest(out, [site])
    assert fake.harvest(out, None, archive=archive.url).posts.keys() == truth.keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": "2020"}, "is for a harvest from an archive"),
        ({"archive": "wayback", "until": "last May"}, "last May is no date"),
        ({"archive": "waybak"}, "waybak names no archive"),
    ],
)
def test_mistakes_are_named(fake, out, options, message):
    assert message in fake.harvest(out, [fake.host()], status=2, **options).stderr
    assert not out.exists()
