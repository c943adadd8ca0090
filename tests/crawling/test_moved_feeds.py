"""Feeds that are not where a seed or a link says: moved, on `localhost`, or spelled otherwise."""

import pytest

from blogquality.demo.server import Reply
from blogquality.extract.feeds.reader import parse_feed
from blogquality.platforms.recognition import Platforms
from blogquality.posts.listings.feeds import older_page_url
from blogquality.posts.listings.sitemaps import read_sitemap
from blogquality.sites import autodiscovery
from blogquality.sites.placeholder_hosts import is_placeholder, on_own_host

from fakeweb import FakeFetcher
from support import HOME, html, page, prose, redirect, rss, targets

SITE = HOME[:-1]
GONE, BUSY = ("unreachable", False), ("unreachable", True)


def link_to(href):
    return f'<link rel="alternate" type="application/rss+xml" href="{href}">'


def naming(href, body="", head=""):
    return html(body, link_to(href) + head)


def feed(home="/", site=SITE, posts=3):
    folder = home.rstrip("/")
    items = ({"title": f"Post {n}", "link": f"{site}{folder}/p/{n}/"} for n in range(posts))
    return rss(*items, link=site + home)


def found(pages, seed="/"):
    """The paths of the home page and the feed; or the rejection's cause, and if it may pass."""
    visit = FakeFetcher(pages).visit(SITE + seed)
    if rejection := visit.outcome.rejection:
        return rejection.cause.value, rejection.temporary
    blog = visit.blog()
    assert not (blog.feed and (visit.outcome.is_partial or visit.outcome.redirected_from))
    return blog.url.removeprefix(SITE), blog.feed_url.removeprefix(SITE)


FRONT = {"/": naming("/index.xml"), "/index.xml": feed()}
ENDS = {
    "404": Reply(status=404),
    "410": Reply(status=410),
    "soft 404": naming("/index.xml", "<h1>Page not found</h1>", "<title>404 Not Found</title>"),
    "the front page": FRONT["/"],
    "a bare page": html("We have a new site", ""),
    "text": Reply(b"No such feed", "text/plain"),
    "301": redirect("/"),
    "302": redirect("/", 302),
    "to an error page": redirect("/404.html", 302),
}
each_end = pytest.mark.parametrize("end", ENDS.values(), ids=ENDS)
FRONT["/404.html"] = ENDS["soft 404"]


@each_end
def test_the_home_page_names_the_new_feed(end):
    for old in (
        *("/feed.xml", "/feed/", "/rss", "/?feed=rss2", "/index.php?feed=atom", "/moss.xml"),
        *("/feeds/posts/default?alt=rss", "/feed_rss_created.xml", "/blog/feed.xml"),
    ):
        assert found(FRONT | {old: end}, old) == ("/", "/index.xml"), old


@each_end
@pytest.mark.parametrize(
    ("old", "home"),
    [
        ("/blog/feed.xml", "/blog/"),
        ("/blog?format=rss", "/blog"),
        ("/ada/rss/", "/ada/"),
        ("/~ada/feed.xml", "/~ada/"),
        ("/feed/@ada", "/@ada"),
        ("/rss/ada.xml", "/ada"),
        ("/ada.atom", "/ada"),
    ],
)
def test_a_folders_feed_is_sought_in_that_folder(end, old, home):
    new = home.rstrip("/") + "/new.xml"
    pages = FRONT | {old: end, home: naming(new), new: feed(home)}
    assert found(pages, old) == (home, new)
    assert found(pages | {home: Reply(status=503)}, old) == BUSY


@each_end
def test_a_dead_feed_does_not_become_the_front_page(end):
    for old, home in (
        ("/feed/@ada", "/@ada"),
        ("/ada/feed.xml", "/ada/"),
        ("/rss/ada.xml", "/ada"),
        ("/rss.php?user=ada", "/rss.php"),
        ("/recipes?format=rss", "/recipes"),
        ("/2020/01/a-post/feed/", "/2020/01/a-post/"),
    ):
        for there in ENDS.values():
            cause, _ = found(FRONT | {old: end, home: there}, old)
            assert cause in ("unreachable", "not_a_blog"), old


