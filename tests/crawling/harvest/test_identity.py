"""A post is there once and whole, with one id: through moves, twins, traps and further pages."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from blogquality import open_collection
from blogquality.demo.server import Reply
from blogquality.storage.merging import merge

from support import html, prose, redirect, rss

FEED = '<link rel="alternate" type="application/rss+xml" href="/feed">'


def day(n):
    return datetime(2024, 3, 1, 8, tzinfo=UTC) + timedelta(days=n)


def post(n, text=None, title=None, head="", date=None):
    title, text = title or f"Entry {n}", text or f"<p>{prose(n, 80)}</p>"
    time = f'<time class="published" datetime="{(date or day(n)).isoformat()}">then</time>'
    body = f'<article class="h-entry"><h1>{title}</h1>{time}<div class="entry-content">{text}</div>'
    return html(body + "</article>", f"<title>{title}</title>{head}")


def listing(paths, more=""):
    rows = (f'<article><h2><a href="{k}">Entry {n}</a></h2></article>' for n, k in paths.items())
    return html(f"<main>{''.join(rows)}</main>{more}", FEED)


def sitemap(site, paths):
    rows = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{rows}</urlset>".encode(), "application/xml")


def publish(site, scheme="/posts/entry-{}/", count=6, notes=()):
    """A blog whose feed has the newest three posts, and notes without a link."""
    paths = {n: scheme.format(n) for n in reversed(range(count))}
    entries = [
        {"title": f"Entry {n}", "link": site.url + paths[n], "pubDate": format_datetime(day(n))}
        for n in list(paths)[:3]
    ]
    site.pages = {path: post(n) for n, path in paths.items()}
    site.pages |= {"/": listing(paths), "/sitemap.xml": sitemap(site, paths.values())}
    site.pages["/feed"] = rss(*entries, *notes, link=site.url + "/")
    return paths


def ids(result):
    with open_collection(result.out) as collection:
        posts = list(collection.posts())
    found = {(post.title, post.published_on): post.id for post in posts}
    assert len(posts) == len(found) == len(set(found.values()) - {None})
    return found


def note(n, text):
    return {"description": text, "pubDate": format_datetime(day(n)), "guid": f"urn:note:{n}"}


def test_ids_outlast_edits_replays_and_merges_even_without_a_link(fake, out, tmp_path):
    notes = [note(11, "Rain."), note(10, "Sun."), note(9, "Rain.")]
    publish(site := fake.host(), notes=notes[1:])
    before = ids(fake.harvest(out, [site]))
    publish(site, count=7, notes=[notes[0], note(10, "Sun at last."), notes[2]])
    after = ids(fake.harvest(out, [site]))
    assert (len(before), len(after)) == (8, 10)
    assert before.items() <= after.items()
    with fake.offline():
        assert ids(fake.crawl(tmp_path / "again", None, replay=out)) == after
    other = fake.harvest(tmp_path / "other", [site])
    merge([out], other.out)
    assert ids(other) == after


@pytest.mark.parametrize(
    ("scheme", "redirects", "watches"),
    [
        ("/posts/entry-{}/", True, True),
        ("/2024/03/e{}.html", False, False),
        ("/posts/entry-{}/", True, False),
    ],
)
def test_a_blog_that_changes_its_domain_goes_on(fake, out, scheme, redirects, watches):
    old_paths = publish(old := fake.host(), notes=[note(10, "Sun.")])
    before = ids(fake.harvest(out, [old]))
    paths = publish(new := fake.host(), scheme, 7, notes=[note(10, "Sun.")])
    old.pages = {k: redirect(new.url + k) for k in (old.pages if redirects else ["/"])}
    if watches:
        assert fake.watch(out)[0]["harvested_posts"]
    result = fake.harvest(out, [old])
    report = result.reports[old.url]
    assert (report["url"], report["saved"], report["failed"]) == (new.url + "/", "7", "0")
    assert report["certainty"] == "certain"
    after = ids(result)
    assert len(after) == 8
    assert before.items() <= after.items()
    assert result.posts[new.url + paths[0]].former_urls == [old.url + old_paths[0]]
    with open_collection(out) as collection:
        for site in (old, new):
            assert [k.blog for k in collection.posts(site.url)] == [new.url + "/"] * 8


def test_a_home_page_that_leads_to_another_blog_is_not_followed(fake, out):
    publish(old := fake.host())
    before = ids(fake.harvest(out, [old]))
    other = fake.host({"/": listing({n: f"/win/bonus-{n}/" for n in range(20, 26)})})
    other.pages |= {f"/win/bonus-{n}/": post(n) for n in range(20, 26)}
    old.pages = {"/": redirect(other.url + "/")}
    assert ids(fake.harvest(out, [old])) == before


@pytest.mark.parametrize("redirects", [True, False])
def test_new_permalinks_keep_the_posts(fake, out, redirects):
    first = publish(site := fake.host())
    before = ids(fake.harvest(out, [site]))
    second = publish(site, "/b/{}-moss/")
    fake.harvest(out, [site])
    third = publish(site, "/2024/03/fern-{}/")
    for old, new in [(first, second), (second, third)] * redirects:
        site.pages |= {old[n]: redirect(new[n]) for n in old}
    result = fake.harvest(out, [site])
    assert ids(result) == before
    assert result.reports[site.url]["saved"] == "6"
    assert {url: k.former_urls for url, k in result.posts.items()} == {
        site.url + third[n]: [site.url + first[n], site.url + second[n]] for n in first
    }


def test_a_deleted_post_that_redirects_to_another_stays(fake, out):
    paths = publish(site := fake.host())
    before = ids(fake.harvest(out, [site]))
    site.pages[paths[5]] = redirect(paths[4])
    feed = site.pages["/feed"]
    feed.body = feed.body.replace(b"<pubDate>", b"<description>Edited.</description><pubDate>")
    assert ids(fake.harvest(out, [site])) == before


def test_twins_are_one_post_and_look_alikes_are_two(fake, out):
    paths = publish(site := fake.host())
    more = {path.replace("entry", "Entry"): post(n) for n, path in paths.items()}
    two = {"/posts/go/": post(20, title="Go"), "/posts/Go/": post(21, title="Go", date=day(20))}
    for n, text in enumerate(["<p>Rain.</p>", '<img src="photo.jpg">'] * 2):
        two[f"/posts/note-{n}/"] = post(30, text, title="Note")
    site.pages |= more | two
    site.pages["/"] = listing(dict(enumerate([*paths.values(), *two])))
    site.pages["/sitemap.xml"] = sitemap(site, [*more, *two])
    result = fake.harvest(out, [site])
    assert set(result.posts) == result.harvested == {site.url + k for k in (*paths.values(), *two)}
    assert not any(post.former_urls for post in result.posts.values())
    report = result.reports[site.url]
    assert (report["saved"], report["certainty"]) == ("12", "certain")


@pytest.mark.parametrize("trap", ["/posts/entry-{n}/?from={page}", "/posts/s{page}x/entry-{n}/"])
def test_endless_pages_of_the_same_posts_end_soon(fake, out, trap):
    paths = publish(site := fake.host())
    for page in range(1, 60):
        links = {n: trap.format(n=n, page=page) for n in paths} if page > 1 else paths
        older = f'<a rel="next" href="/page/{page + 1}/">Older posts</a>'
        site.pages[f"/page/{page}/" if page > 1 else "/"] = listing(links, older)
        site.pages |= {path: post(n) for n, path in links.items()}
    result = fake.harvest(out, [site])
    assert set(result.posts) == {site.url + path for path in paths.values()}
    assert result.reports[site.url]["saved"] == "6"
    assert len(site.hits) < 80


def test_split_posts_are_joined_and_series_are_not(fake, out):
    paths = publish(site := fake.host(), "/posts/entry-{}")
    split = {0: "{}/{}/", 1: "{}?page={}", 2: "{}_{}.html", 3: "{}/page/{}"}
    further = []
    for n, scheme in split.items():
        parts = [paths[n], *(scheme.format(paths[n], k) for k in (2, 3))]
        pager = " ".join(f'<a href="{url}">{k}</a>' for k, url in enumerate(parts, 1))
        further += parts[1:]
        for k, url in enumerate(parts):
            text = f'<p>{prose(f"{n} {k}", 60)}</p><div class="page-links">Pages: {pager}</div>'
            site.pages[url] = post(n, text, f"Entry {n}" + f" – Page {k + 1}" * bool(k))
    sequel = paths[4] + "_2.html"
    site.pages[paths[4]] = post(4, f'<p>{prose(4, 80)}</p><a rel="next" href="{sequel}">Next</a>')
    site.pages[sequel] = post(4, f"<p>{prose(40, 80)}</p>", "Entry 4, part 2")
    site.pages["/sitemap.xml"] = sitemap(site, [*further, sequel, *paths.values()])
    result = fake.harvest(out, [site])
    posts = result.posts
    assert set(posts) == result.harvested == {site.url + k for k in (*paths.values(), sequel)}
    assert result.reports[site.url]["saved"] == "7"
    for n in split:
        whole = posts[site.url + paths[n]]
        assert whole.text.split("\n") == [prose(f"{n} {k}", 60) for k in range(3)]
        assert whole.markdown == whole.text.replace("\n", "\n\n")
    assert prose(40, 80) not in posts[site.url + paths[4]].text


def test_standing_pages_are_told_by_the_blogs_posts(fake, out):
    paths = publish(site := fake.host(), "/entry-{}/")
    menu = '<header><nav><a href="/">Home</a><a href="/work-with-me/">Work</a></nav></header>'
    pages = {
        "/work-with-me/": Reply(post(20).body.replace(b"<body>", f"<body>{menu}".encode())),
        "/thanks/": post(21, head='<meta name="robots" content="noindex">'),
        "/unlisted/": post(22),
    }
    site.pages |= pages | {"/sitemap.xml": sitemap(site, [*paths.values(), *pages])}
    found = fake.harvest(out, [site]).harvested
    assert found == {site.url + path for path in (*paths.values(), "/unlisted/")}


def test_pages_that_hugo_puts_in_its_feed_are_no_posts(fake, out):
    paths = publish(site := fake.host(), count=11)
    pages = {20: "/photos/", 21: "/moved-here/"}
    entries = [{"title": f"Entry {n}", "link": site.url + k} for n, k in (paths | pages).items()]
    entries[-1]["category"] = "moss"
    feed = rss(*entries, link=site.url + "/")
    feed.body = feed.body.replace(b"<channel>", b"<channel><generator>Hugo</generator>")
    site.pages |= {path: post(n) for n, path in pages.items()} | {"/feed": feed}
    site.pages["/sitemap.xml"] = sitemap(site, (paths | pages).values())
    assert set(fake.harvest(out, [site]).posts) == {
        site.url + k for k in (*paths.values(), pages[21])
    }
