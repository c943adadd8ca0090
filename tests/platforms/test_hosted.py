"""The hosted platforms, each as a fake site that answers as the platform is known to."""

import asyncio
import json
from datetime import date
from unittest.mock import AsyncMock, Mock

import pytest

from blogquality.crawling.fetching.politeness import Politeness, PolitenessConfig
from blogquality.demo.server import Endpoint, Reply
from blogquality.extract.html.page import Page
from blogquality.platforms.recognition import Platforms
from blogquality.sites.autodiscovery import guessed_feeds, main_alternate

from harvesting import counts
from support import HOME, html, pauses, prose, robots, rss, targets

SUBSTACK = '<link rel=stylesheet href="https://substackcdn.com/bundle/main.css">'
MEDIUM = '<meta property="al:android:package" content="com.medium.reader">'
BEAR = "<meta name=moss content=look-for-the-bear-necessities>"
DEV = '<meta property="forem:name" content="DEV Community">'
TUMBLR = '<script src="https://assets.tumblr.com/assets/scripts/tumblelog.js"></script>'
MICROBLOG = '<link rel=micropub href="https://micro.blog/micropub">'
HATENA = '<html data-admin-domain="//blog.hatena.ne.jp">'


def generator(name):
    return f'<meta name=generator content="{name}">'


def links(paths):
    return "".join(f'<h2><a href="{path}">Post at {path}</a></h2>' for path in paths)


def as_json(data):
    return Reply(json.dumps(data).encode(), "application/json")


def sitemap(site, paths, root="urlset", item="url"):
    items = "".join(f"<{item}><loc>{site.url}{path}</loc></{item}>" for path in paths)
    return Reply(f"<{root}>{items}</{root}>".encode(), "application/xml")


def publish(site, paths, head, feed="/feed", home="/", more="", in_feed=2):
    """Posts at these paths, of which the home page and the feed have only the newest."""
    for path in paths:
        post = f"<h1>Post at {path}</h1><time datetime=2024-03-01></time><p>{prose(path, 60)}</p>"
        site.pages[path] = html(f"<article>{post}</article>{more}", head)
    if feed:
        items = ({"link": site.url + k, "title": f"Post at {k}"} for k in paths[:in_feed])
        site.pages[feed] = rss(*items)
        head += f'<link rel=alternate type=application/rss+xml href="{feed}">'
    site.pages[home] = html(f"<h1>A blog</h1>{links(paths[:2])}{more}", head)
    return {site.url + path for path in paths}


@pytest.mark.parametrize(
    ("name", "url", "head"),
    [
        ("bear", HOME, BEAR),
        ("bear", "https://moss.bearblog.dev/", ""),
        ("beehiiv", HOME, '<link rel=icon href="https://media.beehiiv.com/logo.png">'),
        ("dev.to", "https://dev.to/moss", ""),
        ("dreamwidth", "https://moss.dreamwidth.org/", ""),
        ("hashnode", "https://moss.hashnode.dev/", ""),
        ("hatena", HOME, HATENA),
        ("livejournal", "https://moss.livejournal.com/", ""),
        ("medium", HOME, MEDIUM + '<link rel=icon href="//fern.test/wp-content/a.png">'),
        ("micro.blog", HOME, MICROBLOG + generator("Hugo 0.91")),
        ("substack", HOME, SUBSTACK + '<link rel=icon href="//fern.test/wp-content/a.png">'),
        ("wordpress", HOME, MICROBLOG + generator("WordPress 6.5")),
        ("write.as", HOME, generator("Write.as")),
        ("bearing", HOME, generator("Bearing 2")),
        ("", "https://notmedium.com/", ""),
    ],
)
def test_a_platform_is_recognised_by_its_host_or_its_markup(name, url, head):
    assert Platforms().recognise(Page(url, html("", head).body)).name == name