def test_only_a_feed_that_is_gone_is_sought():
    for seed, reply, expected in (
        ("/feed.xml", Reply(status=503), BUSY),
        ("/feed.xml", None, BUSY),
        ("/feed.xml", Reply(status=429), ("blocked", True)),
        ("/feed.xml", Reply(status=403), ("blocked", False)),
        ("/2020/01/a-post/", Reply(status=404), GONE),
        ("/blog/", Reply(status=404), GONE),
        ("/sitemap.xml", Reply(status=404), GONE),
    ):
        assert found(FRONT | {seed: [reply]}, seed) == expected


def test_where_the_search_for_a_moved_feed_ends():
    assert found({"/": html("A shop", "")}, "/feed.xml") == GONE
    assert found(FRONT | {"/blog/": Reply(status=403)}, "/blog/feed.xml") == GONE
    assert found(FRONT, "/news/feed.xml") == GONE
    assert found({"/": naming("/feed.xml")}, "/feed.xml") == ("/", "/feed.xml")
    journal = {"/journal/": naming("/journal/f"), "/journal/f": feed("/journal/")}
    moved = FRONT | journal | {"/blog/feed": redirect("/journal/")}
    assert found(moved, "/blog/feed") == ("/journal/", "/journal/f")
    front = {"/": html('<a href="/journal/">Journal</a>', "")}
    assert found(front | journal, "/old-feed.xml") == ("/journal/", "/journal/f")
    atom = {"/atom/": naming("/atom/index.xml"), "/atom/index.xml": feed("/atom/")}
    assert found(FRONT | atom, "/atom/") == ("/atom/", "/atom/index.xml")


def test_subscriptions_whose_feeds_have_moved(fake, out):
    sites = [fake.blog() for _ in range(3)]
    folder = fake.host({"/": naming("/index.xml"), "/ada/": naming("/ada/index.xml")})
    folder.pages |= {f"{k}index.xml": feed(k, folder.url) for k in ("/", "/ada/")}
    outlines = (
        f'xmlUrl="{sites[0].url}/old.rss.xml"',
        f'xmlUrl="{sites[1].url}/feed.xml" htmlUrl="{sites[1].url}/gone/"',
        f'xmlUrl="http://localhost:1313/index.xml" htmlUrl="{sites[2].url}/"',
        f'xmlUrl="{folder.url}/ada/feed.xml" htmlUrl="{folder.url}/"',
    )
    seeds = out.with_suffix(".opml")
    seeds.write_text(f"<opml><body>{''.join(f'<outline {k}/>' for k in outlines)}</body></opml>")
    rows = fake.crawl(out, seeds).rows.values()
    expected = [f"{site.url}/index.xml" for site in sites] + [f"{folder.url}/ada/index.xml"]
    assert [row["feed_url"] for row in rows] == expected


def small_blog(site, feed_url, feed_path="/index.xml", named=None, posts=3):
    site.pages["/"] = naming(feed_url, prose(site.url, 80))
    site.pages[feed_path] = feed(site=named or site.url, posts=posts)
    site.pages |= {f"/p/{n}/": naming(feed_url, f"<p>{prose(n, 200)}") for n in range(posts)}
    return site


def assert_checks_are_cheap(fake, out, site, feed_path):
    for _ in range(2):
        site.hits.clear()
        fake.watch(out)
        assert targets(site) == ["/robots.txt", feed_path, "/"]


@pytest.mark.parametrize("end", ["404", "soft 404", "301", "302"])
@pytest.mark.parametrize("seed", ["/", "/feed.xml"])
def test_watch_follows_a_feed_that_has_moved(fake, out, seed, end):
    site = small_blog(fake.host(), "/feed.xml", "/feed.xml")
    fake.crawl(out, [site.url + seed])
    small_blog(site, "/index.xml", posts=4).pages["/feed.xml"] = ENDS[end]
    summary, result = fake.watch(out)
    (row,) = result.rows.values()
    assert (row["url"], row["feed_url"]) == (site.url + "/", site.url + "/index.xml")
    assert (summary["new_posts"], summary["alerts"]) == (1, [])
    assert_checks_are_cheap(fake, out, site, "/index.xml")


@pytest.mark.parametrize("kind", ["post", "feed service", "feed with a name"])
def test_watch_goes_by_the_home_page_once_the_seed_is_gone(fake, out, kind):
    site, service = fake.host(), fake.host()
    holder, path = {
        "post": (site, "/p/0/"),
        "feed service": (service, "/moss"),
        "feed with a name": (site, "/rss/valley.xml"),
    }[kind]
    small_blog(site, "/index.xml" if kind == "post" else holder.url + path)
    holder.pages.setdefault(path, site.pages["/index.xml"])
    fake.crawl(out, [holder.url + path])
    del small_blog(site, "/index.xml", posts=4).pages["/p/3/"], holder.pages[path]
    for _ in range(4):  # a sampled post that has gone is a bad day at first
        fake.pass_days(4)
        summary, result = fake.watch(out)
        assert summary["alerts"] == []
    (row,) = result.rows.values()
    assert (row["feed_url"], row["feed_entry_count"]) == (site.url + "/index.xml", "4")