def test_the_feed_of_a_substack_section_is_not_the_blogs():
    head = '<link rel=alternate type=application/rss+xml href="/feed?sectionId=7">'
    assert main_alternate(Page(HOME + "p/moss", html("", head).body)) is None


@pytest.mark.parametrize(("folder", "feed"), [("@moss", "feed/@moss"), ("", "feed")])
def test_mediums_feed_is_guessed_for_a_user_and_for_a_domain(folder, feed):
    page, path = Page(HOME + folder, html().body), Platforms().named("medium").feed
    assert guessed_feeds(page, path, has_engine=True)[0].url == HOME + feed


def test_substacks_archive_is_read_to_its_empty_page(fake, out):
    site, paths = fake.host(), [f"/p/moss-{n}" for n in range(7)]
    wanted, bylines = publish(site, paths, SUBSTACK), [{"name": "Ann"}, {"name": "Bob"}]
    items = [{"canonical_url": site.url + k, "publishedBylines": bylines} for k in paths]
    site.pages["/api/v1/archive"] = Endpoint.of(
        lambda q: as_json(items[int(q.get("offset", 0)) :][:3])
    )
    posts = fake.harvest(out, [site]).posts
    assert set(posts) == wanted
    assert posts[site.url + paths[-1]].authors == ["Ann", "Bob"]


@pytest.mark.parametrize("reply", [as_json({"error": "No"}), as_json([{"id": 1}]), html("Hello")])
@pytest.mark.parametrize(("head", "api"), [(SUBSTACK, "/api/v1/archive"), (TUMBLR, "/api/read")])
def test_the_sitemap_serves_if_an_api_answers_otherwise(fake, out, head, api, reply):
    site, paths = fake.host(), [f"/p/moss-{n}" for n in range(4)]
    wanted = publish(site, paths, head)
    site.pages |= {api: Endpoint.of(lambda _: reply), "/sitemap.xml": sitemap(site, paths)}
    assert set(fake.harvest(out, [site]).posts) == wanted


def test_an_api_that_robots_txt_forbids_is_not_asked(fake, out):
    site = fake.host({"/robots.txt": robots("User-agent: *\nDisallow: /api/")})
    wanted = publish(site, ["/p/moss", "/p/fern"], SUBSTACK)
    assert set(fake.harvest(out, [site]).posts) == wanted
    assert not [target for target in targets(site) if target.startswith("/api/")]


def test_tumblrs_api_gives_all_posts_with_the_blogs_own_day(fake, out):
    site, paths = fake.host(), [f"/post/{n}/moss" for n in range(100, 105)]
    wanted = publish(site, paths, TUMBLR, "/rss")
    time = "date='Tue, 14 Jul 2009 21:49:16' unix-timestamp='1247622556'"

    def api(query):
        listed = paths[int(query.get("start", 0)) :][:2]
        posts = "".join(f"<post url='{site.url}{k}' {time}><tag>moss</tag></post>" for k in listed)
        return Reply(f"<tumblr><posts total='5'>{posts}</posts></tumblr>".encode(), "text/xml")

    site.pages["/api/read"] = Endpoint.of(api)
    posts = fake.harvest(out, [site]).posts
    assert set(posts) == wanted
    assert posts[site.url + paths[-1]].published_at.date() == date(2009, 7, 14)
    assert posts[site.url + paths[-1]].tags == ["moss"]


def test_dev_lists_one_users_posts_and_leaves_the_others(fake, out):
    site = fake.host({"/robots.txt": robots("Sitemap: /sitemap-index.xml")})
    paths, others = [f"/ann/moss-{n}" for n in range(5)], ["/bob/fern-1", "/bob/fern-2"]
    publish(site, others, DEV, "/feed/bob", "/bob")
    wanted = publish(site, paths, DEV, "/feed/ann", "/ann", links(others))
    items = [{"url": site.url + k, "canonical_url": f"http://moss.test{k}"} for k in paths]

    def api(query):
        listed = items if query.get("username") == "ann" else []
        return as_json(listed[3 * int(query.get("page", 1)) - 3 :][:3])

    site.pages["/api/articles"] = Endpoint.of(api)
    assert set(fake.harvest(out, [site.url + "/ann"]).posts) == wanted
    assert not [target for target in targets(site) if target.startswith(("/bob", "/sitemap"))]