def test_a_feed_that_is_missing_for_a_day_has_not_moved(fake, out):
    site = small_blog(fake.host(), "/feed.xml", "/feed.xml")
    site.pages["/index.xml"] = feed(site=site.url, posts=1)
    before = fake.crawl(out, [site.url + "/feed.xml"]).rows
    for reply in (Reply(status=503), Reply(status=404), redirect("/", 302)):
        site.pages["/feed.xml"] = reply
        (row,) = fake.watch(out)[1].rows.values()
        assert (row["feed_url"], row["feed_entry_count"]) == (*before, "3")


LOCAL = "http://localhost:1313 //localhost:1313 https://localhost http://127.0.0.1:4000".split()
LOCAL += "http://0.0.0.0:4000 http://[::1]:1313 http://LOCALHOST. http://blog.localhost".split()
LOCAL += ["http://192.168.1.7:1313", "https://example.org"]


@pytest.mark.parametrize("local", LOCAL)
def test_a_link_to_localhost_means_the_blogs_own_host(local):
    posts = {f"/p/{n}/": html(prose(n, 50)) for n in range(3)}
    pages = posts | {"/": naming(f"{local}/posts/all.xml"), "/posts/all.xml": feed(site=local)}
    for seed in ("/", "/posts/all.xml"):
        web = FakeFetcher(pages)
        blog = web.visit(SITE + seed).blog()
        assert (blog.url, blog.feed_url) == (HOME, SITE + "/posts/all.xml")
        assert (blog.feed_source, len(blog.posts)) == ("alternate", 3)
        assert all(path.startswith("/") for path in web.asked)
    anchor = html(f'<a href="{local}/posts/all.xml">RSS</a>', "")
    assert found(pages | {"/": anchor}) == ("/", "/posts/all.xml")


@pytest.mark.parametrize(
    ("at", "canonical", "linked", "meant"),
    [
        ("/", None, "/index.xml", ["/index.xml"]),
        ("/blog/", None, "/blog/index.xml", ["/blog/index.xml"]),
        ("/blog/", None, "/index.xml", ["/blog/index.xml", "/index.xml"]),
        ("/~ada/", None, "/index.xml", ["/~ada/index.xml"]),
        ("/p/1/", None, "/index.xml", ["/index.xml", "/p/1/index.xml"]),
        ("/posts/", "/posts/", "/index.xml", ["/index.xml"]),
        ("/blog/p/1/", "/p/1/", "/index.xml", ["/blog/index.xml"]),
        ("/", "/blog/", "/blog/index.xml", ["/index.xml", "/blog/index.xml"]),
    ],
)
def test_which_folder_a_link_to_localhost_means(at, canonical, linked, meant):
    head = f'<link rel="canonical" href="{LOCAL[0]}{canonical}">' if canonical else ""
    own = on_own_host(LOCAL[0] + linked, page(head=head, url=SITE + at))
    assert own == [SITE + path for path in meant]


def test_which_hosts_are_no_placeholders():
    for url, own in (
        ("http://localhost:1313/f", "http://localhost:1313/"),
        ("http://example.com/f", "http://blog.example.com/"),
        ("http://10.0.0.2/f", "http://10.0.0.1/"),
        ("http://localhost.moss.test/f", HOME),
        ("http://93.184.216.34/f", HOME),
    ):
        assert not is_placeholder(url, own)


def test_what_a_feed_and_a_sitemap_name_on_localhost():
    entries = feed(site=LOCAL[0]).body.replace(f"<link>{LOCAL[0]}/<".encode(), b"<link>/<")
    web = FakeFetcher({"/": naming("/f"), "/f": Reply(entries), "/p/0/": html("A post")})
    assert [post.url for post in web.visit().blog().posts] == [SITE + "/p/0/"]
    paged = (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><link rel="next" href="{LOCAL[0]}/2"/></feed>'
    )
    assert older_page_url(parse_feed(SITE + "/f", paged.encode()), Platforms()) == SITE + "/2"
    index = f"<sitemapindex><sitemap><loc>{LOCAL[0]}/en/sitemap.xml</loc></sitemap></sitemapindex>"
    (part,) = read_sitemap(SITE + "/sitemap.xml", index.encode(), SITE).parts
    assert part == SITE + "/en/sitemap.xml"