def test_two_typepad_blogs_on_one_host_stay_apart(fake, out):
    site, head = fake.host(), generator("http://www.typepad.com/")
    own, others = ([f"/{k}/2020/05/note-{n}.html" for n in range(3)] for k in ("moss", "fern"))
    publish(site, others, head, "/fern/atom.xml", "/fern/")
    wanted = publish(site, own, head, "/moss/atom.xml", "/moss/", links(own + others))
    assert set(fake.harvest(out, [site.url + "/moss/"]).posts) == wanted


def test_bloggers_feed_is_paged_on_the_blogs_own_host(fake, out):
    site, central = fake.host(), fake.host()
    paths = [f"/2020/05/moss-{n}.html" for n in range(7)]
    wanted = publish(site, paths, generator("blogger"), "/feeds/posts/default")

    def feed(query):
        start = int(query.get("start-index", 1))
        entries = "".join(
            f"<entry><title>Post at {k}</title><link href='{site.url}{k}'/></entry>"
            for k in paths[start - 1 :][:3]
        )
        following = f"<link rel='next' href='{central.url}/feeds/1/posts/default'/>" * (start < 7)
        total = "<openSearch:totalResults>7</openSearch:totalResults>"
        body = f"<feed xmlns='http://www.w3.org/2005/Atom'>{following}{total}{entries}</feed>"
        return Reply(body.encode(), "application/atom+xml")

    site.pages["/feeds/posts/default"] = Endpoint.of(feed)
    assert set(fake.harvest(out, [site]).posts) == wanted
    assert not central.hits
    assert "/feeds/posts/default?start-index=7&max-results=150" in targets(site)
    assert not [target for target in targets(site) if "start-index=8" in target]


def test_medium_is_listed_by_its_feed_alone_and_is_never_certain(fake, out):
    site = fake.host({"/robots.txt": robots("Sitemap: /sitemap.xml")})
    paths = [f"/moss-{n}-0123456789ab" for n in range(4)]
    publish(site, paths, MEDIUM, more="<a href=/archive>Archive</a>")
    site.pages |= {"/sitemap.xml": sitemap(site, paths), "/archive": html(links(paths))}
    result = fake.harvest(out, [site])
    assert set(result.posts) == {site.url + path for path in paths[:2]}
    assert counts(result, site)[-1] != "certain"
    assert {"/sitemap.xml", "/archive"}.isdisjoint(targets(site))


@pytest.mark.parametrize(
    ("name", "calendar", "has_months"),
    [("Dreamwidth", "/archive", True), ("LiveJournal", "/calendar", False)],
)
def test_a_journals_calendar_leads_to_every_entry(fake, out, name, calendar, has_months):
    site, years = fake.host(), range(2012, 2020)
    wanted = publish(site, [f"/{year}01.html" for year in years], generator(name), "/data/atom")
    all_years = "".join(f"<a href=/{year}/>{year}</a>" for year in years)
    for year in years:
        month = f"<a href=/{year}/05/>View subjects</a>" * has_months
        site.pages[f"/{year}/"] = html(f"{all_years}{month}<a href=/{year}/05/17/>1</a>")
        for period in ("05", "05/17"):
            site.pages[f"/{year}/{period}/"] = html(links([f"/{year}01.html"]))
    site.pages[calendar] = site.pages["/2019/"]
    assert set(fake.harvest(out, [site]).posts) == wanted