@pytest.mark.parametrize("address", ["127.200.0.5", "127.0.0.5"], ids=["public", "local"])
def test_a_blog_built_for_localhost_is_harvested_and_watched(fake, out, address):
    preview = small_blog(fake.host(address="127.0.0.1"), "/index.xml")
    site = small_blog(fake.host(address=address), preview.url + "/index.xml", named=preview.url)
    row = fake.harvest(out, [site]).rows[site.url]
    assert (row["feed_url"], row["feed_entry_count"]) == (site.url + "/index.xml", "3")
    assert {f"/p/{n}/" for n in range(3)} <= set(targets(site))
    assert_checks_are_cheap(fake, out, site, "/index.xml")
    assert preview.hits == []


@pytest.mark.parametrize("address", ["127.200.0.5", "127.0.0.5"], ids=["public", "local"])
def test_watch_mends_a_stored_row_whose_feed_is_on_localhost(fake, out, monkeypatch, address):
    site = small_blog(fake.host(address=address), fake.dead_url() + "index.xml")
    with monkeypatch.context() as patch:
        patch.setattr(autodiscovery, "is_placeholder", lambda *_: False)
        assert fake.crawl(out, [site]).rows[site.url]["feed_status"] != "ok"
    assert fake.watch(out)[1].rows[site.url]["feed_entry_count"] == "3"
    assert_checks_are_cheap(fake, out, site, "/index.xml")


def test_only_a_local_blog_may_really_have_its_feed_on_localhost(fake, out):
    service = fake.host({"/f": rss({"title": "Ours"})}, address="127.0.0.1")
    public = fake.host({"/": naming(service.url + "/f", prose(1, 50))}, address="127.200.0.5")
    lacking = fake.host({"/": naming(fake.dead_url() + "f", prose(2, 50))})
    rows = fake.crawl(out, [public, lacking]).rows
    for site in (public, lacking):
        row = rows[site.url]
        assert (row["feed_url"], row["feed_status"]) == (site.url + "/f", "not_found")
    assert_checks_are_cheap(fake, out, lacking, "/f")
    assert service.hits == []
    local = fake.host({"/": naming(service.url + "/f", prose(3, 50))})
    assert fake.crawl(out, [local]).rows[local.url]["feed_url"] == service.url + "/f"


@pytest.mark.parametrize("front", [html("A shop", ""), naming("/news?format=rss")])
@pytest.mark.parametrize("folder", ["/blog", "/recipes"])
@pytest.mark.parametrize("names_folder", [True, False])
def test_a_folders_feed_gets_that_folders_row_however_it_is_spelled(front, folder, names_folder):
    linked, own = f"{folder}?format=rss", feed(folder + "/")
    if not names_folder:
        own = Reply(own.body.replace(f"<link>{SITE}{folder}/<".encode(), b"<link><"))
    pages = {"/": front, "/news?format=rss": feed("/news/"), linked: own}
    pages |= dict.fromkeys((folder, folder + "/", folder.title()), naming(linked))
    for seed, reply in (
        (linked, own),
        (f"{folder}/?format=rss", own),
        (f"{folder}?format=RSS", own),
        (f"{folder.title()}?format=rss", own),
        (f"{folder}?format=rss&fresh=yes", own),
        (f"{folder}?v=3&format=rss", own),
        (f"{folder}?format=rss&utm_source=reader", own),
        (f"{folder}/rss.xml", own),
        ("/subscribe", redirect(linked)),
    ):
        home, _ = found(pages | {seed: reply}, seed)
        assert home.lower().rstrip("/") == folder, seed


def test_a_folder_links_back_by_another_spelling_of_a_feed_at_the_root():
    pages = {"/": html("A shop", ""), "/blog-feed.xml": feed("/blog/")}
    for linked, reply in (("/Blog-Feed.xml", feed("/blog/")), ("/r", redirect("/blog-feed.xml"))):
        site = pages | {"/blog/": naming(linked), linked: reply}
        assert found(site, "/blog-feed.xml") == ("/blog/", linked)
    assert found(pages | {"/blog/": Reply(status=503)}, "/blog-feed.xml") == BUSY