@pytest.mark.parametrize(
    ("head", "post", "feed", "home", "listing"),
    [
        (generator("Wix.com"), "/post/a-{}", "/blog-feed.xml", "/blog", "/blog-posts-"),
        ("<script>SQUARESPACE_CONTEXT</script>", "/log/a-{}", "/log?format=rss", "/log", "/"),
        (generator("Write.as"), "/ann/a-{}", "/ann/feed/", "/ann/", "/ann/"),
        (BEAR, "/a-{}/", "/feed/", "/", "/"),
        ('<link rel=icon href="//media.beehiiv.com/a.png">', "/p/a-{}", None, "/", "/"),
        (generator("Hashnode"), "/a-{}", "/rss.xml", "/", "/"),
    ],
)  # fmt: skip
def test_the_platforms_sitemap_is_found(fake, out, head, post, feed, home, listing):
    site, paths = fake.host(), [post.format(n) for n in range(4)]
    wanted = publish(site, paths, head, feed, home)
    site.pages[f"{listing}sitemap.xml"] = sitemap(site, paths)
    assert set(fake.harvest(out, [site.url + home]).posts) == wanted
    assert not [target for target in targets(site) if "format=json" in target]


def test_hatenas_sitemap_has_a_part_for_each_month(fake, out):
    site, paths = fake.host(), [f"/entry/moss-{n}" for n in range(1, 5)]
    wanted = publish(site, paths, HATENA)
    months = [f"/sitemap_periodical.xml?year=2020&amp;month={n}" for n in range(1, 5)]
    site.pages["/sitemap_index.xml"] = sitemap(site, months, "sitemapindex", "sitemap")
    site.pages["/sitemap_periodical.xml"] = Endpoint.of(
        lambda query: sitemap(site, [paths[int(query.get("month", 1)) - 1]])
    )
    assert set(fake.harvest(out, [site]).posts) == wanted


def test_micro_blogs_pages_are_followed(fake, out):
    site, paths = fake.host(), [f"/2018/06/0{n}/moss.html" for n in range(1, 5)]
    wanted = publish(site, paths, MICROBLOG, "/feed.xml", more="<a href=/page/2/>Older</a>")
    site.pages["/page/2/"] = html(links(paths[2:]))
    assert set(fake.harvest(out, [site]).posts) == wanted


def bear_blogs(fake):
    sites = [fake.host() for _ in range(3)]
    for n, site in enumerate(sites):
        paths = [f"/moss-{n}-{k}/" for k in range(3)]
        publish(site, paths, BEAR, "/feed/", more=links(["/pot-of-honey/", "/on-index.php/"]))
    return sites


def test_bears_blogs_share_one_delay_once_they_are_recognised(fake, out):
    sites = bear_blogs(fake)
    fake.harvest(out, sites, DOWNLOAD_DELAY=2)
    for site in sites:
        assert not [target for target in targets(site) if "honey" in target or ".php" in target]
        del site.hits[:2]  # robots.txt and the home page, which shows the platform
    assert min(pauses(*sites)) >= 2


def test_watch_knows_bears_blogs_from_its_first_request(fake, out):
    fake.crawl(out, sites := bear_blogs(fake))
    for site in sites:
        site.hits.clear()
    fake.watch(out, DOWNLOAD_DELAY=0)
    assert min(pauses(*sites)) >= 1


def test_other_workers_hear_of_a_shared_delay_as_of_a_hosts():
    leases = Mock(take=AsyncMock(return_value=0), give_back=AsyncMock())
    politeness = Politeness(PolitenessConfig(5, 0, 60, 4, 64), leases, is_resumed=False)
    politeness.share_delay("moss.test", "bear", 1.1)

    async def ask():
        async with politeness.lease("moss.test", "127.0.0.9", Mock(acquire=AsyncMock())):
            politeness.stay_away("moss.test", 600)

    asyncio.run(ask())
    assert [call.args[0] for call in leases.take.await_args_list] == ["group:bear", "moss.test"]
    assert all(call.args[2] > 5 for call in leases.give_back.await_args_list)
    assert leases.give_back.await_count == 2
